// What a task made and no commit holds: ignored files, and repositories that it cloned. They are
// moved out before its worktree is removed.
import { existsSync } from "node:fs";
import { mkdir, rename } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git, namesIn } from "../../../core/system/git.ts";
import { isCache } from "../checkpoints/scan.ts";

export interface Outputs {
  folder: string;
  /** From the top of the worktree. */
  names: string[];
}

/** A commit holds only the id of such a repository's commit. */
export async function repositoriesIn(worktree: string): Promise<string[]> {
  const staged = await git(worktree, ["ls-files", "-z", "--stage"]);
  const links = staged.split("\0").filter((line) => line.startsWith("160000 "));
  return links
    .map((line) => line.slice(line.indexOf("\t") + 1))
    .filter((name) => existsSync(join(worktree, name, ".git")));
}

/** Nothing if the commits hold all but caches. */
export async function outputsOf(worktree: string, branch: string): Promise<Outputs | undefined> {
  const others = ["ls-files", "-z", "--others", "--directory", "--no-empty-directory"];
  const untracked = namesIn(await git(worktree, others));
  const names = [...untracked, ...(await repositoriesIn(worktree))]
    .map((name) => name.replace(/\/$/, ""))
    .filter((name) => !isCache(Buffer.from(join(worktree, name)).toString("latin1")));
  const folder = join(worktree, "../../outputs", branch.replace(/^spotter\//, ""));
  return names.length > 0 ? { folder, names } : undefined;
}

/** If it throws, the worktree must stay. */
export async function keepOutputs(worktree: string, { folder, names }: Outputs): Promise<void> {
  for (const name of names) {
    await mkdir(dirname(join(folder, name)), { recursive: true, mode: 0o700 });
    await rename(join(worktree, name), join(folder, name));
  }
}
