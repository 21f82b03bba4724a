// What the agent is told. Once a tool may have run, the order is only ever quoted.
import type { Call, Kernel, Question, Run, Runs } from "../../../core/kernel/index.ts";
import { excerpt, fill } from "../../../core/ports/wording.ts";
import { RUN_QUESTION } from "./asking.ts";
import handover from "./prompts/handover.md?raw";
import resume from "./prompts/resume.md?raw";
import { wording } from "./wording.ts";

const MOST_CALLS = 60;
const TURN_LENGTH = 1500;

export function quote(text: string): string {
  return text.replace(/^/gm, "> ");
}

/** The calls of a run, and of the runs that it continues. */
export function callsSoFar(runs: Runs, run: Run): Call[] {
  return runs.lineage(run).flatMap(({ id }) => runs.callsOf(id));
}

export function promptFor({ runs, questions }: Kernel, run: Run): string {
  const joined = runs.lineage(run).flatMap((it) => runs.joinedTo(it));
  const order = [run, ...joined].map(({ prompt }) => prompt).join("\n\n");
  if (!run.acted && !run.resume) return order;
  const calls = callsSoFar(runs, run).slice(-MOST_CALLS);
  const lines = calls.map(
    ({ tool, summary, state }) => `- ${tool}: ${summary} (${wording.en.callStates[state]})`,
  );
  // An answer may have come while the run was held, or been heard by a process that then died.
  const answers = runs
    .lineage(run)
    .flatMap(({ id }) => questions.of(id))
    .filter(({ kind, state }) => kind === RUN_QUESTION && state === "answered")
    .filter(({ grant }) => grant !== "spent" && grant !== "void");
  const goOn = run.resume ?? "The person has asked you to go on.";
  const reason = [...answers.map(newsOf), goOn].join("\n\n");
  return fill(resume, {
    order: quote(order),
    calls: lines.join("\n") || "(none recorded)",
    reason,
  });
}

export function handoverOf(turns: Run[]): string | undefined {
  if (turns.length === 0) return undefined;
  const short = (text: string): string =>
    excerpt(text, TURN_LENGTH).replaceAll("</system-", "< /system-");
  const told = turns.map(
    ({ prompt, answer, state }) =>
      `Person: ${short(prompt)}\nAgent: ${answer ? short(answer) : `(${state})`}`,
  );
  return fill(handover, { turns: told.join("\n\n") });
}

/** What the question is about, for an agent whose process was let go before the answer came. */
export interface Subject {
  subject: string;
}

export function answerText({ options, answer }: Question): string {
  return options.find(({ id }) => id === answer?.option)?.label ?? answer?.text ?? "";
}

function newsOf(question: Question): string {
  const { subject } = question.data as Subject;
  if (!question.grants) {
    const options = question.options.map(({ label }, at) => `${at + 1}. ${label}`).join("; ");
    const offered = options && question.answer?.text ? ` (${options})` : "";
    return `You asked: ${subject}${offered}\nThe person answered: ${answerText(question)}`;
  }
  if (question.answer?.option === "deny")
    return `The person denied this call. Do not make it:\n${subject}`;
  return `The person allowed this call, which has not run yet. Make it now, with exactly this input:\n${subject}`;
}
