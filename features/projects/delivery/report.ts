// How a delivery is put into words, and who hears of its end.

import { basename } from "node:path";
import type { Base } from "../../../core/domain/index.ts";
import type { Kernel, Language } from "../../../core/kernel/index.ts";
import { code, excerpt, fill, literal } from "../../../core/ports/wording.ts";
import { quote, type Runs } from "../../runs/index.ts";
import { pushBack } from "../steps/index.ts";
import { type Delivery, holdsMain } from "./delivery.ts";
import failedPrompt from "./prompts/failed.md?raw";
import { verdictOf } from "./verdict.ts";
import { wording } from "./wording.ts";

const LONGEST_REVIEW = 3000;

export function nameOf({ id, branch, commit, repository }: Delivery, language: Language): string {
  const what = `${code(branch)} (${code(commit.slice(0, 7))})`;
  return wording[language].name(id, what, literal(basename(repository)));
}

/** Where it stands, in one line of Markdown. */
export function headlineOf(delivery: Delivery, language: Language): string {
  const { outcome, stage, main } = delivery;
  const [words, name] = [wording[language], nameOf(delivery, language)];
  return outcome ? words.outcomes[outcome](name, code(main)) : `⏳ ${name}: ${words.stages[stage]}`;
}

function reportOf({ runs }: Kernel, delivery: Delivery, language: Language): string {
  const said = delivery.evidence.map((id) => {
    const { kind, prompt, failure, answer } = runs.table.require(id);
    const text =
      failure?.message ?? verdictOf(answer).reasons.slice(0, LONGEST_REVIEW).toWellFormed();
    return kind === "command" ? `${code(excerpt(prompt, 200))}: ${text}` : text;
  });
  const words = wording[language];
  const wasCutShort = runs.get(delivery.evidence[0] ?? 0)?.continues !== undefined;
  const doubt =
    delivery.outcome === "unmerged" && wasCutShort && words.mayBeIn(code(delivery.main));
  return [headlineOf(delivery, language), ...said, doubt, delivery.behind && words.behind]
    .filter(Boolean)
    .join("\n\n");
}

/** Tells the chat, and the agent that asked: at once if it can mend something. */
export function announce({ kernel, people }: Base, { runner }: Runs, delivery: Delivery): void {
  const { origin, outcome = "", stage, evidence, moved } = delivery;
  const asker = kernel.runs.get(origin.parent ?? 0);
  // What became of main is the owner's to know, whoever asked.
  const isOwners = origin.trust === "member" && holdsMain(delivery);
  const readers = [
    origin,
    ...(isOwners ? [{ to: people.ownerChat(), language: people.ownerLanguage() }] : []),
  ];
  const isCalm = origin.unprompted && (outcome === "merged" || outcome === "released");
  for (const { to, language } of readers) {
    kernel.outbox.post({
      to,
      message: { text: reportOf(kernel, delivery, language) },
      // A reply to a letter of the review's would go on in a checkout that is gone.
      run: stage === "review" ? undefined : (evidence[0] ?? moved),
      silent: isCalm || outcome === "stopped" || outcome === "rejected",
      unprompted: outcome !== "broken" && origin.unprompted,
    });
  }
  const isMendable = ["unprepared", "checkFailed", "reviewRefused"].includes(outcome);
  const prompt = fill(failedPrompt, { report: quote(reportOf(kernel, delivery, "en")) });
  if (isMendable && pushBack(kernel, origin, delivery.branch, prompt)) return;
  if (asker?.conversation) runner.note(asker.lane, headlineOf(delivery, "en"));
}
