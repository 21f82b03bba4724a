// Finds the files in a folder that a sandbox must be told of by name: those that make, git, an
// agent or a shell later executes with nobody asked, and those that hold secrets.
import { existsSync } from "node:fs";
import { readdir } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { spellingsOf } from "../../../core/system/paths.ts";
import { runProgram } from "../../../core/system/process.ts";
import { isSecretFileName } from "../../../core/system/secrets.ts";

export interface Survey {
  executed: string[];
  /** Files by which git would take its settings from elsewhere. It fails on an empty one. */
  redirects: string[];
  secrets: string[];
  /** The folders that hold a `.git`. */
  repositories: string[];
  /** Every folder was looked at. */
  isWhole: boolean;
}

const MAKEFILE = /^((gnu)?makefile|.+\.mk)$/i;
const SETTINGS = /^\.(mcp\.json|envrc|claude|codex)$/i;
/** Where Claude Code drafts a plan, which is shown for approval when it is finished. */
const PLAN = /\/\.claude\/plans\/[\w-]+\.md$/;
const INSTALLED = new Set(["node_modules", ".venv", "__pycache__"]);
/** A build writes the Makefiles in a folder that holds one of these. */
const GENERATED = new Set(["CACHEDIR.TAG", "CMakeCache.txt"]);
const REDIRECTS = ["commondir", "config.worktree"];
const MOST_FOLDERS = 50_000;
/** Each is a mount in every command. Those nearest the top come first. */
const MOST_MAKEFILES = 200;
const MOST_REPOSITORIES = 50;

/** By its name alone, for a file tool. The names of the folders above `project` do not count. */
export function isExecutedName(path: string, project: string): boolean {
  const isExecuted = (name: string): boolean =>
    MAKEFILE.test(name) || SETTINGS.test(name) || name === ".git";
  const above = spellingsOf(project).map((it) => `${it}/`);
  const below = (it: string): string => it.slice(above.find((top) => it.startsWith(top))?.length);
  return spellingsOf(path).some((it) => !PLAN.test(it) && below(it).split("/").some(isExecuted));
}

/** The settings that git reads in this folder, and the hooks that it runs. */
async function executedByGit(folder: string): Promise<string[]> {
  // Not through `git()`, whose own setting for hooks would hide the folder's.
  const git = async (separator: string, ...args: string[]): Promise<string[]> => {
    const { stdout, failed } = await runProgram(["git", ...args], { cwd: folder });
    return failed ? [] : stdout.split(separator);
  };
  const [[top, common, hooks], includes] = await Promise.all([
    git("\n", "rev-parse", "--show-toplevel", "--git-common-dir", "--git-path", "hooks"),
    git("\n", "config", "--local", "--type=path", "--get-regexp", "^include(if\\..*)?\\.path$"),
  ]);
  if (!top || !common || !hooks) return [];
  const [own, inForce] = [resolve(folder, common), resolve(folder, hooks)];
  // A hook may be a link to a script of the project. A folder that is not there has none.
  const entries = await readdir(inForce, { withFileTypes: true }).catch(() => []);
  const worktrees = await readdir(join(own, "worktrees")).catch(() => []);
  return [
    ...[join(own, "config"), join(own, "hooks"), inForce],
    ...worktrees
      .flatMap((name) => REDIRECTS.map((it) => join(own, "worktrees", name, it)))
      .filter(existsSync),
    // Husky's hooks run the scripts in the folder above them.
    ...(basename(inForce) === "_" ? [dirname(inForce)] : []),
    ...entries.filter((it) => it.isSymbolicLink()).map(({ name }) => join(inForce, name)),
    ...includes.map((line) => resolve(own, line.replace(/^.*?\.path /, ""))),
  ];
}

/** Without `findsSecrets`, for a run that may read them, no name is tried for one. */
export async function survey(root: string, { findsSecrets = true } = {}): Promise<Survey> {
  const [makefiles, settings, secrets]: [string[], string[], string[]] = [[], [], []];
  const repositories = new Set<string>();
  const generated: string[] = [];
  let level = [root];
  let count = 0;
  async function look(folder: string): Promise<string[]> {
    // What cannot be listed here cannot be listed by a command either.
    const entries = await readdir(folder, { withFileTypes: true }).catch(() => []);
    const isGenerated = folder !== root && entries.some(({ name }) => GENERATED.has(name));
    if (isGenerated) generated.push(`${folder}/`);
    // Any command can put such a file beside a repository, so only a cache's depths are passed over.
    const isCache = isGenerated && entries.some(({ name }) => name === "CACHEDIR.TAG");
    return entries.flatMap((entry) => {
      const { name } = entry;
      const path = `${folder}/${name}`;
      if (name === ".git") repositories.add(folder);
      if (SETTINGS.test(name) || (name === ".git" && !entry.isDirectory())) settings.push(path);
      if (MAKEFILE.test(name)) makefiles.push(path);
      if (findsSecrets && isSecretFileName(name)) secrets.push(path);
      return entry.isDirectory() && !isCache && name !== ".git" && !INSTALLED.has(name) ? path : [];
    });
  }
  while (level.length > 0 && count + level.length <= MOST_FOLDERS) {
    count += level.length;
    level = (await Promise.all(level.map(look))).flat();
  }
  const nearest = (paths: string[], most: number): string[] =>
    paths.sort((a, b) => a.length - b.length || (a < b ? -1 : 1)).slice(0, most);
  const all = nearest([...new Set([root, ...repositories])], Number.POSITIVE_INFINITY);
  const asked = await Promise.all(all.slice(0, MOST_REPOSITORIES).map(executedByGit));
  const assumed = all
    .slice(MOST_REPOSITORIES)
    .flatMap((it) => [join(it, ".git/config"), join(it, ".git/hooks")].filter(existsSync));
  const written = makefiles.filter((path) => !generated.some((it) => path.startsWith(it)));
  const ofGit = [...asked.flat(), ...assumed];
  return {
    executed: [...nearest(written, MOST_MAKEFILES), ...settings, ...ofGit],
    redirects: ofGit
      .filter((path) => basename(path) === "config")
      .flatMap((path) => REDIRECTS.map((name) => join(dirname(path), name))),
    secrets,
    repositories: [...repositories],
    isWhole: level.length === 0,
  };
}
