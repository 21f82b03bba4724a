// What a new release must show before it becomes the last good one. The supervisor sees to crashes
// and hangs. A failure outside is not held against it: the model's service being down or spent, or
// a chat service that the last good release cannot reach either.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Failure,
  hasEnded,
  type Language,
  type Letter,
  type Run,
} from "../../core/kernel/index.ts";
import { reasonIn } from "../../core/ports/reason.ts";
import type { Standing } from "../../core/ports/releases.ts";
import { formatDuration } from "../../core/ports/wording.ts";
import type { Context } from "./context.ts";
import type { Order } from "./order.ts";
import type { Outcomes } from "./outcomes.ts";
import { isProbe, PROBE, type Probe } from "./probe.ts";
import prompt from "./prompts/probe.md?raw";
import { type Words, wording } from "./wording.ts";

const LOOK_EVERY = 50;
const WATCH_EVERY = 250;
const CONNECT_WAIT = 5000;
const MOST_EXTENSIONS = 20;
const OWN_FAULTS: Failure["kind"][] = ["crash", "unavailable", "other"];

export class Probation {
  readonly #context: Context;
  readonly #probe: Probe;
  readonly #language: Language;
  readonly #words: Words["faults"];
  readonly #good: string;
  readonly #patience: number;
  readonly #signal: AbortSignal;

  /** `language` is that of whoever is told if the release fails. */
  constructor(
    context: Context,
    probe: Probe,
    language: Language,
    { good, trial }: Standing,
    signal: AbortSignal,
  ) {
    this.#context = context;
    this.#probe = probe;
    this.#language = language;
    this.#words = wording[language].faults;
    this.#good = good;
    this.#patience = trial?.patience ?? 0;
    this.#signal = signal;
  }

