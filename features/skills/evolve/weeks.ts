// What has got better: the last seven days beside the seven before, counted from the ledger.
import type { Kernel, Question, Run } from "../../../core/kernel/index.ts";
import { hasFailed, runsSince } from "../check/index.ts";
import { correctionsIn, isOwnersRequest, resembles } from "./episodes.ts";

export interface Week {
  /** The owner's own requests. */
  jobs: number;
  /** The approvals that those needed. */
  taps: number;
  failures: number;
  /** Corrections that had been made before. */
  repeated: number;
  dollars: number;
}

/** The ledger's last four weeks, oldest first. */
export interface Recent {
  now: number;
  runs: Run[];
  /** Those that were answered. */
  approvals: Question[];
}

const WEEK_MS = 7 * 864e5;

export function recentOf(kernel: Kernel): Recent {
  const now = kernel.now();
  const since = now - 4 * WEEK_MS;
  const answered = "state = 'answered' AND doc ->> 'closedAt' >= ? ORDER BY id";
  const approvals = kernel.questions.table.select(answered, since).filter(({ grants }) => grants);
  return { now, runs: [...runsSince(kernel.runs, since)], approvals };
}

export function weeksOf({ now, runs, approvals }: Recent): [earlier: Week, latest: Week] {
  const repeated = correctionsIn(runs)
    .map(({ run }) => run)
    .filter((run, at, all) => all.slice(0, at).some((it) => resembles(it, run)));
  function week(ago: number): Week {
    const isIn = ({ endedAt = 0 }: Run): boolean => Math.floor((now - endedAt) / WEEK_MS) === ago;
    const ended = runs.filter(isIn);
    const own = ended.filter(isOwnersRequest);
    const ids = new Set(own.map(({ id }) => id));
    return {
      jobs: own.filter((it) => it.continues === undefined && it.joined === undefined).length,
      taps: approvals.filter(({ run = 0 }) => ids.has(run)).length,
      failures: ended.filter((it) => it.priority !== "housekeeping" && hasFailed(it)).length,
      repeated: repeated.filter(isIn).length,
      dollars: ended.reduce(
        (sum, it) => sum + (it.usage?.dollars ?? 0) - (it.usage?.guessed ?? 0),
        0,
      ),
    };
  }
  return [week(1), week(0)];
}
