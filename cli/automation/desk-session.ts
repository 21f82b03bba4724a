// What a hook can tell of the Claude session that started it, and of the person in front of it.
import { readFile, stat } from "node:fs/promises";
import { homedir } from "node:os";
import { join } from "node:path";
import { runProgram } from "../../core/system/process.ts";

const { CLAUDE_PID: pid, CLAUDE_CONFIG_DIR } = process.env;

export const configFolder = (): string => CLAUDE_CONFIG_DIR || join(homedir(), ".claude");

/** Since when it has shown a dialog, or `false`. Unset where Claude Code keeps no such note. */
export async function dialogSince(): Promise<number | false | undefined> {
  try {
    const note = await readFile(join(configFolder(), "sessions", `${pid}.json`), "utf8");
    const { status, statusUpdatedAt } = JSON.parse(note);
    return status && status === "waiting" && (statusUpdatedAt || 1);
  } catch {
    return undefined; // There is none, or it is being written.
  }
}

export function hasEnded(): boolean {
  try {
    return pid !== undefined && !process.kill(Number(pid), 0);
  } catch {
    return true;
  }
}

/** Since the last key in the session's terminal or, on a Mac, the last key or pointer anywhere. */
export async function idleMs(): Promise<number> {
  if (!pid) return Infinity;
  const output = async (...line: string[]): Promise<string> =>
    (await runProgram(line, { timeoutMs: 5000 })).stdout.trim();
  const terminal = await output("ps", "-o", "tty=", "-p", pid);
  // The system notes when a terminal was last read from, which is how `w` tells. An editor has none.
  const typedAt = await stat(`/dev/${terminal || "?"}`).then(
    ({ atimeMs }) => atimeMs,
    () => 0,
  );
  const devices =
    process.platform === "darwin" ? await output("ioreg", "-r", "-d1", "-c", "IOHIDSystem") : "";
  const nanoseconds = /"HIDIdleTime" = (\d+)/.exec(devices)?.[1] ?? Infinity;
  return Math.min(Date.now() - typedAt, Number(nanoseconds) / 1e6);
}
