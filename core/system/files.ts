import { chmodSync, mkdirSync, renameSync, rmSync, statSync, writeFileSync } from "node:fs";
import { lstat, readdir, rm } from "node:fs/promises";
import { basename, dirname, join } from "node:path";
import { realPath } from "./paths.ts";

/**
 * Replaces a file whole or not at all, and makes its folder. It keeps its mode unless one is given,
 * and a link to it stays a link. This is not write-file-atomic, which takes a short write for a
 * whole one, and so puts half a file in place when the disk fills up.
 */
export function writeAtomically(path: string, content: string | Uint8Array, mode?: number): void {
  const target = realPath(path);
  const draft = join(dirname(target), `.${basename(target)}.${process.pid}.tmp`);
  const wanted = mode ?? statSync(target, { throwIfNoEntry: false })?.mode;
  mkdirSync(dirname(target), { recursive: true });
  try {
    writeFileSync(draft, content, { mode: wanted, flush: true });
    if (wanted !== undefined) chmodSync(draft, wanted);
    renameSync(draft, target);
  } finally {
    rmSync(draft, { force: true });
  }
}

/** Removes the files and folders in `folder` that last changed before that time. */
export async function removeOlder(
  folder: string,
  before: number,
  keeps: (name: string, path: string) => boolean = () => false,
): Promise<void> {
  // The folder may be still to come, and another sweep may be quicker with an entry.
  for (const name of await readdir(folder).catch(() => [])) {
    const path = join(folder, name);
    const found = await lstat(path).catch(() => undefined);
    if (!found || found.mtimeMs >= before || keeps(name, path)) continue;
    await rm(path, { recursive: true, force: true });
  }
}
