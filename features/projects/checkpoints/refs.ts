// Git's refs and index, read from the files that a checkpoint holds.
import { constants } from "node:fs";
import { copyFile, mkdtemp, readFile, rm } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../../../core/system/git.ts";
import type { CheckpointStore } from "./store.ts";
import { type Change, type Entry, isFile, isSame, toText } from "./tree.ts";

/** By full name. A value is a commit's id, or `ref: NAME`. */
export type Refs = Map<string, string>;

const REF = /^(refs\/.+(?<!\.lock)|(worktrees\/[^/]+\/)?HEAD)$/;

export const isRef = (name: string): boolean => REF.test(name);
export const isId = (value = ""): boolean => /^[0-9a-f]{40,64}$/.test(value);

export function textOf({ objects }: CheckpointStore, entry?: Entry): string {
  return entry?.id && isFile(entry) ? objects.read(entry.id).toString("latin1") : "";
}

export function fileOf({ objects }: CheckpointStore, bytes: Buffer): Entry {
  const mode = constants.S_IFREG | 0o644;
  return { name: "", mode, size: bytes.length, id: objects.put(bytes), stamp: 0 };
}

/** `names` are the files that may be refs, and `at` gives a file of the git folder. */
export function readRefs(
  store: CheckpointStore,
  names: string[],
  at: (name: string) => Entry | undefined,
): Refs {
  const packed = textOf(store, at("packed-refs")).matchAll(/^([0-9a-f]{40,64}) (.+)$/gm);
  const refs: Refs = new Map([...packed].map(([, id = "", name = ""]) => [name, id]));
  for (const name of names) {
    if (isFile(at(name))) refs.set(name, textOf(store, at(name)).trim());
  }
  return refs;
}

export function withoutRefs(packed: string, names: string[]): string {
  return packed.replace(/^[0-9a-f]+ (.+)\n(\^.+\n)?/gm, (lines, name) =>
    names.includes(name) ? "" : lines,
  );
}

/** The commits that `tip` has and the others lack. None if the turn has broken the repository. */
export async function commitsOf(folder: string, tip: string, others: string[]): Promise<string[]> {
  const input = [tip, ...others.filter(isId).map((id) => `^${id}`), ""].join("\n");
  const args = ["rev-list", "--ignore-missing", "--stdin"];
  const listed = await git(toText(folder), args, { input, offline: true }).catch(() => "");
  return listed.split("\n").filter(Boolean);
}

/** The lines of each staged path. Nothing if git cannot read that index. */
async function staged(
  store: CheckpointStore,
  folder: string,
  entry?: Entry,
): Promise<Map<string, string> | undefined> {
  const paths = new Map<string, string>();
  if (!entry) return paths;
  if (!entry.id || !isFile(entry)) return undefined;
  const options = { index: store.objects.pathOf(entry.id), offline: true };
  const args = ["-c", "core.quotePath=true", "ls-files", "--stage"];
  const listed = await git(toText(folder), args, options).catch(() => undefined);
  for (const [line, path = ""] of listed?.matchAll(/^[^\t\r\n]*\t(.*)\n/gm) ?? []) {
    paths.set(path, (paths.get(path) ?? "") + line);
  }
  return listed === undefined ? undefined : paths;
}

/** `git status` rewrites an index without staging anything. */
export async function stagesSame(
  store: CheckpointStore,
  folder: string,
  change: Change,
): Promise<boolean> {
  const [from, to] = await Promise.all(
    [change.from, change.to].map((it) => staged(store, folder, it)),
  );
  if (!from || from.size !== to?.size) return false;
  return [...from].every(([path, lines]) => to.get(path) === lines);
}

/** The index after those changes, in their order. What someone else has staged stays. */
export async function movedIndex(
  store: CheckpointStore,
  folder: string,
  [changes, now]: [Change[], Entry | undefined],
): Promise<Entry | undefined> {
  if (changes.length === 1 && isSame(changes[0]?.from, now)) return changes[0]?.to;
  const present = await staged(store, folder, now);
  if (!present) return changes.at(-1)?.to;
  let input = "";
  for (const change of changes) {
    const [from, to] = await Promise.all(
      [change.from, change.to].map((it) => staged(store, folder, it)),
    );
    for (const path of new Set(from && to ? [...from.keys(), ...to.keys()] : [])) {
      const [old, wanted] = [from?.get(path), to?.get(path)];
      if (old === wanted || present.get(path) !== old) continue;
      const id = (old ?? wanted)?.split(" ")[1];
      input += `0 ${id}\t${path}\n${wanted ?? ""}`;
      if (wanted) present.set(path, wanted);
      else present.delete(path);
    }
  }
  if (!input) return now;
  const scratch = await mkdtemp(join(store.folder, "scratch-"));
  const index = join(scratch, "index");
  try {
    if (now) await copyFile(store.objects.pathOf(now.id), index);
    await git(toText(folder), ["update-index", "--index-info"], { index, input, offline: true });
    return fileOf(store, await readFile(index));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}
