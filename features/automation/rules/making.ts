// How a run changes rules.json. A rule never has more rights than the run that made it, unless an
// owner has seen it whole and allowed it.

import {
  isOutside,
  type Kernel,
  lesserPermissions,
  type Message,
  type Question,
  type Run,
  type Work,
} from "../../../core/kernel/index.ts";
import { code, fence, literal } from "../../../core/ports/wording.ts";
import { originOf } from "../../projects/index.ts";
import { ruleStep, wasGivenOutsideText } from "../../runs/index.ts";
import { buttonsOf, undoButton } from "./commands.ts";
import { describeRule } from "./describe.ts";
import { nextTimes } from "./explain.ts";
import { versionOf } from "./parse.ts";
import type { Parts } from "./parts.ts";
import { confirmLater, isReminder } from "./reminders.ts";
import { detailOf, moment } from "./report.ts";
import { chatField, type LoadedRule, loadRule } from "./rule.ts";
import type { RuleSpec } from "./schema.ts";
import { wording } from "./wording.ts";

/** The kind of the question, and of the job that follows a yes. */
export const PROPOSAL = "rules.proposal";

export type Proposal = { rule: RuleSpec } | { order: string; remove?: boolean };

/** The rule with the run's own limits, wherever it names none. */
function inherit(rule: RuleSpec, run: Run, workspace: string): RuleSpec {
  const project = run.directory === workspace ? undefined : run.directory;
  const own = rule.prompt && {
    profile: run.profile,
    permissions: run.permissions,
    sandbox: run.sandbox,
    budget: run.budget,
  };
  // Outside text would otherwise meet the rights of the run that made the rule.
  const isFed = rule.gate || !["cron", "at", "every", "topic"].some((key) => key in rule.on);
  const limits = {
    ...own,
    ...(isFed && { permissions: undefined }),
    ...(!rule.notify && { project }),
  };
  const by = run.trust === "member" ? run.actor : undefined;
  const given = Object.entries(rule).filter(([, value]) => value !== undefined);
  return JSON.parse(
    JSON.stringify({ ...rule, ...limits, to: chatField(run.to), ...Object.fromEntries(given), by }),
  );
}

/** Whether the run's session holds outside text: its own, a report's, or what was posted in its chat. */
export function hasReadOutside({ runs }: Kernel, run: Work): boolean {
  if (wasGivenOutsideText(runs, run)) return true;
  const mark = ruleStep.of(run);
  const report = mark?.stage === "reply" ? runs.get(mark.of ?? 0) : undefined;
  return isOutside(run.trust) || (report !== undefined && isOutside(report.trust));
}

function exceeds(parts: Parts, rule: LoadedRule, run: Run, inherited: RuleSpec): boolean {
  const { timed, trusted } = rule.trigger;
  if (hasReadOutside(parts.kernel, run)) return true;
  // Work that nobody watches may put off its next step, but neither start nor end anything lasting.
  const replaced = parts.active.get(rule.name);
  const isOwnStep = !replaced || (replaced.once && replaced.name === run.rule?.name);
  if (run.priority !== "person" && !(rule.once && timed && isOwnStep)) return true;
  if ((rule.budget ?? 0) > (run.budget ?? Infinity)) return true;
  if (originOf(run, parts.people).shell) return false;
  const differs = (field: keyof RuleSpec): boolean =>
    versionOf([rule[field]]) !== versionOf([inherited[field]]);
  const ceiling = run.permissions ?? "read";
  const isHigher =
    rule.permissions && lesserPermissions(rule.permissions, ceiling) !== rule.permissions;
  const executes = rule.command || rule.gate || rule.env || !trusted;
  // An owner's chat can work in any of their projects, so a rule in one gains nothing.
  const moves =
    differs("project") && !(run.trust === "owner" && parts.isProject(rule.project ?? ""));
  return Boolean(
    executes || isHigher || moves || (["to", "profile", "sandbox"] as const).some(differs),
  );
}

