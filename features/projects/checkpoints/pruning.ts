// Keeps the checkpoints within their number, age and total size. The oldest go first.
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import type { Kernel, Records } from "../../../core/kernel/index.ts";
import { type Checkpoint, statesOf } from "./checkpoint.ts";
import { type CheckpointStore, keyOf } from "./store.ts";
import { type Entry, isFolder, readListing, statOf } from "./tree.ts";

interface PruningParts {
  kernel: Pick<Kernel, "now" | "transaction">;
  records: Records<Checkpoint>;
  store: CheckpointStore;
  mostBytes: number;
  /** The latest state of each turn that is under way, by its run. */
  open(): Map<number, string | undefined>;
}

/** For each lane in a directory, and for the directory. Pruning waits for `SLACK` more. */
const KEPT = { lane: 20, directory: 100 };
const SLACK = 10;
const KEPT_MS = 30 * 864e5;
/** Pruning goes down to this share of the limit, so that it is not due again at once. */
const LOW_WATER = 0.9;

export class Pruning {
  readonly #parts: PruningParts;
  /** As of the last sweep. */
  #bytes: number | undefined;

  constructor(parts: PruningParts) {
    this.#parts = parts;
  }

  async run(): Promise<void> {
    const { store, mostBytes } = this.#parts;
    const { added } = store.objects;
    const surplus = this.#surplus();
    const mayBeFull = added > 0 && added + (this.#bytes ?? Infinity) > mostBytes;
    const isDue = surplus.size >= SLACK || [...surplus].some((it) => this.#isOver(it));
    if (mayBeFull || isDue) await this.sweep();
  }

  sweep(): Promise<void> {
    return this.#parts.store.alone(() => this.#sweep());
  }

  #all(): Checkpoint[] {
    const at = ({ undoneAt, beganAt }: Checkpoint): number => undoneAt ?? beganAt;
    return this.#parts.records.values().sort((a, b) => at(b) - at(a) || b.run - a.run);
  }

  /** Too old, or of a directory that was removed afterwards, as a task's worktree is. */
  #isOver({ beganAt, undoneAt = beganAt, directory }: Checkpoint): boolean {
    const { kernel, store } = this.#parts;
    const isGone = !statOf(directory) && store.latest(directory)?.entry !== undefined;
    return isGone || kernel.now() - undoneAt > KEPT_MS;
  }

  #surplus(): Set<Checkpoint> {
    const open = this.#parts.open();
    const counts = new Map<string, number>();
    const count = (key: string): number =>
      counts.set(key, (counts.get(key) ?? 0) + 1).get(key) ?? 0;
    const surplus = this.#all().filter((it) => {
      if (open.has(it.run)) return false;
      // Turns that changed nothing must not push out those that did.
      const kind = `${it.directory}\0${it.files === 0 || it.failure ? "" : "changed"}`;
      const isMany = count(`${kind}\0${it.lane}`) > KEPT.lane || count(kind) > KEPT.directory;
      return isMany || this.#isOver(it);
    });
    return new Set(surplus);
  }

  async #sweep(): Promise<void> {
    const { kernel, records, store, mostBytes } = this.#parts;
    const open = this.#parts.open();
    const dropped = new Set([...this.#surplus()].map(({ run }) => run));
    const ids = new Set<string>();
    const kept: Checkpoint[] = [];
    let [bytes, isFull] = [0, false];
    for (const checkpoint of this.#all().filter(({ run }) => !dropped.has(run))) {
      const mustStay = open.has(checkpoint.run) || !kept.some(({ files }) => files);
      const own = new Map<string, number>();
      const states = [statesOf(checkpoint), open.get(checkpoint.run) ?? []].flat();
      const latest = (checkpoint.directories ?? []).map((it) => store.latest(it)?.entry?.id ?? []);
      for (const id of [...states, ...latest.flat()]) await this.#measure(id, ids, own);
      const size = [...own.values()].reduce((sum, it) => sum + it, 0);
      isFull ||= bytes + size > mostBytes * LOW_WATER;
      if (isFull && !mustStay) dropped.add(checkpoint.run);
      else {
        for (const id of own.keys()) ids.add(id);
        bytes += size;
        kept.push(checkpoint);
      }
    }
    kernel.transaction(() => {
      for (const run of dropped) records.delete(String(run));
    });
    await store.keepOnly(
      ids,
      kept.flatMap(({ directories = [] }) => directories),
    );
    this.#bytes = bytes;
    // The rest is what a crash left, and stores of format 1 that no checkpoint needs.
    const needed = ["objects", "latest", ...kept.map((it) => it.before && keyOf(it.directory))];
    for (const name of (await readdir(store.folder)).filter((it) => !needed.includes(it))) {
      await rm(join(store.folder, name), { recursive: true, force: true });
    }
  }

  /** Notes in `own` the size of all below a listing that is not `known`. */
  async #measure(listing: string, known: Set<string>, own: Map<string, number>): Promise<void> {
    const { objects } = this.#parts.store;
    // A file may have the bytes of a listing, so that a listing was read is noted apart.
    const seen = `${listing}/`;
    if (!listing || known.has(seen) || own.has(seen)) return;
    own.set(seen, 0).set(listing, statOf(objects.pathOf(listing))?.size ?? 0);
    await breathe();
    for (const entry of this.#entriesOf(listing)) {
      if (isFolder(entry)) await this.#measure(entry.id, known, own);
      else if (entry.id && !known.has(entry.id)) own.set(entry.id, entry.size);
    }
  }

  #entriesOf(listing: string): Entry[] {
    try {
      return readListing(this.#parts.store.objects, listing);
    } catch (error) {
      // A backup has the records, and none of their contents.
      const isLost = error instanceof SyntaxError || (error as { code?: string }).code === "ENOENT";
      if (isLost) return [];
      throw error;
    }
  }
}
