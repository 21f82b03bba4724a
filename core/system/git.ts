// Git as Spotter runs it: with no hook, no signing and no identity of the user's, with file names
// taken literally, and failing on every exit code that was not expected.
import { existsSync } from "node:fs";
import { join } from "node:path";
import type { SimpleGit } from "simple-git";
import { pastLocks } from "./git-locks.ts";

export interface GitOptions {
  /** An index file to use in place of the user's. */
  index?: string;
  input?: string | Buffer;
  /** Exit codes besides 0 that are answers, not failures. */
  accepts?: number[];
  /** How long git may stay silent. */
  timeoutMs?: number;
  /** It fetches nothing, whatever the repository's settings say. */
  offline?: boolean;
  /** For a command that refuses to take names literally. */
  patterns?: boolean;
}

const CONFIG = {
  "user.name": "Spotter",
  "user.email": "spotter@localhost",
  "commit.gpgSign": "false",
  "core.hooksPath": "/dev/null",
  "core.fsmonitor": "false",
  "core.quotePath": "false",
};
const INHERITED = /^(PATH|HOME|XDG_CONFIG_HOME|TMPDIR|SSH_AUTH_SOCK|SSL_CERT_\w+|\w+_PROXY)$/i;

export async function gitClient(directory: string, options: GitOptions = {}): Promise<SimpleGit> {
  const { simpleGit } = await import("simple-git");
  const own = {
    GIT_LITERAL_PATHSPECS: options.patterns ? "0" : "1",
    GIT_TERMINAL_PROMPT: "0",
    GIT_OPTIONAL_LOCKS: "0",
    ...(options.offline && { GIT_ALLOW_PROTOCOL: "none" }),
    ...(options.index && { GIT_INDEX_FILE: options.index }),
  };
  const inherited = Object.entries(process.env).filter(([name]) => INHERITED.test(name));
  return simpleGit({
    baseDir: directory,
    config: Object.entries(CONFIG).map((pair) => pair.join("=")),
    allowConfig: Object.keys(CONFIG),
    allowEnvironment: Object.keys(own),
    completion: { onClose: true, onExit: false },
    timeout: { block: options.timeoutMs ?? 60_000 },
    input: () => options.input,
    errors(error, { exitCode, stdErr }) {
      if (options.accepts?.includes(exitCode)) return undefined;
      if (exitCode === 0) return error;
      const said = Buffer.concat(stdErr).toString().trim();
      return new Error(said || (error instanceof Error ? error.message : `git gave ${exitCode}.`));
    },
  }).env({ ...Object.fromEntries(inherited), ...own, LC_ALL: "C" });
}

/** Runs one git command, and gives what it printed. */
export function git(directory: string, args: string[], options?: GitOptions): Promise<string> {
  return pastLocks(directory, () => runOnce(directory, args, options));
}

async function runOnce(directory: string, args: string[], options?: GitOptions): Promise<string> {
  const client = (await gitClient(directory, options)).outputHandler((_, stdout) => {
    // simple-git waits 50 ms for more output after a command that printed none.
    stdout.once("end", () => stdout.emit("data", Buffer.alloc(0)));
  });
  return client.raw(args);
}

/** The names that a command printed under `-z`. */
export function namesIn(output: string): string[] {
  return output.split("\0").filter(Boolean);
}

/** Whether a merge, a cherry-pick or a rebase is under way in the repository with this git folder. */
export function isMerging(gitFolder: string): boolean {
  const signs = ["MERGE_HEAD", "CHERRY_PICK_HEAD", "rebase-merge", "rebase-apply"];
  return signs.some((name) => existsSync(join(gitFolder, name)));
}

/** Makes a diff that no setting of the user's can reshape. */
export const PLAIN_DIFF = [
  "--no-color",
  "--no-ext-diff",
  "--no-textconv",
  "--no-renames",
  "--src-prefix=a/",
  "--dst-prefix=b/",
];

/** The patch from one folder in `parent` to another, with paths as if both were at `shownAs`. */
export async function diffFolders(
  parent: string,
  [before, after]: [string, string],
  shownAs: string,
): Promise<string> {
  const args = ["diff", "--no-index", ...PLAIN_DIFF, "--", before, after];
  const patch = await git(parent, args, { accepts: [1] });
  const header = /^(?:diff --git |Binary files ).*|^--- (?:"?a\/|\/dev\/null).*\n\+\+\+ .*/gm;
  const folder = new RegExp(`( "?[ab]/)(?:${before}|${after})/`, "g");
  const prefix = shownAs && `${shownAs}/`;
  return patch.replace(header, (line) => line.replace(folder, (_, side) => side + prefix));
}
