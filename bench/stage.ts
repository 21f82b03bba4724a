// The tests' world, with a clock on its loopback Telegram.
import { type ChildProcess, execFileSync, spawn } from "node:child_process";
import { EventEmitter, once } from "node:events";
import { mkdirSync } from "node:fs";
import { join } from "node:path";
import type { ServiceCall } from "../tests/support/chat-service.ts";
import { startTelegram } from "../tests/support/telegram-server.ts";
import { CHECKOUT, createWorld, OWNER, type WorldOptions } from "../tests/support/world.ts";

export const GATEWAY = join(CHECKOUT, "dist/gateway.js");
export const program = (name: string): string => join(CHECKOUT, "bench/programs", name);

/** The tests' world lets everything run. A user's does not. */
export const DEFAULT_MODE = { SPOTTER_PERMISSIONS: undefined };

const PATIENCE = 60_000;

export type Stage = Awaited<ReturnType<typeof createStage>>;

export async function createStage({ env, start }: Pick<WorldOptions<never>, "env" | "start"> = {}) {
  const calls = new EventEmitter<{ call: [ServiceCall] }>().setMaxListeners(0);
  const world = await createWorld({
    service: () => startTelegram({ onCall: (call) => calls.emit("call", call) }),
    env: { SPOTTER_MESSAGES_PER_MINUTE: "100000", ...env },
    start,
  });
  const children = new Set<ChildProcess>();

  /** The milliseconds from now until such a call reaches Telegram. */
  function timeTo(what: string, fits: (call: ServiceCall) => boolean): Promise<number> {
    const began = performance.now();
    return new Promise((resolve, reject) => {
      const late = (): void => reject(new Error(`No ${what}.\n${world.log().slice(-2000)}`));
      const timer = setTimeout(late, PATIENCE);
      calls.on("call", function hear(call) {
        if (!fits(call)) return;
        resolve(performance.now() - began);
        clearTimeout(timer);
        calls.off("call", hear);
      });
    });
  }

  const timeToText = (text: string): Promise<number> =>
    timeTo(text, ({ sending, params }) => sending && String(params.text).includes(text));

  async function end(child: ChildProcess): Promise<void> {
    children.delete(child);
    if (child.kill()) await once(child, "exit");
  }

  return {
    ...world,
    end,
    timeToText,
    /** Makes a folder of this name in the world. */
    folder(name: string): string {
      mkdirSync(join(world.root, name), { recursive: true });
      return join(world.root, name);
    },
    timeToPoll: () => timeTo("poll", ({ method }) => method === "getUpdates"),
    /** From the user's message until `expected` is sent to the chat. */
    timeReply(message: string, expected: string): Promise<number> {
      const time = timeToText(expected);
      world.chat.say(OWNER, message);
      return time;
    },
    /** Starts a program with the world's environment. `close` ends it at the latest. */
    spawn(command: string, args: string[], cwd = world.root) {
      const child = spawn(command, args, {
        env: world.env,
        cwd,
        stdio: ["pipe", "pipe", "inherit"],
      });
      children.add(child);
      return child;
    },
    async close(): Promise<void> {
      await Promise.all([...children].map(end));
      await world.close();
    },
  };
}

export function ps(field: string, pid: number | undefined): number {
  return Number(execFileSync("ps", ["-o", `${field}=`, "-p", String(pid)], { encoding: "utf8" }));
}

export const megabytesOf = (pid: number | undefined): number => (ps("rss", pid) * 1024) / 1e6;
