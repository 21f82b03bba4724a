// Runs a program on audio. When its time is up, it is ended with all that it started.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import { failure } from "./wording.ts";

export interface Surroundings {
  env: Record<string, string | undefined>;
  signal: AbortSignal;
}

export async function outputOf(
  [program = "", ...args]: string[],
  { env, signal }: Surroundings,
  input: Uint8Array | string = "",
): Promise<Buffer> {
  signal.throwIfAborted();
  const child = spawn(program, args, { env, detached: true });
  const end = (): void => {
    try {
      if (child.pid) process.kill(-child.pid, "SIGKILL");
    } catch {
      // It has just ended by itself.
    }
  };
  signal.addEventListener("abort", end);
  child.stdin.on("error", () => {}).end(input); // It need not read its input.
  try {
    const [[code, killer], stdout, stderr] = await Promise.all([
      once(child, "close"),
      buffer(child.stdout),
      text(child.stderr),
    ]);
    signal.throwIfAborted();
    if (code === 0) return stdout;
    const lastWords = stderr.trim().split("\n").at(-1)?.slice(0, 300);
    throw failure((words) => `${words.ended(killer ?? code)} ${lastWords}`.trim());
  } finally {
    signal.removeEventListener("abort", end);
  }
}

/** Lends a private path, and removes what is there afterwards. */
export async function withFile<T>(name: string, use: (path: string) => Promise<T>): Promise<T> {
  const folder = await mkdtemp(join(tmpdir(), "spotter-speech-"));
  try {
    return await use(join(folder, name));
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}
