// Words a run's questions, and sends each to someone who may answer it.

import { z } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import type { Option, Question, QuestionDraft, Run } from "../../../core/kernel/index.ts";
import type { Choice, ToolCall } from "../../../core/ports/agent.ts";
import { projectOf } from "../../../core/ports/people.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { urgent } from "../marks.ts";
import { digest, type Offer, type Standing, scopeOf } from "./always.ts";
import { isDestructive } from "./destructive.ts";
import type { Setup } from "./profiles.ts";
import type { Subject } from "./prompt.ts";
import { wording } from "./wording.ts";

/** The kind of every question that a run waits on. */
export const RUN_QUESTION = "run";

export const askSchema = z.object({
  title: z.string().min(1).describe("One line."),
  text: z.string().default("").describe("What they need to know."),
  options: z.array(z.string().min(1)).max(10).default([]),
  key: z.string().optional().describe("Names the question, so that it is never asked twice."),
});
export type Ask = z.infer<typeof askSchema>;

export interface ApprovalData extends Subject {
  summary: string;
  /** What the option `always` stores. */
  standing?: Standing;
}

interface ApprovalRequest {
  call: ToolCall;
  fingerprint: string;
  offer: Offer | undefined;
  /** What an Always covered until its text changed. */
  outdated: string[];
  forced: { reason: string; heading?: string; destructive?: boolean } | undefined;
  /** It is a command that would run outside the sandbox. */
  leaves: boolean;
  /** For a host: the command that wants to reach it. */
  cause: ToolCall | undefined;
}

type Asker = Pick<Base, "kernel" | "people">;

function numbered(labels: string[]): Option[] {
  return labels.map((label, index) => ({ id: String(index + 1), label }));
}

/** Takes the fenced `spotter` blocks out of an answer. One that is not valid stays, to be seen. */
export async function extractAsks(answer: string): Promise<{ text: string; asks: Ask[] }> {
  if (!answer.includes("spotter")) return { text: answer, asks: [] };
  const { parse } = await import("../../../core/system/markdown/index.ts");
  const asks: Ask[] = [];
  const lines: (string | undefined)[] = answer.split(/\r\n?|\n/);
  for (const block of parse(answer)) {
    if (block.type !== "code" || block.language !== "spotter") continue;
    try {
      asks.push(...z.object({ ask: z.array(askSchema) }).parse(JSON.parse(block.text)).ask);
      lines.fill(undefined, ...block.lines);
    } catch {
      // It stays in the text.
    }
  }
  const kept = lines.filter((line) => line !== undefined);
  return { text: kept.join("\n").trim(), asks };
}

export function askApproval(
  base: Asker,
  run: Run,
  setup: Setup,
  { call, fingerprint, offer, outdated, forced, leaves, cause }: ApprovalRequest,
): Question {
  const isOwners = run.trust !== "member";
  const language = (isOwners ? run.language : undefined) ?? base.people.ownerLanguage();
  const words = wording[language];
  const isPlain = !forced && call.kind !== "plan";
  const offered = { allow: true, always: isPlain && offer, turn: isPlain, deny: true };
  const ids = (["allow", "always", "turn", "deny"] as const).filter((id) => offered[id]);
  const who = run.rule?.name ?? (isOwners ? undefined : base.people.get(run.actor ?? "")?.name);
  const covered = (it: Offer): string =>
    it.fingerprint && !call.host ? words.thisCall : code(call.host ?? it.covers);
  const context = [
    who && words.askedBy(literal(who)),
    run.directory !== setup.workspace && words.inDirectory(code(setup.directory)),
    outdated.length > 0 && words.changedSince(outdated.map(code).join(", ")),
    isPlain && offer && words.covers(covered(offer)),
  ];
  const heading =
    forced?.heading ||
    (call.kind === "plan" && words.approvePlan) ||
    (call.host && words.approveHost(code(call.host))) ||
    (leaves ? words.approveOutside : words.approve(literal(call.tool)));
  const shown = call.host ? cause : call;
  const purpose = shown?.description && literal(excerpt(shown.description, 300));
  const data: ApprovalData = {
    subject: call.host
      ? `the command that needs to reach ${call.host}: ${cause?.command ?? ""}`
      : `${call.tool} ${JSON.stringify(call.input)}`,
    summary: `${call.tool}: ${excerpt(call.summary, 200)}`,
    standing: offer && { ...scopeOf(run, setup), ...offer },
  };
  if (!isOwners && run.to && call.kind !== "plan") {
    const text = wording[run.language ?? "en"].withOwner(code(data.summary));
    base.kernel.outbox.post({ to: run.to, message: { text }, run: run.id, silent: true });
  }
  return askFor(base, run, {
    key: `approval ${run.id}.${run.attempts} ${call.id}`,
    text: [heading, purpose, shown?.detail, forced?.reason, context.filter(Boolean).join("\n")]
      .filter(Boolean)
      .join("\n\n"),
    options: ids.map((id) => ({ id, label: words[id] })),
    grants: fingerprint,
    destructive: forced?.destructive || isDestructive(call) || undefined,
    language,
    data,
    // A member's plan is theirs to accept: each of its tools is still an owner's to allow.
    ...(call.kind !== "plan" && {
      audience: undefined,
      ...(!isOwners && { to: base.people.reach(undefined) }),
    }),
  });
}

export function askChoice(
  base: Asker,
  run: Run,
  reference: string,
  { question, options, multiple }: Choice,
): Question {
  const explained = options.filter(({ description }) => description);
  const lines = explained.map(
    ({ label, description = "" }) => `- **${literal(label)}**: ${literal(description)}`,
  );
  const hint = multiple && wording[run.language ?? "en"].several;
  return askFor(base, run, {
    key: `choice ${run.id}.${run.attempts} ${reference}`,
    text: [`❓ **${literal(question)}**`, lines.join("\n"), hint].filter(Boolean).join("\n\n"),
    options: numbered(options.map(({ label }) => label)),
    freeText: true,
    data: { subject: question } satisfies Subject,
  });
}

/** A question that outlasts the turn. A key that is open, or answered in the lane, is not asked. */
export function askLasting(base: Asker, run: Run, { title, text, options, key }: Ask): Question {
  const name = `ask ${key ?? digest([title, text, options])}`;
  const earlier = base.kernel.questions.withKey(run.lane, name);
  // A person who is in the conversation may well be asked the same thing on another day.
  const settled =
    key && run.priority !== "person" && earlier.find(({ state }) => state === "answered");
  if (settled) return settled;
  return askFor(base, run, {
    key: name,
    text: [`❓ **${literal(title)}**`, text].filter(Boolean).join("\n\n"),
    options: numbered(options),
    freeText: true,
    data: { subject: title } satisfies Subject,
  });
}

function askFor(
  base: Asker,
  run: Run,
  draft: Pick<QuestionDraft, "key" | "text" | "options"> & Partial<QuestionDraft>,
): Question {
  // An approval names its directory already.
  const project = draft.grants ? undefined : projectOf(run);
  return base.kernel.questions.ask({
    kind: RUN_QUESTION,
    lane: run.lane,
    run: run.id,
    to: base.people.reach(run.to, run.actor),
    audience: run.actor,
    language: run.language,
    urgent: urgent.of(run) === true,
    ...draft,
    text: project ? `${draft.text}\n\n📁 ${literal(project)}` : draft.text,
  });
}
