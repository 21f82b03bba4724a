// A place behind a command that runs a shell somewhere else: a container engine, or ssh. The far
// side has a watchdog of its own, which acts when the stream closes or the heartbeat stays away.
import { randomUUID } from "node:crypto";
import { realpath } from "node:fs/promises";
import { basename, dirname } from "node:path";
import { Writable } from "node:stream";
import type { Exit, Launch, Launched, Place } from "../../../core/ports/place.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { outputOf } from "../output.ts";
import { findProgram } from "../programs.ts";
import { type Answer, serveCalls } from "./calls.ts";
import { BOOTSTRAP, markOf, openingLine } from "./far-side.ts";
import { Marked } from "./marked.ts";

/** The far side ends its program after this long without a heartbeat. */
export const SILENCE_SECONDS = 45;
const BEATS_IN_A_SILENCE = 4;
/** How long the far side has to end its program, and the wrapper to begin or to follow. */
const END_MS = 15_000;
const LEAVE_MS = 2000;
const FRAME_BYTES = 64 * 1024;

/** Takes a folder's name and what is in the archive on stdin. Uploads are kept for a week. */
const UNPACK = `all=$HOME/.cache/spotter/files; umask 077
mkdir -p "$all/$1" && tar -xmof - -C "$all/$1" && touch "$all/$1" && printf %s "$all/$1/$2" || exit
find "$all" -mindepth 1 -maxdepth 1 -mtime +7 -exec rm -rf {} + || :`;

/** Takes a path, which may begin with `~/`. A file is held in memory here, so its size is limited. */
const FETCH = `case $1 in "~/"*) set -- "$HOME/\${1#??}" ;; esac
refuse() { printf '%s\\n' "$1" >&2; exit 1; }
[ -e "$1" ] || refuse "There is no file at $1."
[ -f "$1" ] || refuse "$1 is not a file. To send a folder, make an archive of it."
[ $(wc -c < "$1") -le 209715200 ] || refuse "$1 has over 200 MB. Compress or split it."
exec cat < "$1"`;

/** This machine's end. */
export interface Near {
  local: Place;
  environment: Environment;
  /** What the far side's `spotter` does for the run with this token. */
  offer?(token: string): Answer;
}

export interface Way {
  name: string;
  /** The command that runs these words at the far end, for work in this machine's `directory`. */
  command(words: string[], directory: string): string[];
  /** Default: the same path as on this machine. */
  directory?: string;
  /** What to try when the far end is not reached. */
  advice: string;
  silenceSeconds?: number;
}

export function openWrapper(near: Near, command: string[]): Place {
  const [program] = command;
  if (!program) throw new Error("The wrapper has no command. Give it one in rules.json.");
  return new FarPlace(near, {
    name: `${basename(program)} ${sha256(JSON.stringify(command), 12)}`,
    command: (words, directory) => [
      ...command.map((word) => word.replaceAll("{directory}", () => directory)),
      ...words,
    ],
    advice: "The wrapper must run the words that follow it, and pass stdin on without a terminal.",
  });
}

export class FarPlace implements Place {
  readonly name: string;
  readonly sharesFiles = false;
  /** That of the last launch. */
  private directory?: string;

  constructor(
    private readonly near: Near,
    private readonly way: Way,
  ) {
    this.name = way.name;
  }

  /** The program starts only once `admitted` resolves. */
  launch(launch: Launch, admitted?: Promise<void>): Launched {
    this.directory = launch.directory;
    // The gateway's additions to this machine's PATH would replace the far side's own.
    const { PATH, ...others } = launch.env ?? {};
    const isOurs = PATH === undefined || PATH.includes(this.near.environment.PATH ?? "\0");
    return this.start({ ...launch, env: isOurs ? others : launch.env }, { admitted });
  }

  async upload(path: string, forDirectory?: string): Promise<string> {
    this.directory ??= forDirectory;
    const from = await realpath(path);
    const name = basename(from);
    const args = ["-chf", "-", "-C", dirname(from), `./${name}`];
    const env = { COPYFILE_DISABLE: "1" };
    const archive = await outputOf(
      this.near.local.launch({ program: "tar", args, directory: "/", env }),
    );
    // By content, so that a newer upload changes nothing under a program that reads an older one.
    const folder = sha256(archive, 12);
    return (await this.run("sh", ["-c", UNPACK, "upload", folder, name], archive)).toString();
  }

