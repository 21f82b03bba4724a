// Runs a program to its end. It has a process group of its own, which is killed when the program
// ends, when its time is up and when this process exits, so nothing that it started stays behind.
import { afterAwake } from "./timers.ts";

export interface ProgramOptions {
  cwd?: string;
  /** All that it gets. This process's own if unset. */
  env?: Record<string, string | undefined>;
  input?: string | Uint8Array;
  /** Time that the machine sleeps does not count. */
  timeoutMs?: number;
  signal?: AbortSignal;
  /** It fails once it has printed more than this. */
  mostBytes?: number;
}

export interface ProgramResult {
  failed: boolean;
  timedOut: boolean;
  printedTooMuch: boolean;
  /** Unset if it did not start, or if a signal ended it. */
  exitCode?: number;
  signal?: string;
  /** Why it did not start, such as `ENOENT`. */
  code?: string;
  /** Without the last line break. */
  stdout: string;
  stderr: string;
  /** Its stdout, whole. */
  bytes: Buffer;
  /** Why it failed: its stderr, or else how it ended. */
  reason: string;
}

const running = new Set<() => void>();

function killAll(): void {
  for (const kill of running) kill();
}

/** Kills a process that was started `detached`, and all that it started. */
export function killGroup(pid: number | undefined): void {
  try {
    if (pid) process.kill(-pid, "SIGKILL");
  } catch {
    // The group is empty already.
  }
}

/** A failure is part of the result. Throws only for an abort, or an argument that holds a NUL. */
export async function runProgram(
  [program = "", ...args]: string[],
  { cwd, env, input = "", timeoutMs, signal, mostBytes = 2 ** 28 }: ProgramOptions = {},
): Promise<ProgramResult> {
  const { execa } = await import("execa");
  signal?.throwIfAborted();
  const child = execa(program, args, {
    cwd,
    env,
    extendEnv: !env,
    input,
    encoding: "buffer",
    stripFinalNewline: false,
    maxBuffer: mostBytes,
    detached: true,
    reject: false,
  });
  const kill = (): void => killGroup(child.pid);
  // A child that has left the group would hold the output open.
  function abandon(): void {
    kill();
    for (const stream of [child.stdout, child.stderr]) stream?.destroy();
  }
  let timedOut = false;
  function timeOut(): void {
    timedOut = true;
    abandon();
  }
  const timer = timeoutMs === undefined ? undefined : afterAwake(timeoutMs, timeOut);
  if (running.size === 0) process.once("exit", killAll);
  running.add(kill);
  signal?.addEventListener("abort", abandon);
  child.once("exit", kill);
  const result = await child;
  timer?.clear();
  signal?.removeEventListener("abort", abandon);
  running.delete(kill);
  if (running.size === 0) process.off("exit", killAll);
  signal?.throwIfAborted();

  const bytes = Buffer.from(result.stdout ?? []);
  const textOf = (output: Buffer): string => output.toString().replace(/\r?\n$/, "");
  const stderr = textOf(Buffer.from(result.stderr ?? []));
  const late = timedOut && `${program} did not finish within ${Number(timeoutMs) / 1000} s.`;
  return {
    failed: result.failed || timedOut,
    timedOut,
    printedTooMuch: result.isMaxBuffer,
    exitCode: result.exitCode,
    signal: result.signal,
    code: result.code,
    stdout: textOf(bytes),
    stderr,
    bytes,
    reason: late || stderr.trim() || (result.shortMessage ?? ""),
  };
}
