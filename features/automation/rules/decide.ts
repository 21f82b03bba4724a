// What a rule does about an event. No effects, so that `spotter rules test` can ask too.
import {
  type Address,
  type Arrival,
  type Audience,
  type Language,
  lesserPermissions,
  type Run,
  type RunDraft,
  type Trust,
} from "../../../core/kernel/index.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import { SAID, type Tick } from "../../../core/ports/trigger.ts";
import { fill } from "../../../core/ports/wording.ts";
import { catchUp } from "../../chat/index.ts";
import { type RuleStep, ruleStep, urgent } from "../../runs/index.ts";
import { filteredOut } from "./filter.ts";
import withSkills from "./prompts/skills.md?raw";
import {
  destinationsOf,
  EMITTED,
  isRulesOwn,
  type LoadedRule,
  sourceOf,
  timeoutOf,
} from "./rule.ts";
import type { Destination } from "./schema.ts";

export const NOTIFY = "rules.notify";
const GATHER = 1000;

export interface Surroundings {
  run(id: number): Run | undefined;
  /** Why the rule is at rest, if it is. */
  resting(rule: LoadedRule): string | undefined;
  /** The role of the rule's maker; nothing if they are no longer admitted. */
  trustOf(rule: LoadedRule): Trust | undefined;
  languageOf(rule: LoadedRule): Language;
  directoryOf(project: string): string;
  ownerChat(): Address;
  audienceOf(at: Address, account?: string): Audience;
}

export function gatherOf({ gather, trigger }: LoadedRule): number {
  return parseDuration(gather ?? "") ?? (trigger.trusted ? 0 : GATHER);
}

export function addressOf(
  to: Destination,
  owner: () => Address,
  origin?: Address,
): Address | undefined {
  if (to === "owner" || to === "origin") return (to === "origin" && origin) || owner();
  if (to === "nobody" || !("chat" in to)) return undefined;
  const [channel = "", ...chat] = to.chat.split(":");
  return { channel, chat: chat.join(":"), ...(to.thread && { thread: to.thread }) };
}

function takes(rule: LoadedRule, event: Arrival, cause: Run | undefined): boolean {
  if (isRulesOwn(event.source)) return event.source.replace(/^\w+:/, "") === rule.name;
  // A gate that fails is news for its rule alone, and a rule's own end is none for itself.
  const isEcho = ruleStep.of(cause)?.stage === "gate" || cause?.rule?.name === rule.name;
  if (event.type.startsWith("spotter.run.") && isEcho) return false;
  const isMakers = rule.by ? event.actor === rule.by : event.trust === "owner";
  if (event.source === SAID.source && !isMakers) return false;
  return rule.trigger.listens?.(rule.setting, event) ?? false;
}

function originOf({ source, payload }: Arrival, cause: Run | undefined): Address | undefined {
  if (source === SAID.source) return (payload as { at?: Address }).at;
  return (
    ruleStep.of(cause)?.origin ?? (ruleStep.of(cause)?.stage === "gate" ? undefined : cause?.to)
  );
}

export function decide(
  rule: LoadedRule,
  event: Arrival,
  around: Surroundings,
): RunDraft | string | undefined {
  if (isRulesOwn(event.source) && !takes(rule, event, undefined)) return undefined;
  const cause = event.cause === undefined ? undefined : around.run(event.cause);
  if (!takes(rule, event, cause)) return undefined;
  const isManual = event.source === sourceOf("manual", rule.name);
  const isPastGate = event.source === sourceOf("gate", rule.name);
  const isFresh = !isManual && !isPastGate;
  const refusal =
    isFresh &&
    (around.resting(rule) ??
      rule.trigger.declines?.(rule.setting, event) ??
      filteredOut(rule, event.payload) ??
      rule.builtIn?.idle?.());
  if (refusal) return refusal;
  const makers = around.trustOf(rule);
  if (!makers) return `${rule.by} is not admitted`;
  // A kept session holds what outside text said before, whatever wakes it this time.
  const trust = rule.session === "keep" && !rule.trigger.trusted ? "outside" : makers;

  const origin = destinationsOf(rule).includes("origin") ? originOf(event, cause) : undefined;
  const chats = destinationsOf(rule).map((to) => addressOf(to, around.ownerChat, origin));
  // The run knows its first chat alone, and its result goes to them all.
  const isShared =
    chats.length > 1 && chats.some((at) => at && around.audienceOf(at, rule.by) === "others");
  // What a run emits gives it no rights that it did not have.
  const emitters = event.source === EMITTED && cause?.kind === "agent" && cause.permissions;
  const ceiling = emitters || (isPastGate && ruleStep.of(cause)?.ceiling) || undefined;
  const asked = isManual || (isPastGate && ruleStep.of(cause)?.asked) || undefined;
  const stage = rule.gate && !isPastGate ? "gate" : "action";
  const mark: RuleStep = { stage, asked, origin, ceiling, needsEnv: rule.env && true };
  const isLate = isFresh && rule.trigger.timed && (event.payload as Tick | undefined)?.late;
  const wait = isFresh ? gatherOf(rule) : 0;
  const shared = {
    trust,
    title: rule.name,
    actor: rule.by,
    language: around.languageOf(rule),
    priority: rule.builtIn?.housekeeping ? ("housekeeping" as const) : ("background" as const),
    to: chats.find(Boolean),
    audience: isShared ? ("others" as const) : undefined,
    directory: rule.project && around.directoryOf(rule.project),
    permissions: rule.permissions && lesserPermissions(rule.permissions, ceiling ?? "full"),
    sandbox: rule.sandbox,
    safe: rule.safe,
    notBefore: wait > 0 ? event.at + wait : undefined,
    timeoutMs: stage === "gate" || rule.command ? timeoutOf(rule, stage) : undefined,
    labels: Object.assign(
      ruleStep.set(mark),
      urgent.set(rule.urgent || asked),
      catchUp.set(isLate || (isPastGate && catchUp.of(cause)) || undefined),
    ),
  };
  // Results for two chats of origin must not become one.
  const apart = origin ? ` ${Object.values(origin).join(":")}` : "";
  const lane = `rule:${rule.name}${apart}`;
  if (stage === "gate") {
    return {
      ...shared,
      kind: "command",
      lane: `${lane} gate`,
      prompt: rule.gate ?? "",
      safe: true,
    };
  }
  // Each event of a storm passes here, and a spread is many times slower.
  return Object.assign(shared, { lane }, actionOf(rule));
}

function actionOf(rule: LoadedRule): Pick<RunDraft, "kind" | "prompt"> & Partial<RunDraft> {
  const {
    builtIn,
    notify,
    command,
    prompt = "",
    skills = [],
    profile,
    model,
    budget,
    fallback,
  } = rule;
  if (builtIn?.job) return { kind: builtIn.job, prompt: "" };
  if (notify) return { kind: NOTIFY, prompt: notify, safe: true };
  if (command) return { kind: "command", prompt: command };
  const order =
    skills.length > 0 ? fill(withSkills, { prompt, skills: skills.join(", ") }) : prompt;
  const session = rule.session === "keep" ? undefined : "fresh";
  return { kind: "agent", prompt: order, profile, model, budget, fallback, session };
}
