// A state is a tree of folders' listings, each stored by its hash, so what did not change is shared.
// A name is any bytes: here a path is a string with one character for each byte.
import { constants, lstatSync, type Stats } from "node:fs";
import type { Objects } from "./objects.ts";

/** A `cache` can be made again, so it may be written. The others are read-only to unasked work. */
export type LeftOut = "cache" | "large" | "database" | "unreadable";

export interface Entry {
  name: string;
  /** With the file's type. */
  mode: number;
  size: number;
  /** Of its bytes, its link's target or its listing. Empty if it is left out. */
  id: string;
  /** Differs whenever the file was written. 0 if that could not be told. */
  stamp: number;
  left?: LeftOut;
  isDatabase?: boolean;
}

/** A side is unset where nothing is at the path. */
export interface Change {
  path: string;
  from?: Entry;
  to?: Entry;
  /** The same turn's change before this one, after which someone else wrote the file. */
  earlier?: Change;
}

const ASCII = /^[ -~]*$/;

export const toBytes = (text: string): string => Buffer.from(text).toString("latin1");
export const toText = (path: string): string => Buffer.from(path, "latin1").toString();
export const onDisk = (path: string): string | Buffer =>
  ASCII.test(path) ? path : Buffer.from(path, "latin1");

const typeOf = (entry?: { mode: number }): number => (entry?.mode ?? 0) & constants.S_IFMT;
export const isFolder = (entry?: { mode: number }): boolean => typeOf(entry) === constants.S_IFDIR;
export const isLink = (entry?: { mode: number }): boolean => typeOf(entry) === constants.S_IFLNK;
export const isFile = (entry?: { mode: number }): boolean => typeOf(entry) === constants.S_IFREG;

/** Empty for a path at the top. */
export function parentOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf("/")));
}

/** Nearest first. */
export function foldersOf(path: string): string[] {
  const parent = parentOf(path);
  return parent ? [parent, ...foldersOf(parent)] : [];
}

/** Nothing for a path that is missing, or lies below a file or a closed folder. */
export function statOf(path: string | Buffer): Stats | undefined {
  try {
    return lstatSync(path, { throwIfNoEntry: false });
  } catch {
    return undefined;
  }
}

/** Two folders are the same whatever they hold, since each thing inside is compared by itself. */
export function isSame(one?: Entry, other?: Entry): boolean {
  if (!one || !other) return one === other;
  if (one.mode !== other.mode) return false;
  if (one.left || other.left) return one.stamp === other.stamp && one.size === other.size;
  return isFolder(one) || one.id === other.id;
}

export function readListing(objects: Objects, id: string): Entry[] {
  return JSON.parse(objects.read(id).toString());
}

export function writeListing(objects: Objects, entries: Entry[]): string {
  return objects.put(Buffer.from(JSON.stringify(entries)));
}

export function childrenOf(objects: Objects, entry?: Entry): Map<string, Entry> {
  const entries = entry?.id && isFolder(entry) ? readListing(objects, entry.id) : [];
  return new Map(entries.map((it) => [it.name, it]));
}

/** One moment of some directories. Its own listing names each by its whole path. */
export class State {
  readonly id: string;
  readonly roots: Map<string, Entry>;
  readonly #objects: Objects;
  readonly #listings = new Map<string, Map<string, Entry>>();

  constructor(objects: Objects, id: string) {
    this.id = id;
    this.#objects = objects;
    this.roots = new Map(readListing(objects, id).map((it) => [it.name, it]));
  }

  at(path: string): Entry | undefined {
    if (!path) return undefined;
    const parent = parentOf(path);
    return this.roots.get(path) ?? this.inside(parent).get(path.slice(parent.length + 1));
  }

  inside(folder: string): Map<string, Entry> {
    const listing = this.#listings.get(folder) ?? childrenOf(this.#objects, this.at(folder));
    this.#listings.set(folder, listing);
    return listing;
  }

  /** The paths of all that is below the folder, at any depth. */
  below(folder: string): string[] {
    return [...this.inside(folder).values()].flatMap((entry) => {
      const path = `${folder}/${entry.name}`;
      return isFolder(entry) ? [path, ...this.below(path)] : path;
    });
  }

  /** A folder comes before what is in it. */
  changesTo(later: State): Change[] {
    const changes = new Map<string, Change>();
    const compare = (prefix: string, old: Map<string, Entry>, next: Map<string, Entry>): void => {
      for (const name of new Set([...old.keys(), ...next.keys()])) {
        const [path, from, to] = [prefix + name, old.get(name), next.get(name)];
        if (!isSame(from, to)) changes.set(path, { path, from, to });
        const isUnknown = isFolder(from) && isFolder(to) && (from?.left || to?.left);
        if (isUnknown || (from?.id === to?.id && isFolder(from) === isFolder(to))) continue;
        compare(`${path}/`, childrenOf(this.#objects, from), childrenOf(this.#objects, to));
      }
    };
    compare("", this.roots, later.roots);
    return [...changes.values()];
  }
}
