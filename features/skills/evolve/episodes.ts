// The last days' failures and corrections, from which the agent draws lessons. Its run may write
// long memory, so the words of members and of outside senders are never among them.
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { scan } from "../../changes/index.ts";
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
const CORRECTION =
  /^(no|nope|wrong|actually|don['’]?t|do not|never)\b|\b(that['’]?s|that is|this is|you['’]?re) (not|wrong|incorrect)\b|\bI (said|meant|told you|asked)\b|\b(from now on|next time|should have)\b|^不是|不对|错了|我说的是|我说过|以后[不别都要请]|下次/i;

function quoted(text: string | undefined): string | undefined {
  const short = excerpt(text ?? "", 400);
  return short && scan(short).length === 0 ? short : undefined;
}

export function recentEpisodes({ runs, now }: Pick<Kernel, "runs" | "now">): Episode[] {
  const episodes = new Map<string, Episode>();
  const previous = new Map<string, Run>();
  for (const run of runsSince(runs, now() - WINDOW_MS)) {
    if (run.trust !== "owner" || run.priority === "housekeeping") continue;
    if (run.kind !== "agent" && run.kind !== "command") continue;
    const before = previous.get(run.lane);
    if (run.priority === "person") previous.set(run.lane, run);
    if (hasFailed(run)) {
      const task = quoted(run.rule?.name ?? run.title ?? run.prompt);
      // The first line is Spotter's own; the rest is whatever a program printed.
      const outcome = quoted(run.failure?.message.split("\n")[0]);
      const id = digest(task, outcome?.replace(/\d+/g, ""));
      episodes.set(id, { id, kind: "failure", run: run.id, task, outcome });
    } else if (before && CORRECTION.test(run.prompt.trim().slice(0, 300))) {
      const [task, outcome, correction] = [before.prompt, before.answer, run.prompt].map(quoted);
      const id = digest(run.id);
      episodes.set(id, { id, kind: "correction", run: run.id, task, outcome, correction });
    }
  }
  return [...episodes.values()].slice(-MOST);
}
