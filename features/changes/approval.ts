// A change is approved as it was shown: the question carries the hash of its base and its patch,
// and whoever applies it compares that with the hash of what they are about to apply.
import type { Address, Kernel, Language, Question } from "../../core/kernel/index.ts";
import type { Check } from "../../core/ports/check.ts";
import { sha256 } from "../../core/system/hash.ts";
import { renderDiff } from "./diff.ts";
import { wording } from "./wording.ts";

export interface Change {
  /** Markdown: what it is, and why. */
  title: string;
  /** What it was made against, such as a commit's id. */
  base: string;
  /** As `git diff` prints it. */
  patch: string;
  /** Their `detail` is Markdown. */
  checks: Check[];
}

export interface ApprovalDraft {
  /** The kind of question, whose handler gets the answer. */
  kind: string;
  lane: string;
  to: Address[];
  language: Language;
  /** The question is withdrawn when this run ends. */
  run?: number;
  /** In place of Accept and Reject. */
  labels?: { accept: string; reject: string };
  /** A spoken "yes" does not answer it. */
  destructive?: boolean;
  /** Nobody is waiting for it, so quiet hours may hold it. */
  unprompted?: boolean;
  data?: unknown;
  /** Hides secrets in what is shown. The hash is of the real patch. */
  mask(text: string): string;
}

export interface Decision<Data> {
  accepted: boolean;
  /** Apply the change only if `hashOf` it is still this. */
  hash: string;
  data: Data;
}

const MARKS = { ok: "✓", warning: "⚠", failed: "✗" };

export function hashOf({ base, patch }: Pick<Change, "base" | "patch">): string {
  return sha256(`${base}\0${patch}`);
}

/** A Markdown list. */
export function renderChecks(checks: Check[]): string {
  const line = ({ state, name, detail, fix }: Check): string =>
    `- ${MARKS[state]} ${name}: ${[detail, fix].filter(Boolean).join(" ")}`;
  return checks.map(line).join("\n");
}

/** Asks an owner. The same change is not asked about twice while its question is open. */
export function askApproval(
  kernel: Pick<Kernel, "questions" | "outbox" | "transaction">,
  change: Change,
  { labels, data, mask, ...draft }: ApprovalDraft,
): Question {
  const hash = hashOf(change);
  const key = `${draft.kind}:${hash}`;
  const { accept, reject } = labels ?? wording[draft.language];
  const name = `change-${hash.slice(0, 8)}`;
  const { text, file } = renderDiff(mask(change.patch), draft.language, { name });
  return kernel.transaction(() => {
    const last = kernel.questions.withKey(draft.lane, key)[0];
    const question = kernel.questions.ask({
      ...draft,
      key,
      text: [change.title, renderChecks(change.checks), text].filter(Boolean).join("\n\n"),
      options: [
        { id: "accept", label: accept },
        { id: "reject", label: reject },
      ],
      data: { hash, data },
    });
    if (!file || question.id <= (last?.id ?? 0)) return question;
    for (const to of draft.to) {
      const { run, unprompted } = draft;
      kernel.outbox.post({ to, message: { text: "", file }, run, unprompted, silent: true });
    }
    return question;
  });
}

/** Reads a question that `askApproval` asked. */
export function decisionOf<Data = unknown>(question: Question): Decision<Data> {
  const { hash, data } = question.data as { hash: string; data: Data };
  return { accepted: question.answer?.option === "accept", hash, data };
}
