// A task's work in git. Spotter commits for the agent, which in a sandbox cannot.
import { existsSync } from "node:fs";
import { mkdir, realpath } from "node:fs/promises";
import { join, relative } from "node:path";
import { git } from "../../../core/system/git.ts";
import { addWorktree, commitOf, mainOf, merge, removeWorktree, topOf } from "../steps/index.ts";
import { keepOutputs, type Outputs, outputsOf, repositoriesIn } from "./outputs.ts";
import type { Task } from "./task.ts";

/** A worktree with the work of the tasks `before`. Outside git, a task works in place. */
export async function openCheckout(
  { id, project, createdAt }: Task,
  { root, before, fromMain }: { root: string; before: Task[]; fromMain: boolean },
): Promise<Pick<Task, "directory" | "checkout" | "conflicts">> {
  const repository = await topOf(project);
  const main = repository && fromMain ? await mainOf(repository) : undefined;
  const base = repository && (await commitOf(repository, main ? `refs/heads/${main}` : "HEAD"));
  if (!repository || !base) return { directory: project };
  const path = join(root, `task-${id}`);
  // Another home, or a restored one, may have used this number in the same repository.
  const branch = `spotter/task-${id}-${createdAt.toString(36).slice(-4)}`;
  await addWorktree(repository, path, base, branch);
  const conflicts: string[] = [];
  for (const { commit, checkout } of before) {
    if (!commit || checkout?.repository !== repository) continue;
    conflicts.push(...(await merge(path, ["merge", "--ff", "--no-edit", commit])));
    await commitAll(path, `Merge ${checkout.branch}`);
  }
  const directory = join(path, relative(repository, await realpath(project)));
  await mkdir(directory, { recursive: true });
  return { directory, conflicts, checkout: { repository, main, path, branch, base } };
}

async function commitAll(path: string, message: string): Promise<void> {
  // 1: a repository with no commit, or a file that cannot be read. Both are kept as outputs.
  await git(path, ["add", "--all", "--ignore-errors"], { accepts: [1] });
  if (!existsSync(join(path, ".gitmodules"))) {
    const input = (await repositoriesIn(path)).join("\0");
    if (input) await git(path, ["update-index", "--force-remove", "-z", "--stdin"], { input });
  }
  const isMerging = await commitOf(path, "MERGE_HEAD");
  if (!isMerging && !(await git(path, ["diff", "--cached", "--name-only"]))) return;
  await git(path, ["commit", "-m", message]);
}

/** Commits all that is in the worktree. Gives the commit, unless nothing has changed at all. */
export async function saveCheckout(
  { checkout, directory = "" }: Task,
  message: string,
  artifact?: string,
): Promise<string | undefined> {
  if (!checkout) return undefined;
  const { repository, path, base, branch } = checkout;
  // Without its link, git would take the worktree for a part of whatever repository holds the home.
  if (!existsSync(join(path, ".git"))) await git(repository, ["worktree", "repair"]);
  if (!existsSync(join(path, ".git"))) throw new Error(`${path} is no longer a git worktree.`);
  // An artifact that git ignores would go with the worktree.
  if (artifact && existsSync(join(directory, artifact))) {
    await git(directory, ["add", "--force", "--", artifact]);
  }
  await commitAll(path, message);
  // The agent may have left the branch.
  await git(path, ["update-ref", `refs/heads/${branch}`, "HEAD"]);
  const changed = await git(path, ["diff", "--name-only", base, "HEAD", "--"]);
  return changed ? commitOf(path, "HEAD") : undefined;
}

/** The branch stays if it holds work, finished or not. Gives what was kept beside it. */
export async function closeCheckout(task: Task, message: string): Promise<Outputs | undefined> {
  if (!task.checkout) return undefined;
  const { repository, path, branch, base } = task.checkout;
  if (task.outcome !== "done" && existsSync(path)) await saveCheckout(task, message);
  const outputs = existsSync(join(path, ".git")) ? await outputsOf(path, branch) : undefined;
  if (outputs) await keepOutputs(path, outputs);
  await removeWorktree(repository, path);
  if ((await commitOf(repository, `refs/heads/${branch}`)) === base) {
    await git(repository, ["update-ref", "-d", `refs/heads/${branch}`, base]);
  }
  return outputs;
}
