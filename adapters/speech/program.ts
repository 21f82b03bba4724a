// Runs a program on audio. When its time is up, it is ended with all that it started.
import { mkdtemp, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { runProgram } from "../../core/system/process.ts";
import { failure } from "./wording.ts";

export interface Surroundings {
  env: Record<string, string | undefined>;
  signal: AbortSignal;
}

export async function outputOf(
  command: string[],
  { env, signal }: Surroundings,
  input?: Uint8Array | string,
): Promise<Buffer> {
  const result = await runProgram(command, { env, signal, input });
  if (!result.failed) return result.bytes;
  const ending = result.signal ?? result.exitCode;
  if (ending === undefined) throw new Error(result.reason);
  const lastWords = result.stderr.trim().split("\n").at(-1)?.slice(0, 300);
  throw failure((words) => `${words.ended(ending)} ${lastWords}`.trim());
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
