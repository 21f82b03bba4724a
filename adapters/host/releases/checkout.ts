// The checkout that people and the agent edit. A new version is merged into it, so local changes
// stay; a merge that conflicts is taken back whole.
import { existsSync } from "node:fs";
import { mkdtemp, readdir, rename, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join, resolve } from "node:path";
import { WordedError } from "../../../core/ports/reason.ts";
import { readManifest } from "./packages.ts";
import { runWithoutPackages } from "./program.ts";
import { openTrees } from "./trees.ts";

/** In a checkout made from a package: the published versions, untouched. */
const PUBLISHED = "refs/heads/published";
const UPDATE_FROM = "spotter.updateFrom";
const NETWORK_LIMIT = 5 * 60_000;

export function isPackage(origin: string): boolean {
  return origin.includes("/node_modules/");
}

function git(source: string, ...args: string[]): Promise<string> {
  const identity = ["user.name=Spotter", "user.email=spotter@localhost", "commit.gpgSign=false"];
  const settings = [...identity, "core.hooksPath=/dev/null"].flatMap((it) => ["-c", it]);
  const env = { ...process.env, GIT_TERMINAL_PROMPT: "0" };
  return runWithoutPackages(["git", ...settings, ...args], {
    cwd: source,
    env,
    limit: NETWORK_LIMIT,
  });
}

async function commitPackage(source: string, folder: string, parents: string[]): Promise<void> {
  const trees = await openTrees(join(source, ".git"));
  const { tree } = await trees.store(folder);
  const message = `Spotter ${readManifest(folder).version}`;
  const after = parents.flatMap((parent) => ["-p", parent]);
  const commit = await trees.git("commit-tree", tree, ...after, "-m", message);
  await trees.git("update-ref", PUBLISHED, commit.trim());
}

/** Gives an install from a package a checkout to edit, unless it has one. */
export async function ensureCheckout(source: string, origin: string): Promise<void> {
  if (existsSync(source)) return;
  if (!isPackage(origin)) {
    throw new WordedError({
      reason: `There is no checkout at ${source}. Clone one there, or set SPOTTER_SOURCE.`,
      reasonZh: `${source} 没有源码。请克隆到那里，或设置 SPOTTER_SOURCE。`,
    });
  }
  const draft = `${source}.partial`;
  await rm(draft, { recursive: true, force: true });
  await commitPackage(draft, origin, []);
  await git(draft, "checkout", "--quiet", "-B", "main", PUBLISHED);
  await rename(draft, source);
}

/** No default: whoever holds this package's name in a registry would be running their code here. */
async function fetchPackage(source: string, from: string | undefined): Promise<void> {
  const wanted = from ?? (await git(source, "config", "--default=", UPDATE_FROM)).trim();
  if (!wanted) {
    throw new WordedError({
      reason:
        "Spotter does not know where its new versions come from. At a terminal, run `spotter update FROM` once, with a git URL, a package or a tarball.",
      reasonZh:
        "Spotter 不知道从哪里获取新版本。请在终端里运行一次 `spotter update 来源`，来源可以是 git 地址、包名或压缩包。",
    });
  }
  const folder = await mkdtemp(join(tmpdir(), "spotter-update-"));
  const options = { cwd: folder, env: process.env, limit: NETWORK_LIMIT };
  try {
    // npm 12 fetches from neither a git URL nor a tarball's unless told to, and the owner named it.
    const allowed = ["--allow-git=all", "--allow-remote=all"];
    await runWithoutPackages(
      ["npm", "pack", "--loglevel=error", ...allowed, "--", wanted],
      options,
    );
    const [tarball = ""] = await readdir(folder);
    await runWithoutPackages(["tar", "-xzf", tarball], options);
    await commitPackage(source, join(folder, "package"), [PUBLISHED]);
    await git(source, "config", UPDATE_FROM, wanted);
  } finally {
    await rm(folder, { recursive: true, force: true });
  }
}

/**
 * Merges the newest version, or the one at `from`: a git remote for a clone, a package for the
 * rest. Uncommitted changes are committed first. Says whether there was anything new.
 */
export async function mergeUpdate(source: string, from: string | undefined): Promise<boolean> {
  if (!existsSync(join(source, ".git"))) {
    throw new WordedError({
      reason: `${source} is not a git repository, so nothing can be merged into it.`,
      reasonZh: `${source} 不是 git 仓库，无法合并新版本。`,
    });
  }
  const where = from && existsSync(from) ? resolve(from) : from;
  const isPublished = Boolean(await git(source, "for-each-ref", PUBLISHED));
  if (isPublished) await fetchPackage(source, where);
  else await git(source, "fetch", "--quiet", ...(where ? ["--", where] : []));
  const theirs = isPublished ? PUBLISHED : where ? "FETCH_HEAD" : "@{upstream}";
  if (!(await git(source, "diff", "--name-only", `HEAD...${theirs}`))) return false;

  const before = (await git(source, "rev-parse", "HEAD")).trim();
  if (await git(source, "status", "--porcelain")) {
    await git(source, "add", "--all");
    await git(source, "commit", "--quiet", "-m", "Keep local changes across an update");
  }
  try {
    // A file of the user's moves along with a folder that the new version has moved.
    await git(source, "-c", "merge.directoryRenames=true", "merge", "--quiet", "--no-edit", theirs);
    return true;
  } catch (error) {
    const files = (await git(source, "diff", "--name-only", "--diff-filter=U")).trim();
    if (files) await git(source, "merge", "--abort");
    await git(source, "reset", "--quiet", before);
    if (!files) throw error;
    throw new WordedError({
      reason:
        `The new version and your changes conflict, so nothing was changed:\n${files}\n` +
        `Run \`git merge ${theirs}\` in ${source}, or ask the agent to, then \`spotter restart\`.`,
      reasonZh:
        `新版本和你的修改有冲突，所以什么都没有改动：\n${files}\n` +
        `请在 ${source} 里运行 \`git merge ${theirs}\`（也可以让智能体来做），然后发送 /restart。`,
    });
  }
}
