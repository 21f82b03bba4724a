// This machine. Each program has a watchdog that was started before it, and that acts when its
// pipe from the gateway closes, which the system does however the gateway dies.
import { type ChildProcess, spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, writeFileSync } from "node:fs";
import { mkdir, readdir } from "node:fs/promises";
import { join } from "node:path";
import { PassThrough, type Readable } from "node:stream";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Exit, Launch, Launched, Place } from "../../../core/ports/place.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { shellLine } from "../shell.ts";
import { LAUNCH_VARIABLE, type Order, PREAMBLE, REAP, WATCH } from "../watchdog.ts";

/** How long output is awaited after an exit. A service left running may hold the pipe for ever. */
const LAST_OUTPUT_MS = 250;
const DETACHED = { detached: true, extendEnv: false, buffer: false, reject: false } as const;

/** `records` is the folder in which running programs are noted. */
export async function openLocal(records: string, environment: Environment): Promise<Place> {
  const { execa } = await import("execa");
  await mkdir(records, { recursive: true, mode: 0o700 });

  function preamble(id: string, { preambleVariable: name, env }: Launch): Environment {
    if (!name) return {};
    const [file, own] = [join(records, id + PREAMBLE), { ...environment, ...env }[name]];
    const first = own && existsSync(own) ? `${shellLine([".", own])}\n` : "";
    try {
      writeFileSync(file, `${first}: ${LAUNCH_VARIABLE}=${id}\n`, { mode: 0o600 });
      return { [name]: file };
    } catch {
      return {}; // A full disk must not keep the agent from starting.
    }
  }

  function start(launch: Launch): Launched {
    const { program, args, directory, env, callMark = "" } = launch;
    const id = randomUUID();
    const watchdog = execa("/bin/sh", ["-c", WATCH, "watchdog", id, callMark, join(records, id)], {
      ...DETACHED,
      cwd: "/",
      env: { PATH: environment.PATH },
      stdio: ["pipe", "ignore", "ignore"],
    });
    if (!watchdog.pid) return notStarted("The system refused to start another process.");
    const order = async (word: Order): Promise<void> => {
      if (watchdog.stdin.writable) watchdog.stdin.end(`${word}\n`);
      await watchdog;
    };
    const child = execa(program, args, {
      ...DETACHED,
      cwd: directory,
      env: {
        ...environment,
        PWD: directory,
        ...env,
        ...preamble(id, launch),
        [LAUNCH_VARIABLE]: id,
      },
    });
    if (!child.pid) {
      watchdog.stdin.end();
      return notStarted(child.then((it) => `${program} could not start: ${it.originalMessage}`));
    }
    watchdog.stdin.write(`${child.pid}\n`);

    const stdout = relay(child.stdout);
    const stderr = relay(child.stderr);
    const exited = exitOf(child).then(async (exit) => {
      await Promise.all([order(exit.signal ? "killed" : "end"), stdout.finish(), stderr.finish()]);
      return exit;
    });
    return {
      stdin: child.stdin,
      stdout: stdout.stream,
      stderr: stderr.stream,
      exited,
      async end() {
        await order("end");
        // Does nothing unless someone has killed the watchdog.
        child.kill("SIGKILL");
        await exited;
      },
    };
  }

  return {
    name: "local",
    sharesFiles: true,
    launch(launch) {
      if (!existsSync(launch.directory)) {
        return notStarted(`The directory ${launch.directory} does not exist.`);
      }
      try {
        return start(launch);
      } catch (error) {
        return notStarted(`${launch.program} could not start: ${reasonOf(error)}`);
      }
    },
  };
}

/** Ends what an earlier gateway left running, and gives the number of programs that it found. */
export async function reapLocal(records: string): Promise<number> {
  const files = existsSync(records) ? await readdir(records) : [];
  const ids = files.filter((name) => !name.endsWith(PREAMBLE));
  const reap = async (id: string): Promise<unknown> =>
    (await import("execa")).execa("/bin/sh", ["-c", REAP, "reap", id, "", join(records, id)], {
      reject: false,
    });
  await Promise.all(ids.map(reap));
  return ids.length;
}

export function notStarted(reason: string | Promise<string>): Launched {
  return {
    stdin: new PassThrough().resume(),
    stdout: new PassThrough().end(),
    stderr: new PassThrough().end(),
    exited: Promise.resolve(reason).then((error) => ({ error })),
    end: async () => {},
  };
}

function exitOf(child: Pick<ChildProcess, "once">): Promise<Exit> {
  return new Promise((resolve) => {
    child.once("exit", (code, signal) => resolve(signal ? { signal } : { code: code ?? 1 }));
  });
}

/** Keeps output for a reader that comes late, and ends it even if the pipe stays open. */
function relay(source: Readable): { stream: Readable; finish(): Promise<void> } {
  const stream = new PassThrough();
  source.pipe(stream, { end: false });
  const closed = new Promise((resolve) => source.once("close", resolve));
  return {
    stream,
    async finish() {
      source.unpipe(stream);
      source.on("data", (data) => stream.writable && stream.write(data)).resume();
      // The immediate lets a gateway that was busy read the pipe before it gives up.
      const late = new Promise((resolve) => {
        setTimeout(() => setImmediate(resolve), LAST_OUTPUT_MS).unref();
      });
      await Promise.race([closed, late]);
      stream.end();
      if (!source.destroyed && !source.readableEnded) keepDraining(source);
    },
  };
}

/**
 * A service that still holds the pipe would die at its first word after this gateway's end. So the
 * pipe goes to a reader that lasts exactly as long as its writers do.
 */
function keepDraining(pipe: Readable): void {
  const reader = spawn("cat", {
    cwd: "/",
    env: { PATH: `/usr/bin:/bin:${process.env.PATH}` },
    detached: true,
    stdio: [pipe, "ignore", "ignore"],
  });
  reader.on("error", () => pipe.resume()).unref();
  if (reader.pid) pipe.destroy();
}
