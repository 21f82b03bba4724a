// Stores one directory as it is now. A repository's own files are read like any others, so refs,
// stash and index are held, and nothing that a project configures is run.
import {
  chmodSync,
  closeSync,
  openSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  readSync,
  type Stats,
} from "node:fs";
import { setImmediate as breathe } from "node:timers/promises";
import { type Found, leaveOutHeaviest } from "./budget.ts";
import { isDatabaseName, isSqlite, OpenDatabases } from "./databases.ts";
import type { Objects } from "./objects.ts";
import {
  childrenOf,
  type Entry,
  isFile,
  isFolder,
  isLink,
  type LeftOut,
  onDisk,
  parentOf,
  statOf,
  writeListing,
} from "./tree.ts";

export interface Limits {
  /** Paths that are never read. */
  hidden: Set<string>;
  mostFiles: number;
  mostBytes: number;
  /** What the disk has room for. */
  mostNewBytes: number;
  largestFile: number;
}

export interface Scanned {
  /** Unset if the directory is gone. */
  entry?: Entry;
  readOnly: string[];
}

/** The directory is beyond what a checkpoint may cost. Its message is the key of the words for it. */
export class OverLimit extends Error {}

const LIMIT_MS = 60_000;
const BREATH_MS = 8;
/** Up to this size, a file is read at once. A larger one is cloned. */
const SMALL = 2 ** 17;
const MOST_LEFT_OUT = 2000;

/** Whether a build can make the folder again. */
export function isCache(path: string): boolean {
  const isNamed = /\/(node_modules|\.venv|__pycache__)$/.test(path);
  return isNamed || statOf(onDisk(`${path}/CACHEDIR.TAG`)) !== undefined;
}

const stampOf = (stat: Stats): number => stat.ctimeMs + stat.mtimeMs / 3 + stat.ino;

function isUnchanged({ stamp, size, mode, left }: Entry, stat: Stats): boolean {
  return !left && stamp === stampOf(stat) && size === stat.size && mode === stat.mode;
}

function headOf(path: string): Buffer {
  const head = Buffer.alloc(16);
  const file = openSync(path, "r");
  readSync(file, head);
  closeSync(file);
  return head;
}

export class Scan {
  readonly #objects: Objects;
  readonly #limits: Limits;
  readonly #databases = new OpenDatabases();
  readonly #beganAt = Date.now();
  readonly #readOnly: string[] = [];
  readonly #reclose: (() => void)[] = [];
  #breathedAt = performance.now();
  #files = 0;
  #bytes = 0;

  constructor(objects: Objects, limits: Limits) {
    this.#objects = objects;
    this.#limits = limits;
  }

