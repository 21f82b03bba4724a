// The agent's part. It can read the workspace and the projects in its briefing, and edit notes. It is
// never asked about, and is given up as soon as it would have to wait: the report must arrive.

import { existsSync } from "node:fs";
import { hasEnded, type Language, type Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { staysWithin } from "../../../core/ports/confinement.ts";
import { excerpt, fill } from "../../../core/ports/wording.ts";
import { isInside, pathInside, realPath } from "../../../core/system/paths.ts";
import { isSecretFile } from "../../../core/system/secrets.ts";
import { scan, scanAdded } from "../../changes/index.ts";
import { isLasting, lastingNotes, selfReview } from "../../memory/index.ts";
import type { Guarding } from "../../runs/index.ts";
import { MANUALS } from "../check/index.ts";
import type { Context } from "../context.ts";
import prompt from "./prompt.md?raw";
import type { Claim } from "./turns.ts";

export interface Advice {
  facts: Claim[];
  lessons: string[];
  suggestions: { key: string; text: string }[];
}

export interface Consultation {
  reads: string[];
  repairs: boolean;
  briefed: string[];
  flagged: string[];
  job: Run;
  skill: string;
  briefing: string;
  language: Language;
}

const PATIENCE_MS = 20 * 60_000;
const MOST = 3;

/** What members read is not written from what only the owner may. */
function isRepairable(path: string): boolean {
  return isLasting(path) && !path.startsWith("memory/shared/");
}

/** What a repair may touch. A change in `skills/` goes through the workshop. */
export function repairedIn(directory: string): string[] {
  const elsewhere = lastingNotes(directory).filter(
    (it) => isRepairable(it) && !it.startsWith("memory/long/"),
  );
  return ["memory/long", ...MANUALS, ...elsewhere];
}

export function confine(run: Run, call: ToolCall): Guarding | undefined {
  const rights = selfReview.of(run);
  if (!rights) return undefined;
  const deny = (reason: string): Guarding => ({ decision: "deny", reason });
  const isOpen = (path: string): boolean => {
    // A search of a project's folder would show its secrets too.
    const isSearch = call.tool !== "Glob" && existsSync(`${path}/`);
    // A remote's address may hold a token, and history what was forgotten.
    if (`${realPath(path)}/`.includes("/.git/")) return false;
    return isInside(run.directory ?? "", path) || !isSearch;
  };
  const isReadable = (path: string): boolean =>
    rights.reads.some((folder) => isInside(folder, path)) && !isSecretFile(path) && isOpen(path);
  const isNote = (path: string): boolean => {
    const way = pathInside(run.directory ?? "", path) ?? "";
    return (
      way.endsWith(".md") &&
      (MANUALS.includes(way) || isRepairable(way) || way.startsWith("skills/"))
    );
  };
  if (!staysWithin(call, { reads: isReadable, edits: rights.repairs ? isNote : undefined })) {
    return deny("The self-check cannot do this. If it matters, make it a suggestion.");
  }
  if (call.kind === "read") return { decision: "allow" };
  const { old_string: before = "", ...written } = call.input as Record<string, unknown>;
  const texts = Object.values(written).map((it) =>
    typeof it === "string" ? it : JSON.stringify(it),
  );
  const [concern] = scanAdded(String(before), texts.join("\n"));
  return concern ? deny(`The scan refused this text (${concern.kind}).`) : { decision: "allow" };
}

/** Takes what it can from an answer. One without the block gave no advice. */
export function readAdvice(answer: string): Advice {
  const block =
    answer
      .split(/```json[ \t\r]*\n/)
      .at(-1)
      ?.split(/\n[ \t]*```/)[0] ?? "";
  let given: { facts?: unknown; lessons?: unknown; suggestions?: unknown } | null = null;
  try {
    given = JSON.parse(block);
  } catch {
    // Its repairs count all the same, since they are checked and not taken from its words.
  }
  const listOf = (value: unknown): unknown[] => (Array.isArray(value) ? value : []);
  const line = (value: unknown): string =>
    typeof value === "string" && scan(value).length === 0 ? excerpt(value, 240) : "";
  const suggestions = listOf(given?.suggestions).map((it) => {
    const { key, text = it } = Object(it) as Record<string, unknown>;
    return { key: line(key) || line(text), text: line(text) };
  });
  const facts = listOf(given?.facts).flatMap((it) => {
    const { id, holds, evidence, found } = Object(it) as Record<string, unknown>;
    const claim = { id: line(id), evidence: line(evidence), found: line(String(found ?? "")) };
    return typeof holds === "boolean" && claim.evidence && (holds || claim.found)
      ? { ...claim, holds }
      : [];
  });
  return {
    facts,
    lessons: [...new Set(listOf(given?.lessons).map(line))].filter(Boolean).slice(0, MOST),
    suggestions: suggestions.filter(({ text }) => text).slice(0, MOST),
  };
}

/** Gives the run once it has ended, and whether a limit was what ended it. */
export async function consult(
  { kernel, runner }: Context,
  { job, skill, briefing, language, ...granted }: Consultation,
): Promise<{ run: Run; limited: boolean }> {
  const { repairs } = granted;
  const rights = repairs
    ? "You may edit CLAUDE.md, README.md, the notes of long-term memory, and the Markdown in skills/."
    : "The person has not agreed to changes in this workspace: edit nothing, and only suggest.";
  const { id } = kernel.runs.enqueue({
    kind: "agent",
    lane: "evolve:agent",
    parent: job.id,
    title: "Self-check",
    prompt: fill(prompt, {
      skill,
      briefing,
      rights,
      language: language === "zh" ? "Chinese" : "English",
    }),
    trust: "owner",
    permissions: repairs ? "edits" : "read",
    priority: "housekeeping",
    session: "fresh",
    language,
    labels: selfReview.set(granted),
  });
  const current = (): Run => kernel.runs.table.require(id);
  await new Promise<void>((resolve) => {
    const leave = (): void => {
      clearTimeout(timer);
      stopListening();
      resolve();
    };
    const timer = setTimeout(leave, PATIENCE_MS).unref();
    const stopListening = kernel.listen((changes) => {
      if (!changes.some(({ noun, subject }) => noun === "runs" && subject === id)) return;
      if (!["queued", "running"].includes(current().state)) leave();
    });
  });
  const limited = current().state === "held";
  if (!hasEnded(current())) await runner.stop(id);
  return { run: current(), limited };
}
