// What keeps a due run from starting: a breaker, a budget, or an order that has grown too old.
// Held orders are listed in one question for each person and chat.

import { chatOf, type Question, type Run } from "../../../core/kernel/index.ts";
import { formatTime, literal } from "../../../core/ports/wording.ts";
import { overBudget } from "../marks.ts";
import type { Parts } from "./parts.ts";
import { titleOf } from "./report.ts";

export const HELD_ORDERS = "held-orders";
const LISTED = 20;

/** Holds that only a person's answer lifts. */
export function awaitsChoice({ hold }: Run): boolean {
  return hold === "stale" || hold === "paused";
}

/** Gives the profile that the run may start on now, or holds the run. */
export function admit(parts: Parts, run: Run): string | undefined {
  const { kernel, quota, people, endings, profiles, settings } = parts;
  const { name } = profiles.setup(run);
  if (run.priority === "person" && kernel.now() - run.orderedAt > settings.SPOTTER_STALE_AFTER) {
    return void kernel.runs.hold(run.id, "stale");
  }
  const hold = run.kind === "agent" ? quota.holdFor(run, name) : undefined;
  if (!hold) return name;
  const other = fallbackFor(parts, run, name);
  if (other) {
    endings.remark(run, (words) => words.fallback(literal(name), literal(other)));
    return other;
  }
  kernel.runs.hold(run.id, hold.reason);
  const [to] = people.reach(run.to);
  if (to && run.priority !== "housekeeping")
    quota.tell(hold, to, run, run.language ?? people.ownerLanguage());
  return undefined;
}

/** Queues the held runs whose cause has gone. Says whether any still wait for theirs to go. */
export function releaseHeld(parts: Parts): boolean {
  const { kernel, quota, profiles } = parts;
  const held = kernel.runs.inState("held").filter((run) => !awaitsChoice(run));
  const free = held.filter((run) => {
    const { name } = profiles.setup(run);
    return !quota.holdFor(run, name) || fallbackFor(parts, run, name);
  });
  if (free.length > 0) kernel.transaction(() => free.map(({ id }) => kernel.runs.requeue(id)));
  return free.length < held.length;
}

/** Asks about the held orders that no open question covers. */
export function askAboutHeld(parts: Parts): void {
  const { kernel, people, endings, timezone } = parts;
  const open = kernel.questions.open().filter(({ kind }) => kind === HELD_ORDERS);
  const covered = new Set(open.flatMap(({ data }) => data as number[]));
  const groups = new Map<string, Run[]>();
  for (const run of kernel.runs
    .inState("held")
    .filter((it) => awaitsChoice(it) && !covered.has(it.id))) {
    const key = `${run.hold} ${run.actor} ${run.to && chatOf(run.to)} ${run.to?.thread}`;
    groups.set(key, [...(groups.get(key) ?? []), run]);
  }
  for (const runs of groups.values()) {
    const first = runs[0] as Run;
    const words = endings.words(first);
    const isStale = first.hold === "stale";
    const lines = runs
      .slice(0, LISTED)
      .map(
        (run) => `- ${isStale ? `${formatTime(run.orderedAt, timezone)}: ` : ""}${titleOf(run)}`,
      );
    if (runs.length > LISTED) lines.push(`- ${words.more(runs.length - LISTED)}`);
    kernel.questions.ask({
      kind: HELD_ORDERS,
      key: `held ${first.id}`,
      lane: first.lane,
      to: people.reach(first.to, first.actor),
      audience: first.actor,
      language: first.language,
      text: `${isStale ? words.stale : words.paused}\n${lines.join("\n")}`,
      options: [
        { id: "run", label: words.run },
        { id: "drop", label: words.drop },
      ],
      data: runs.map(({ id }) => id),
    });
  }
}

export function onHeldAnswer(parts: Parts, { key, data, answer }: Question): void {
  const { kernel, endings, people, quota } = parts;
  const isPastDay = key.startsWith("budget ") && quota.spentBudget() !== undefined;
  const isLetOver = isPastDay && people.get(answer?.by ?? "")?.role === "owner";
  for (const id of data as number[]) {
    const run = kernel.runs.get(id);
    if (run?.state !== "held") continue;
    if (isLetOver) kernel.runs.amend(id, { labels: overBudget.set(true, run) });
    if (answer?.option === "run") kernel.runs.requeue(id, { orderedAt: kernel.now() });
    else endings.end(id, { state: "stopped" });
  }
}

function fallbackFor(parts: Parts, run: Run, from: string): string | undefined {
  const { quota, profiles } = parts;
  if (run.fallback === false || run.priority === "housekeeping") return undefined;
  const tried = new Set<string>();
  for (
    let name: string | undefined = from;
    name && !tried.has(name);
    name = profiles.get(name).fallback
  ) {
    const hold = quota.holdFor(run, name);
    if (!hold) return name;
    if (hold.reason !== "quota") return undefined;
    tried.add(name);
  }
  return undefined;
}
