// The checkout's `.env`. Under launchd, opening a file in Documents, Desktop or Downloads waits for
// a dialog that nobody may be there to answer. So a process that can be given up on opens it first.
import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { readEnvFile } from "./files.ts";

const OPEN_LIMIT_MS = 2000;
const stalled = new Map<string, boolean>();

export function isStalled(checkout: string): boolean {
  const file = join(checkout, ".env");
  if (!stalled.has(file) && existsSync(file)) {
    const options = { stdio: "ignore", timeout: OPEN_LIMIT_MS, killSignal: "SIGKILL" } as const;
    const { signal } = spawnSync("/bin/sh", ["-c", ': < "$0"', file], options);
    stalled.set(file, signal === "SIGKILL");
  }
  return stalled.get(file) ?? false;
}

export function readCheckoutFile(checkout: string): ReturnType<typeof readEnvFile> {
  const file = join(checkout, ".env");
  if (!isStalled(checkout)) return readEnvFile(file);
  const fix = "On macOS, answer the privacy dialog, or move its lines to the home's .env.";
  const fixZh = "在 macOS 上，请回应隐私弹窗，或把其中的设置移到主目录的 .env。";
  const problem = {
    reason: `${file} did not open in time. ${fix}`,
    reasonZh: `打开 ${file} 超时。${fixZh}`,
  };
  return { values: {}, problems: [problem] };
}
