// Which of a turn's files git ignores. Those may hold secrets, or belong to a running service. The
// rules from before the turn count as well as those after it, since it may have changed them.

import { mkdir, mkdtemp, readFile, rm, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { git } from "../../../core/system/git.ts";
import { isWithin } from "../../../core/system/paths.ts";
import type { Turn } from "./checkpoint.ts";
import { textOf } from "./refs.ts";
import { gitFolderOf } from "./roots.ts";
import type { CheckpointStore } from "./store.ts";
import { foldersOf, onDisk, type State, toBytes, toText } from "./tree.ts";

/** The top of the repository that holds the path, or else of its directory. */
function topOf(state: State, path: string): string {
  const folders = foldersOf(path);
  const own = folders.find((it) => state.at(`${it}/.git`));
  const root = folders.find((it) => state.roots.has(it)) ?? folders[0] ?? "";
  const outer = own ? undefined : gitFolderOf(toText(root));
  const top = toBytes(outer?.replace(/\/\.git$/, "") ?? "");
  return own ?? (top && isWithin(top, path) ? top : root);
}

/** Git judges in an empty repository that has only the rules, as that state holds them. */
async function ignoredBelow(store: CheckpointStore, state: State, top: string, paths: string[]) {
  const names = new Map(paths.map((path) => [toText(path.slice(top.length + 1)), path]));
  const folders = [...new Set(paths.flatMap(foldersOf))].filter((it) => isWithin(top, it));
  const scratch = await mkdtemp(join(store.folder, "scratch-"));
  try {
    await git(scratch, ["init", "--quiet"]);
    for (const file of [`${top}/.git/info/exclude`, ...folders.map((it) => `${it}/.gitignore`)]) {
      const isHeld = [...state.roots.keys()].some((root) => isWithin(root, file));
      const rules = isHeld
        ? textOf(store, state.at(file))
        : await readFile(onDisk(file), "latin1").catch(() => ""); // Most folders have none.
      if (!rules) continue;
      const copy = join(scratch, toText(file.slice(top.length)));
      await mkdir(join(copy, ".."), { recursive: true });
      await writeFile(copy, rules, "latin1");
    }
    const input = [...names.keys()].map((name) => `./${name}\0`).join("");
    const options = { input, accepts: [1], patterns: true };
    const found = await git(scratch, ["check-ignore", "--no-index", "-z", "--stdin"], options);
    if (!found) return [];
    // Where there is no repository, nothing is tracked.
    const listed = await git(toText(top), ["ls-files", "-z"], { offline: true }).catch(() => "");
    const tracked = new Set(listed.split("\0"));
    const ignored = found.split("\0").map((name) => name.slice("./".length));
    return ignored.flatMap((name) => (tracked.has(name) ? [] : (names.get(name) ?? [])));
  } finally {
    await rm(scratch, { recursive: true, force: true });
  }
}

export async function ignoredAmong(
  store: CheckpointStore,
  turn: Turn,
  paths: string[],
): Promise<Set<string>> {
  const ignored: string[][] = [];
  for (const state of new Set([turn.start, turn.end])) {
    const byTop = new Map<string, string[]>();
    for (const path of paths) {
      const top = topOf(state, path);
      byTop
        .set(top, byTop.get(top) ?? [])
        .get(top)
        ?.push(path);
    }
    for (const [top, own] of byTop) ignored.push(await ignoredBelow(store, state, top, own));
  }
  return new Set(ignored.flat());
}
