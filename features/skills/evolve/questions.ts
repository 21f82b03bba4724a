// The two things that only an owner can decide: whether notes from outside text become memory, and
// whether a fact's command may run. Each answer counts for exactly the text that was shown.
import { join } from "node:path";
import type { Address, Kernel, Language, Question, Run } from "../../../core/kernel/index.ts";
import { code, fence, literal } from "../../../core/ports/wording.ts";
import { writeAtomically } from "../../../core/system/files.ts";
import { askApproval, decisionOf, hashOf, scan, showInvisible } from "../../changes/index.ts";
import { archiveNote, outsideNotes, readText } from "../../memory/index.ts";
import { type Fact, factApprovals } from "../check/index.ts";
import { wording } from "./wording.ts";

export const PROMOTION = "evolve.promotion";
export const VERIFICATION = "evolve.verification";
const LANE = "evolve";
const TOPIC = "memory/long/reported.md";
const MOST_COMMANDS = 3;

/** A note may grow after it was shown, so the question holds how much of it there was. */
type Shown = { path: string; length: number }[];

export interface Asking {
  kernel: Kernel;
  directory: string;
  to: Address;
  language: Language;
  mask(text: string): string;
}

function textsOf(directory: string, shown: Shown): string[] {
  return shown.map(({ path, length }) => (readText(join(directory, path)) ?? "").slice(0, length));
}

/** Without their titles, which say "unverified". A note that the scan objects to is left out. */
function promoted(texts: string[]): string {
  return texts
    .filter((text) => scan(text).length === 0)
    .map((text) => text.replace(/\r|^# .*/g, "").trim())
    .filter(Boolean)
    .join("\n\n");
}

function changeOf(text: string): { base: string; patch: string } {
  const lines = text.split("\n").map((line) => `+${line}`);
  const head = [`diff --git a/${TOPIC} b/${TOPIC}`, `@@ -0,0 +1,${lines.length} @@`];
  return { base: TOPIC, patch: `${[...head, ...lines].join("\n")}\n` };
}

/** One question for all the notes, which takes the place of an earlier one. */
export function askPromotion({ kernel, directory, to, language, mask }: Asking): void {
  const words = wording[language].promotion;
  const shown = outsideNotes(directory).map((path) => ({
    path,
    length: readText(join(directory, path))?.length ?? 0,
  }));
  const texts = textsOf(directory, shown);
  const text = promoted(texts);
  const refused = shown.filter((_, at) => scan(texts[at] ?? "").length > 0);
  const detail = refused.map(({ path }) => code(path)).join(", ");
  const checks = detail ? [{ name: words.leftOut, state: "warning" as const, detail }] : [];
  const draft = { kind: PROMOTION, lane: LANE, to: [to], language, mask, data: shown };
  const change = { title: words.title, checks, ...changeOf(text) };
  const asked = text ? askApproval(kernel, change, { ...draft, labels: words }) : undefined;
  for (const { id, kind } of kernel.questions.open()) {
    if (kind === PROMOTION && id !== asked?.id) kernel.questions.withdraw(id);
  }
}

export function promotionAnswered(kernel: Kernel, { id, to, language }: Question): void {
  const title = "Settle the notes from outside";
  const work = { kind: PROMOTION, lane: PROMOTION, prompt: String(id), title, to: to[0], language };
  kernel.runs.enqueue({ ...work, trust: "owner", priority: "person", safe: true });
}

/** Carries out the answer. Gives the paths that it wrote, or nothing if the notes have changed. */
export function settleNotes(
  kernel: Kernel,
  directory: string,
  job: Run,
): { accepted: boolean; paths: string[] } | undefined {
  const question = kernel.questions.table.require(Number(job.prompt));
  const { accepted, hash, data: shown } = decisionOf<Shown>(question);
  const text = promoted(textsOf(directory, shown));
  if (hashOf(changeOf(text)) !== hash) return undefined;
  const known = readText(join(directory, TOPIC)) ?? "# Reported from outside, kept by the owner\n";
  if (accepted && !known.includes(text))
    writeAtomically(join(directory, TOPIC), `${known}\n${text}\n`);
  const paths = shown.flatMap(({ path, length }) => {
    const unseen = readText(join(directory, path))?.slice(length);
    if (unseen === undefined) return [];
    const { to } = archiveNote(directory, path);
    if (unseen.trim()) writeAtomically(join(directory, path), unseen);
    return [path, to];
  });
  return { accepted, paths: accepted ? [...paths, TOPIC] : paths };
}

export function askVerification({ kernel, to, language, mask }: Asking, facts: Fact[]): void {
  const words = wording[language].verification;
  const approvals = factApprovals(kernel);
  const undecided = facts.filter(({ key }) => approvals.get(key) === undefined);
  for (const { id, kind, key } of kernel.questions.open()) {
    const isGone = kind === VERIFICATION && !undecided.some((it) => it.key === key);
    if (isGone) kernel.questions.withdraw(id);
  }
  for (const { key, path, claim, command } of undecided.slice(0, MOST_COMMANDS)) {
    const text = words.title(code(path), literal(claim), fence(showInvisible(command), "sh"));
    kernel.questions.ask({
      kind: VERIFICATION,
      key,
      lane: LANE,
      to: [to],
      language,
      destructive: true,
      text: mask(text),
      options: [
        { id: "allow", label: words.allow },
        { id: "deny", label: words.deny },
      ],
    });
  }
}

export function verificationAnswered(kernel: Kernel, { key, answer }: Question): void {
  factApprovals(kernel).set(key, answer?.option === "allow");
}
