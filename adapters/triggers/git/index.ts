// New commits. The cursor is the tips that were seen, so commits made meanwhile are found at the
// next start, and a commit counts once however many branches come to hold it. All that a branch
// gains by growing is new. One that appears or is moved elsewhere brings its history along, of
// which only what was committed since the rule began is new.
import { existsSync, readdirSync } from "node:fs";
import { join } from "node:path";
import { z } from "zod";
import { fitsPattern, trigger } from "../../../core/ports/trigger.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { runProgram } from "../../../core/system/process.ts";
import { interval, words } from "../fields.ts";
import { FolderWatch } from "../folders.ts";
import { rescan } from "../rescan.ts";

const MOST_COMMITS = 1000;
const FORMAT = "--format=%ct%x1f%H%x1f%S%x1f%an%x1f%ae%x1f%aI%x1f%s%x1f%b";
/** In `host.known`, beside each watched ref's tip. */
const BEGINNING = "beginning";

/** The repository at the rule's first look. */
interface Beginning {
  second: number;
  /** The tips of the watched branches, and of the others. */
  watched: string[];
  others: string[];
}

const schema = z.strictObject({
  git: z.string().min(1).describe("A repository's folder."),
  branch: words.optional().describe("Such as main, release/* or origin/main. Default: all local."),
  fetch: interval.optional().describe("Fetch this often, and watch the remote branches."),
});

export const git = trigger({
  name: "git",
  schema,
  echoes: true,
  watch(on, host) {
    const cwd = resolvePath(host.directory, on.git);
    const stopping = new AbortController();
    const folders = new FolderWatch(() => looks.hint());
    let fetchDue = on.fetch !== undefined;

    async function run(args: string[], input = ""): Promise<string> {
      // With the user's own settings, which a fetch needs to sign in.
      const env = { ...host.environment, GIT_TERMINAL_PROMPT: "0" };
      const options = { cwd, env, input, timeoutMs: 120_000, signal: stopping.signal };
      const result = await runProgram(["git", ...args], options);
      if (result.failed) throw new Error(`git ${args[0]} in ${cwd}: ${result.reason}`);
      return result.stdout;
    }

    async function watchRefs(): Promise<void> {
      const root = resolvePath(cwd, await run(["rev-parse", "--git-common-dir"]));
      const below = (folder: string): string[] => [
        folder,
        ...readdirSync(folder, { withFileTypes: true })
          .filter((entry) => entry.isDirectory())
          .flatMap((entry) => below(join(folder, entry.name))),
      ];
      const refs = ["refs", "reftable"].map((name) => join(root, name)).filter(existsSync);
      folders.keepOnly(new Set(refs.flatMap(below).map((folder) => folders.add(folder))));
    }

    function isWatched(ref: string): boolean {
      if (ref.endsWith("/HEAD")) return false;
      if (on.branch) return on.branch.some((pattern) => fitsPattern(pattern, branchOf(ref)));
      return ref.startsWith(on.fetch ? "refs/remotes/" : "refs/heads/");
    }

    /** By ref. */
    async function readTips(): Promise<Map<string, string>> {
      const format = "--format=%(refname) %(objectname)";
      const lines = await run(["for-each-ref", format, "refs/heads", "refs/remotes"]);
      const pairs = lines.split("\n").filter(Boolean);
      return new Map(pairs.map((line) => line.split(" ") as [string, string]));
    }

    async function hasGrown(before: unknown, tip: string): Promise<boolean> {
      if (typeof before !== "string") return false;
      // Git may have dropped the old tip since.
      const type = await run(["cat-file", "--batch-check=%(objecttype)"], `${before}\n`);
      return type === "commit" && (await run(["rev-list", "-1", before, `^${tip}`, "--"])) === "";
    }

    async function emitCommits(refs: string[], old: string[], since = 0): Promise<void> {
      if (refs.length === 0) return;
      const range = [...refs, ...old.map((commit) => `^${commit}`)];
      const options = ["-z", "--reverse", "--ignore-missing", `-${MOST_COMMITS}`, FORMAT];
      const log = await run(["log", ...options, "--stdin"], `${range.join("\n")}\n`);
      const stored = log
        .split("\0")
        .filter(Boolean)
        .map((entry) => {
          const [made, commit = "", ref = "", author, email, date, subject, body] =
            entry.split("\x1f");
          const payload = { commit, branch: branchOf(ref), author, email, date, subject, body };
          return Number(made) >= since && host.emit({ key: commit, type: "git.commit", payload });
        });
      await Promise.all(stored);
    }

    async function findCommits(): Promise<void> {
      const all = await readTips();
      const tips = new Map([...all].filter(([ref]) => isWatched(ref)));
      const known = host.known.all();
      const beginning = known.get(BEGINNING) as Beginning | undefined;
      const seen = host.cursor.get() as string[] | undefined;
      const old = new Set([...(seen ?? []), ...(beginning?.watched ?? [])]);
      const [grown, others]: [string[], string[]] = [[], []];
      for (const [ref, tip] of seen ? tips : []) {
        if (!old.has(tip)) ((await hasGrown(known.get(ref), tip)) ? grown : others).push(ref);
      }
      await emitCommits(grown, [...old]);
      await emitCommits(others, [...old, ...(beginning?.others ?? [])], beginning?.second);

      const changes = new Map<string, unknown>([...known.keys()].map((ref) => [ref, undefined]));
      for (const [ref, tip] of tips) changes.set(ref, tip);
      const watched = [...new Set(tips.values())];
      const rest = [...new Set(all.values())].filter((commit) => !watched.includes(commit));
      const second = Math.floor(host.now() / 1000);
      host.known.update(changes.set(BEGINNING, beginning ?? { second, watched, others: rest }));
      host.cursor.set(watched);
    }

    const looks = rescan(host, async () => {
      if (!existsSync(cwd)) throw new Error(`${cwd} does not exist. Name a repository's folder.`);
      await watchRefs();
      if (fetchDue) await run(["fetch", "--all", "--quiet"]);
      fetchDue = false;
      await findCommits();
    });
    const fetchAgain = (): void => {
      fetchDue = true;
      looks.hint();
    };
    const timer = on.fetch
      ? setInterval(fetchAgain, Math.min(on.fetch, 2 ** 31 - 1)).unref()
      : undefined;
    return {
      async stop() {
        clearInterval(timer);
        const stopped = looks.stop();
        stopping.abort();
        await stopped;
        folders.close();
      },
    };
  },
});

function branchOf(ref: string): string {
  return ref.replace(/^refs\/(heads|remotes)\//, "");
}
