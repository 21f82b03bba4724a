// Which of a chat's letters an agent may be given, which of them hold outside text, and how they are
// quoted. A letter is stored as it was written, so secrets are masked here as they are on sending.
import type { Base } from "../../../core/domain/index.ts";
import {
  isOutside,
  type Kernel,
  type Letter,
  lesserTrust,
  type Trust,
} from "../../../core/kernel/index.ts";
import { slashCommandOf } from "../../../core/ports/agent.ts";
import { excerpt, formatTime } from "../../../core/ports/wording.ts";
import { answerText, quote, ruleStep } from "../../runs/index.ts";

/** What these commands show is a secret, or is meant to stay out of the conversation. */
const WITHHELD = ["btw", "login", "link", "forget", "console"];
/** These show what other runs were given or have said. */
const SHOW_OTHER_WORK = ["why", "inbox", "tasks", "rules", "deliver"];
const RUNS_LOOKED_AT = 200;
const LONGEST_POST = 2500;
const LONGEST_TOTAL = 6000;
const REST = "`spotter posts` prints";

/** The commands that a letter belongs to. A digest or a preview is known by its buttons. */
function commandsOf({ runs }: Kernel, { command, run, message }: Letter): (string | undefined)[] {
  if (command) return [command];
  if (run) return [slashCommandOf(runs.get(run)?.title ?? "")];
  return (message.buttons ?? []).flat().map((button) => slashCommandOf(button.command));
}

export function isWithheld(kernel: Kernel, letter: Letter): boolean {
  return commandsOf(kernel, letter).some((name = "") => WITHHELD.includes(name));
}

/** Whether it may hold words of someone who is trusted less than the reader. */
export function holdsOutsideText(kernel: Kernel, letter: Letter, reader: Trust): boolean {
  const { runs } = kernel;
  const run = runs.get(letter.run ?? 0);
  if (run) {
    const behind = runs.get(ruleStep.of(run)?.of ?? 0) ?? run;
    return [run, behind].some(({ trust }) => lesserTrust(trust, reader) !== reader);
  }
  // Such a letter does not say whose work it shows, so any recent work counts.
  const mayQuote =
    letter.question !== undefined ||
    commandsOf(kernel, letter).some((name = "") => SHOW_OTHER_WORK.includes(name));
  return mayQuote && runs.recent({}, RUNS_LOOKED_AT).some(({ trust }) => isOutside(trust));
}

export function quoted(base: Base, letter: Letter, longest = Number.POSITIVE_INFINITY): string {
  const { kernel, secrets, timezone } = base;
  const { message, command, createdAt } = letter;
  const run = kernel.runs.get(letter.run ?? 0);
  const question = kernel.questions.get(letter.question ?? 0);
  const facts = [
    formatTime(createdAt, timezone),
    command && `result of /${command}`,
    run && `run ${run.id}`,
    run?.rule && `rule ${run.rule.name}`,
    run?.directory && `in ${run.directory}`,
    run && isOutside(run.trust) && "has text from outside",
    question && `question, ${question.state}`,
  ];
  const text = secrets.mask(message.text);
  const extras = [
    text.length > longest && `(cut short: ${REST} all of it)`,
    question?.options.map(({ label }, at) => `[${at + 1}. ${label}]`).join(" "),
    question?.answer && `Answer: ${excerpt(answerText(question), 200)}`,
    message.file && `(with the file ${message.file.name})`,
  ];
  const body = [text.slice(0, longest).toWellFormed(), ...extras].filter(Boolean).join("\n");
  return `${facts.filter(Boolean).join(" · ")}\n${quote(secrets.mask(body))}`;
}

/** The newest that fit, oldest first. */
export function quotedWithinLimit(base: Base, letters: Letter[]): string {
  const kept: string[] = [];
  let room = LONGEST_TOTAL;
  for (const letter of letters.toReversed()) {
    const text = quoted(base, letter, LONGEST_POST).slice(0, LONGEST_TOTAL).toWellFormed();
    room -= text.length;
    if (room < 0) return [`(Earlier ones are left out: ${REST} them.)`, ...kept].join("\n\n");
    kept.unshift(text);
  }
  return kept.join("\n\n");
}
