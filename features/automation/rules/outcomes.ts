// What follows from the end of a rule's run: an open gate, deliveries, or a pause.
import type { LetterDraft, Run } from "../../../core/kernel/index.ts";
import type { People } from "../../../core/ports/people.ts";
import { code, excerpt, printed } from "../../../core/ports/wording.ts";
import { type DeliveryNeeds, dispatch } from "./delivery.ts";
import { opens, stateAfter } from "./gate.ts";
import { versionOf } from "./parse.ts";
import { type LoadedRule, markOf, sourceOf } from "./rule.ts";
import { wording } from "./wording.ts";

export interface OutcomeNeeds extends DeliveryNeeds {
  people: People;
}

const PAUSE_AFTER = 3;
const KEPT_OUTPUT = 120;

/** A gate speaks through its rule, and a rule that fails as it did last time does not say so again. */
export function present(
  { roster }: OutcomeNeeds,
  run: Run,
  letter: LetterDraft,
): LetterDraft | null | undefined {
  const mark = markOf(run);
  if (!mark || mark.stage === "reply") return undefined;
  const rule = roster.get(run.rule?.name);
  if (mark.stage === "gate" && !(run.failure && rule?.wake === "change")) return null;
  const isAwaited = mark.asked || run.continues !== undefined;
  const isRepeat = rule && run.failure && roster.standing(rule).told === versionOf(run.failure);
  if (isRepeat && !isAwaited) return null;
  return run.labels?.urgent || isAwaited ? { ...letter, unprompted: false } : undefined;
}

export function ended(needs: OutcomeNeeds, run: Run): void {
  const { kernel, roster } = needs;
  const mark = markOf(run);
  if (!mark) return followedUp(needs, run);
  const rule = roster.get(run.rule?.name);
  if (!rule || (run.state !== "done" && run.state !== "failed")) return;
  if (mark.stage === "gate") return passGate(needs, rule, run);
  count(needs, rule, run);
  if (mark.stage !== "action" || run.state !== "done") return;
  const text = resultOf(run);
  if (text) dispatch(needs, rule, run, text, mark.origin);
  if (rule.once && !mark.asked && run.rule?.version === rule.version)
    roster.update(rule, { paused: "done" });
  if (mark.asked && !text && kernel.outbox.of(run.id).length === 0) {
    const message = { text: wording[run.language ?? "en"].nothingToSay(code(rule.name)) };
    kernel.outbox.post({ to: run.to ?? roster.ownerChat(), message, run: run.id, silent: true });
  }
}

/** As Markdown. */
function resultOf({ kind, state, answer }: Run): string | undefined {
  if (state !== "done" || !answer) return undefined;
  return kind === "command" ? printed(answer) : answer;
}

/** What a rule's agent says once the work that it handed over has ended is the rule's result too. */
function followedUp(needs: OutcomeNeeds, run: Run): void {
  const text = resultOf(run);
  if (!text) return;
  let asker: Run | undefined = run;
  while (asker?.lane === run.lane && !asker.rule) asker = needs.kernel.runs.get(asker.parent ?? 0);
  const rule = asker?.lane === run.lane && needs.roster.get(asker.rule?.name);
  if (rule) dispatch(needs, rule, run, text, markOf(asker)?.origin);
}

function passGate(needs: OutcomeNeeds, rule: LoadedRule, run: Run): void {
  const { kernel, roster } = needs;
  const failed = run.state === "failed";
  const output = run.failure?.message ?? run.answer ?? "";
  const [before, look] = [roster.standing(rule).gate, { failed, output: versionOf(output) }];
  const isAsked = markOf(run)?.asked;
  roster.update(rule, { gate: stateAfter(rule, before, look) });
  if (rule.wake === "change") count(needs, rule, run);
  // Output that is news is kept whole in its event, and other output needs no more than this.
  if (!failed && output.length > KEPT_OUTPUT) {
    kernel.runs.amend(run.id, { answer: `${excerpt(output, KEPT_OUTPUT)} (${look.output})` });
  }
  if (!opens(rule, before, look, isAsked)) {
    if (!isAsked || failed) return;
    const message = { text: wording[run.language ?? "en"].gatePassed(code(rule.name)) };
    kernel.outbox.post({ to: run.to ?? roster.ownerChat(), message, run: run.id, silent: true });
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

function count({ kernel, roster, people }: OutcomeNeeds, rule: LoadedRule, run: Run): void {
  const { failures, paused, told } = roster.standing(rule);
  const { [run.lane]: before = 0, ...others } = failures ?? {};
  if (!run.failure) {
    const rest = Object.keys(others).length > 0 ? others : undefined;
    return roster.update(rule, { failures: rest, told: rest && told });
  }
  const limit = rule.pauseAfter ?? PAUSE_AFTER;
  const inARow = Math.min(before + 1, limit);
  roster.update(rule, {
    failures: { ...others, [run.lane]: inARow },
    told: versionOf(run.failure),
  });
  if (paused || limit === 0 || inARow < limit) return;
  roster.update(rule, { paused: "failures" });
  const words = wording[run.language ?? "en"];
  const buttons = [
    { label: words.resume, command: `/rules resume ${rule.name}` },
    { label: words.why, command: `/why ${run.id}` },
  ];
  kernel.outbox.post({
    to: people.reach(run.to)[0] ?? roster.ownerChat(),
    message: {
      text: `${words.pausedItself(code(rule.name), limit)}\n\n${run.failure.message}`,
      buttons: [buttons],
    },
    run: run.id,
    unprompted: !rule.urgent,
  });
}
