// A folder's content as a git tree, in a repository of Spotter's own: the checkout's index, history
// and settings are never involved, and what is exported is byte for byte what a diff showed.
import { randomUUID } from "node:crypto";
import { existsSync } from "node:fs";
import { mkdir, rm, stat, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { namesIn } from "../../../core/system/git.ts";
import { runWithoutPackages } from "./program.ts";

/** npm leaves package-lock.json out of a package, so it travels under this name. */
const SHIPPED_LOCK = "dist/package-lock.json";
const NEVER_SOURCE = ["node_modules", "/dist", ".env", "/.cache", "*.tgz"];
const VERBATIM = "* !diff !filter -text !eol !ident !working-tree-encoding\n";

export interface Trees {
  git(...args: string[]): Promise<string>;
  /** `newest` is when its most recently changed file was written. */
  store(folder: string): Promise<{ tree: string; newest: number }>;
  export(tree: string, folder: string): Promise<void>;
  files(tree: string): Promise<string[]>;
  /** The paths in which two trees differ. */
  changed(base: string, tree: string): Promise<string[]>;
  diff(base: string, tree: string): Promise<string>;
}

/** Creates the repository if need be. `ignored` adds to the folders' own `.gitignore`. */
export async function openTrees(repository: string, ignored: string[] = []): Promise<Trees> {
  const env = {
    PATH: process.env.PATH,
    GIT_DIR: repository,
    GIT_CONFIG_NOSYSTEM: "1",
    GIT_AUTHOR_NAME: "Spotter",
    GIT_AUTHOR_EMAIL: "spotter@localhost",
    GIT_COMMITTER_NAME: "Spotter",
    GIT_COMMITTER_EMAIL: "spotter@localhost",
  };
  const git = (...args: string[]): Promise<string> => runWithoutPackages(["git", ...args], { env });
  type Git = typeof git;
  async function within<T>(folder: string, work: (git: Git) => Promise<T>): Promise<T> {
    const index = join(repository, `index-${randomUUID()}`);
    const options = { cwd: folder, env: { ...env, GIT_WORK_TREE: folder, GIT_INDEX_FILE: index } };
    try {
      return await work((...args) => runWithoutPackages(["git", ...args], options));
    } finally {
      await rm(index, { force: true });
    }
  }

  await mkdir(join(repository, "info"), { recursive: true });
  await git("init", "--quiet", "--template=");
  await writeFile(join(repository, "info/exclude"), [...NEVER_SOURCE, ...ignored, ""].join("\n"));
  await writeFile(join(repository, "info/attributes"), VERBATIM);
  return {
    git,
    store: (folder) =>
      within(folder, async (git) => {
        await git("add", "--all");
        const files = namesIn(await git("ls-files", "-z"));
        // A file that vanished meanwhile has changed just now.
        const written = (file: string): Promise<number> =>
          stat(join(folder, file)).then(({ mtimeMs }) => mtimeMs, Date.now);
        const newest = Math.max(...(await Promise.all(files.map(written))));
        if (!files.includes("package-lock.json") && existsSync(join(folder, SHIPPED_LOCK))) {
          const blob = (await git("hash-object", "-w", SHIPPED_LOCK)).trim();
          await git("update-index", "--add", "--cacheinfo", `100644,${blob},package-lock.json`);
        }
        return { tree: (await git("write-tree")).trim(), newest };
      }),
    async export(tree, folder) {
      await mkdir(folder, { recursive: true });
      await within(folder, (git) => git("read-tree", "--reset", "-u", tree));
    },
    files: async (tree) => namesIn(await git("ls-tree", "-rz", "--name-only", tree)),
    changed: async (base, tree) =>
      namesIn(await git("diff-tree", "-r", "-z", "--name-only", base, tree)),
    async diff(base, tree) {
      // One zero byte makes git call a file binary, and code must not hide behind that.
      const code = ["*.ts", "*.js", "*.mjs", "*.cjs", "*.json", "*.md", "*.sh", "*Makefile"];
      const diff = ["-c", "core.quotePath=false", "diff", "--no-renames", base, tree];
      const rest = await git(...diff, "--", ...code.map((pattern) => `:!${pattern}`));
      return (await git(...diff, "--text", "--", ...code)) + rest;
    },
  };
}
