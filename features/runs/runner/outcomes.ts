// Decides what each way of ending an attempt means for the run: an end, a pause or another try.

import type { Failure, Run } from "../../../core/kernel/index.ts";
import { formatDuration, printed } from "../../../core/ports/wording.ts";
import { answerOf } from "./answer.ts";
import { type Ask, askLasting } from "./asking.ts";
import type { Halt, Outcome } from "./attempt.ts";
import type { Parts } from "./parts.ts";
import { footerOf } from "./report.ts";

const MOST_RETRIES = 3;
const GO_ON = "The model's service could not be used for a while. It can now, so go on.";

/** Call it inside a transaction. */
export function recordOutcome(
  parts: Parts,
  id: number,
  outcome: Outcome,
  asks: Ask[],
  halt?: Halt,
): void {
  const { kernel, endings, quota } = parts;
  const { runs } = kernel;
  if (outcome.usage) {
    runs.spend(id, outcome.usage);
    quota.spending.record(runs.table.require(id), outcome.usage);
  }
  const run = runs.table.require(id);
  if (halt === "shutdown") return;
  if (halt === "released") return endings.wake(id);
  const answer = run.kind === "agent" ? answerOf(run, outcome.answer ?? "") : outcome.answer;
  if (halt) return stop(parts, run, halt, answer);
  // The process went away, or went on, while a person was still thinking.
  if (run.state === "waiting" && outcome.failure) return endings.wake(id);
  if (outcome.failure) return fail(parts, run, outcome.failure);
  succeed(parts, run, { ...outcome, answer }, asks);
}

function stop(parts: Parts, run: Run, halt: Halt, said = ""): void {
  const { endings } = parts;
  const isTold = halt === "stopped" && run.priority === "person";
  const text = [said, isTold && endings.words(run).stopped].filter(Boolean).join("\n\n");
  const footer = run.kind === "agent" ? footerOf(run, parts) : undefined;
  endings.end(
    run.id,
    { state: "stopped", answer: said || undefined },
    isTold ? { text, footer } : undefined,
  );
}

function succeed(parts: Parts, run: Run, outcome: Outcome, asks: Ask[]): void {
  const { kernel, endings } = parts;
  const { answer = "" } = outcome;
  if (run.kind === "command") {
    const message = answer ? { text: printed(answer) } : undefined;
    return void endings.end(run.id, { state: "done", answer: answer || undefined }, message);
  }
  if (run.kind !== "agent") {
    const message = outcome.message ?? (answer ? { text: answer } : undefined);
    return void endings.end(run.id, { state: "done", answer: message?.text }, message);
  }
  const words = endings.words(run);
  const message = endings.answer(run, answer, outcome.compacted ? words.compacted : words.done);
  const isOwn = ({ key }: { key: string }): boolean => key.startsWith("ask ");
  if (asks.length === 0 && !outcome.unheard && !endings.openQuestions(run.id).some(isOwn)) {
    return void endings.end(run.id, { state: "done", answer: answer || undefined }, message);
  }
  if (message && answer) endings.present(run, message);
  for (const question of endings.openQuestions(run.id))
    if (!isOwn(question)) kernel.questions.withdraw(question.id);
  for (const ask of asks) askLasting(parts, run, ask);
  if (endings.openQuestions(run.id).length === 0 && !outcome.unheard) {
    return void endings.end(
      run.id,
      { state: "done", answer: answer || undefined },
      answer ? undefined : message,
    );
  }
  if (run.state === "waiting") kernel.runs.proceed(run.id);
  kernel.runs.amend(run.id, { answer: answer || undefined });
  kernel.runs.wait(run.id, { aside: true });
  endings.wake(run.id);
}

function fail(
  { kernel, endings, quota, sessions, settings }: Parts,
  run: Run,
  failure: Failure,
): void {
  const { runs } = kernel;
  const words = endings.words(run);
  // Work that was under way is delayed from now on, however long ago it was ordered.
  const goOn = run.acted ? { resume: GO_ON, orderedAt: kernel.now() } : {};
  const { setbacks = 0 } = run;
  const again = { ...goOn, setbacks: setbacks + 1 };
  const canRetry = setbacks < MOST_RETRIES;
  const causes: Partial<Record<Failure["kind"], string>> = {
    overload: words.overload,
    rate_limit: words.rateLimit,
    context: words.context,
    refused: words.refused,
    model: words.model,
    budget: words.budget,
    crash: failure.message === words.diskFull ? undefined : words.crash,
  };
  const cause = causes[failure.kind];

  switch (failure.kind) {
    case "usage_limit":
    case "sign_in":
    case "billing":
      // Back in the queue, it meets the breaker like all other work.
      quota.trip(run.profile ?? "", failure);
      return void runs.requeue(run.id, goOn);
    case "overload":
    case "rate_limit": {
      if (!canRetry) break;
      const wait = settings.SPOTTER_RETRY_WAIT * 4 ** setbacks;
      if (run.priority === "person")
        endings.remark(run, () => `${cause} ${words.tryingAgain(formatDuration(wait))}`);
      return void runs.requeue(run.id, { ...again, notBefore: kernel.now() + wait });
    }
    case "session_lost":
      if (!canRetry) break;
      endings.remark(run, () => words.sessionLost);
      return void runs.requeue(run.id, again);
    case "context":
    case "refused":
      if (!canRetry || !sessions.giveUpIfRefused(run)) break;
      endings.remark(run, () => words.sessionReplaced);
      return void runs.requeue(run.id, again);
    case "budget":
      if (run.priority !== "person") break;
      return endings.pauseAtBudget(run, quota.spentBudget());
    case "crash":
      if (run.acted)
        return endings.interrupt(run.id, () => [cause, failure.message].join(" ").trim());
      if (setbacks === 0) return void runs.requeue(run.id, again);
  }
  endings.fail(run, failure, cause);
}
