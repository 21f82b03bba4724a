// What a delivery asks. Only an owner answers, and never by voice.
import type { Base } from "../../../core/domain/index.ts";
import type { Question } from "../../../core/kernel/index.ts";
import type { Check } from "../../../core/ports/check.ts";
import type { People } from "../../../core/ports/people.ts";
import { code, excerpt, fence, literal } from "../../../core/ports/wording.ts";
import { type ApprovalDraft, askApproval, showInvisible } from "../../changes/index.ts";
import { ownersOf } from "../steps/index.ts";
import type { Candidate, Delivery } from "./delivery.ts";
import { commandsOf } from "./policy.ts";
import { nameOf } from "./report.ts";
import { verdictOf } from "./verdict.ts";
import { wording } from "./wording.ts";

function draftOf({ id, origin }: Delivery, people: People): Omit<ApprovalDraft, "mask"> {
  return {
    kind: "delivery",
    lane: `delivery ${id}`,
    destructive: true,
    ...ownersOf(origin, people),
  };
}

function optionsOf(labels: Record<string, string>): Question["options"] {
  return Object.entries(labels).map(([id, label]) => ({ id, label }));
}

export function askConsent(
  { kernel, people }: Base,
  delivery: Delivery,
  { policy }: Candidate,
): Question {
  const draft = draftOf(delivery, people);
  const words = wording[draft.language];
  const lines = fence(showInvisible(commandsOf(policy).join("\n")), "sh");
  const text = `${words.consent(nameOf(delivery, draft.language))}\n${lines}`;
  return kernel.questions.ask({
    ...draft,
    key: "consent",
    text,
    options: optionsOf(words.consentOptions),
  });
}

export function askAboutRelease({ kernel, people }: Base, delivery: Delivery): Question {
  const draft = draftOf(delivery, people);
  const words = wording[draft.language];
  const text = words.unsure(
    nameOf(delivery, draft.language),
    code(delivery.candidate?.policy.release ?? ""),
  );
  return kernel.questions.ask({
    ...draft,
    key: "unsure",
    urgent: true,
    text,
    options: optionsOf(words.unsureOptions),
  });
}

export function askToMerge(
  { kernel, people, secrets: { mask } }: Base,
  delivery: Delivery,
  { policy, cautions, hash }: Candidate,
  patch: string,
): Question {
  const draft = draftOf(delivery, people);
  const words = wording[draft.language];
  const checks = policy.checks.map(
    (line, index): Check =>
      index < delivery.checksPassed
        ? { name: code(line), state: "ok", detail: words.passed }
        : { name: code(line), state: "warning", detail: words.notYetRun },
  );
  if (delivery.review?.hash === hash) {
    const { reasons } = verdictOf(kernel.runs.get(delivery.review.run)?.answer);
    const detail = literal(excerpt(reasons, 500)) || words.passed;
    checks.push({ name: words.stages.review, state: "ok", detail });
  }
  for (const caution of cautions) {
    checks.push({ name: words.caution, state: "warning", detail: words.cautions[caution] });
  }
  const title = [
    words.approve(nameOf(delivery, draft.language), code(delivery.main)),
    policy.release && words.thenRelease(code(policy.release)),
  ];
  const change = { title: title.filter(Boolean).join("\n"), base: delivery.commit, patch, checks };
  return askApproval(kernel, change, { ...draft, mask, labels: words.approvalOptions });
}
