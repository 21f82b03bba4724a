// The states of all directories, in one private folder. Nothing is swept while a state is being
// taken or used.
import { mkdirSync, readFileSync, statfsSync, writeFileSync } from "node:fs";
import { readdir, rm } from "node:fs/promises";
import { join } from "node:path";
import { sha256 } from "../../../core/system/hash.ts";
import { realPath } from "../../../core/system/paths.ts";
import { Objects } from "./objects.ts";
import { OverLimit, Scan, type Scanned } from "./scan.ts";
import { type Entry, State, toBytes, toText, writeListing } from "./tree.ts";

export interface StoreOptions {
  folder: string;
  /** Paths that are never read, should they lie in a project. */
  hidden: string[];
  mostFiles: number;
  /** For all checkpoints together. */
  mostBytes: number;
}

type Latest = Scanned & { isStale?: boolean };

export interface Snapshot {
  state: State;
  readOnly: string[];
}

/** Of the total, so that a turn's two states fit. */
const SHARE = { directory: 0.4, file: 0.05 };

export function keyOf(directory: string): string {
  return sha256(directory, 16);
}

/** The key of the words for it, if the error is one of a scan's limits. */
export function limitOf(error: unknown): string | undefined {
  return error instanceof OverLimit ? error.message : undefined;
}

export class CheckpointStore {
  readonly objects: Objects;
  readonly folder: string;
  readonly #options: StoreOptions;
  readonly #latest: string;
  readonly #uses = new Set<Promise<unknown>>();
  #sweeping: Promise<unknown> | undefined;

  constructor(options: StoreOptions) {
    this.#options = options;
    this.folder = options.folder;
    this.objects = new Objects(join(options.folder, "objects"));
    this.#latest = join(options.folder, "latest");
  }

  /** States are taken and read inside this. */
  async use<T>(work: () => Promise<T>): Promise<T> {
    while (this.#sweeping) await this.#sweeping;
    const result = work();
    this.#uses.add(result);
    return result.finally(() => this.#uses.delete(result));
  }

  /** Waits for a moment at which nothing uses the store, and holds every use back meanwhile. */
  async alone(work: () => Promise<void>): Promise<void> {
    while (this.#sweeping || this.#uses.size > 0) {
      await Promise.allSettled([this.#sweeping, ...this.#uses]);
    }
    const result = work().finally(() => {
      this.#sweeping = undefined;
    });
    this.#sweeping = Promise.allSettled([result]);
    return result;
  }

  state(id: string): State {
    return new State(this.objects, id);
  }

  /** Once a turn has begun, its files are not counted: too many would hide what it did. */
  async scan(directory: string, { isCounted = false } = {}): Promise<Scanned> {
    const { hidden, mostFiles, mostBytes } = this.#options;
    this.objects.open();
    mkdirSync(this.#latest, { recursive: true, mode: 0o700 });
    const { bavail, bsize } = statfsSync(this.folder);
    const limits = {
      hidden: new Set([...hidden, this.folder].map((path) => toBytes(realPath(path)))),
      mostFiles: isCounted ? mostFiles : Infinity,
      mostBytes: mostBytes * SHARE.directory,
      mostNewBytes: (bavail * bsize) / 2,
      largestFile: mostBytes * SHARE.file,
    };
    const scan = (last?: Entry) => new Scan(this.objects, limits).run(toBytes(directory), last);
    const known = this.latest(directory);
    const last = known?.isStale ? undefined : known?.entry;
    const scanned = await scan(last).catch((error) => {
      // A power cut may have damaged a listing of the last state.
      if (last && (error instanceof SyntaxError || error.code === "ENOENT")) return scan();
      throw error;
    });
    const result = { ...scanned, readOnly: scanned.readOnly.map(toText) };
    if (JSON.stringify(result) !== JSON.stringify(this.latest(directory)))
      this.#note(directory, result);
    return result;
  }

  /** The next scan reads every file, since a content that the last one relied on may be erased. */
  readAgain(directory: string): void {
    const known = this.latest(directory);
    if (known) this.#note(directory, { ...known, isStale: true });
  }

  #note(directory: string, latest: Latest): void {
    writeFileSync(join(this.#latest, keyOf(directory)), JSON.stringify(latest), { mode: 0o600 });
  }

  join(scans: Scanned[]): Snapshot {
    const roots = scans.flatMap(({ entry }) => entry ?? []);
    const readOnly = [...new Set(scans.flatMap((it) => it.readOnly))];
    return { state: this.state(writeListing(this.objects, roots)), readOnly };
  }

  async snapshot(directories: string[]): Promise<Snapshot> {
    const scans: Scanned[] = [];
    for (const directory of directories) scans.push(await this.scan(directory));
    return this.join(scans);
  }

  latest(directory: string): Latest | undefined {
    try {
      return JSON.parse(readFileSync(join(this.#latest, keyOf(directory)), "utf8"));
    } catch {
      return undefined; // It was never scanned, or a crash cut the note short.
    }
  }

  async keepOnly(ids: Set<string>, directories: string[]): Promise<void> {
    const wanted = new Set(directories.map(keyOf));
    mkdirSync(this.#latest, { recursive: true, mode: 0o700 });
    for (const key of await readdir(this.#latest)) {
      if (!wanted.has(key)) await rm(join(this.#latest, key));
    }
    await this.objects.keepOnly(ids);
  }
}
