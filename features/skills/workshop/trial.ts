// Puts a proposal to the test: its format, a scan, the example cases on the old and the new
// version, and a review. The runs for this are fresh, and can read their own folder and no more.

import { mkdirSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { Language, Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import type { Check } from "../../../core/ports/check.ts";
import { staysWithin } from "../../../core/ports/confinement.ts";
import { code, excerpt, fill, literal } from "../../../core/ports/wording.ts";
import { diffFolders } from "../../../core/system/git.ts";
import { isInside } from "../../../core/system/paths.ts";
import { skillTrial } from "../../memory/index.ts";
import type { Guarding } from "../../runs/index.ts";
import type { Context } from "../context.ts";
import { CASES_FILE, type Case, inspectSkill, passes, readSkill } from "../library/index.ts";
import casePrompt from "./case.md?raw";
import { nameOf, type Proposal } from "./proposals.ts";
import reviewPrompt from "./review.md?raw";
import { ABSENT, type Version, type Versions } from "./versions.ts";
import { wording } from "./wording.ts";

interface Trial extends Pick<Context, "kernel" | "runner"> {
  versions: Versions;
  proposal: Proposal;
  job: Run;
  /** An empty folder for this trial. */
  scratch: string;
  language: Language;
  /** False once the proposal is replaced or the job is stopped. */
  wanted(): boolean;
}

/** What a trial's run may do. Nothing is ever asked: a trial must not cost the owner a tap. */
export function confine(run: Run, call: ToolCall): Guarding | undefined {
  const folder = skillTrial.of(run)?.folder;
  if (!folder) return undefined;
  if (staysWithin(call, { reads: (path) => isInside(folder, path) })) return { decision: "allow" };
  return { decision: "deny", reason: `In this trial you can only read files in ${folder}.` };
}

/** Writes both versions into `scratch`, as `old` and `new`, and gives the patch between them. */
export function layOut(versions: Versions, proposal: Proposal, scratch: string): Promise<string> {
  for (const [side, version] of Object.entries({ old: proposal.base, new: proposal.next })) {
    const folder = join(scratch, side);
    mkdirSync(folder, { recursive: true });
    versions.restore(version, versions.isLink(version) ? join(folder, nameOf(proposal)) : folder);
    mkdirSync(folder, { recursive: true });
  }
  return diffFolders(scratch, ["old", "new"], proposal.path);
}

function consult(trial: Trial, folder: string, title: string, prompt: string): Promise<Run> {
  if (!trial.wanted()) throw new Error("The proposal was withdrawn while it was being checked.");
  const { id } = trial.kernel.runs.enqueue({
    kind: "agent",
    lane: `${trial.job.lane}:trial`,
    parent: trial.job.id,
    title: `${title} ${nameOf(trial.proposal)}`,
    prompt,
    directory: folder,
    // What it reads is text that no person has accepted yet.
    trust: "outside",
    permissions: "read",
    priority: "background",
    session: "fresh",
    safe: true,
    labels: skillTrial.set({ folder }),
  });
  return trial.runner.ended(id);
}

/** Whether the version passes, or the run that could not tell. */
async function attempt(trial: Trial, version: Version, example: Case): Promise<boolean | Run> {
  const folder = join(trial.scratch, "case");
  rmSync(folder, { recursive: true, force: true });
  trial.versions.restore(version, join(folder, "skill"));
  // The cases hold the answers.
  rmSync(join(folder, "skill", CASES_FILE), { force: true });
  const places = { skill: join(folder, "skill", "SKILL.md"), request: join(folder, "request.txt") };
  writeFileSync(places.request, example.prompt);
  const run = await consult(trial, folder, "Try the skill", fill(casePrompt, places));
  return run.state === "done" ? passes(example, run.answer ?? "") : run;
}

function causeOf(run: Run): string {
  return literal(excerpt(run.failure?.message ?? run.state, 160));
}

async function tryCases(trial: Trial): Promise<Check[]> {
  const { proposal, scratch, language } = trial;
  const words = wording[language].cases;
  const casesOf = async (side: string): Promise<string[]> =>
    (await readSkill(join(scratch, side), language)).cases.map((it) => JSON.stringify(it));
  const [old, fresh] = [await casesOf("old"), await casesOf("new")];
  // The old cases count too, or a change could pass by deleting the case that it breaks.
  const cases: Case[] = [...new Set([...old, ...fresh])].map((it) => JSON.parse(it));
  if (cases.length === 0) return [];
  const result = (state: Check["state"], detail: string): Check[] => [
    { name: words.name, state, detail },
  ];
  const isNew = proposal.base === ABSENT || trial.versions.isLink(proposal.base);
  const passed = { before: 0, after: 0 };
  for (const example of cases) {
    const before = isNew ? false : await attempt(trial, proposal.base, example);
    if (typeof before !== "boolean") return result("failed", words.unrun(causeOf(before)));
    let after = await attempt(trial, proposal.next, example);
    // Models vary, so one miss is not yet worse.
    if (before && after === false) after = await attempt(trial, proposal.next, example);
    if (typeof after !== "boolean") return result("failed", words.unrun(causeOf(after)));
    if (before && !after) return result("failed", words.worse(code(example.name)));
    passed.before += Number(before);
    passed.after += Number(after);
  }
  const dropped = old.filter((it) => !fresh.includes(it)).length;
  const score = words.score(passed.after, cases.length, isNew ? undefined : passed.before);
  if (dropped > 0) return result("warning", `${score} ${words.dropped(dropped)}`);
  return result(passed.after === cases.length ? "ok" : "warning", score);
}

async function review(trial: Trial, patch: string): Promise<Check> {
  const { scratch, language, proposal } = trial;
  const words = wording[language].review;
  const places = { patch: join(scratch, "change.diff"), folder: join(scratch, "new") };
  writeFileSync(places.patch, patch);
  const name = nameOf(proposal).replace(/[^\w-]/g, "");
  const prompt = fill(reviewPrompt, { ...places, name, language: words.language });
  const run = await consult(trial, scratch, "Review the skill", prompt);
  if (run.state !== "done") {
    return { name: words.name, state: "warning", detail: words.unrun(causeOf(run)) };
  }
  const answer = run.answer ?? "";
  const last = /[*`]{0,8}VERDICT[*: ]+(accept|reject)[*`.\s]*$/i.exec(answer);
  const verdict = (last?.[1]?.toLowerCase() ?? "unclear") as "accept" | "reject" | "unclear";
  const remarks = literal(excerpt(answer.slice(0, last?.index), 400));
  const state = verdict === "accept" ? "ok" : "warning";
  return { name: words.name, state, detail: `${words[verdict]} ${remarks}`.trim() };
}

/** Stops at the first check that fails, so that nothing invalid or planted reaches a model. */
export async function putOnTrial(trial: Trial): Promise<{ patch: string; checks: Check[] }> {
  const { proposal, scratch, language, versions } = trial;
  const patch = await layOut(versions, proposal, scratch);
  const checks: Check[] = [];
  const hasFailed = (): boolean => checks.some(({ state }) => state === "failed");
  if (proposal.next === ABSENT) checks.push({ ...wording[language].deletion, state: "warning" });
  else {
    const against = { earlier: join(scratch, "old"), language };
    checks.push(...(await inspectSkill(join(scratch, "new"), against)));
    if (!hasFailed()) checks.push(...(await tryCases(trial)));
  }
  if (!hasFailed()) checks.push(await review(trial, patch));
  return { patch, checks };
}
