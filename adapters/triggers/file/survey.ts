// Lists the files that a rule's pattern names.
import { existsSync, type Stats, statSync } from "node:fs";
import { readdir, stat } from "node:fs/promises";
import { dirname, join, relative } from "node:path";
import { resolvePath } from "../../../core/system/paths.ts";
import type { FolderWatch } from "../folders.ts";

const MOST_ENTRIES = 20_000;
const PASSED_OVER = new Set([".git", "node_modules"]);

interface Scope {
  base: string;
  depth: number;
  fits(relativePath: string): boolean;
}

export async function scopeOf(directory: string, pattern: string): Promise<Scope> {
  const { default: picomatch } = await import("picomatch");
  const whole = resolvePath(directory, pattern);
  const found = statSync(whole, { throwIfNoEntry: false });
  const scanned = picomatch.scan(pattern);
  if (found?.isDirectory() || (!scanned.glob && pattern.endsWith("/"))) {
    return { base: whole, depth: Infinity, fits: picomatch("**") };
  }
  if (found || !scanned.glob) {
    const base = dirname(whole);
    return { base, depth: 1, fits: (path) => join(base, path) === whole };
  }
  const depth = scanned.glob.includes("**") ? Infinity : scanned.glob.split("/").length;
  return { base: resolvePath(directory, scanned.base), depth, fits: picomatch(scanned.glob) };
}

/** The files by path. It also has `folders` watch where they are, or will be. */
export async function survey(
  { base, depth, fits }: Scope,
  folders: FolderWatch,
): Promise<Map<string, Stats>> {
  const snapshot = new Map<string, Stats>();
  const marks = new Set<string>();
  let entries = 0;
  async function visit(folder: string, levels: number): Promise<void> {
    marks.add(folders.add(folder));
    for (const entry of await readdir(folder, { withFileTypes: true })) {
      if (++entries > MOST_ENTRIES) {
        throw new Error(`${base} holds over ${MOST_ENTRIES} files. Name a smaller folder.`);
      }
      const path = join(folder, entry.name);
      try {
        if (entry.isDirectory()) {
          if (levels > 1 && !PASSED_OVER.has(entry.name)) await visit(path, levels - 1);
        } else if (fits(relative(base, path))) {
          snapshot.set(path, await stat(path));
        }
      } catch (error) {
        // It went between the listing and the look.
        if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
      }
    }
  }
  if (existsSync(base)) await visit(base, depth);
  else {
    let ancestor = base;
    while (!existsSync(ancestor)) ancestor = dirname(ancestor);
    marks.add(folders.add(ancestor));
  }
  folders.keepOnly(marks);
  return snapshot;
}
