// The directories that a run can write besides its own.
import { readFileSync, realpathSync } from "node:fs";
import { join, resolve } from "node:path";
import { foldersOf, statOf } from "./tree.ts";

/** A turn can write a `.git` file, so it counts only if the repository names this worktree too. */
function repositoryOfWorktree(link: string): string | undefined {
  const pathIn = (file: string, from: string): string =>
    realpathSync(resolve(from, readFileSync(file, "utf8").replace(/^gitdir: |\n$/g, "")));
  try {
    const own = pathIn(link, join(link, ".."));
    return pathIn(join(own, "gitdir"), own) === link ? join(own, "../..") : undefined;
  } catch {
    return undefined; // It is a submodule's, or broken.
  }
}

/** Where the commits made in the directory are written. */
export function gitFolderOf(directory: string): string | undefined {
  for (const folder of [directory, ...foldersOf(directory)]) {
    const link = join(folder, ".git");
    const stat = statOf(link);
    const found = stat?.isFile() ? repositoryOfWorktree(link) : stat?.isDirectory() && link;
    if (found && statOf(join(found, "objects"))) return found;
  }
  return undefined;
}