  /** `last` is the directory's previous entry: files that still have their stamp are not read. */
  async run(directory: string, last?: Entry): Promise<Scanned> {
    const stat = statOf(onDisk(directory));
    if (!stat?.isDirectory()) return { readOnly: [] };
    try {
      const root = await this.#folder(directory, directory, stat, last);
      const { mostBytes, mostNewBytes } = this.#limits;
      for (let count = 0; root.fresh > 0; count += 1) {
        if (this.#bytes <= mostBytes && root.fresh <= mostNewBytes) break;
        if (count === MOST_LEFT_OUT) throw new OverLimit("large");
        this.#bytes -= leaveOutHeaviest(root);
      }
      await this.#store(root);
      return { entry: root.entry, readOnly: this.#readOnly.sort() };
    } finally {
      for (const reclose of this.#reclose.reverse()) reclose();
    }
  }

  async #folder(path: string, name: string, stat: Stats, last?: Entry): Promise<Found> {
    const entry: Entry = { name, mode: stat.mode, size: 0, id: "", stamp: 0 };
    const leftOut = (left: LeftOut): Found => {
      return { path, fresh: 0, entry: { ...entry, left, stamp: stampOf(stat) } };
    };
    const wasKept = isFolder(last) && !last?.left;
    const mayBeCache = name !== path && !wasKept && !path.includes("/.git/");
    if (mayBeCache && isCache(path)) return leftOut("cache");
    const names = this.#list(path, stat);
    if (!names) return leftOut("unreadable");
    if (name !== path && this.#databases.hasFolder(path, names)) return leftOut("database");

    const known = childrenOf(this.#objects, last);
    const folder = { entries: [] as Entry[], changed: [] as Found[], wasKept };
    // Most folders need no look at each name, which a large project would feel.
    const isPlain =
      typeof onDisk(path + names.join("")) === "string" &&
      ![...this.#limits.hidden].some((it) => parentOf(it) === path);
    let fresh = 0;
    for (const child of names) {
      this.#files += 1;
      if (this.#files % 100 === 0) await this.#pace();
      const whole = `${path}/${child}`;
      const old = known.get(child);
      const its = isPlain ? statOf(whole) : this.#stat(whole);
      if (!its) continue;
      if (old && isUnchanged(old, its) && !old.isDatabase && its.size <= this.#limits.largestFile) {
        this.#bytes += its.size;
        folder.entries.push(old);
        continue;
      }
      const found = isFolder(its)
        ? await this.#folder(whole, child, its, old)
        : this.#file(whole, child, its, old);
      folder.entries.push(found.entry);
      if (found.entry === old) continue;
      folder.changed.push(found);
      fresh += found.fresh;
    }
    if (this.#files > this.#limits.mostFiles) throw new OverLimit("large");
    const isAsItWas = folder.changed.length === 0 && folder.entries.length === known.size;
    if (last && wasKept && isAsItWas && last.mode === stat.mode)
      return { path, fresh, entry: last };
    return { path, fresh, entry, folder };
  }

  #file(path: string, name: string, stat: Stats, last?: Entry): Found {
    const { mode, size } = stat;
    const stamp = stampOf(stat);
    const isDatabase = last?.isDatabase || isDatabaseName(name) || undefined;
    const left = this.#whyLeftOut(path, stat, isDatabase);
    if (!left) this.#bytes += size;
    if (last && !left && isUnchanged(last, stat)) return { path, entry: last, fresh: 0 };
    // Within one tick of the file system's clock, a second write would leave the same stamp.
    const tick = stat.ctimeMs % 1000 === 0 ? 2000 : 20;
    const isSure = left || stat.ctimeMs < this.#beganAt - tick;
    const entry = { name, mode, size, id: "", stamp: isSure ? stamp : 0, left };
    return { path, entry: { ...entry, isDatabase }, fresh: left ? 0 : size };
  }

  #whyLeftOut(path: string, stat: Stats, isDatabase?: boolean): LeftOut | undefined {
    // A socket or a pipe holds nothing.
    if (!isFile(stat)) return isLink(stat) ? undefined : "cache";
    if (isDatabase && this.#databases.hasFile(path)) return "database";
    return stat.size > this.#limits.largestFile ? "large" : undefined;
  }

  async #store({ entry, path, folder }: Found): Promise<void> {
    await this.#pace();
    if (!entry.left && folder) {
      for (const found of folder.changed) await this.#store(found);
      entry.id = writeListing(this.#objects, folder.entries);
    } else if (!entry.left && !entry.id) await this.#storeFile(path, entry);
    if (entry.left && entry.left !== "cache") this.#readOnly.push(path);
  }

  async #storeFile(path: string, entry: Entry): Promise<void> {
    const objects = this.#objects;
    const file = onDisk(path);
    try {
      if (!(entry.mode & 0o400)) this.#open(path, entry.mode, 0o400);
      if (entry.size > SMALL) {
        Object.assign(entry, await objects.putFile(file));
        entry.isDatabase ||= isSqlite(headOf(objects.pathOf(entry.id))) || undefined;
      } else {
        const bytes = isLink(entry) ? readlinkSync(file, "buffer") : readFileSync(file);
        Object.assign(entry, { id: objects.put(bytes), size: bytes.length });
        entry.isDatabase ||= isSqlite(bytes) || undefined;
      }
      if (entry.isDatabase && this.#databases.hasFile(path)) {
        Object.assign(entry, { id: "", left: "database" });
      }
    } catch (error) {
      const { code = "" } = error as NodeJS.ErrnoException;
      if (!["EACCES", "EPERM", "ENOENT", "EISDIR", "ENOTDIR"].includes(code)) throw error;
      entry.left = "unreadable";
    }
  }

  #stat(path: string): Stats | undefined {
    if (!this.#limits.hidden.has(path)) return statOf(onDisk(path));
    this.#readOnly.push(path);
    return undefined;
  }

  #list(path: string, { mode }: Stats): string[] | undefined {
    try {
      if ((mode & 0o500) !== 0o500) this.#open(path, mode, 0o500);
      return readdirSync(onDisk(path), "latin1");
    } catch {
      return undefined; // It is another user's, or has just gone.
    }
  }

  /** What the user closed to themselves is opened for the scan: a `chmod 0` must be undone too. */
  #open(path: string, mode: number, rights: number): void {
    if (process.getuid?.() === 0) return;
    chmodSync(onDisk(path), mode | rights);
    this.#reclose.push(() => statOf(onDisk(path)) && chmodSync(onDisk(path), mode));
  }

  async #pace(): Promise<void> {
    if (performance.now() - this.#breathedAt < BREATH_MS) return;
    if (Date.now() - this.#beganAt > LIMIT_MS) throw new OverLimit("slow");
    await breathe();
    this.#breathedAt = performance.now();
  }
}
