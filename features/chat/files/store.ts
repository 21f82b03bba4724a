// Files that came in or wait to go out. Each has a folder of its own, so no name meets another:
// ROOT/SHELF/FOLDER/NAME. A folder goes when it is old and nothing waits for it.
import { createHash } from "node:crypto";
import { mkdir, readdir, rm, stat, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { safeName } from "./names.ts";

/** A name for a folder or a label that shows nothing of what it stands for. */
export function idOf(...parts: (string | number)[]): string {
  return createHash("sha256").update(JSON.stringify(parts)).digest("hex").slice(0, 12);
}

async function namesIn(folder: string): Promise<string[]> {
  try {
    return await readdir(folder);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    if (code === "ENOENT" || code === "ENOTDIR") return [];
    throw error;
  }
}

export class Store {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  /** Where a conversation's downloads are. */
  shelfOf(conversation: string): string {
    return join(this.root, idOf(conversation));
  }

  /** Putting it again, as after a crash, gives the same path. */
  async put(shelf: string, folder: string, name: string, bytes: Uint8Array): Promise<string> {
    const path = join(shelf, folder, safeName(name));
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, bytes, { mode: 0o600, flush: true });
    return path;
  }

  async list(shelf: string, folder: string): Promise<string[]> {
    return (await namesIn(join(shelf, folder))).map((name) => join(shelf, folder, name));
  }

  /** Removes the folders from before that time, except those named. */
  async sweep(before: number, needed: Set<string>): Promise<void> {
    for (const shelf of await namesIn(this.root)) {
      for (const folder of await namesIn(join(this.root, shelf))) {
        const path = join(this.root, shelf, folder);
        if (needed.has(folder) || (await stat(path)).mtimeMs >= before) continue;
        await rm(path, { recursive: true, force: true });
      }
    }
  }
}
