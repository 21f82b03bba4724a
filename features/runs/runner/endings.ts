// A run's end and the letter that tells of it are one transaction, so neither exists without the
// other. An error's text is never stored as an answer.

import { type Base, rethrow } from "../../../core/domain/index.ts";
import {
  type Ending,
  type Failure,
  hasEnded,
  type LetterDraft,
  type Message,
  type Question,
  type Run,
  workOf,
} from "../../../core/kernel/index.ts";
import { code, literal } from "../../../core/ports/wording.ts";
import type { RunHooks } from "../hooks.ts";
import { budgetFrom } from "../marks.ts";
import { formatDollars } from "../quota/index.ts";
import { isAwaited } from "./answer.ts";
import { type ApprovalData, RUN_QUESTION } from "./asking.ts";
import { HELD_ORDERS } from "./holding.ts";
import { callsSoFar } from "./prompt.ts";
import { footerOf, listCalls, titleOf } from "./report.ts";
import { type Words, wording } from "./wording.ts";

export const INTERRUPTED = "interrupted";
const PAST_BUDGET = "The turn was paused at its budget. The person has asked you to go on.";
/** A rule that is safe to continue still stops being continued when it keeps being cut short. */
const MOST_CONTINUATIONS = 3;

export class Endings {
  readonly #base: Base;
  readonly #hooks: RunHooks;

  constructor(base: Base, hooks: RunHooks) {
    this.#base = base;
    this.#hooks = hooks;
  }

