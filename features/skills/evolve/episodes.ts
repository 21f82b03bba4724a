// The last days' failures and corrections, from which the agent draws lessons. Its run may write
// long memory, so the words of members and of outside senders are never among them.
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { scan } from "../../changes/index.ts";
import { essence, ownWords, quotesOthers } from "../../memory/index.ts";
import { digest, hasFailed, runsSince } from "../check/index.ts";

export interface Episode {
  /** The same for a failure that only repeats itself. */
  id: string;
  kind: "failure" | "correction";
  run: number;
  task?: string;
  outcome?: string;
  correction?: string;
}

const WINDOW_MS = 7 * 864e5;
const MOST = 30;
/** A correction answers what was just said. */
const PROMPTLY_MS = 2 * 3600e3;
/** Each objects to what the agent did, or tells it how to behave. "No problem" and 下次会议 do neither. */
const CORRECTIONS = [
  /^(no|nope|wrong)\s?[,.!:;—-](?!\s*(thank|that['’]?s (all|it|fine|ok)|it['’]?s (fine|ok)|nothing|I['’]?m (good|fine)))\s*\S|^wrong\b|^not (that|this|like)\b/i,
  /\b(that['’]?s|that is|you['’]?re) (wrong|incorrect|not (what|how|it|right|correct|true|the))\b|^(this is|it['’]?s) (wrong|incorrect)\b/i,
  /(^|[,.!] )I (said|meant|(already |just )?(told|asked) you)\b|\byou (should(n['’]?t| not)? have|forgot|missed|misunderstood)\b/i,
  /(^|[,.!] )(from now on|next time,? (please|don['’]?t|use|ask|check|run|remember)|never (?!mind)\w+ .{0,300}\b(again|without)|(don['’]?t|do not) .{0,300}\b(again|any ?more))\b/i,
  /^(不对|错了|不是这|不是那|不是[,，。!！ ])|^不是.{1,20}[,，]\s?而?是|你又?(搞|弄|说|写|记|理解)错了|你又?忘了|我说的是|我(跟你|不是)?说过|我的意思是/,
  /(^|[,，。!！ ])(以后|下次)(不要|别|不许|都要|都用|请|记得|要先|先)/,
];

export function isCorrection(prompt: string): boolean {
  const said = ownWords(prompt).slice(0, 300);
  return CORRECTIONS.some((it) => it.test(said));
}

export function isOwnersRequest({ kind, trust, priority }: Run): boolean {
  return kind === "agent" && trust === "owner" && priority === "person";
}

const pairs = new WeakMap<Run, Set<string>>();

function pairsOf(run: Run): Set<string> {
  const known = pairs.get(run);
  if (known) return known;
  const letters = [...essence(ownWords(run.prompt).slice(0, 300))];
  const found = new Set(letters.slice(1).map((it, at) => letters[at] + it));
  pairs.set(run, found);
  return found;
}

/** Whether two prompts say much the same, by the pairs of letters that they share. */
export function resembles(one: Run, other: Run): boolean {
  const [ones, others] = [pairsOf(one), pairsOf(other)];
  const shared = [...ones].filter((it) => others.has(it)).length;
  return (2 * shared) / (ones.size + others.size) >= 0.65;
}

/** Each with the turn that it corrects. `runs` are in the order of their ends. */
export function correctionsIn(runs: Run[]): { run: Run; before: Run }[] {
  const previous = new Map<string, Run>();
  return runs.filter(isOwnersRequest).flatMap((run) => {
    const before = previous.get(run.lane);
    previous.set(run.lane, run);
    const isPrompt = before && run.createdAt - (before.endedAt ?? 0) < PROMPTLY_MS;
    return isPrompt && run.continues === undefined && isCorrection(run.prompt)
      ? { run, before }
      : [];
  });
}

function quoted(text: string | undefined): string | undefined {
  const short = excerpt(text ?? "", 400);
  return short && scan(short).length === 0 ? short : undefined;
}

export function recentEpisodes({ runs, now }: Pick<Kernel, "runs" | "now">): Episode[] {
  const episodes = new Map<string, Episode>();
  const recent = [...runsSince(runs, now() - WINDOW_MS)];
  const corrected = new Map(correctionsIn(recent).map(({ run, before }) => [run, before]));
  for (const run of recent) {
    if (run.trust !== "owner" || run.priority === "housekeeping") continue;
    if (run.kind !== "agent" && run.kind !== "command") continue;
    const before = corrected.get(run);
    if (hasFailed(run)) {
      const task = quoted(run.rule?.name ?? run.title ?? ownWords(run.prompt));
      // The first line is Spotter's own; the rest is whatever a program printed.
      const outcome = quoted(run.failure?.message.split("\n")[0]);
      const id = digest(task, outcome?.replace(/\d+/g, ""));
      episodes.set(id, { id, kind: "failure", run: run.id, task, outcome });
    } else if (before) {
      const [task, correction] = [before, run].map(({ prompt }) => quoted(ownWords(prompt)));
      const outcome = quotesOthers(runs, before) ? undefined : quoted(before.answer);
      const id = digest(run.id);
      episodes.set(id, { id, kind: "correction", run: run.id, task, outcome, correction });
    }
  }
  return [...episodes.values()].slice(-MOST);
}
