// Spotter's commits in a repository that a person uses too. A commit holds only the paths that it
// was given, is built in an index of its own, and leaves what the person has staged as it was.
import { randomUUID } from "node:crypto";
import { existsSync, lstatSync, readFileSync } from "node:fs";
import { rm } from "node:fs/promises";
import { join, resolve } from "node:path";
import { reasonOf } from "../../core/ports/log.ts";
import { WordedError } from "../../core/ports/reason.ts";
import { git, gitClient, isMerging, namesIn, PLAIN_DIFF } from "../../core/system/git.ts";
import { createLocks } from "../../core/system/lock.ts";
import { decodeText } from "../../core/system/text.ts";
import { isInSkill } from "./mentions.ts";
import { type Concern, scan, scanAdded } from "./scan.ts";

export interface CommitDraft {
  /** Files or folders, from the directory. Missing, ignored and unchanged ones are passed over. */
  paths: string[];
  subject: string;
  /** One word for what changed, such as `memory` or `skill`. */
  kind: string;
  /** The run that made the change. */
  run?: number;
  /** A file to which a secret was added is passed over too, and left as it is. */
  onSecrets?(secrets: Concern[]): void;
}

export interface Commit {
  id: string;
  at: number;
  subject: string;
  kind: string;
  run?: number;
  /** From the directory. */
  files: string[];
  /** The commit that this one took back. */
  reverts?: string;
}

export type Reverted =
  | { outcome: "reverted"; commit: Commit }
  | { outcome: "conflict"; files: string[] }
  | { outcome: "unknown" | "already" };

export interface Repository {
  /** Whether the directory lies in a git repository. */
  exists(): Promise<boolean>;
  /** A file's text in a commit, by default the last one. Empty if it is not there. */
  textOf(path: string, commit?: string): Promise<string>;
  /** The files among `paths` that differ from the last commit, new and deleted ones included. */
  changed(paths: string[]): Promise<string[]>;
  /** Gives nothing if nothing had changed. */
  commit(draft: CommitDraft): Promise<Commit | undefined>;
  /** Spotter's own commits, newest first. */
  history(of?: { paths?: string[]; limit?: number }): Promise<Commit[]>;
  /** One of Spotter's commits, by the start of its id. */
  find(id: string): Promise<Commit | undefined>;
  patch(id: string): Promise<string>;
  /** Takes a commit back in a new one. On a conflict no file is touched. */
  revert(id: string): Promise<Reverted>;
}

const KIND = "Spotter-Change";
const MOST_SCANNED_BYTES = 2_000_000;

/** The work in line for each repository, however many times it was opened. */
const inTurn = createLocks();

function messageOf({ subject, kind, run }: CommitDraft, reverts?: string): string {
  const trailers = [
    `${KIND}: ${kind}`,
    run !== undefined && `Spotter-Run: ${run}`,
    reverts && `Spotter-Reverts: ${reverts}`,
  ];
  const line = subject.replace(/[\s\p{Cc}]+/gu, " ").trim();
  const suffix = run === undefined ? "" : ` (run ${run})`;
  return `${line}${suffix}\n\n${trailers.filter(Boolean).join("\n")}\n`;
}

function parseCommit(record: string): Commit {
  const [id = "", seconds, message = "", ...files] = record.split("\0");
  const trailer = (name: string): string | undefined =>
    new RegExp(`\\n${name}: (\\S+)`).exec(message)?.[1];
  const run = trailer("Spotter-Run");
  return {
    id,
    at: Number(seconds) * 1000,
    subject: message
      .split("\n", 1)
      .join()
      .replace(/ \(run \d+\)$/, ""),
    kind: trailer(KIND) ?? "",
    run: run === undefined ? undefined : Number(run),
    files: files.map((file) => file.replace(/^\n/, "")).filter(Boolean),
    reverts: trailer("Spotter-Reverts"),
  };
}

