// Checkpoints of format 1 are trees in a git repository for each directory. They are read where
// they lie, so that a rollback can still use them.
import { constants } from "node:fs";
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { git, gitClient } from "../../../core/system/git.ts";
import type { Checkpoint, Turn } from "./checkpoint.ts";
import { type CheckpointStore, keyOf } from "./store.ts";
import { type Change, type Entry, foldersOf, isFile, isLink, statOf, toBytes } from "./tree.ts";

export function format1Folder(store: CheckpointStore, directory: string): string {
  return join(store.folder, keyOf(directory));
}

/** Git knows only a file's type and whether it is executable. The rest stays as it is now. */
function modeOf(known: number, path: string): number {
  const now = statOf(path)?.mode ?? 0;
  const isSameType = (now & constants.S_IFMT) === (known & constants.S_IFMT);
  if (!isSameType)
    return isFile({ mode: known }) ? known : known | (isLink({ mode: known }) ? 0o777 : 0o755);
  if (!isFile({ mode: known }) || (now & 0o100) === (known & 0o100)) return now;
  return (now & ~0o111) | (known & 0o100 ? (now & 0o444) >> 2 : 0);
}

/** A turn that was cut short has no second tree. */
export async function completeFormat1(
  store: CheckpointStore,
  checkpoint: Checkpoint,
): Promise<Checkpoint> {
  const repository = format1Folder(store, checkpoint.directory);
  await git(repository, ["add", "--all", "--ignore-errors"], { accepts: [1] });
  return { ...checkpoint, after: (await git(repository, ["write-tree"])).trim(), late: true };
}

export async function readFormat1(store: CheckpointStore, checkpoint: Checkpoint): Promise<Turn> {
  const { run, directory, before = "", after = before, foreign = [] } = checkpoint;
  const repository = format1Folder(store, directory);
  // A file that was ignored or too large on either side only seems to have come or gone.
  const unseen = new Set((await readFile(join(repository, `unseen-${run}`), "utf8")).split("\0"));
  const isUnseen = (path: string): boolean =>
    unseen.has(path) || [path, ...foldersOf(path)].some((it) => unseen.has(`${it}/`));
  store.objects.open();
  async function entryOf(path: string, mode = "", id = ""): Promise<Entry | undefined> {
    if (Number(mode) === 0) return undefined;
    const client = await gitClient(repository);
    const bytes = mode === "040000" ? Buffer.from("[]") : await client.binaryCatFile(["blob", id]);
    const stored = { id: store.objects.put(bytes), size: bytes.length, stamp: 0 };
    return { name: "", mode: modeOf(Number.parseInt(mode, 8), path), ...stored };
  }
  const listed = await git(repository, [
    "diff-tree",
    "-r",
    "-t",
    "-z",
    "--no-renames",
    before,
    after,
  ]);
  const changes = new Map<string, Change>();
  for (const [, fields = "", name = ""] of listed.matchAll(/:([^\0]+)\0([^\0]+)\0/gy)) {
    const [oldMode, newMode, oldId, newId, letter] = fields.split(" ");
    const isPassed = letter === "M" ? oldMode === "040000" : isUnseen(name);
    if (isPassed || foreign.includes(name)) continue;
    const whole = join(directory, name);
    const path = toBytes(whole);
    // A file that became a folder is listed twice.
    const from = (await entryOf(whole, oldMode, oldId)) ?? changes.get(path)?.from;
    const to = (await entryOf(whole, newMode, newId)) ?? changes.get(path)?.to;
    changes.set(path, { path, from, to });
  }
  const { state } = await store.snapshot([directory]);
  const others = foreign.map((name) => toBytes(join(directory, name)));
  return { changes: [...changes.values()], others, start: state, end: state };
}
