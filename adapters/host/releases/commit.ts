// A change that has passed is committed in the checkout as it was tested: the content comes from the
// release, so edits made since, and whatever else is changed or staged there, stay as they are.
import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, readlinkSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join } from "node:path";
import { excerpt } from "../../../core/ports/wording.ts";
import { git, isMerging } from "../../../core/system/git.ts";

/** `changed` are the paths in which `release` differs from the one before it. */
export async function commitRelease(
  source: string,
  release: string,
  changed: string[],
): Promise<void> {
  if (changed.length === 0 || !existsSync(join(source, ".git"))) return;
  const own = (await git(source, ["rev-parse", "--absolute-git-dir"])).trim();
  if (isMerging(own)) return;
  const status = await git(source, ["status", "--porcelain", "-z", "-uall", "--no-renames"]);
  const uncommitted = new Set(status.split("\0").map((line) => line.slice(3)));
  const paths = changed.filter((path) => uncommitted.has(path));
  if (paths.length === 0) return;

  const index = join(own, `index-${randomUUID()}`);
  try {
    const [head = "", before] = (await git(source, ["rev-parse", "HEAD", "HEAD^{tree}"])).split(
      "\n",
    );
    await git(source, ["read-tree", head], { index });
    for (const path of paths) await stage(source, index, path, join(release, path));
    const tree = (await git(source, ["write-tree"], { index })).trim();
    if (tree === before) return;
    // It quotes nobody: history is not rewritten when something is forgotten.
    const subject = excerpt(`Change ${paths.join(", ")}`, 72);
    const body = "It has passed the checks of a restart, and its probation.";
    const made = await git(source, ["commit-tree", tree, "-p", head, "-m", subject, "-m", body]);
    await git(source, ["update-ref", "-m", subject, "HEAD", made.trim(), head]);
    await git(source, ["reset", "--quiet", "--", ...paths]);
  } finally {
    await rm(index, { force: true });
  }
}

async function stage(source: string, index: string, path: string, file: string): Promise<void> {
  const found = lstatSync(file, { throwIfNoEntry: false });
  if (!found)
    return void (await git(source, ["update-index", "--force-remove", "--", path], { index }));
  const isLink = found.isSymbolicLink();
  const mode = isLink ? "120000" : found.mode & 0o100 ? "100755" : "100644";
  const blob = await (isLink
    ? git(source, ["hash-object", "-w", "--stdin"], { input: readlinkSync(file) })
    : git(source, ["hash-object", "-w", `--path=${path}`, "--", file]));
  await git(source, ["update-index", "--add", "--cacheinfo", mode, blob.trim(), path], { index });
}
