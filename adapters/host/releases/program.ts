// Runs programs with nothing but Node, since the packages may be what is broken. Each gets a
// process group of its own, which is killed when it ends: no test or server of it stays behind.
import { spawn } from "node:child_process";
import { stripVTControlCharacters } from "node:util";
import { killGroup } from "../../../core/system/process.ts";
import { afterAwake } from "../../../core/system/timers.ts";

export interface Options {
  cwd?: string;
  env: Record<string, string | undefined>;
  limit?: number;
  signal?: AbortSignal;
  /** Its stdin stays open for as long as this process lives, so it can tell when to leave. */
  tethered?: boolean;
}

export interface Started {
  /** Gives its stdout, or rejects with the start and the end of all that it printed. */
  done: Promise<string>;
  stop(): void;
}

const [HEAD, TAIL] = [1500, 2500];

export function startWithoutPackages([file = "", ...args]: string[], options: Options): Started {
  const { cwd, env, limit = 60_000, signal } = options;
  signal?.throwIfAborted();
  const child = spawn(file, args, { cwd, env, detached: true });
  if (!options.tethered) child.stdin.destroy();
  let [stdout, all] = ["", ""];
  child.stdout.setEncoding("utf8").on("data", (text: string) => {
    stdout += text;
    all += text;
  });
  child.stderr.setEncoding("utf8").on("data", (text: string) => {
    all += text;
  });
  const kill = (): void => killGroup(child.pid);
  const timer = afterAwake(limit, () => {
    all += `\nIt did not finish within ${limit / 1000} s.`;
    kill();
  });
  signal?.addEventListener("abort", kill);
  child.on("exit", kill);
  const done = new Promise<string>((resolve, reject) => {
    child.on("error", ({ message }) => reject(new Error(`Cannot run ${file}: ${message}`)));
    child.on("close", (code) => {
      if (code === 0) resolve(stdout);
      else reject(new Error(shorten(all) || `${file} ended with ${code ?? "a signal"}.`));
    });
  }).finally(() => {
    timer.clear();
    signal?.removeEventListener("abort", kill);
  });
  return { done, stop: () => void child.kill() };
}

export async function runWithoutPackages(command: string[], options: Options): Promise<string> {
  return startWithoutPackages(command, options).done;
}

function shorten(output: string): string {
  const text = stripVTControlCharacters(output).trim();
  return text.length > HEAD + TAIL ? `${text.slice(0, HEAD)}\n…\n${text.slice(-TAIL)}` : text;
}