/** Does no work until it is used. `path` may be a folder inside a repository. */
export function openRepository(path: string): Repository {
  const directory = resolve(path);

  async function resolveId(name: string): Promise<string | undefined> {
    const args = ["rev-parse", "--quiet", "--verify", `${name}^{commit}`];
    return (await git(directory, args, { accepts: [1, 128] })).trim() || undefined;
  }

  async function log(args: string[]): Promise<Commit[]> {
    const format = ["--format=%x01%H%x00%ct%x00%B", "-z", "--name-only", "--no-renames"];
    const own = ["--relative", "--no-show-signature", `--grep=^${KIND}: `];
    const output = await git(directory, ["log", ...format, ...own, ...args]);
    return output.split("\x01").slice(1).map(parseCommit);
  }

  /** Lists what differs from the last commit, in a private index that `work` may go on with. */
  async function compared<T>(
    paths: string[],
    work: (state: { files: string[]; index: string; folder: string; head?: string }) => Promise<T>,
  ): Promise<T> {
    const folder = (await git(directory, ["rev-parse", "--absolute-git-dir"])).trim();
    const index = join(folder, `spotter-index-${randomUUID()}`);
    const head = await resolveId("HEAD");
    try {
      if (head) await git(directory, ["read-tree", head], { index });
      const list = ["ls-files", "-z", "--others", "--modified", "--exclude-standard", "--"];
      const found = paths.length > 0 ? await git(directory, [...list, ...paths], { index }) : "";
      // A name that ends in a slash is a repository of its own.
      const files = [...new Set(namesIn(found))].filter((file) => !file.endsWith("/")).sort();
      return await work({ files, index, folder, head });
    } finally {
      await rm(index, { force: true });
    }
  }

  function refuseIfUnfinished(folder: string): void {
    if (!isMerging(folder)) return;
    throw new WordedError({
      reason: `A merge or rebase is under way in ${directory}. Finish or abort it first.`,
      reasonZh: `${directory} 里有尚未完成的合并或变基。请先完成或中止它。`,
    });
  }

  async function textOf(file: string, commit = "HEAD"): Promise<string> {
    const client = await gitClient(directory, { accepts: [128] });
    return decodeText(await client.binaryCatFile(["blob", `${commit}:./${file}`]));
  }

  async function secretsAddedTo(file: string): Promise<Concern[]> {
    const stat = lstatSync(join(directory, file), { throwIfNoEntry: false });
    if (!stat?.isFile() || stat.size > MOST_SCANNED_BYTES) return [];
    const text = decodeText(readFileSync(join(directory, file)));
    const isSecret = ({ kind, isMention }: Concern): boolean =>
      kind === "secret" && !(isMention && isInSkill(file));
    if (!scan(text, file).some(isSecret)) return [];
    return scanAdded(await textOf(file), text, file).filter(isSecret);
  }

  function commit(draft: CommitDraft, reverts?: string): Promise<Commit | undefined> {
    return compared(draft.paths, async ({ files: changed, index, folder, head }) => {
      const secrets = (await Promise.all(changed.map(secretsAddedTo))).flat();
      if (secrets.length > 0) draft.onSecrets?.(secrets);
      const files = changed.filter((file) => !secrets.some(({ path }) => path === file));
      if (files.length === 0) return undefined;
      refuseIfUnfinished(folder);
      const update = ["update-index", "--add", "--remove", "--replace", "-z", "--stdin"];
      await git(directory, update, { index, input: files.join("\0") });
      const tree = (await git(directory, ["write-tree"], { index })).trim();
      const create = ["commit-tree", tree, ...(head ? ["-p", head] : [])];
      const id = (await git(directory, create, { input: messageOf(draft, reverts) })).trim();
      // The person's index must follow the commit, or their next commit would take it back.
      const stagedList = ["diff", "--cached", "--name-only", "--no-renames", "--relative", "-z"];
      const staged = new Set(namesIn(await git(directory, stagedList)));
      const input = files.filter((file) => !staged.has(file)).join("\0");
      const follow = ["reset", "--quiet", id, "--pathspec-from-file=-", "--pathspec-file-nul"];
      if (input) await git(directory, follow, { input });
      await git(directory, ["update-ref", "-m", "spotter", "HEAD", id, head ?? ""]);
      return (await log(["--no-walk", id]))[0];
    });
  }

  async function find(id: string): Promise<Commit | undefined> {
    const whole = /^[0-9a-f]{4,64}$/i.test(id) ? await resolveId(id) : undefined;
    return whole ? (await log(["--no-walk", whole]))[0] : undefined;
  }

  /** Gives git's complaint if the commit's patch cannot be taken out of the files. */
  async function unapply(id: string, context: number): Promise<string | undefined> {
    const show = ["--format=", "--binary", `--unified=${context}`, ...PLAIN_DIFF, id];
    const input = await (await gitClient(directory)).showBuffer(show);
    const apply = ["apply", "--reverse", "--whitespace=nowarn"];
    return git(directory, context ? apply : [...apply, "--unidiff-zero"], { input }).then(
      () => undefined,
      reasonOf,
    );
  }

  async function revert(id: string): Promise<Reverted> {
    const found = await find(id);
    if (!found) return { outcome: "unknown" };
    const later = await log([`${found.id}..HEAD`]);
    const isUndone = (it: Commit): boolean =>
      later.some((other) => other.reverts === it.id && !isUndone(other));
    if (isUndone(found)) return { outcome: "already" };
    refuseIfUnfinished((await git(directory, ["rev-parse", "--absolute-git-dir"])).trim());
    let complaint = await unapply(found.id, 3);
    // Notes grow line by line, so a new neighbour is no conflict there. In code it is.
    if (complaint && found.files.every((file) => file.endsWith(".md"))) {
      complaint = await unapply(found.id, 0);
    }
    const named = found.files.filter((file) => complaint?.includes(file));
    if (complaint) return { outcome: "conflict", files: named.length > 0 ? named : found.files };
    // A stored subject may quote a fact, and a new one must not.
    const subject = `Revert: ${found.subject.replace(/\b(Remember|Correct): .*/, "$1 a fact")}`;
    const draft = { paths: found.files, subject, kind: found.kind };
    const made = await commit(draft, found.id);
    return made ? { outcome: "reverted", commit: made } : { outcome: "already" };
  }

  return {
    exists: async () =>
      existsSync(directory) &&
      (await git(directory, ["rev-parse", "--git-dir"], { accepts: [128] })) !== "",
    textOf,
    changed: (paths) => compared(paths, async ({ files }) => files),
    commit: (draft) => inTurn(directory, () => commit(draft)),
    history: async ({ paths = ["."], limit = 20 } = {}) =>
      (await resolveId("HEAD")) ? log([`--max-count=${limit}`, "--", ...paths]) : [],
    find,
    async patch(id) {
      const found = await find(id);
      if (!found) throw new Error(`Spotter made no change ${id} in ${directory}.`);
      return git(directory, ["show", "--format=", "--relative", ...PLAIN_DIFF, found.id]);
    },
    revert: (id) => inTurn(directory, () => revert(id)),
  };
}