  /** Rejects with what the release failed to do. `order` is told once that it answers. */
  async serve(order: Order | undefined, outcomes: Outcomes): Promise<void> {
    const { kernel, supervisor, orders, channels, settings } = this.#context;
    const ends = performance.now() + settings.SPOTTER_PROBATION;
    const lastEvent = kernel.events.recent(1)[0]?.id ?? 0;
    const brought = [order, orders.get("landed")].find((it) => it?.release === supervisor.release);
    const last = this.#lastTurn();
    await this.#answer();
    supervisor.tell({ type: "answers" });
    // An agent that did not work before this release proves nothing against it.
    if (last?.state === "done") await this.#tryAgent(last.profile);

    const expected = brought?.channels ?? Object.keys(channels.health());
    const areUp = (): boolean => expected.every((name) => this.#isUp(name));
    await this.#until(areUp, Math.min(CONNECT_WAIT, this.#patience));
    const doubted = expected.find((name) => brought?.mayBeDeaf && name === brought.to?.channel);
    const letter =
      order && outcomes.succeeded(order, doubted ? settings.SPOTTER_CONFIRM_WAIT : undefined);
    const left = (): number => Math.max(0, ends - performance.now());
    await Promise.all([
      ...expected.map((name) => this.#watch(name, letter, left)),
      doubted && this.#hear(doubted, lastEvent),
      sleep(left(), undefined, { signal: this.#signal }),
    ]);
  }

  #isUp(channel: string): boolean {
    return this.#context.channels.health()[channel]?.state === "connected";
  }

  /** Only a person can show that a service's messages still come in. An outage stops the clock. */
  async #hear(channel: string, after: number): Promise<void> {
    const { kernel, orders, settings } = this.#context;
    const limit = settings.SPOTTER_CONFIRM_WAIT;
    const isHeard = (): boolean =>
      kernel.events.table
        .select("id > ? AND +source = ?", after, channel)
        .some(({ actor, trust }) => actor && trust === "owner");
    for (let waited = 0; !isHeard(); waited += this.#isUp(channel) ? WATCH_EVERY : 0) {
      if (waited >= limit) {
        throw new Error(this.#words.deaf(channel, formatDuration(limit)));
      }
      await sleep(WATCH_EVERY, undefined, { signal: this.#signal });
    }
    const landed = orders.get("landed");
    if (landed) orders.set("landed", { ...landed, mayBeDeaf: false });
  }

  /** Says whether it came true in that time. */
  async #until(isTrue: () => boolean, limit: number, every = LOOK_EVERY): Promise<boolean> {
    for (let waited = 0; !isTrue(); waited += every) {
      if (waited >= limit) return false;
      await sleep(every, undefined, { signal: this.#signal });
    }
    return true;
  }

  /** The supervisor ends the wait, unless it hears that real work has all the slots. */
  async #answer(): Promise<void> {
    const { kernel, supervisor } = this.#context;
    let extensions = 0;
    const timer = setInterval(() => {
      const isQueued = kernel.runs.inState("queued").some(isProbe.of);
      const isBusy = isQueued && kernel.runs.inState("running").length > 0;
      if (isBusy && ++extensions <= MOST_EXTENSIONS) supervisor.tell({ type: "busy" });
    }, this.#patience / 3).unref();
    try {
      await this.#probe.send();
    } finally {
      clearInterval(timer);
    }
  }

  #lastTurn(): Run | undefined {
    return this.#context.kernel.runs
      .recent({}, 200)
      .filter((run) => run.kind === "agent" && !isProbe.of(run))
      .find(({ state }) => state === "done" || state === "failed");
  }

  /** One short turn of the real agent, on its cheap model. */
  async #tryAgent(profile: string | undefined): Promise<void> {
    const { kernel, runner } = this.#context;
    if (runner.blocked("housekeeping")) return;
    const { id } = kernel.runs.enqueue({
      kind: "agent",
      lane: `self:${PROBE}`,
      prompt: prompt.trim(),
      trust: "owner",
      priority: "housekeeping",
      profile,
      permissions: "read",
      sandbox: false,
      labels: isProbe.set(true),
    });
    const now = (): Run => kernel.runs.table.require(id);
    const isPutOff = (): boolean => now().state === "held" || now().notBefore !== undefined;
    await this.#until(() => now().attempts > 0 || isPutOff(), CONNECT_WAIT);
    if (now().attempts > 0) await this.#until(() => hasEnded(now()) || isPutOff(), this.#patience);
    const { state, failure, answer, sessionId } = now();
    if (!hasEnded(now())) await runner.stop(id);
    if (failure && OWN_FAULTS.includes(failure.kind)) {
      throw new Error(this.#words.agentFailed(failure.message));
    }
    if (state === "done" && !answer) throw new Error(this.#words.answerLost);
    if (state === "running" && !sessionId) throw new Error(this.#words.agentNotStarted);
  }

  /** To the end of probation, since a channel may break only on the first message that it gets. */
  async #watch(channel: string, letter: Letter | undefined, left: () => number): Promise<void> {
    const { kernel, channels } = this.#context;
    const fault = (): string | undefined => {
      const health = channels.health()[channel];
      if (health?.state !== "connected") {
        const reason = health && "reason" in health ? reasonIn(health, this.#language) : undefined;
        return this.#words.notConnected(channel, reason);
      }
      const sent = letter?.to.channel === channel ? kernel.outbox.get(letter.id) : undefined;
      if (sent?.state !== "pending") return undefined;
      return this.#words.notSent(channel, sent.error);
    };
    while (await this.#until(() => Boolean(fault()), left(), WATCH_EVERY)) {
      if (!(await this.#judge(channel, fault))) return;
    }
  }

  /**
   * Says whether the fault has passed, and rejects if it is this release's. The one before is asked
   * twice, since a channel may be resting between two tries just when its service comes back.
   */
  async #judge(channel: string, fault: () => string | undefined): Promise<boolean> {
    const { releases } = this.#context;
    for (let reached = 0; !(await this.#until(() => !fault(), this.#patience, WATCH_EVERY)); ) {
      const reaches = await releases.reaches(this.#good, channel);
      if (reaches === undefined) return false;
      reached = reaches ? reached + 1 : 0;
      const reason = fault();
      if (reached < 2 || !reason) continue;
      const time = formatDuration(this.#patience);
      throw new Error(`${reason}\n${this.#words.earlierReached(channel, time)}`);
    }
    return true;
  }
}
