// Every tool call of one attempt passes here. It is in the ledger before it can run, and a grant is
// spent before the call that it allows.
import type { Kernel, Question, Run } from "../../kernel/index.ts";
import type { AgentEvent, ToolCall, Verdict } from "../../ports/agent.ts";
import type { Guarding } from "../../ports/feature.ts";
import { excerpt } from "../../ports/wording.ts";
import { type Always, digest, isAgentsToAllow } from "./always.ts";
import type { Asking } from "./asking.ts";
import type { Hooks } from "./hooks.ts";
import { byPermissions, exceedsReading, isReadOnly, strictest } from "./policy.ts";
import type { Setup } from "./profiles.ts";
import { answerText, callsSoFar } from "./prompt.ts";
import { againstRepeats, marksOf } from "./repeats.ts";
import { wording } from "./wording.ts";

export interface GateNeeds {
  kernel: Kernel;
  hooks: Hooks;
  always: Always;
  asking: Asking;
}

type Blocking<Type> = Extract<AgentEvent, { type: Type }>;

interface Seen {
  record: number;
  fingerprint: string;
  guarding: Guarding | undefined;
}

const SUMMARY_LENGTH = 300;

export class Gate {
  readonly #needs: GateNeeds;
  readonly #runId: number;
  readonly #setup: Setup;
  readonly #files: string[];
  readonly #seen = new Map<string, Seen>();
  /** By question id. */
  readonly #waiting = new Map<number, { reference: string; resolve(question: Question): void }>();

  constructor(needs: GateNeeds, run: number, setup: Setup, files: string[]) {
    this.#needs = needs;
    this.#runId = run;
    this.#setup = setup;
    this.#files = files;
  }

  get isWaiting(): boolean {
    return this.#waiting.size > 0;
  }

  async announce(call: ToolCall, signal: AbortSignal): Promise<Verdict> {
    const { guarding } = await this.#inspect(call, signal);
    if (guarding) return guarding.decision === "deny" ? guarding : { decision: guarding.decision };
    return { decision: exceedsReading(this.#run(), call) ? "ask" : "usual" };
  }

  async approve(
    { call, always: suggested, answer }: Blocking<"approval">,
    signal: AbortSignal,
  ): Promise<void> {
    const { kernel, asking, always } = this.#needs;
    const { record, fingerprint, guarding } =
      this.#seen.get(call.id) ?? (await this.#inspect(call, signal));
    if (guarding?.decision === "deny") return answer({ allow: false, reason: guarding.reason });
    const run = this.#run();
    const isCovered = call.kind !== "plan" && this.#isCovered(run, call, fingerprint);
    if (guarding ? guarding.decision === "allow" : isCovered) return answer({ allow: true });

    const forced = guarding?.decision === "ask" ? guarding : undefined;
    const closed = await this.#ask(call.id, () => {
      kernel.runs.settleCall(record, "asked");
      const offer = always.offer(this.#setup, call, fingerprint, suggested);
      const outdated = always.outdated(run, this.#setup, call);
      return asking.approval(run, this.#setup, { call, fingerprint, offer, outdated, forced });
    });
    const allowed = kernel.transaction(() => {
      const granted = kernel.questions.spendGrant(run.id, fingerprint);
      kernel.runs.settleCall(record, granted ? "started" : "refused");
      return granted;
    });
    const isAlways = closed.answer?.option === "always" && isAgentsToAllow(call);
    if (allowed) return answer({ allow: true, always: isAlways });
    this.#seen.delete(call.id);
    answer({
      allow: false,
      reason: "The person denied this call. Do not try another way to do it.",
    });
  }

  async choose({ id, choices, answer }: Blocking<"choice">): Promise<void> {
    const replies: string[] = [];
    for (const [index, choice] of choices.entries()) {
      const ask = (): Question => this.#needs.asking.choice(this.#run(), `${id}:${index}`, choice);
      replies.push(answerText(await this.#ask(id, ask)));
    }
    answer(replies);
  }

  /** Hands an answer to the process that waits for it. Says whether it does wait. */
  deliver(question: Question): boolean {
    const waiter = this.#waiting.get(question.id);
    if (!waiter) return false;
    this.#leave(question.id);
    waiter.resolve(question);
    return true;
  }

  withdraw(reference: string): void {
    const { kernel } = this.#needs;
    for (const [id, waiter] of this.#waiting) {
      if (waiter.reference !== reference) continue;
      kernel.transaction(() => {
        kernel.questions.withdraw(id);
        this.#leave(id);
      });
    }
  }

  /** The process is going. Its questions stay open, and their answers will resume the run. */
  detach(): void {
    this.#waiting.clear();
  }

  finished(reference: string, failed: boolean): void {
    const { runs } = this.#needs.kernel;
    const seen = this.#seen.get(reference);
    const call = seen && runs.calls.get(seen.record);
    if (call?.state === "started") runs.settleCall(call.id, failed ? "failed" : "done");
  }

  async #inspect(call: ToolCall, signal: AbortSignal): Promise<Seen> {
    const { kernel, hooks } = this.#needs;
    const run = this.#run();
    const words = wording[run.language ?? "en"];
    const fingerprint = digest([call.tool, call.input, run.directory]);
    const marks = marksOf(call, fingerprint);
    const unsure = (reason: string): Guarding => ({ decision: "ask", reason });
    const [guardings] = await Promise.all([
      hooks.gather("guard", (feature) => feature.guard?.(run, call), unsure),
      hooks.gather("beforeCall", (feature) => feature.beforeCall?.(run, call)),
    ]);
    signal.throwIfAborted();
    return kernel.transaction(() => {
      const isResumed = run.attempts > 1 || run.continues !== undefined;
      const repeated =
        isResumed && againstRepeats(run, marks, callsSoFar(kernel.runs, run), words, false);
      let guarding = strictest([
        ...guardings,
        repeated || undefined,
        byPermissions(run, call, this.#files, words),
      ]);
      const isForbidden = guardings.some(({ decision }) => decision === "deny");
      if (!isForbidden && kernel.questions.spendGrant(run.id, fingerprint))
        guarding = { decision: "allow" };
      const { id } = kernel.runs.recordCall({
        run: run.id,
        reference: call.id,
        tool: call.tool,
        ...marks,
        summary: excerpt(call.summary, SUMMARY_LENGTH),
        readOnly: isReadOnly(call),
        state: guarding?.decision === "deny" ? "refused" : "started",
      });
      const seen = { record: id, fingerprint, guarding };
      this.#seen.set(call.id, seen);
      return seen;
    });
  }

  #isCovered(run: Run, call: ToolCall, fingerprint: string): boolean {
    const { kernel, always } = this.#needs;
    if (run.permissions === "full" || always.covers(run, this.#setup, call, fingerprint))
      return true;
    return kernel.questions
      .of(run.id)
      .some(({ grants, answer }) => grants && answer?.option === "turn");
  }

  #ask(reference: string, ask: () => Question): Promise<Question> {
    const { kernel } = this.#needs;
    const { id } = kernel.transaction(() => {
      if (this.#run().state === "running") kernel.runs.wait(this.#runId);
      return ask();
    });
    return new Promise((resolve) => this.#waiting.set(id, { reference, resolve }));
  }

  #leave(question: number): void {
    const isLast = this.#waiting.size === 1 && this.#run().state === "waiting";
    if (isLast) this.#needs.kernel.runs.proceed(this.#runId);
    this.#waiting.delete(question);
  }

  #run(): Run {
    return this.#needs.kernel.runs.table.require(this.#runId);
  }
}
