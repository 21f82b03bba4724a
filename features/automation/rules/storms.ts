// After each commit of events: a burst that goes on keeps its run waiting a little longer,
// and a chain that was cut off is told of.
import { type Change, type Kernel, MAX_HOPS, type Run } from "../../../core/kernel/index.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { ActiveRules } from "./active.ts";
import { gatherOf } from "./decide.ts";
import { recount } from "./echoes.ts";
import { wording } from "./wording.ts";

/** A run waits at most this many times its rule's `gather`. */
const PATIENCE = 10;

export function afterEvents(kernel: Kernel, active: ActiveRules, changes: Change[]): void {
  const stored = changes.filter(({ noun, kind }) => noun === "events" && kind === "stored");
  const [first, last] = [stored[0]?.subject, stored.at(-1)?.subject];
  if (first === undefined || last === undefined) return;

  const newest = kernel.events.get(last);
  if (newest?.runs.length) recount(kernel, active, newest);
  for (const id of newest?.runs ?? []) {
    const run = kernel.runs.get(id);
    const rule = active.get(run?.rule?.name);
    if (!rule || run?.state !== "queued" || !run.notBefore || run.attempts > 0) continue;
    const gather = gatherOf(rule);
    const notBefore = Math.min(kernel.now() + gather, run.createdAt + PATIENCE * gather);
    if (notBefore - run.notBefore > gather / 4) kernel.runs.amend(id, { notBefore });
  }

  const tooFar = `id BETWEEN ? AND ? AND doc ->> 'hops' > ${MAX_HOPS} AND doc ->> 'outcome' LIKE '%hops%'`;
  const told = kernel.records<boolean>("rules.cut");
  for (const { cause = 0, outcome = "" } of kernel.events.table.select(tooFar, first, last)) {
    const run = kernel.runs.get(cause);
    if (!run || told.get(String(run.chain))) continue;
    const words = wording[run.language ?? "en"];
    const buttons = [[{ label: words.why, command: `/why ${run.id}` }]];
    const message = { text: words.cutOff(MAX_HOPS, literal(outcome.replace(/:.*/s, ""))), buttons };
    kernel.transaction(() => {
      told.set(String(run.chain), true);
      kernel.outbox.post({ to: active.ownerChat(), message, run: run.id, unprompted: true });
    });
  }
}

/**
 * A run that had to turn back before it did anything, as at a spent quota, takes the events that
 * queued up behind it meanwhile, so that there is one catch-up and not two.
 */
export function absorbQueue(kernel: Kernel, run: Run): void {
  if (run.acted || run.state !== "queued" || !run.rule) return;
  const isAlike = (it: Run): boolean =>
    it.id > run.id &&
    it.attempts === 0 &&
    !it.acted &&
    it.trust === run.trust &&
    it.hops <= run.hops;
  const behind = kernel.runs.open(run.lane).filter(isAlike);
  kernel.transaction(() => {
    for (const { id } of behind) {
      for (const event of kernel.events.behind(id))
        kernel.events.settle(event.id, { runs: [...event.runs, run.id] });
      kernel.runs.end(id, { state: "stopped" });
    }
  });
}
