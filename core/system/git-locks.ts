// A git that is killed leaves its lock, and every later one refuses to work. A lock is removed only
// when no process can be its owner.
import { lstatSync, rmSync } from "node:fs";
import { resolve } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { reasonOf } from "../ports/log.ts";
import { gitDirectories, openFiles } from "./open-files.ts";
import { isInside, realPath } from "./paths.ts";

const LOCKED = /Unable to create '(.{1,4096}\.lock)': File exists/;
/** A program with a git library of its own holds a lock for a moment, and cannot be recognised. */
const SETTLE_MS = 1500;
const ROUNDS = 3;

function identityOf(lock: string): string | undefined {
  const stat = lstatSync(lock, { throwIfNoEntry: false });
  return stat && `${stat.ino} ${stat.ctimeMs}`;
}

/** While its editor or a hook runs, git owns a lock that it has closed. */
function mayBeOwned(lock: string, directory: string): boolean {
  const textOf = (bytes: string): string => Buffer.from(bytes, "latin1").toString();
  const repository = lock.replace(/\/\.git\/.*/s, "");
  const isNear = (cwd: string): boolean => isInside(repository, cwd) || isInside(cwd, directory);
  return openFiles().map(textOf).includes(lock) || gitDirectories().map(textOf).some(isNear);
}

/** Runs the command again once a lock in its way is gone, by itself or for being stale. */
export async function pastLocks<T>(directory: string, command: () => Promise<T>): Promise<T> {
  for (let round = 0; ; round += 1) {
    try {
      return await command();
    } catch (error) {
      const named = LOCKED.exec(reasonOf(error))?.[1];
      if (!named || round === ROUNDS) throw error;
      const lock = realPath(resolve(directory, named));
      const seen = identityOf(lock);
      await sleep(SETTLE_MS);
      if (!mayBeOwned(lock, directory) && identityOf(lock) === seen) rmSync(lock, { force: true });
    }
  }
}
