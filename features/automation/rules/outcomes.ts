// What follows from the end of a rule's run: an open gate, deliveries, or a pause.

import type { LetterDraft, Run } from "../../../core/kernel/index.ts";
import { code, excerpt, printed } from "../../../core/ports/wording.ts";
import { ruleStep, urgent } from "../../runs/index.ts";
import { dispatch } from "./delivery.ts";
import { opens, stateAfter } from "./gate.ts";
import { versionOf } from "./parse.ts";
import type { Parts } from "./parts.ts";
import { type LoadedRule, sourceOf } from "./rule.ts";
import { wording } from "./wording.ts";

const PAUSE_AFTER = 3;
const KEPT_OUTPUT = 120;

/** A gate speaks through its rule, and a rule that fails as it did last time does not say so again. */
export function present(
  { active }: Parts,
  run: Run,
  letter: LetterDraft,
): LetterDraft | null | undefined {
  const mark = ruleStep.of(run);
  if (!mark || mark.stage === "reply") return undefined;
  const rule = active.get(run.rule?.name);
  if (mark.stage === "gate" && !(run.failure && rule?.wake === "change")) return null;
  const isAwaited = mark.asked || run.continues !== undefined;
  const isRepeat = rule && run.failure && active.standing(rule).told === versionOf(run.failure);
  if (isRepeat && !isAwaited) return null;
  return urgent.of(run) || isAwaited ? { ...letter, unprompted: false } : undefined;
}

export function ended(parts: Parts, run: Run): void {
  const { kernel, active } = parts;
  const mark = ruleStep.of(run);
  if (!mark) return followedUp(parts, run);
  const rule = active.get(run.rule?.name);
  if (!rule || (run.state !== "done" && run.state !== "failed")) return;
  if (mark.stage === "gate") return passGate(parts, rule, run);
  count(parts, rule, run);
  if (mark.stage !== "action" || run.state !== "done") return;
  const text = resultOf(run);
  if (text) dispatch(parts, rule, run, text, mark.origin);
  if (rule.once && !mark.asked && run.rule?.version === rule.version)
    active.update(rule, { paused: "done" });
  if (mark.asked && !text && kernel.outbox.of(run.id).length === 0) {
    const message = { text: wording[run.language ?? "en"].nothingToSay(code(rule.name)) };
    kernel.outbox.post({ to: run.to ?? active.ownerChat(), message, run: run.id, silent: true });
  }
}

/** As Markdown. */
function resultOf({ kind, state, answer }: Run): string | undefined {
  if (state !== "done" || !answer) return undefined;
  return kind === "command" ? printed(answer) : answer;
}

/** What a rule's agent says once the work that it handed over has ended is the rule's result too. */
function followedUp(parts: Parts, run: Run): void {
  const text = resultOf(run);
  if (!text) return;
  let asker: Run | undefined = run;
  while (asker?.lane === run.lane && !asker.rule) asker = parts.kernel.runs.get(asker.parent ?? 0);
  const rule = asker?.lane === run.lane && parts.active.get(asker.rule?.name);
  if (rule) dispatch(parts, rule, run, text, ruleStep.of(asker)?.origin);
}

function passGate(parts: Parts, rule: LoadedRule, run: Run): void {
  const { kernel, active } = parts;
  const failed = run.state === "failed";
  const output = run.failure?.message ?? run.answer ?? "";
  const [before, look] = [active.standing(rule).gate, { failed, output: versionOf(output) }];
  const isAsked = ruleStep.of(run)?.asked;
  active.update(rule, { gate: stateAfter(rule, before, look) });
  if (rule.wake === "change") count(parts, rule, run);
  // Output that is news is kept whole in its event, and other output needs no more than this.
  if (!failed && output.length > KEPT_OUTPUT) {
    kernel.runs.amend(run.id, { answer: `${excerpt(output, KEPT_OUTPUT)} (${look.output})` });
  }
  if (!opens(rule, before, look, isAsked)) {
    if (!isAsked || failed) return;
    const message = { text: wording[run.language ?? "en"].gatePassed(code(rule.name)) };
    kernel.outbox.post({ to: run.to ?? active.ownerChat(), message, run: run.id, silent: true });
    return;
  }
  kernel.events.record({
    source: sourceOf("gate", rule.name),
    key: String(run.id),
    type: failed ? "gate.failed" : "gate.changed",
    trust: "outside",
    cause: run.id,
    payload: { failed, output },
  });
}

function count({ kernel, active, people }: Parts, rule: LoadedRule, run: Run): void {
  const { failures, paused, told } = active.standing(rule);
  const { [run.lane]: before = 0, ...others } = failures ?? {};
  if (!run.failure) {
    const rest = Object.keys(others).length > 0 ? others : undefined;
    return active.update(rule, { failures: rest, told: rest && told });
  }
  const limit = rule.pauseAfter ?? PAUSE_AFTER;
  const inARow = Math.min(before + 1, limit);
  active.update(rule, {
    failures: { ...others, [run.lane]: inARow },
    told: versionOf(run.failure),
  });
  if (paused || limit === 0 || inARow < limit) return;
  active.update(rule, { paused: "failures" });
  const words = wording[run.language ?? "en"];
  const buttons = [
    { label: words.resume, command: `/rules resume ${rule.name}` },
    { label: words.why, command: `/why ${run.id}` },
  ];
  kernel.outbox.post({
    to: people.reach(run.to)[0] ?? active.ownerChat(),
    message: {
      text: `${words.pausedItself(code(rule.name), limit)}\n\n${run.failure.message}`,
      buttons: [buttons],
    },
    run: run.id,
    unprompted: !rule.urgent,
  });
}
