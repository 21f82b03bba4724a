// Files that came in or wait to go out. Each has a folder of its own, so no name meets another:
// ROOT/PARENT/FOLDER/NAME, with one parent for each conversation and one for what goes out.

import { mkdir, readdir, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { removeOlder } from "../../../core/system/files.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { safeName } from "./names.ts";

/** A name for a folder or a label that shows nothing of what it stands for. */
export function idOf(...parts: (string | number)[]): string {
  return sha256(JSON.stringify(parts), 12);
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

export class FileStore {
  readonly root: string;

  constructor(root: string) {
    this.root = root;
  }

  /** Where a conversation's downloads are. */
  downloadsOf(conversation: string): string {
    return join(this.root, idOf(conversation));
  }

  /** Putting it again, as after a crash, gives the same path. */
  async put(parent: string, folder: string, name: string, bytes: Uint8Array): Promise<string> {
    const path = join(parent, folder, safeName(name));
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    await writeFile(path, bytes, { mode: 0o600, flush: true });
    return path;
  }

  async list(parent: string, folder: string): Promise<string[]> {
    return (await namesIn(join(parent, folder))).map((name) => join(parent, folder, name));
  }

  /** Removes the folders from before that time, except those named. */
  async sweep(before: number, needed: Set<string>): Promise<void> {
    for (const parent of await namesIn(this.root)) {
      await removeOlder(join(this.root, parent), before, (folder) => needed.has(folder));
    }
  }
}
