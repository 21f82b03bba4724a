// Nothing tells who made a file or a commit, so one that appears while a file or git rule works
// counts as that run's doing. Before such a chain is cut off as a loop, its rule rests: a loop is
// silent then, while a stream from outside goes on, and begins the count anew.
import { type Event, type Kernel, MAX_HOPS, type Run } from "../../../core/kernel/index.ts";
import type { ActiveRules } from "./active.ts";
import { gatherOf } from "./decide.ts";
import type { LoadedRule } from "./rule.ts";

/** A change is noticed a moment after the run that made it has ended. */
const ECHO = 1000;
const RESTS_FROM = MAX_HOPS - 2;
const LONGEST_REST = 20 * 60_000;

function echoingRule(active: ActiveRules, run: Run): LoadedRule | undefined {
  const rule = active.get(run.rule?.name);
  const canWrite = run.kind === "command" || run.kind === "agent";
  return canWrite && rule?.trigger.echoes ? rule : undefined;
}

/** The run, itself set off by a change, that may have made this one. */
export function echoed({ runs, now }: Kernel, active: ActiveRules): number | undefined {
  return [...runs.inState("running"), ...runs.endedSince(now() - ECHO)]
    .filter((run) => echoingRule(active, run))
    .sort((one, other) => other.hops - one.hops)[0]?.id;
}

function nearLimit({ runs }: Kernel, active: ActiveRules): [Run, LoadedRule][] {
  return runs.table
    .select("state = 'queued' AND doc ->> 'hops' >= ?", RESTS_FROM)
    .flatMap((run) => {
      const rule = run.attempts === 0 && echoingRule(active, run);
      return rule ? [[run, rule]] : [];
    });
}

/** What follows an ended run waits long enough for a stream that kept it busy to show itself. */
export function restAfter(kernel: Kernel, active: ActiveRules, cause: Run): void {
  const { endedAt, startedAt } = cause;
  if (endedAt === undefined || startedAt === undefined || !echoingRule(active, cause)) return;
  for (const [run, rule] of nearLimit(kernel, active)) {
    if (run.hops <= cause.hops) continue;
    const round = endedAt - startedAt + ECHO + gatherOf(rule);
    const notBefore = endedAt + Math.min(2 * round, LONGEST_REST);
    if (notBefore > (run.notBefore ?? 0)) kernel.runs.amend(run.id, { notBefore });
  }
}

/** An event that has come a shorter way shows that the run which it joined is no loop's. */
export function recount(
  kernel: Kernel,
  active: ActiveRules,
  { runs, hops, at, cause }: Event,
): void {
  for (const [run, rule] of nearLimit(kernel, active)) {
    if (!runs.includes(run.id)) continue;
    if (hops < run.hops) {
      kernel.runs.amend(run.id, { hops, notBefore: at + gatherOf(rule) });
    } else {
      const earlier = kernel.runs.get(cause ?? 0);
      if (earlier) restAfter(kernel, active, earlier);
    }
  }
}
