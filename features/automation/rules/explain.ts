// What an event would do, and when schedules are due, without doing anything.
import { z } from "zod";
import { type Arrival, isOutside, lesserTrust } from "../../../core/kernel/index.ts";
import { NO_LOG } from "../../../core/ports/log.ts";
import { SAID, type TriggerHost } from "../../../core/ports/trigger.ts";
import { ruleStep } from "../../runs/index.ts";
import { decide, NOTIFY, type Surroundings } from "./decide.ts";
import { destinationsOf, EMITTED, type LoadedRule, sourceOf } from "./rule.ts";

export const trial = z.object({
  /** An event's type, or the name of a rule whose trigger sends it. */
  subject: z.string(),
  /** For a rule's own event, such as `webhook.push`. */
  type: z.string().optional(),
  payload: z.unknown().optional(),
});
type Trial = z.output<typeof trial>;

export interface Verdict {
  rule: string;
  /** Why it would start nothing. */
  declined?: string;
  action?: string;
  text?: string;
  directory?: string;
  permissions?: string;
  to?: string[];
}

function arrivalOf(rules: LoadedRule[], { subject, type, payload }: Trial, at: number): Arrival {
  const base = { key: "trial", payload, at, hops: 0 };
  const rule = rules.find(({ name }) => name === subject);
  if (rule?.trigger.name === "topic") {
    return {
      ...base,
      ...SAID,
      trust: "owner",
      actor: rule.by,
      payload: { text: String(payload ?? "") },
    };
  }
  if (rule?.trigger.watch) {
    const trust = rule.trigger.trusted ? "owner" : "outside";
    return {
      ...base,
      source: sourceOf("rule", subject),
      type: type ?? rule.trigger.name,
      trust,
      payload: payload ?? {},
    };
  }
  const named = type ?? String([rule?.on.event ?? subject].flat()[0]);
  const isOwn = named.startsWith("spotter.");
  return {
    ...base,
    source: isOwn ? "spotter" : EMITTED,
    type: named,
    trust: isOwn ? "owner" : "outside",
  };
}

export function explain(
  rules: LoadedRule[],
  trial: Trial,
  around: Surroundings,
  now: number,
): Verdict[] {
  const event = arrivalOf(rules, trial, now);
  return rules.flatMap((rule): Verdict[] => {
    const work = decide(rule, event, around);
    if (typeof work !== "object") return work ? [{ rule: rule.name, declined: work }] : [];
    const usual = isOutside(lesserTrust(work.trust, event.trust)) ? "read" : "the default";
    const action =
      ruleStep.of(work)?.stage === "gate" ? "gate" : work.kind === NOTIFY ? "notify" : work.kind;
    const permissions = work.kind === "agent" ? (work.permissions ?? usual) : undefined;
    const to = destinationsOf(rule).map((it) =>
      typeof it === "string" ? it : (Object.entries(it)[0]?.join(" ") ?? ""),
    );
    const directory = work.directory ?? around.directoryOf(".");
    return [{ rule: rule.name, action, text: work.prompt, directory, permissions, to }];
  });
}

/** The times of a schedule that began now. */
export function nextTimes(
  rule: LoadedRule,
  timezone: string,
  now: number,
  count: number,
): number[] {
  if (!rule.trigger.timed) return [];
  const nothing = (): undefined => undefined;
  const host: TriggerHost = {
    directory: "/",
    timezone,
    environment: {},
    log: NO_LOG,
    now: () => now,
    emit: () => Promise.reject(new Error("Nothing is emitted while times are worked out.")),
    cursor: { get: nothing, set: nothing },
    known: { all: () => new Map(), update: nothing },
    report: nothing,
    serve: nothing,
  };
  const watch = rule.trigger.watch?.(rule.setting, host);
  const times = watch?.next?.(count) ?? [];
  void watch?.stop();
  return times;
}