  words(run: Run): Words {
    return wording[run.language ?? this.#base.people.ownerLanguage()];
  }

  /** Ends the run, with its result or its failure if there is one to tell. */
  end(id: number, ending: Ending, message?: Message): Run {
    const { runs, questions, events } = this.#base.kernel;
    return this.#base.kernel.transaction(() => {
      const run = runs.end(id, ending);
      const unused = questions.closeFor(id);
      if (message) this.present(run, message);
      if (unused.length > 0) {
        const calls = unused.map(({ data }) => `- ${code((data as ApprovalData).summary)}`);
        this.remark(run, (words) => words.unusedGrant(calls.join("\n")));
      }
      this.#hooks.ended.each(run);
      if (run.attempts > 0 && run.state !== "stopped") {
        const type = `spotter.run.${run.state === "done" ? "done" : "failed"}`;
        const payload = {
          run: id,
          kind: run.kind,
          rule: run.rule?.name,
          failure: run.failure?.kind,
        };
        events.record({
          source: "spotter",
          key: `run:${id}`,
          type,
          trust: "owner",
          cause: id,
          payload,
        });
      }
      return run;
    });
  }

  fail(run: Run, failure: Failure, cause?: string): void {
    const words = this.words(run);
    const text = [words.failed(titleOf(run)), cause, failure.message].filter(Boolean).join("\n\n");
    const retry = { label: words.retry, command: `/retry ${run.id}`, once: true };
    const buttons = [[retry, { label: words.why, command: `/why ${run.id}` }]];
    this.end(run.id, { state: "failed", failure }, { text, buttons });
  }

  /** An agent's answer as a message, or nothing if there is nothing to say. */
  answer(run: Run, text: string, fallback: string): Message | undefined {
    const { outbox } = this.#base.kernel;
    // Last words that a tool has sent already are not sent again.
    const sent = outbox
      .of(run.id)
      .map(({ message }) => message.text.trim())
      .find((it) => it && `\n\n${text}`.endsWith(`\n\n${it}`));
    const said = sent ? text.slice(0, -sent.length).trimEnd() : text;
    if (!isAwaited(run) && (sent || !said)) return undefined;
    return { text: said || fallback, footer: footerOf(run, this.#base) };
  }

  /** Posts a run's result or failure. A failure reaches a person even if a result would not. */
  present(run: Run, message: Message): void {
    const isFailure = run.state === "failed";
    if (!run.to && (!isFailure || run.parent !== undefined)) return;
    const to = isFailure ? this.#base.people.reach(run.to)[0] : run.to;
    if (!to) return;
    const replyTo = to.chat === run.to?.chat ? run.replyTo : undefined;
    const letter: LetterDraft = {
      to,
      message,
      run: run.id,
      replyTo,
      unprompted: run.priority !== "person",
    };
    const presented = this.#hooks.present.fold(letter, run);
    if (presented) this.#base.kernel.outbox.post(presented);
  }

  /** Says something about a run that is not its result. */
  remark(run: Run, text: (words: Words) => string, buttons?: Message["buttons"]): void {
    const [to] = this.#base.people.reach(run.to);
    const message = { text: text(this.words(run)), buttons };
    const unprompted = run.priority !== "person";
    if (to)
      this.#base.kernel.outbox.post({ to, message, run: run.id, unprompted, silent: !buttons });
  }

  /** The turn of `host` has taken in this run's message. */
  join(run: Run, host: Run): void {
    const { runs } = this.#base.kernel;
    this.#base.kernel.transaction(() => {
      const current = runs.table.require(run.id);
      if (current.state !== "queued") return;
      if (run.labels)
        runs.amend(host.id, { labels: { ...runs.get(host.id)?.labels, ...run.labels } });
      this.end(run.id, { state: "done", joined: host.id });
    });
  }

  /** The run may have had effects, so unless all can be taken back, the person chooses what follows. */
  interrupt(id: number, cause: (words: Words) => string): void {
    const { runs, questions } = this.#base.kernel;
    const before = runs.table.require(id);
    const words = this.words(before);
    const run = this.end(id, {
      state: "interrupted",
      failure: { kind: "crash", message: cause(words) },
    });
    const { parent } = run;
    // Its job was cut short too, and speaks for it.
    if (parent !== undefined && !run.to && runs.get(parent)?.kind !== "agent") return;
    const mayGoOn = runs.lineage(run).length <= MOST_CONTINUATIONS;
    if (run.safe && mayGoOn) return void this.continue(run);
    const calls = callsSoFar(runs, run);
    const ran = calls.filter(({ state }) => state !== "asked" && state !== "refused");
    if (mayGoOn && ran.length > 0 && ran.every(({ reversible }) => reversible)) {
      this.remark(run, () => words.goesOn(titleOf(run), cause(words)));
      // After a long time down, it waits for the person's word like any delayed order.
      return this.continue(run, ran.at(-1)?.at);
    }
    const done =
      calls.length > 0 ? `${words.soFar}\n${listCalls(calls, words)}` : words.unknownCalls;
    questions.ask({
      kind: INTERRUPTED,
      key: `interrupted ${id}`,
      lane: run.lane,
      run: id,
      to: this.#base.people.reach(run.to, run.actor),
      audience: run.actor,
      language: run.language,
      text: [words.interrupted(titleOf(run), cause(words)), done, words.nothingRepeats].join(
        "\n\n",
      ),
      options: [
        { id: "continue", label: words.continue },
        { id: "drop", label: words.drop },
      ],
    });
  }

  /** Pauses a person's turn that has reached its own budget or the `daily` one, and asks whether it may go on. */
  pauseAtBudget(run: Run, daily: number | undefined): void {
    const kernel = this.#base.kernel;
    const words = this.words(run);
    const spent = literal(formatDollars(run.usage ?? { dollars: 0 }));
    const limit =
      daily === undefined ? words.runBudget : words.dayBudget(formatDollars({ dollars: daily }));
    kernel.runs.amend(run.id, { labels: budgetFrom.set(run.usage?.dollars, run) });
    kernel.runs.hold(run.id, "paused", PAST_BUDGET);
    kernel.questions.ask({
      kind: HELD_ORDERS,
      key: `budget ${run.id}.${run.attempts}`,
      lane: run.lane,
      to: this.#base.people.reach(run.to, run.actor),
      audience: run.actor,
      language: run.language,
      text: words.atBudget(titleOf(run), spent, limit),
      options: [
        { id: "run", label: words.continue },
        { id: "drop", label: words.drop },
      ],
      data: [run.id],
    });
  }

  /** Takes up an ended run's work, or tells its chat why not. */
  continue(run: Run, orderedAt?: number): void {
    const next = this.takeUp(run, orderedAt);
    if (typeof next === "string") this.remark(run, () => next);
  }

  /** Gives the run that goes on, or why none does. Nothing if one has gone on already. */
  takeUp(run: Run, orderedAt?: number): Run | string | undefined {
    const { runs, questions } = this.#base.kernel;
    if (runs.recent({ continues: run.id }, 1).length > 0) return undefined;
    return this.#base.kernel.transaction(() => {
      const revisions = this.#hooks.revise.failing(rethrow).collect(run);
      const revised = revisions.find((it) => typeof it === "string") ?? revisions.find(Boolean);
      for (const { id, kind } of questions.of(run.id))
        if (kind === INTERRUPTED) questions.withdraw(id);
      if (typeof revised === "string") return revised;
      return runs.enqueue({
        ...(revised ?? workOf(run)),
        continues: run.id,
        patient: true,
        orderedAt,
      });
    });
  }

  openQuestions(run: number): Question[] {
    return this.#base.kernel.questions
      .of(run)
      .filter(({ kind, state }) => kind === RUN_QUESTION && state === "open");
  }

  /** Queues a run that waits without a process, once all its questions have their answers. */
  wake(id: number): void {
    const { runs } = this.#base.kernel;
    const run = runs.table.require(id);
    if (hasEnded(run) || run.state !== "waiting" || this.openQuestions(id).length > 0) return;
    runs.requeue(id, { resume: "Go on with the work.", orderedAt: this.#base.kernel.now() });
  }
}
