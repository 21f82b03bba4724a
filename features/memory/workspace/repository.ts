// Spotter's workspace is a git repository of its own, also inside another one, and also on a
// machine where git knows no name.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { git } from "../../../core/system/git.ts";

/** Makes the repository if there is none, and commits the starter files that were just written. */
export async function prepareRepository(directory: string, written: string[]): Promise<void> {
  const isNew = !existsSync(join(directory, ".git"));
  if (isNew) await git(directory, ["init", "--initial-branch=main"]);
  if (written.length === 0) return;
  await git(directory, ["add", "--force", "--", ...written]);
  const subject = isNew ? "Start the workspace" : "Update the starter files";
  // 1 means that the files were committed as they are already.
  await git(directory, ["commit", "--message", subject, "--", ...written], { accepts: [1] });
}
