// Every tool call of one attempt passes here. It is in the ledger before it can run, and a grant is
// spent before the call that it allows.

import type { Question, Run } from "../../../core/kernel/index.ts";
import type { AgentEvent, AgentProcess, ToolCall, Verdict } from "../../../core/ports/agent.ts";
import { code, excerpt } from "../../../core/ports/wording.ts";
import { isInside } from "../../../core/system/paths.ts";
import type { Guarding } from "../hooks.ts";
import { fingerprintOf, isAgentsToAllow } from "./always.ts";
import { askApproval, askChoice } from "./asking.ts";
import type { Confinement } from "./confinement.ts";
import { isDestructive } from "./destructive.ts";
import type { Parts } from "./parts.ts";
import { isReadOnly, strictest } from "./policy.ts";
import type { Setup } from "./profiles.ts";
import { answerText, callsSoFar } from "./prompt.ts";
import { againstRepeats, marksOf } from "./repeats.ts";
import { rule } from "./ruling.ts";
import { wording } from "./wording.ts";

type Blocking<Type> = Extract<AgentEvent, { type: Type }>;

interface Seen {
  record: number;
  fingerprint: string;
  guarding: Guarding | undefined;
  verdict: Verdict;
  /** As it will run, which may be outside the sandbox. */
  call: ToolCall;
  isWithin: boolean;
}

interface Surroundings {
  confinement: Confinement;
  process: Pick<AgentProcess, "confine">;
  /** It has a scope, and none of its calls can run before it is in the ledger. */
  isRecorded: boolean;
  /** The last withdrawn order that the agent may take for part of this turn. */
  withdrawn?: string;
}

const SUMMARY_LENGTH = 300;
const PLAN_FIRST = "The person chose plan mode: nothing is edited until they accept a plan.";

function mayWriteAnywhere({ call, isWithin }: Seen): boolean {
  return !isWithin && ["command", "edit", "other"].includes(call.kind);
}

export class Gate {
  readonly #parts: Parts;
  readonly #runId: number;
  readonly #setup: Setup;
  readonly #around: Surroundings;
  /** The calls that have not ended, by the agent's ids. */
  readonly #seen = new Map<string, Seen>();
  /** By question id. */
  readonly #waiting = new Map<number, { reference: string; resolve(question: Question): void }>();
  /** A command has run in the sandbox since the last look for new repositories. */
  #hasRunConfined = false;

  constructor(parts: Parts, run: number, setup: Setup, around: Surroundings) {
    this.#parts = parts;
    this.#runId = run;
    this.#setup = setup;
    this.#around = around;
  }

  get isWaiting(): boolean {
    return this.#waiting.size > 0;
  }

  async announce(call: ToolCall, signal: AbortSignal): Promise<Verdict> {
    const seen = await this.#inspect(call, signal);
    if (mayWriteAnywhere(seen)) await this.checkRepositories();
    return seen.verdict;
  }

