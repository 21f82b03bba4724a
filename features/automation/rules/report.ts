// Rules in words: as Markdown, and for a terminal.
import type { Language, Run } from "../../../core/kernel/index.ts";
import { code, excerpt, formatTime, literal } from "../../../core/ports/wording.ts";
import { ruleStep } from "../../runs/index.ts";
import type { RuleSummary } from "./controls.ts";
import { faultIn } from "./faults.ts";
import { wording } from "./wording.ts";

/** `Mon 2027-04-15 09:00`: the weekday shows at a glance whether a pattern means what was meant. */
export function moment(time: number, timeZone: string, language: Language): string {
  const weekday = new Date(time).toLocaleDateString(language, { weekday: "short", timeZone });
  return `${weekday} ${formatTime(time, timeZone)}`;
}

/** Its state, or its next times with their zone. */
function outlookOf(rule: RuleSummary, language: Language, count: number): string {
  const words = wording[language];
  if (rule.paused) return words.pauses[rule.paused as keyof typeof words.pauses];
  if (rule.problem) return words.notWorking(literal(faultIn(rule.problem, language)));
  if (rule.waiting) return words.heldUp(rule.waiting);
  if (!rule.schedule) return "";
  const times = rule.next.slice(0, count).map((time) => moment(time, rule.timezone, language));
  return times.length > 0
    ? words.next([...new Set(times)].join(", "), literal(rule.timezone))
    : words.over;
}

/** A single moment may be written in UTC, and is better read from its next time. */
function triggerOf({ trigger, next }: RuleSummary): string {
  return trigger.startsWith("at ") && next.length > 0 ? "" : code(trigger);
}

export function lineOf(rule: RuleSummary, language: Language): string {
  const failed = rule.last?.state === "failed" && !rule.paused && wording[language].lastFailed;
  const facts = [triggerOf(rule), outlookOf(rule, language, 1), failed].filter(Boolean);
  return `- **${literal(rule.name)}**: ${literal(excerpt(rule.about, 70))}\n  ${facts.join(" · ")}`;
}

export function detailOf(rule: RuleSummary, language: Language): string {
  const head = [`**${literal(rule.name)}**`, triggerOf(rule)].filter(Boolean).join(" · ");
  return [head, literal(excerpt(rule.about, 400)), outlookOf(rule, language, 3)]
    .filter(Boolean)
    .join("\n\n");
}

export function historyOf(runs: Run[], timezone: string, language: Language): string {
  const words = wording[language];
  const lines = runs.map((run) => {
    const stage = ruleStep.of(run)?.stage;
    const what = stage === "gate" || stage === "delivery" ? `${words.stages[stage]} ` : "";
    const said = literal(
      excerpt((run.failure?.message ?? run.answer ?? "").replaceAll("```", ""), 60),
    );
    return `- ${formatTime(run.createdAt, timezone)} · ${words.run(run.id)} · ${what}${words.states[run.state]}${said && `: ${said}`}`;
  });
  return lines.join("\n") || words.neverRan;
}

export function plainTimes(next: number[], zone: string): string {
  return next.length > 0
    ? `next ${next.map((time) => formatTime(time, zone)).join(", ")} (${zone})`
    : "";
}

export function rowOf(rule: RuleSummary): string[] {
  const { name, trigger, paused, problem, next, timezone, last } = rule;
  const outlook = problem ?? plainTimes(next.slice(0, 1), timezone);
  const lastRun = last ? `run ${last.run} ${last.state}` : "";
  return [name, trigger, lastRun, paused ? `paused (${paused})` : outlook];
}
