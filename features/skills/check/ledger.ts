// What the record of runs shows: rules that keep failing or achieve nothing, and a costly day.
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import { excerpt, formatDay } from "../../../core/ports/wording.ts";
import { addDays } from "../../memory/index.ts";
import { type Finding, finding } from "./finding.ts";
import type { RuleText } from "./schedules.ts";
import type { Phrases } from "./wording.ts";

export const RULES = { path: "rules.json" };
const FAILING_RUNS = 3;
const FUTILE_RUNS = 20;
const SPIKE = { times: 3, dollars: 1, daysKnown: 3 };
const DAY_MS = 864e5;

/** In the order of their ends, a page at a time. */
export function* runsSince(runs: Kernel["runs"], time: number): Generator<Run> {
  for (let page = runs.endedSince(time); page.length > 0; ) {
    yield* page;
    const { endedAt = Infinity, id } = page.at(-1) as Run;
    page = runs.endedSince(endedAt, undefined, id);
  }
}

/** A spent quota or budget says nothing about the work that met it. */
export function hasFailed({ state, failure }: Run): boolean {
  const excused = ["usage_limit", "rate_limit", "overload", "sign_in", "billing"];
  return state === "failed" && !excused.includes(failure?.kind ?? "");
}

export function findRuleFaults({ runs }: Kernel, rules: RuleText[], words: Phrases): Finding[] {
  const isIdle = (run: Run): boolean =>
    run.kind === "agent" &&
    run.state === "done" &&
    /^(\W*NO_REPLY\W*)?$/.test(run.answer ?? "") &&
    runs.callsOf(run.id).every(({ readOnly, state }) => readOnly || state === "refused");

  return rules.flatMap(({ name, enabled }) => {
    const recent = enabled === false ? [] : runs.recent({ rule: name }, 3 * FUTILE_RUNS);
    const last = recent
      // What an earlier wording of the rule did is not held against this one.
      .filter(({ rule }) => rule?.version === recent[0]?.rule?.version)
      .filter((run) => run.state === "done" || hasFailed(run))
      .slice(0, FUTILE_RUNS);
    const [newest] = last;
    if (newest && last.slice(0, FAILING_RUNS).filter(hasFailed).length === FAILING_RUNS) {
      const cause = excerpt(newest.failure?.message.split("\n")[0] ?? "", 100);
      const said = words.failing(name, FAILING_RUNS, newest.id, cause);
      return finding("rule-failing", RULES, name, said);
    }
    if (last.length < FUTILE_RUNS || !last.every(isIdle)) return [];
    const cost = last.reduce((sum, { usage }) => sum + (usage?.dollars ?? 0), 0);
    return finding("rule-futile", RULES, name, words.futile(name, FUTILE_RUNS, cost));
  });
}

export function findCostSpikes(kernel: Kernel, timezone: string, words: Phrases): Finding[] {
  const spent = new Map<string, number>();
  for (const { usage, endedAt = 0 } of runsSince(kernel.runs, kernel.now() - 10 * DAY_MS)) {
    if (!usage?.dollars) continue;
    const day = formatDay(endedAt, timezone);
    spent.set(day, (spent.get(day) ?? 0) + usage.dollars);
  }
  const today = formatDay(kernel.now(), timezone);
  return [addDays(today, -1), today].flatMap((day) => {
    const week = [1, 2, 3, 4, 5, 6, 7].flatMap((ago) => spent.get(addDays(day, -ago)) ?? []);
    const usual = week.sort((one, other) => one - other)[Math.floor(week.length / 2)] ?? 0;
    const cost = spent.get(day) ?? 0;
    const isHigh = cost > SPIKE.times * usual && cost - usual >= SPIKE.dollars;
    if (week.length < SPIKE.daysKnown || !isHigh) return [];
    return finding("cost-spike", { path: "state/ledger.db" }, day, words.spike(day, cost, usual));
  });
}
