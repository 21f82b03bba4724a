// Recordings that no recogniser could take, until `/retry` or their age takes them away.
import { readFile } from "node:fs/promises";
import type { Kernel, Records } from "../../../core/kernel/index.ts";
import type { FileStore } from "../files/store.ts";

export interface Clip {
  conversation: string;
  folder: string;
  at: number;
  /** Someone else's words, or quoted ones. */
  passedOn: boolean;
}

/** Clips further apart than this are not one order. */
const SAME_ORDER = 600_000;

export class Kept {
  readonly #clips: Records<Clip>;
  readonly #store: FileStore;

  constructor(kernel: Kernel, store: FileStore) {
    this.#clips = kernel.records<Clip>("voice.kept");
    this.#store = store;
  }

  async keep(clip: Clip, audio: Uint8Array, caption: string): Promise<void> {
    const downloads = this.#store.downloadsOf(clip.conversation);
    await this.#store.put(downloads, clip.folder, "audio", audio);
    await this.#store.put(downloads, clip.folder, "caption", Buffer.from(caption));
    this.#clips.set(clip.folder, clip);
  }

  /** The newest clip and those just before it, oldest first. */
  async latest(conversation: string): Promise<(Clip & { audio: Buffer; caption: string })[]> {
    const downloads = this.#store.downloadsOf(conversation);
    const clips = this.#clips.values().filter((clip) => clip.conversation === conversation);
    const newest = Math.max(...clips.map(({ at }) => at));
    const found = [];
    for (const clip of clips.sort((one, other) => one.at - other.at)) {
      const [audio, caption] = (await this.#store.list(downloads, clip.folder)).sort();
      if (!audio || !caption) this.drop(clip);
      else if (newest - clip.at <= SAME_ORDER) {
        found.push({
          ...clip,
          audio: await readFile(audio),
          caption: await readFile(caption, "utf8"),
        });
      }
    }
    return found;
  }

  drop({ folder }: Pick<Clip, "folder">): void {
    this.#clips.delete(folder);
  }
}
