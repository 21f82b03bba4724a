// Who changed a file, told from its time and the ledger, so that it is known after a crash too.
import { statSync } from "node:fs";
import { basename } from "node:path";
import { isOutside, type Run, type Runs } from "../../../core/kernel/index.ts";

/** File times lag the clock by a tick. */
const SLACK_MS = 20;

/**
 * The run that was at work when the file changed; none, if it was changed by hand. Of several, one
 * whose calls name the file, and then a trusted one. `last` has just finished an attempt.
 */
export function authorOf(runs: Runs, file: string, last?: Run): Run | undefined {
  const changedAt = statSync(file, { throwIfNoEntry: false })?.ctimeMs;
  const from = changedAt ?? last?.startedAt ?? Date.now();
  const until = (changedAt ?? Date.now()) + SLACK_MS;
  const atWork = [...runs.inState("running"), ...runs.endedSince(Math.floor(from), 200)];
  if (last && !last.endedAt) atWork.push(last);
  const suspects = atWork.flatMap((run) => {
    if (run.kind !== "agent" && run.kind !== "command") return [];
    const calls = runs.callsOf(run.id);
    const writes = calls.filter(
      ({ readOnly, state, at }) => !readOnly && !/refused|asked/.test(state) && at <= until,
    );
    const isUnseen = calls.length === 0 && (run.acted || run.kind === "command");
    if (writes.length === 0 && !(isUnseen && (run.startedAt ?? Infinity) <= until)) return [];
    const names = writes.some(({ summary }) => summary.includes(basename(file)));
    return [{ run, weight: Number(names) * 2 + Number(!isOutside(run.trust)) }];
  });
  return suspects.sort((one, other) => other.weight - one.weight)[0]?.run;
}
