// What other processes have open. Linux tells it in /proc, and macOS through lsof. Paths have one
// character for each byte.
import { spawnSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync, readlinkSync } from "node:fs";

/** A process may end at any moment, and another user's cannot be looked at. */
function orNone(look: () => string[]): string[] {
  try {
    return look();
  } catch {
    return [];
  }
}

function fromLsof(...choice: string[]): string[] {
  const options = { encoding: "latin1", maxBuffer: 2 ** 28, timeout: 10_000 } as const;
  const args = ["-nPw", "-Fn", "-p", `^${process.pid}`, "-a", ...choice];
  const lines = spawnSync("/usr/sbin/lsof", args, options).stdout?.split("\n") ?? [];
  return lines.flatMap((line) => (line.startsWith("n/") ? line.slice(1) : []));
}

function fromProc(look: (folder: string) => string[]): string[] | undefined {
  if (!existsSync("/proc/self/fd")) return undefined;
  return readdirSync("/proc")
    .filter((pid) => /^\d+$/.test(pid) && Number(pid) !== process.pid)
    .flatMap((pid) => orNone(() => look(`/proc/${pid}`)));
}

export function openFiles(): string[] {
  const filesOf = (folder: string): string[] =>
    readdirSync(`${folder}/fd`).flatMap((fd) =>
      orNone(() => [readlinkSync(`${folder}/fd/${fd}`, "latin1")]),
    );
  return fromProc(filesOf) ?? fromLsof("-d", "0-99999");
}

/** Where a git is at work, apart from the readers that editors keep running. */
export function gitDirectories(): string[] {
  const directoryOf = (folder: string): string[] => {
    if (readFileSync(`${folder}/comm`, "latin1") !== "git\n") return [];
    const line = readFileSync(`${folder}/cmdline`, "latin1");
    const onlyReads = /\0(cat-file|fsmonitor--daemon)\0/.test(line);
    return onlyReads ? [] : [readlinkSync(`${folder}/cwd`, "latin1")];
  };
  return fromProc(directoryOf) ?? fromLsof("-c", "/^git$/", "-d", "cwd");
}
