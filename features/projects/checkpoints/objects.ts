// The contents that checkpoints hold, each stored once under its hash, whichever directory it came
// from. They include secrets, so only the user can read them.

import { createHash, randomUUID } from "node:crypto";
import { constants, createReadStream, mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { chmod, copyFile, readdir, rename, rm } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../../core/system/hash.ts";
import { runProgram } from "../../../core/system/process.ts";
import { statOf } from "./tree.ts";

const ID_LENGTH = 40;

/** Shares the blocks where the file system can. On macOS, Node cannot, and `cp -c` can. */
export async function clone(from: string | Buffer, to: string | Buffer): Promise<void> {
  const isMac = process.platform === "darwin";
  if (isMac && !(await runProgram(["/bin/cp", "-c", `${from}`, `${to}`])).failed) return;
  await copyFile(from, to, constants.COPYFILE_FICLONE);
}

export class Objects {
  readonly #folder: string;
  /** Bytes written since the last sweep. */
  added = 0;

  constructor(folder: string) {
    this.#folder = folder;
  }

  pathOf(id: string): string {
    return `${this.#folder}/${id.slice(0, 1)}/${id.slice(1)}`;
  }

  /** The size tells a whole content from one that a crash cut short. */
  has(id: string, size: number): boolean {
    return statOf(this.pathOf(id))?.size === size;
  }

  read(id: string): Buffer {
    return readFileSync(this.pathOf(id));
  }

  put(bytes: Buffer): string {
    const id = sha256(bytes, ID_LENGTH);
    if (this.has(id, bytes.length)) return id;
    writeFileSync(this.pathOf(id), bytes, { mode: 0o600 });
    this.added += bytes.length;
    return id;
  }

  /** The copy is what is hashed, since the file may change meanwhile. */
  async putFile(path: string | Buffer): Promise<{ id: string; size: number }> {
    const draft = this.pathOf(`0-${randomUUID()}`);
    try {
      await clone(path, draft);
      await chmod(draft, 0o600);
      const hash = createHash("sha256");
      for await (const chunk of createReadStream(draft, { highWaterMark: 2 ** 20 })) {
        hash.update(chunk);
      }
      const id = hash.digest("hex").slice(0, ID_LENGTH);
      const size = statOf(draft)?.size ?? 0;
      if (!this.has(id, size)) this.added += size;
      await rename(draft, this.pathOf(id));
      return { id, size };
    } finally {
      await rm(draft, { force: true });
    }
  }

  /** Call it before a `put`. */
  open(): void {
    for (const digit of "0123456789abcdef") {
      mkdirSync(join(this.#folder, digit), { recursive: true, mode: 0o700 });
    }
  }

  async keepOnly(ids: Set<string>): Promise<void> {
    this.open();
    for (const digit of await readdir(this.#folder)) {
      for (const rest of await readdir(join(this.#folder, digit))) {
        if (!ids.has(digit + rest)) await rm(this.pathOf(digit + rest), { force: true });
      }
    }
    this.added = 0;
  }
}