/** Gives what to tell the agent. Throws for a rule that is not valid. */
export function makeRule(parts: Parts, given: RuleSpec, run: Run | undefined): string {
  const { kernel, store, active, triggers, timezone } = parts;
  const workspace = active.directoryOf(".");
  const spec = run ? inherit(given, run, workspace) : given;
  store.check(spec);
  const rule = loadRule(spec, triggers);
  const [first] = nextTimes(rule, timezone, kernel.now(), 1);
  if (rule.trigger.timed && (first ?? 0) < kernel.now()) {
    throw new Error(
      `That time never comes. It is now ${moment(kernel.now(), timezone, "en")} (${timezone}).`,
    );
  }
  if (run) {
    const { to, project, profile, sandbox, ...bare } = given;
    if (exceeds(parts, rule, run, inherit(bare, run, workspace)))
      return propose(parts, { rule: spec }, run);
  }
  const message = apply(parts, { rule: spec }, run?.language);
  if (!run) return message.text;
  if (run.priority !== "person") active.update(rule, { maker: run.id });
  else if (isReminder(rule) && run.kind === "agent") confirmLater(parts, run, message);
  else if (run.to) kernel.outbox.post({ to: run.to, message, run: run.id, silent: true });
  return `${message.text}\n\n${run.priority === "person" ? "Spotter shows the person this. Do not repeat it." : ""}`.trim();
}

export function changeOrders(parts: Parts, proposal: Proposal, run: Run | undefined): string {
  if (
    run &&
    (run.trust !== "owner" || run.priority !== "person" || hasReadOutside(parts.kernel, run))
  )
    return propose(parts, proposal, run);
  const message = apply(parts, proposal, run?.language);
  if (run?.to) parts.kernel.outbox.post({ to: run.to, message, run: run.id, silent: true });
  return message.text;
}

function propose({ kernel, people, active }: Parts, proposal: Proposal, run: Run): string {
  const language = run.trust === "owner" && run.language ? run.language : people.ownerLanguage();
  const words = wording[language];
  const to = people.reach(run.trust === "owner" ? run.to : undefined);
  const here = to.length === 1 ? chatField(to[0]) : undefined;
  const replaces = "rule" in proposal && active.get(proposal.rule.name) && words.replaces;
  const text =
    "rule" in proposal
      ? `${words.mayAdd(run.id, code(proposal.rule.name))}\n${describeRule(proposal.rule, language, here)}`
      : `${words.mayOrder(run.id, proposal.remove === true)}\n${fence(proposal.order)}`;
  // It names no run, so that it stays open when the run has ended.
  kernel.questions.ask({
    kind: PROPOSAL,
    key: versionOf(proposal),
    lane: "rules",
    text: replaces ? `${text}\n${replaces}` : text,
    unprompted: run.priority !== "person",
    options: [
      { id: "allow", label: words.allow },
      { id: "deny", label: words.deny },
    ],
    to,
    language,
    data: proposal,
  });
  return "This needs the owner's approval, and they have been asked. It is not in force yet. Spotter will confirm it to them, so do not wait or ask again.";
}

export function answered({ kernel }: Parts, { answer, data, to, language }: Question): void {
  if (answer?.option !== "allow") return;
  const work = { kind: PROPOSAL, lane: "rules", prompt: JSON.stringify(data), title: "rules.json" };
  kernel.runs.enqueue({
    ...work,
    trust: "owner",
    priority: "person",
    to: to[0],
    language,
    safe: true,
  });
}

export function apply(parts: Parts, proposal: Proposal, given?: Run["language"]): Message {
  const { store, active, controls, people } = parts;
  const language = given ?? people.ownerLanguage();
  const words = wording[language];
  if ("order" in proposal) {
    if (proposal.remove) store.removeOrder(proposal.order);
    else store.addOrder(proposal.order);
    return {
      text: (proposal.remove ? words.orderRemoved : words.orderAdded)(literal(proposal.order)),
    };
  }
  const { name, by } = proposal.rule;
  // After a crash this is done again, and must not set the new rule aside in place of the old.
  const isNew = active.get(name)?.version !== versionOf(proposal.rule);
  const mayUndo = isNew && store.setAside(name) && !by;
  store.put(proposal.rule);
  const summary = controls.summary(active.get(name) as LoadedRule, language);
  return {
    text: `${words.made} ${detailOf(summary, language)}`,
    buttons: [...buttonsOf(summary, language), ...(mayUndo ? [[undoButton(name, language)]] : [])],
  };
}
