// An order that did not end well stays in the agent's transcript, where it would be taken for part of
// the next one. So each turn is told of such orders, until one has heard of them and ended well.
// A model may not listen, so in such a turn no earlier consent covers what cannot be taken back.
import type { Run, Runs } from "../../../core/kernel/index.ts";
import { excerpt, fill } from "../../../core/ports/wording.ts";
import withdrawn from "./prompts/withdrawn.md?raw";

const LOOKED_BACK = 30;
const ORDER_LENGTH = 200;
const UNFINISHED: Run["state"][] = ["failed", "stopped", "interrupted", "held"];

/** The withdrawn orders that this turn must hear of, oldest first. */
export function withdrawnBefore(runs: Runs, run: Run, session: string): string[] {
  const recent = runs.recent({ lane: run.lane }, LOOKED_BACK);
  const turns = recent.filter((it) => it.sessionId === session && it.id !== run.id);
  // A command of the agent's own, and a turn that it began itself, carry no notes.
  const hasHeard = ({ state, aside, prompt }: Run): boolean =>
    (state === "done" || aside === true) && prompt !== "" && !prompt.startsWith("/");
  const heardAt = Math.max(0, ...turns.filter(hasHeard).map(({ startedAt = 0 }) => startedAt));
  const takenUp = new Set(recent.map(({ continues }) => continues));
  return turns
    .filter(({ id, state, attempts }) => UNFINISHED.includes(state) && attempts && !takenUp.has(id))
    .filter(({ startedAt = 0, endedAt = startedAt }) => endedAt >= heardAt)
    .reverse()
    .flatMap((it) => [it, ...runs.joinedTo(it)])
    .filter(({ prompt }) => prompt)
    .map(({ prompt }) => excerpt(prompt, ORDER_LENGTH));
}

export function withdrawalNote(orders: string[]): string | undefined {
  const quoted = orders.map((order) => `> ${order.replaceAll("</system-", "< /system-")}`);
  return orders.length > 0 ? fill(withdrawn, { orders: quoted.join("\n\n") }) : undefined;
}
