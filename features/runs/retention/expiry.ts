// What nobody will ask about. Conversations stay, with all that reached a chat and what led to it,
// and so does every key that a source could still repeat. docs/reliability.md states the terms.
import { type Event, hasEnded, type Kernel, type Run } from "../../../core/kernel/index.ts";
import { isMadeUp } from "../../../core/ports/trigger.ts";
import { ruleStep } from "../marks.ts";

const DAY = 86_400_000;
const WEEK = 7 * DAY;
const MONTH = 30 * DAY;
/** For a rule's history, and for the self-check. */
const NEWEST_KEPT = 60;
const PAGE = 100;
/** An answer that says nothing, as a ledger of format 1 holds it. */
const NO_REPLY = /^\W*NO_REPLY\W*$/;
const EXPIRED = "its details have expired";

/** Each step is one short transaction. The caller lets other work go on between two. */
export function* expire(kernel: Kernel, now = kernel.now()): Generator<void> {
  yield* expireRuns(kernel, now);
  yield* expireEvents(kernel, now);
  yield* foldRecords(kernel, now);
}

/** The runs that unfinished work, a rule or a checkpoint names, with no link that the kernel knows of. */
function neededRuns({ pruner, records }: Kernel): Set<number | undefined> {
  const deliveries = records<{ origin: { parent?: number } }>("deliveries").values();
  return new Set([
    ...pruner.unfinishedRuns().map((run) => ruleStep.of(run)?.of),
    ...deliveries.map(({ origin }) => origin.parent),
    ...records<{ maker?: number }>("rules")
      .values()
      .map(({ maker }) => maker),
    ...records<{ run: number }>("checkpoints")
      .values()
      .map(({ run }) => run),
  ]);
}

/** Newest first, so that what a run led to has gone by the time that its own turn comes. */
function* expireRuns(kernel: Kernel, now: number): Generator<void> {
  const { pruner, runs } = kernel;
  const needed = neededRuns(kernel);
  const isSpent = (run: Run): boolean => {
    const { id, rule, kind, endedAt = now } = run;
    if (!rule || !hasEnded(run) || now - endedAt < (kind === "agent" ? MONTH : WEEK)) return false;
    if (needed.has(id) || pruner.hasSequel(id)) return false;
    // Search finds an agent's answer, wherever it went.
    const answer = kind === "agent" && runs.get(id)?.answer;
    return (!answer || NO_REPLY.test(answer)) && id < pruner.oldestOfNewest(rule.name, NEWEST_KEPT);
  };
  for (let next: number | undefined = Number.MAX_SAFE_INTEGER; next !== undefined; yield) {
    const page = pruner.runsBefore(next, PAGE);
    pruner.step(() => {
      for (const run of page) if (isSpent(run)) pruner.removeRun(run.id);
    });
    next = page.at(-1)?.id;
  }
}

/** It was there for the rules alone. Any other event is a message, or some feature's own. */
function isForRules({ source, type, inbox }: Event): boolean {
  if (source === "spotter") return type.startsWith("spotter.run.");
  return !inbox && /^(rule:|gate:|manual:|emit$|conversation$)/.test(source);
}

/** Spotter's own keys do not come again, and a schedule's cursor is past its old ticks. */
function mayRepeat({ source, key, type }: Event): boolean {
  if (isMadeUp(key)) return false;
  return source === "emit" || (source.startsWith("rule:") && type !== "cron" && type !== "every");
}

function* expireEvents({ pruner }: Kernel, now: number): Generator<void> {
  /** The run that a gate lets through reads the gate's events too. */
  const isOver = (run: Run): boolean =>
    (run.state === "done" || run.state === "stopped") &&
    (ruleStep.of(run)?.stage !== "gate" ||
      pruner.eventsCausedBy(run.id).every((it) => pruner.runsOf(it).every(isOver)));
  function expireOne(event: Event): void {
    if (now - event.at < WEEK || !isForRules(event) || event.outcome === EXPIRED) return;
    const runs = pruner.runsOf(event);
    if (runs.length === 0 && mayRepeat(event)) pruner.keepOnlyKey(event, EXPIRED);
    else if (runs.length === 0) pruner.removeEvent(event.id);
    else if (now - event.at >= MONTH && runs.every(isOver)) pruner.removePayload(event.id);
  }
  for (let last: number | undefined = 0; last !== undefined; yield) {
    const page = pruner.eventsAfter(last, PAGE);
    pruner.step(() => page.forEach(expireOne));
    last = page.at(-1)?.id;
  }
}

function* foldRecords({ pruner }: Kernel, now: number): Generator<void> {
  for (let last: number | undefined = 0; last !== undefined; ) {
    let left = pruner.recordsAfter(last, PAGE);
    last = left.at(-1);
    for (; left.length > 0; yield) {
      left = pruner.step(() => left.filter((id) => pruner.foldRecord(id, now - WEEK)));
    }
  }
}