  fetch(path: string): Promise<Uint8Array> {
    const directory = this.directory ?? "/";
    return outputOf(this.start({ program: "sh", args: ["-c", FETCH, "fetch", path], directory }));
  }

  async locate(directory: string): Promise<string> {
    const there = await outputOf(this.start({ program: "pwd", args: [], directory }));
    return there.toString().replace(/\n$/, "");
  }

  /** Runs an errand that needs no directory. */
  run(program: string, args: string[], input?: Uint8Array): Promise<Buffer> {
    const directory = this.directory ?? process.cwd();
    return outputOf(this.start({ program, args, directory }, { there: "/" }), input);
  }

  private start(launch: Launch, how: { there?: string; admitted?: Promise<void> } = {}): Launched {
    const { there = this.way.directory ?? launch.directory, admitted } = how;
    const { command, silenceSeconds = SILENCE_SECONDS } = this.way;
    const id = randomUUID();
    const [name = "", ...args] = command(BOOTSTRAP, launch.directory);
    const program = findProgram(name, this.near.environment) ?? name;
    const link = this.near.local.launch({ program, args, directory: "/" });
    link.stdin.on("error", () => {}); // A broken pipe is reported as the exit that caused it.
    if (admitted) link.stdin.cork();
    void admitted?.then(() => link.stdin.uncork());
    const send = (data: string | Buffer): void => {
      if (link.stdin.writable) link.stdin.write(data);
    };
    const beat = (): void => send(`beat ${silenceSeconds}\n`);
    const token = launch.env?.SPOTTER_TOKEN;
    const answer = token ? this.near.offer?.(token) : undefined;
    send(openingLine(id, launch, there, answer !== undefined));
    beat();
    const heart = setInterval(beat, (silenceSeconds * 1000) / BEATS_IN_A_SILENCE).unref();
    const stdout = new Marked(link.stdout, markOf(id));
    const stderr = new Marked(link.stderr, markOf(id));
    const endWithin = async (ms: number): Promise<Exit> => {
      const late = setTimeout(() => void link.end(), ms);
      return link.exited.finally(() => clearTimeout(late));
    };

    // A wrapper that merges the two streams still ends: stdout alone decides.
    const exited = stdout.ended.then(async (code): Promise<Exit> => {
      clearInterval(heart);
      link.stdin.end();
      const left = endWithin(LEAVE_MS);
      await Promise.race([stderr.ended, left]);
      if (code !== undefined) return { code };
      return { error: this.explain(await left, stdout.begun, stderr.noise) };
    });
    return {
      stdin: framed(send),
      stdout: stdout.stream,
      stderr: answer ? serveCalls(stderr.stream, id, answer, send) : stderr.stream,
      exited,
      async end() {
        send("end\n");
        const unreached = setTimeout(() => stdout.begun || link.end(), LEAVE_MS);
        await Promise.all([endWithin(END_MS), exited]);
        clearTimeout(unreached);
      },
    };
  }

  private explain({ error, code, signal }: Exit, begun: boolean, noise: string): string {
    if (begun) return `The link to ${this.name} was lost.`;
    const words = noise.trim().split(/\r?\n/).slice(-3).join("\n");
    const cause = error ?? (words || `It ended with ${signal ?? `code ${code}`}.`);
    return `Cannot reach ${this.name}: ${cause}\n${this.way.advice}`;
  }
}

function framed(send: (data: string | Buffer) => void): Writable {
  return new Writable({
    write(data: Buffer, _encoding, done) {
      for (let at = 0; at < data.length; at += FRAME_BYTES) {
        const part = data.subarray(at, at + FRAME_BYTES);
        send(Buffer.concat([Buffer.from(`data ${part.length}\n`), part]));
      }
      done();
    },
    final(done) {
      send("close\n");
      done();
    },
  });
}
