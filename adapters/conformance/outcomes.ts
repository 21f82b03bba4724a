// Checks wait for outcomes, never for a time.
import { execFile, execFileSync, spawnSync } from "node:child_process";
import { randomInt } from "node:crypto";
import { existsSync, readFileSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";

const PATIENCE_MS = 60_000;
const POLL_MS = 100;
/** The exit code of a `pgrep` that finds nothing. */
const NO_MATCH = 1;

/** Polls until `probe` gives something, and returns it. */
export async function eventually<T>(
  what: string,
  probe: () => T | Promise<T>,
): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await sleep(POLL_MS)) {
    const found = await probe();
    if (found) return found;
  }
  throw new Error(`Waited in vain for ${what}.`);
}

export function isRunning(pid: number): boolean {
  try {
    const state = existsSync("/proc/self")
      ? readFileSync(`/proc/${pid}/stat`, "utf8").replace(/^.*\) /s, "")
      : execFileSync("ps", ["-o", "state=", "-p", String(pid)], { encoding: "utf8" });
    return !state.startsWith("Z");
  } catch {
    return false; // Both ways fail for a process that is gone.
  }
}

/** The process id that a command writes to this file. */
export function pidIn(path: string): Promise<number> {
  return eventually(path, () => (existsSync(path) ? Number(readFileSync(path, "utf8")) : 0));
}

export interface Sleeper {
  /** A shell line that takes five minutes. */
  command: string;
  /** Its ids on this machine, which differ from those that a sandbox sees. */
  pids(): number[];
  begun(): Promise<unknown>;
  gone(): Promise<unknown>;
}

/** A process that is known by its command line. */
export function sleeper(): Sleeper {
  const command = `sleep 300.${randomInt(1e9)}`;
  const args = ["-fx", command];
  const idsIn = (output: string): number[] => output.split("\n").filter(Boolean).map(Number);
  // Polling must not block: the test's own servers share this event loop.
  const runs = (): Promise<boolean> =>
    new Promise((resolve, reject) => {
      execFile("pgrep", args, (error) =>
        error && error.code !== NO_MATCH ? reject(error) : resolve(!error),
      );
    });
  return {
    command,
    pids: () => idsIn(spawnSync("pgrep", args, { encoding: "utf8" }).stdout),
    begun: () => eventually(`${command} to begin`, runs),
    gone: () => eventually(`${command} to end`, async () => !(await runs())),
  };
}
