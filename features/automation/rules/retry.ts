// Retry and Continue do what the rule says today, for the events that the run had.
import { lesserPermissions, lesserTrust, type Run, type Work } from "../../../core/kernel/index.ts";
import { code } from "../../../core/ports/wording.ts";
import { ruleStep } from "../../runs/index.ts";
import type { ActiveRules } from "./active.ts";
import { decide } from "./decide.ts";
import { sourceOf } from "./rule.ts";
import { wording } from "./wording.ts";

/** A result that is being delivered or replied to outlasts its rule. */
export function revise(active: ActiveRules, run: Run): Work | string | undefined {
  const mark = ruleStep.of(run);
  if (!run.rule || (mark?.stage !== "action" && mark?.stage !== "gate")) return undefined;
  const rule = active.get(run.rule.name);
  if (rule?.version === run.rule.version) return undefined;
  const source = sourceOf(mark.stage === "gate" ? "manual" : "gate", run.rule.name);
  const { trust, hops, createdAt: at } = run;
  const event = { source, key: "", type: "rule.run", trust, hops, at };
  const work = rule && decide(rule, event, active);
  if (!rule || typeof work !== "object")
    return wording[run.language ?? "en"].goneSince(code(run.rule.name));
  const { stage, ceiling, origin, asked } = mark;
  return {
    ...work,
    rule: { name: rule.name, version: rule.version },
    trust: lesserTrust(work.trust, run.trust),
    permissions: work.permissions && lesserPermissions(work.permissions, ceiling ?? "full"),
    ...(origin && { to: run.to, lane: run.lane }),
    labels: ruleStep.set({ stage, ...ruleStep.of(work), ceiling, origin, asked }, work),
  };
}