  /** Before anything runs outside the sandbox: a call that leaves it, or whatever follows the turn. */
  async checkRepositories(): Promise<void> {
    if (!this.#hasRunConfined) return;
    this.#hasRunConfined = false;
    this.#tellSetAside(await this.#around.confinement.setAsideInRepositories());
  }

  async approve(
    { call: given, always: suggested, insisted, answer }: Blocking<"approval">,
    signal: AbortSignal,
  ): Promise<void> {
    const { kernel, always } = this.#parts;
    const { confinement } = this.#around;
    const seen = this.#seen.get(given.id) ?? (await this.#inspect(given, signal));
    const { record, fingerprint, guarding, call } = seen;
    if (guarding?.decision === "deny") return answer({ allow: false, reason: guarding.reason });
    const run = this.#run();
    const isPlanning = this.#setup.mode === "plan" && !this.#hasPlan(run);
    if (isPlanning && call.kind === "edit") {
      kernel.runs.settleCall(record, "refused");
      return answer({ allow: false, reason: PLAN_FIRST });
    }
    const isCovered =
      (seen.isWithin && !insisted) ||
      (call.kind !== "plan" && !isPlanning && this.#isCovered(run, call, fingerprint));
    if (guarding ? guarding.decision === "allow" : isCovered) return answer({ allow: true });

    const forced = guarding?.decision === "ask" ? guarding : undefined;
    // A command that waits for a host has done nothing yet that may not be done again.
    const needing = call.host ? [...this.#seen.values()].filter((it) => it.call.sandbox) : [];
    const mark = (state: "asked" | "started"): void => {
      for (const it of needing)
        if (this.#seen.has(it.call.id)) kernel.runs.settleCall(it.record, state);
    };
    confinement.release(run, call.id);
    const closed = await this.#ask(call.id, () => {
      kernel.runs.settleCall(record, "asked");
      mark("asked");
      this.#parts.hooks.beforeQuestion.each(run);
      const offer = always.offer(this.#setup, call, fingerprint, suggested);
      const outdated = always.outdated(run, this.#setup, call);
      const leaves = confinement.isSandboxed && call.kind === "command" && !call.sandbox;
      const request = { call, fingerprint, offer, outdated, forced, leaves };
      return askApproval(this.#parts, run, this.#setup, {
        ...request,
        cause: needing.at(-1)?.call,
      });
    });
    const allowed = kernel.transaction(() => {
      const granted = kernel.questions.spendGrant(run.id, fingerprint);
      kernel.runs.settleCall(record, granted ? "started" : "refused");
      mark("started");
      return granted;
    });
    const isAlways = closed.answer?.option === "always" && isAgentsToAllow(call);
    if (allowed) {
      if (!isReadOnly(call) && !call.host) await confinement.resume(run, call.id);
      return answer({ allow: true, always: isAlways });
    }
    this.#seen.delete(call.id);
    answer({
      allow: false,
      reason: "The person denied this call. Do not try another way to do it.",
    });
  }

  async choose({ id, choices, answer }: Blocking<"choice">): Promise<void> {
    const replies: string[] = [];
    for (const [index, choice] of choices.entries()) {
      const ask = (): Question => askChoice(this.#parts, this.#run(), `${id}:${index}`, choice);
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
    const { kernel } = this.#parts;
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
    // A command that is cut short never reports its end.
    if ([...this.#seen.values()].some(({ call }) => call.sandbox)) this.#setAside();
  }

  finished(reference: string, failed: boolean): void {
    const { runs } = this.#parts.kernel;
    const seen = this.#seen.get(reference);
    const call = seen && runs.calls.get(seen.record);
    const state = failed ? "failed" : "done";
    if (call?.state === "started" || (call?.state === "asked" && seen?.call.sandbox))
      runs.settleCall(call.id, state);
    this.#seen.delete(reference);
    const { confinement } = this.#around;
    if (seen && mayWriteAnywhere(seen)) confinement.lookAgain();
    else if (seen?.call.sandbox) this.#setAside();
    confinement.release(this.#run(), reference);
  }

  #setAside(): void {
    if ([...this.#seen.values()].some(mayWriteAnywhere)) return;
    this.#hasRunConfined = true;
    this.#tellSetAside(this.#around.confinement.setAside());
  }

  #tellSetAside(paths: string[]): void {
    for (const path of paths)
      this.#parts.endings.remark(this.#run(), (words) => words.setAside(code(path)));
  }

  async #inspect(call: ToolCall, signal: AbortSignal): Promise<Seen> {
    const { kernel, always } = this.#parts;
    const run = this.#run();
    const words = wording[run.language ?? "en"];
    const fingerprint = fingerprintOf(run, call);
    const marks = marksOf(call, fingerprint);
    const isGranted = Boolean(call.sandbox) && always.covers(run, this.#setup, call, fingerprint);
    const ruling = await rule(this.#parts, this.#around, run, call, isGranted);
    const { guardings } = ruling;
    signal.throwIfAborted();
    return kernel.transaction(() => {
      const isResumed = run.attempts > 1 || run.continues !== undefined;
      const isConfined = ruling.isWithin && call.sandbox === "inside";
      const repeated =
        isResumed && againstRepeats(run, marks, callsSoFar(kernel.runs, run), words, isConfined);
      const leftOver = isConfined ? undefined : this.#againstWithdrawn(run, call, fingerprint);
      let guarding = strictest([...guardings, repeated || undefined, leftOver]);
      // What the person allows by its own question must really work.
      const isAsked = guarding?.decision === "ask";
      const outside = ruling.outside ?? (isAsked && call.sandbox ? {} : undefined);
      const isWithin = ruling.isWithin && !isAsked;
      const isHarmless = isReadOnly(call) || call.tool === "Skill";
      const reversible = isHarmless || (isWithin && call.sandbox !== "widened");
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
        reversible: (reversible && this.#around.isRecorded) || undefined,
        state: guarding?.decision === "deny" ? "refused" : "started",
      });
      const decision = guarding?.decision ?? (ruling.exceeds ? "ask" : "usual");
      const verdict: Verdict = decision === "deny" ? (guarding as Verdict) : { decision, outside };
      const running = outside ? { ...call, sandbox: undefined } : call;
      const seen = { record: id, fingerprint, guarding, verdict, call: running, isWithin };
      this.#seen.set(call.id, seen);
      return seen;
    });
  }

  /** Consent that was given in advance does not show that this call is still wanted. */
  #againstWithdrawn(run: Run, call: ToolCall, fingerprint: string): Guarding | undefined {
    const { withdrawn } = this.#around;
    if (withdrawn === undefined || isReadOnly(call)) return undefined;
    const destructive = isDestructive(call);
    const isUnasked =
      run.permissions === "full"
        ? destructive
        : this.#parts.always.covers(run, this.#setup, call, fingerprint);
    const reason = wording[run.language ?? "en"].afterWithdrawn(code(withdrawn));
    return isUnasked ? { decision: "ask", reason, destructive } : undefined;
  }

  #hasPlan(run: Run): boolean {
    const { runs, questions } = this.#parts.kernel;
    const plans = runs.callsOf(run.id).filter(({ tool }) => tool === "ExitPlanMode");
    return questions
      .of(run.id)
      .some(({ grant, grants }) => grant && plans.some((it) => it.fingerprint === grants));
  }

  #isCovered(run: Run, call: ToolCall, fingerprint: string): boolean {
    const { kernel, always } = this.#parts;
    if (run.permissions === "full" || always.covers(run, this.#setup, call, fingerprint))
      return true;
    // Accepting a plan accepts its edits in the project.
    const { mode, directory } = this.#setup;
    const isInProject = call.paths.length > 0 && call.paths.every((it) => isInside(directory, it));
    if (mode === "plan" && call.kind === "edit" && isInProject) return true;
    return kernel.questions
      .of(run.id)
      .some(({ grants, answer }) => grants && answer?.option === "turn");
  }

  #ask(reference: string, ask: () => Question): Promise<Question> {
    const { kernel } = this.#parts;
    const { id } = kernel.transaction(() => {
      if (this.#run().state === "running") kernel.runs.wait(this.#runId);
      return ask();
    });
    return new Promise((resolve) => this.#waiting.set(id, { reference, resolve }));
  }

  #leave(question: number): void {
    const isLast = this.#waiting.size === 1 && this.#run().state === "waiting";
    if (isLast) this.#parts.kernel.runs.proceed(this.#runId);
    this.#waiting.delete(question);
  }

  #run(): Run {
    return this.#parts.kernel.runs.table.require(this.#runId);
  }
}
