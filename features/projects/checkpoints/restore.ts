// Takes files from one state to another. A file is touched only while it is as the first state has
// it, and one that is as the second has it is passed over, so a restore cut short can be repeated.
import { randomUUID } from "node:crypto";
import { chmod, mkdir, rename, rm, rmdir, symlink } from "node:fs/promises";
import { clone, type Objects } from "./objects.ts";
import {
  type Change,
  type Entry,
  foldersOf,
  isFolder,
  isLink,
  isSame,
  onDisk,
  parentOf,
  type State,
  statOf,
} from "./tree.ts";

export interface Plan {
  steps: Change[];
  /** Someone has changed them since, or something else has taken their place. */
  conflicts: string[];
  /** The checkpoint has no copy of them. */
  beyond: string[];
}

/** A file that grew too large to keep is renamed, so that what it replaced can come back. */
function isSetAside({ from, to }: Change): boolean {
  return from?.left === "large" && to !== undefined;
}

/** Each change goes `from` what must be there `to` what is wanted. */
export function planRestore(objects: Objects, wanted: Change[], now: State): Plan {
  const due = wanted.filter(({ path, to }) => !isSame(now.at(path), to));
  const isBeyond = (change: Change): boolean => {
    const { from, to } = change;
    if (from?.left && !isSetAside(change)) return true;
    return to !== undefined && !isFolder(to) ? !objects.has(to.id, to.size) : Boolean(to?.left);
  };
  const beyond = new Set(due.filter(isBeyond));
  const untouched = due.filter((it) => !beyond.has(it) && isSame(now.at(it.path), it.from));
  const free = new Map(untouched.map((it) => [it.path, it]));
  const isEmptied = (folder: string): boolean =>
    now.below(folder).every((path) => free.has(path) && !free.get(path)?.to);
  const canHold = (folder: string): boolean => {
    const entry = free.has(folder) ? free.get(folder)?.to : now.at(folder);
    return !entry || (isFolder(entry) && !entry.left);
  };
  const isBlocked = ({ path, from, to }: Change): boolean =>
    to !== undefined &&
    (!foldersOf(path).every(canHold) || (isFolder(from) && !isFolder(to) && !isEmptied(path)));
  const steps = new Set(untouched.filter((it) => !isBlocked(it)));
  return {
    steps: [...steps],
    conflicts: due.filter((it) => !beyond.has(it) && !steps.has(it)).map(({ path }) => path),
    beyond: [...beyond].map(({ path }) => path),
  };
}

async function write(objects: Objects, path: string, entry: Entry): Promise<void> {
  const draft = onDisk(`${parentOf(path)}/.spotter-${randomUUID()}`);
  try {
    if (isLink(entry)) await symlink(objects.read(entry.id), draft);
    else {
      await clone(objects.pathOf(entry.id), draft);
      await chmod(draft, entry.mode);
    }
    await rename(draft, onDisk(path));
  } catch (error) {
    await rm(draft, { force: true });
    throw error;
  }
}

async function setAside(path: string): Promise<string> {
  let aside = `${path}.undone`;
  while (statOf(onDisk(aside))) aside += "~";
  await rename(onDisk(path), onDisk(aside));
  return aside;
}

/** Gives the new paths of the files that were set aside. */
export async function restore(objects: Objects, unsorted: Change[]): Promise<string[]> {
  const steps = unsorted.toSorted((one, other) => (one.path < other.path ? -1 : 1));
  const modes = new Map<string, number>();
  const aside: string[] = [];
  // A folder that is closed to its owner is opened until all is written.
  for (const folder of [...new Set(steps.flatMap(({ path }) => foldersOf(path)))].sort()) {
    const stat = statOf(onDisk(folder));
    if (!stat?.isDirectory() || (stat.mode & 0o700) === 0o700) continue;
    if (stat.uid !== process.getuid?.()) continue;
    modes.set(folder, stat.mode);
    await chmod(onDisk(folder), stat.mode | 0o700);
  }
  try {
    for (const step of steps.toReversed()) {
      const { path, from, to } = step;
      if (!from) continue;
      if (isSetAside(step)) aside.push(await setAside(path));
      else if (to && isFolder(from) === isFolder(to)) continue;
      // A folder that holds something else stays.
      else if (isFolder(from)) await rmdir(onDisk(path)).catch(() => {});
      else await rm(onDisk(path), { force: true });
    }
    for (const { path, to } of steps) {
      if (!to) continue;
      await mkdir(onDisk(parentOf(path)), { recursive: true });
      if (isFolder(to)) {
        await mkdir(onDisk(path), { recursive: true, mode: 0o700 });
        modes.set(path, to.mode);
      } else await write(objects, path, to);
    }
  } finally {
    for (const [folder, mode] of [...modes].sort(([one], [other]) => (one < other ? 1 : -1))) {
      if (statOf(onDisk(folder))?.isDirectory()) await chmod(onDisk(folder), mode);
    }
  }
  return aside;
}
