// A restart is approved, built and tested, waits for running work, and goes to the supervisor.
// There is one order at a time, and a later one replaces it. None of a change's code runs before
// it is approved, and what is built is the tree whose diff was shown.
import { randomUUID } from "node:crypto";
import { EventEmitter } from "node:events";
import type { Caller } from "../../core/domain/index.ts";
import type { Question, Run } from "../../core/kernel/index.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { type Difference, StepFailure } from "../../core/ports/releases.ts";
import { fence } from "../../core/ports/wording.ts";
import { askApproval, decisionOf } from "../changes/index.ts";
import { causeIn } from "./causes.ts";
import type { Context } from "./context.ts";
import { blockersOf, drain, LANE, listOf } from "./drain.ts";
import type { Order, Origin } from "./order.ts";
import type { Outcomes } from "./outcomes.ts";
import { type Words, wording } from "./wording.ts";

export interface Wish extends Origin {
  /** The diff need not be shown first. */
  trusted: boolean;
  /** Leave the checkout out of it. */
  plain?: boolean;
  now?: boolean;
}

/** A restart that was refused at once. Its message is Markdown. */
export class NotRestarted extends Error {}

export const APPROVAL = "self.approval";
export const BUILD = "self.build";
/** What a message from a chat service passes through, and the test message does not. */
export const WAY_IN = [
  "adapters/channels",
  "adapters/host/proxy",
  "features/chat/people",
  "features/chat/channels",
];
const TOUCHES_WAY_IN = new RegExp(`^diff --git a/(${WAY_IN.join("|")})/`, "m");

export class Restarts {
  readonly #context: Context;
  readonly #outcomes: Outcomes;
  /** `step` while a change is built, and `over` when it has passed or its order has ended. */
  readonly #news = new EventEmitter();
  /** The runs whose command is waiting for the build. */
  readonly #listening = new Set<number | undefined>();
  #stopDraining: (() => void) | undefined;
  #isSwapping = false;

  constructor(context: Context, outcomes: Outcomes) {
    this.#outcomes = outcomes;
    this.#context = context;
  }

