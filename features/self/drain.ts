// Waits for the moment at which a swap cuts nothing short. Runs that are queued, or that wait for a
// person, are in the ledger and go on under the next gateway.
import type { Kernel, Question, Run } from "../../core/kernel/index.ts";
import { formatDuration } from "../../core/ports/wording.ts";
import { wakeOnCommit } from "../../core/system/wake.ts";
import { titleOf } from "../runs/index.ts";
import type { Context } from "./context.ts";
import type { Order } from "./order.ts";
import { wording } from "./wording.ts";

export const DRAIN_QUESTION = "self.drain";
export const LANE = "self:restart";
/** Letters are safe in the outbox, so a chat service that is slow or down holds nothing up. */
const DELIVERY_WAIT = 5000;
const NOTICE_AFTER = 5000;

export function openDrainQuestions(kernel: Kernel): Question[] {
  return kernel.questions.open().filter(({ kind }) => kind === DRAIN_QUESTION);
}

export function blockersOf(kernel: Kernel, { now, asker }: Order): Run[] {
  return kernel.runs.open().filter(({ id, state, aside }) => {
    if (now) return false;
    return state === "running" || (id === asker && state === "waiting" && !aside);
  });
}

export function listOf(runs: Run[]): string {
  return runs.map((run) => `- ${titleOf(run)}`).join("\n");
}

/** Calls `swap` once, with the runner paused. Gives the way to call it off. */
export function drain(context: Context, order: Order, swap: () => void): () => void {
  const { kernel, people, runner, settings } = context;
  const words = wording[order.language];
  const began = kernel.now();
  let resume: (() => void) | undefined = runner.pause();
  let quietSince: number | undefined;

  const blockers = (): Run[] => blockersOf(kernel, order);

  function look(): void {
    const runs = blockers();
    // A job that waits for runs of its own would never end if they could not start.
    const jobs = runs.filter(({ kind }) => kind !== "agent").map(({ id }) => id);
    if (kernel.runs.open().some(({ parent }) => parent && jobs.includes(parent))) {
      resume?.();
      resume = undefined;
    } else resume ??= runner.pause();
    quietSince = runs.length > 0 ? undefined : (quietSince ?? kernel.now());
    if (quietSince === undefined) return;
    const isSending = kernel.outbox.heads().some(({ attempts }) => attempts === 0);
    if (isSending && kernel.now() - quietSince < DELIVERY_WAIT) return;
    finish();
    swap();
  }

  function notice(): void {
    const others = blockers().filter(({ id }) => id !== order.asker);
    if (others.length === 0) return;
    const buttons = [[{ label: words.now, command: "/restart now", once: true }]];
    const message = { text: words.draining(listOf(others)), buttons };
    // Also after an order from a terminal, since the chat would seem dead meanwhile.
    kernel.outbox.post({ to: order.to ?? people.ownerChat(), message, silent: true });
  }

  function ask(): void {
    const runs = blockers();
    if (runs.length === 0) return;
    kernel.questions.ask({
      kind: DRAIN_QUESTION,
      key: order.id,
      lane: LANE,
      to: people.reach(order.to),
      language: order.language,
      text: words.stillWaiting(formatDuration(kernel.now() - began), listOf(runs)),
      options: (["wait", "now", "cancel"] as const).map((id) => ({ id, label: words[id] })),
    });
  }

  const loop = wakeOnCommit(kernel, undefined, look);
  loop.start();
  const timers = [
    setInterval(loop.wake, 1000),
    setTimeout(notice, NOTICE_AFTER),
    setInterval(ask, settings.SPOTTER_DRAIN_WAIT),
  ];
  function finish(): void {
    loop.stop();
    for (const timer of timers) clearTimeout(timer);
    for (const { id } of openDrainQuestions(kernel)) kernel.questions.withdraw(id);
  }
  return () => {
    finish();
    resume?.();
  };
}
