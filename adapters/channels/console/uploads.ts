// The files of the console's chat. A name on disk is a digest, so no reference leaves the folder.
import { mkdir, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { removeOlder } from "../../../core/system/files.ts";
import { sha256 } from "../../../core/system/hash.ts";

export class Uploads {
  readonly #folder: string;
  readonly #keepMs: number;

  constructor(folder: string, keepMs: number) {
    this.#folder = folder;
    this.#keepMs = keepMs;
  }

  async put(reference: string, bytes: Uint8Array): Promise<void> {
    await mkdir(this.#folder, { recursive: true, mode: 0o700 });
    await removeOlder(this.#folder, Date.now() - this.#keepMs);
    await writeFile(this.#pathOf(reference), bytes, { mode: 0o600, flush: true });
  }

  async copy(reference: string, source: string): Promise<void> {
    await this.put(reference, await readFile(source));
  }

  read(reference: string): Promise<Uint8Array> {
    return readFile(this.#pathOf(reference)).catch((error: NodeJS.ErrnoException) => {
      throw error.code === "ENOENT" ? new Error("The file is no longer kept.") : error;
    });
  }

  #pathOf(reference: string): string {
    return join(this.#folder, sha256(reference));
  }
}