  /** Gives the order that is now under way. Rejects with the errors if the types are wrong. */
  async restart({ trusted, plain, ...wish }: Wish): Promise<Order> {
    const { releases, orders } = this.#context;
    await this.#checkSettings(wish);
    const difference = plain ? undefined : await releases.difference();
    if (!difference) return this.#drain(this.#replaceBy(this.#draft("plain", wish)));
    const open = orders.get("order");
    const isSame = open?.tree === difference.tree && open.stage !== "swapping";
    if (isSame && !(trusted && open.stage === "approval")) {
      const order = { ...open, now: open.now || wish.now };
      return open.stage === "draining" ? this.#drain(order) : orders.set("order", order);
    }
    const { tree, patch } = difference;
    const isRemote = wish.to && !this.#context.channels.get(wish.to.channel)?.local;
    const mayBeDeaf = isRemote && TOUCHES_WAY_IN.test(patch);
    const order = { ...this.#draft("change", wish), tree, mayBeDeaf };
    if (trusted) return this.#enqueueBuild(this.#replaceBy(order));
    const typed = await releases.checkTypes(tree).catch((error) => {
      const [headline, cause] = refusal(order, error);
      const quiet = order.asker ? order : { ...order, to: undefined };
      throw new NotRestarted(this.#outcomes.failed(quiet, headline, cause, { heard: true }));
    });
    return this.#ask(this.#replaceBy(order), difference, typed);
  }

  async rollBack(wish: Origin & { now?: boolean }): Promise<Order> {
    const standing = this.#context.supervisor.standing();
    if (!standing?.trial && !standing?.earlier[0])
      throw new Error(wording[wish.language].noEarlier);
    await this.#checkSettings(wish);
    return this.#drain(this.#replaceBy(this.#draft("rollback", wish)));
  }

  /** The running work that the order waits for, as a list. */
  awaited(order: Order): string {
    return listOf(blockersOf(this.#context.kernel, order).filter(({ id }) => id !== order.job));
  }

  /** Stops waiting for running work. Says whether any order was waiting for it. */
  hurry(): boolean {
    const order = this.#context.orders.get("order");
    if (order?.stage === "draining") this.#drain({ ...order, now: true });
    return order?.stage === "draining";
  }

  /** Says whether there was an order to call off. */
  cancel(why = (words: Words): string => words.cancelled, tell = false): boolean {
    const { orders, runner } = this.#context;
    const order = orders.get("order");
    if (!order || this.#isSwapping) return false;
    this.#stopDraining?.();
    this.#outcomes.dropped(order, why, { tell });
    const { job } = order;
    if (job && order.stage === "building") setImmediate(() => runner.stop(job));
    this.#news.emit("over", order.id, why(wording[order.language]));
    return true;
  }

  /** Resolves when the order's change has passed its tests, and rejects with its errors. */
  async awaitBuild({ id }: Order, { run, emit, signal }: Caller): Promise<void> {
    if (this.#context.orders.current(id)?.stage !== "building") return;
    let end = (_order: string, _errors?: string): void => {};
    try {
      await new Promise<void>((resolve, reject) => {
        end = (order, errors) => order === id && (errors ? reject(new Error(errors)) : resolve());
        this.#listening.add(run?.id);
        this.#news.on("step", emit).on("over", end);
        signal.addEventListener("abort", () => resolve());
      });
    } finally {
      this.#listening.delete(run?.id);
      this.#news.off("step", emit).off("over", end);
    }
  }

  approved(question: Question): void {
    const { kernel, orders } = this.#context;
    const { accepted, data: id } = decisionOf<string>(question);
    const order = orders.current(id);
    if (order?.stage !== "approval") return;
    if (!accepted) return this.#outcomes.dropped(order, (words) => words.denied);
    this.#enqueueBuild(order);
    const message = { text: wording[order.language].checking };
    if (order.to) kernel.outbox.post({ to: order.to, message, silent: true });
  }

  /** The job that builds and tests a change. */
  async build({ prompt: id }: Run, signal: AbortSignal): Promise<undefined> {
    const { orders, releases } = this.#context;
    const { tree, language = "en" } = orders.current(id) ?? {};
    if (!tree) return;
    const result = await releases
      .build(tree, (step) => this.#news.emit("step", wording[language].steps[step]), signal)
      .catch((error: unknown) => ({ error }));
    const order = orders.current(id);
    if (!order || signal.aborted) return;
    if ("release" in result) {
      this.#drain({ ...order, ...result });
      return void this.#news.emit("over", id);
    }
    const heard = this.#listening.has(order.asker);
    this.#news.emit(
      "over",
      id,
      this.#outcomes.failed(order, ...refusal(order, result.error), { heard }),
    );
  }

  /** A job that was stopped, or given up after crashes, takes its order with it. */
  ended({ id, state }: Run): void {
    const order = this.#context.orders.get("order");
    if (order?.job !== id || order.stage !== "building" || state === "interrupted") return;
    this.cancel(undefined, true);
  }

  /** Takes up the order that the last gateway left. Gives it if it is this release's to prove. */
  resume(): Order | undefined {
    const { orders, people, supervisor } = this.#context;
    const rollback = supervisor.standing()?.rollback;
    if (rollback && rollback.at !== orders.get("announced")) {
      const reason = rollback.reason && causeIn(rollback.reason, people.ownerLanguage());
      this.#outcomes.rolledBack({ ...rollback, reason });
    }
    const order = orders.get("order");
    if (!order || order.release === supervisor.release) return order;
    if (order.kind === "plain") this.#outcomes.succeeded(order);
    else if (order.from !== supervisor.release) this.cancel(undefined, true);
    else if (order.stage === "draining" || order.stage === "swapping") this.#drain(order);
    return undefined;
  }

  stop(): void {
    this.#stopDraining?.();
  }

  /** A person at a terminal can mend what follows, and may mean to disconnect a chat app. */
  async #checkSettings({ to, language }: Origin): Promise<void> {
    const { settingsFaults, secrets } = this.#context;
    const faults = to && (await settingsFaults(to.channel, language));
    if (faults) throw new NotRestarted(wording[language].badSettings(fence(secrets.mask(faults))));
  }

  #draft(kind: Order["kind"], wish: Origin & { now?: boolean }): Order {
    const from = this.#context.supervisor.release;
    return { ...wish, id: randomUUID(), kind, stage: "draining", from };
  }

  #replaceBy(order: Order): Order {
    if (this.#isSwapping) throw new Error(wording[order.language].stages.swapping);
    this.cancel((words) => words.replaced);
    return order;
  }

  #ask(order: Order, { base, patch, inexact }: Difference, typed: boolean): Order {
    const { kernel, orders, people, secrets } = this.#context;
    const { language } = order;
    const words = wording[language];
    const title = [words.approve, words.approveMore, inexact && words.inexact].filter(Boolean);
    const types = { name: words.steps.types, state: "ok" as const, detail: words.typesPassed };
    const change = { title: title.join("\n"), base, patch, checks: typed ? [types] : [] };
    return kernel.transaction(() => {
      const { id: question } = askApproval(kernel, change, {
        kind: APPROVAL,
        lane: LANE,
        to: people.reach(order.to),
        language,
        labels: { accept: words.allow, reject: words.deny },
        destructive: true,
        data: order.id,
        mask: secrets.mask,
      });
      return orders.set("order", { ...order, stage: "approval", question });
    });
  }

  #enqueueBuild(order: Order): Order {
    const { kernel, orders } = this.#context;
    return kernel.transaction(() => {
      const { id: job } = kernel.runs.enqueue({
        kind: BUILD,
        lane: LANE,
        prompt: order.id,
        title: wording[order.language].job,
        trust: "owner",
        priority: "background",
        safe: true,
      });
      return orders.set("order", { ...order, stage: "building", job });
    });
  }

  #drain(given: Order): Order {
    const { orders, supervisor, settings, channels } = this.#context;
    const order = orders.set("order", { ...given, stage: "draining" });
    const stopEarlier = this.#stopDraining;
    this.#stopDraining = drain(this.#context, order, () => {
      const { kind, release } = order;
      const health = channels.health();
      const connected = Object.keys(health).filter((name) => health[name]?.state === "connected");
      orders.set("order", { ...order, stage: "swapping", channels: connected });
      [this.#stopDraining, this.#isSwapping] = [undefined, true];
      const patience = settings.SPOTTER_START_LIMIT;
      if (release) supervisor.tell({ type: "swap", release, patience });
      else supervisor.tell({ type: kind === "rollback" ? "rollback" : "restart" });
    });
    stopEarlier?.();
    return order;
  }
}

function refusal({ language }: Order, error: unknown): [headline: string, cause: string] {
  const words = wording[language];
  const step = error instanceof StepFailure ? error.step : "build";
  return [words.refused(words.steps[step]), reasonOf(error)];
}
