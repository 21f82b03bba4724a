// Before the person reads what an agent makes of outside text, or is asked anything for it, they
// are shown that text itself. A run that ends with nothing to say stays silent.

import { isOutside, type LetterDraft, type Run } from "../../../core/kernel/index.ts";
import { fence, literal } from "../../../core/ports/wording.ts";
import { ruleStep, urgent } from "../../runs/index.ts";
import type { Parts } from "./parts.ts";
import { wording } from "./wording.ts";

const LONGEST = 500;
const MOST_LINES = 12;
const DEEPEST = 4;
/** Fields in which senders put what a person is meant to read. */
const TELLING = /^(title|subject|summary|message|text|description|error|body)$/i;

/** Each of a payload's values as a line, with its name. */
function fieldsOf(value: unknown, name = "", depth = 0): [name: string, text: string][] {
  if (typeof value !== "object")
    return value === undefined || value === "" ? [] : [[name, String(value)]];
  if (!value || depth === DEEPEST) return [];
  return Object.entries(value)
    .slice(0, 50)
    .flatMap(([key, it]) => fieldsOf(it, Array.isArray(value) ? name : key, depth + 1));
}

function textOf(payload: unknown): string {
  const fields = fieldsOf(payload);
  const lines = [
    ...fields.filter(([name]) => TELLING.test(name)),
    ...fields.filter(([name]) => !TELLING.test(name)),
  ].map(([name, text]) =>
    name ? `${name}: ${text.slice(0, LONGEST)}` : text.slice(0, LONGEST + 1),
  );
  const whole = lines.join("\n").trim();
  const start = whole.split("\n", MOST_LINES).join("\n").slice(0, LONGEST).toWellFormed();
  return start.length < whole.length ? `${start}…` : start;
}

/** As Markdown, unless something of this work has reached the person already. */
function alertOf({ kernel, evidence }: Parts, run: Run): string | undefined {
  if (run.kind !== "agent" || !isOutside(run.trust) || ruleStep.of(run)?.stage !== "action")
    return undefined;
  if (kernel.runs.lineage(run).some(({ id }) => kernel.outbox.of(id).length > 0)) return undefined;
  for (const { payload } of evidence.behind(run)) {
    const text = textOf(payload);
    const heading = wording[run.language ?? "en"].setOffBy(literal(run.rule?.name ?? ""));
    if (text) return `${heading}\n${fence(text)}`;
  }
  return undefined;
}

/**
 * It is a letter of its own, so that a reply to the report does not quote it into the person's
 * own words. Ahead of a `report`, it goes where that goes, and leaves the ringing to it.
 */
export function showAlert(parts: Parts, run: Run, report?: LetterDraft): void {
  const text = alertOf(parts, run);
  const to = report?.to ?? run.to ?? parts.active.ownerChat();
  const unprompted = report?.unprompted ?? !urgent.of(run);
  const silent = report !== undefined;
  if (text) parts.kernel.outbox.post({ to, message: { text }, run: run.id, unprompted, silent });
}
