// A rule as it is in force, and the sources by which its events are known.
import { type Address, chatOf } from "../../../core/kernel/index.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import type { TriggerPlugin } from "../../../core/ports/trigger.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import type { RuleStep } from "../../runs/index.ts";
import { triggerOf, versionOf } from "./parse.ts";
import type { Destination, RuleSpec } from "./schema.ts";

export interface BuiltIn {
  about: Wording<string>;
  /** It runs this job in place of a prompt. */
  job?: string;
  housekeeping?: boolean;
  /** Left out of lists until it has run. */
  dormant?: boolean;
  /** Why it has nothing to do now, if so. */
  idle?(): string | undefined;
}

export interface LoadedRule extends RuleSpec {
  version: string;
  trigger: TriggerPlugin;
  /** `on` as its trigger reads it. */
  setting: unknown;
  builtIn?: BuiltIn;
}

/** Throws if `on` is not valid. */
export function loadRule(
  spec: RuleSpec,
  triggers: readonly TriggerPlugin[],
  builtIn?: BuiltIn,
): LoadedRule {
  const trigger = triggerOf(spec.on, triggers);
  if (!trigger) throw new Error(`The rule "${spec.name}" names no trigger.`);
  const setting = trigger.schema.parse(spec.on);
  return { ...spec, version: versionOf(spec), trigger, setting, builtIn };
}

/** How long each of its commands may take. A gate is cheap, so one that is slow has hung. */
export function timeoutOf({ timeout }: RuleSpec, stage: RuleStep["stage"]): number {
  return parseDuration(timeout ?? "") ?? (stage === "gate" ? 5 : 60) * 60_000;
}

export function destinationsOf({ to = "owner" }: RuleSpec): Destination[] {
  return [to].flat();
}

/** A chat as a rule's `to` names it. */
export function chatField(to: Address | undefined): Destination | undefined {
  return to && { chat: chatOf(to), thread: to.thread };
}

/** A rule's own events come from its trigger, its gate, or a person who runs it now. */
export function sourceOf(kind: "rule" | "gate" | "manual", name: string): string {
  return `${kind}:${name}`;
}

export function isRulesOwn(source: string): boolean {
  return /^(rule|gate|manual):/.test(source);
}

export const EMITTED = "emit";
