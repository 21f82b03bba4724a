// A reminder is a rule that only notifies, at a time or on a topic. Setting one is told in the
// turn's own answer, and when it rings it can be put off.
import { isOutside, type LetterDraft, type Message, type Run } from "../../../core/kernel/index.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import { ruleStep } from "../../runs/index.ts";
import type { Viewer } from "./controls.ts";
import { NOTIFY } from "./decide.ts";
import type { Parts } from "./parts.ts";
import { moment } from "./report.ts";
import { chatField, type LoadedRule } from "./rule.ts";
import { wording } from "./wording.ts";

/** By run: the confirmations that wait for its end. */
const CONFIRMATIONS = "rules.confirmations";
const SNOOZE = "10m";

export function isReminder({ notify, gate, trigger, on }: LoadedRule): boolean {
  return Boolean(notify) && !gate && (Boolean(trigger.timed) || "topic" in on);
}

export function confirmLater({ kernel }: Parts, run: Run, message: Message): void {
  const waiting = kernel.records<Message[]>(CONFIRMATIONS);
  waiting.set(String(run.id), [...(waiting.get(String(run.id)) ?? []), message]);
}

/** The confirmations that the run still owes, as one message. They are owed no longer. */
function takeConfirmations({ kernel }: Parts, { id }: Run): Message | undefined {
  const waiting = kernel.records<Message[]>(CONFIRMATIONS);
  const messages = waiting.get(String(id));
  if (!messages) return undefined;
  waiting.delete(String(id));
  return {
    text: messages.map(({ text }) => text).join("\n\n"),
    // The buttons of several would not say which one they are for.
    buttons: messages.length === 1 ? messages[0]?.buttons : undefined,
  };
}

/** For a run that has no answer to carry them: it has ended without one, or waits for a person. */
export function confirmAlone(parts: Parts, run: Run): void {
  const message = takeConfirmations(parts, run);
  if (message && run.to)
    parts.kernel.outbox.post({ to: run.to, message, run: run.id, silent: true });
}

/** Adds to a run's letter the reminders that it has set, or the buttons of the one that it is. */
export function withReminders(
  parts: Parts,
  run: Run,
  letter: LetterDraft,
): LetterDraft | undefined {
  if (run.state === "failed") return undefined;
  const { message } = letter;
  const confirmed = takeConfirmations(parts, run);
  if (confirmed) {
    const text = `${message.text}\n\n${confirmed.text}`;
    const buttons = [...(message.buttons ?? []), ...(confirmed.buttons ?? [])];
    return { ...letter, message: { ...message, text, buttons } };
  }
  const rule = run.kind === NOTIFY ? parts.active.get(run.rule?.name) : undefined;
  if (!rule || !isReminder(rule) || ruleStep.of(run)?.stage !== "action") return undefined;
  const words = wording[run.language ?? "en"].reminder;
  const buttons = [
    { label: words.done, command: `/rules done ${run.id}`, once: true },
    { label: words.snooze, command: `/rules snooze ${run.id} ${SNOOZE}`, once: true },
  ];
  return { ...letter, message: { ...message, buttons: [buttons] } };
}

/** `/rules done RUN` and `/rules snooze RUN [TIME]`. Both take back an earlier snooze of that run. */
export function answerReminder(
  { kernel, store, active, timezone }: Parts,
  [verb, id, time = SNOOZE]: string[],
  { isOwner, account, language }: Viewer,
): Message {
  const words = wording[language].reminder;
  const run = kernel.runs.get(Number(id) || 0);
  const isTheirs = isOwner || (account !== undefined && run?.actor === account);
  if (run?.kind !== NOTIFY || !run.answer || !isTheirs || isOutside(run.trust))
    return { text: words.unknown };
  const name = `snooze-${run.id}`;
  if (verb === "done") {
    if (active.get(name)) store.remove(name);
    return { text: words.noted };
  }
  const due = new Date(
    Math.ceil((kernel.now() + (parseDuration(time) || Number.NaN)) / 1000) * 1000,
  );
  if (Number.isNaN(due.getTime())) return { text: words.badTime };
  const { to, prompt, answer, actor } = run;
  const rule = {
    name,
    on: { at: due.toISOString().replace(".000", "") },
    notify: prompt.includes("{{") ? answer : prompt,
    once: true,
    urgent: true,
    to: chatField(to),
    by: actor,
  };
  store.put(JSON.parse(JSON.stringify(rule)));
  return { text: words.snoozed(moment(due.getTime(), timezone, language)) };
}
