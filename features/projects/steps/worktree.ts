// Checkouts of Spotter's own. Each call may be made again after a crash.

import { mkdir, rm } from "node:fs/promises";
import { dirname } from "node:path";
import { WordedError } from "../../../core/ports/reason.ts";
import { git, namesIn } from "../../../core/system/git.ts";
import { createLock } from "../../../core/system/lock.ts";

/** Git reads every worktree's entry while it adds one, and fails on one that is half made. */
const inTurn = createLock();

/** The top of the checkout that holds the directory, if one does. */
export async function topOf(directory: string): Promise<string | undefined> {
  const top = await git(directory, ["rev-parse", "--show-toplevel"], { accepts: [128] });
  return top.trim() || undefined;
}

export async function commitOf(repository: string, name: string): Promise<string | undefined> {
  const args = ["rev-parse", "--quiet", "--verify", "--end-of-options", `${name}^{commit}`];
  return (await git(repository, args, { accepts: [1, 128] })).trim() || undefined;
}

/** The name of the branch that deliveries go to. */
export async function mainOf(repository: string): Promise<string> {
  for (const name of ["main", "master", "trunk"]) {
    if (await commitOf(repository, `refs/heads/${name}`)) return name;
  }
  throw new WordedError({
    reason: `${repository} has no branch named main, master or trunk.`,
    reasonZh: `${repository} 没有名为 main、master 或 trunk 的分支。`,
  });
}

export async function isAncestor(repository: string, one: string, of: string): Promise<boolean> {
  return (await git(repository, ["merge-base", one, of], { accepts: [1] })).trim() === one;
}

async function remove(repository: string, path: string): Promise<void> {
  await rm(path, { recursive: true, force: true, maxRetries: 3 });
  // 128: git does not know it. `prune` would also forget the person's worktree on an absent disk.
  await git(repository, ["worktree", "remove", "--force", "--force", path], { accepts: [128] });
}

export function removeWorktree(repository: string, path: string): Promise<void> {
  return inTurn(() => remove(repository, path));
}

/** Replaces whatever is at `path` with a clean checkout. An existing `branch` is moved. */
export function addWorktree(
  repository: string,
  path: string,
  commit: string,
  branch?: string,
): Promise<void> {
  return inTurn(async () => {
    await remove(repository, path);
    await mkdir(dirname(path), { recursive: true, mode: 0o700 });
    const head = branch ? ["-B", branch] : ["--detach"];
    await git(repository, ["worktree", "add", ...head, path, commit], { timeoutMs: 600_000 });
  });
}

/** Runs a merge or a revert, and gives the files that it left in conflict. */
export async function merge(worktree: string, args: string[]): Promise<string[]> {
  try {
    await git(worktree, args);
    return [];
  } catch (error) {
    const names = await git(worktree, ["diff", "--name-only", "--diff-filter=U", "-z"]);
    if (!names) throw error;
    return namesIn(names);
  }
}
