// What people and agents see of rules and do to them, for chat, tools, the CLI and the console.

import { type Address, chatOf, type Language, type Run } from "../../../core/kernel/index.ts";
import { code } from "../../../core/ports/wording.ts";
import { ruleStep } from "../../runs/index.ts";
import type { ActiveRules } from "./active.ts";
import type { Parts } from "./parts.ts";
import { destinationsOf, type LoadedRule } from "./rule.ts";
import type { RuleSpec } from "./schema.ts";
import { wording } from "./wording.ts";

export interface RuleSummary {
  name: string;
  version: string;
  about: string;
  /** Such as `cron 0 9 * * 1-5`. */
  trigger: string;
  action: "prompt" | "command" | "notify" | "job";
  schedule: boolean;
  builtIn: boolean;
  /** Paused by a `person`, by its `failures`, `done` with its one time, or `off` in the file. */
  paused?: ReturnType<ActiveRules["pauseOf"]>;
  /** With `person`: their name, or the run of the agent that did it for them. */
  pausedBy?: { name?: string; run?: number };
  /** What keeps its trigger from working. */
  problem?: string;
  /** The run whose open question holds up the rule. */
  waiting?: number;
  next: number[];
  timezone: string;
  last?: { run: number; state: Run["state"]; at: number };
}

export const VERBS = ["pause", "resume", "run", "delete"] as const;
export type Verb = (typeof VERBS)[number];

/** An owner, or a member, who reaches only the rules that they made. */
export interface Viewer {
  language: Language;
  account?: string;
  isOwner: boolean;
  /** The group that reads the answer, which sees only the rules that report to it. */
  group?: Address;
  run?: number;
  /** The order came from a button. */
  hasTapped?: boolean;
}

export function triggerText({ on, trigger }: LoadedRule): string {
  return `${trigger.name} ${[on[trigger.name]]
    .flat()
    .map((it) => (typeof it === "object" ? JSON.stringify(it) : it))
    .join(", ")}`;
}

function reportsTo(rule: LoadedRule, group: Address): boolean {
  return destinationsOf(rule).some(
    (to) => typeof to === "object" && "chat" in to && to.chat === chatOf(group),
  );
}

export class RuleControls {
  readonly #parts: Parts;

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  list(viewer: Viewer): RuleSummary[] {
    return this.#visible(viewer)
      .map((rule) => ({ rule, summary: this.summary(rule, viewer.language) }))
      .filter(({ rule, summary }) => !rule.builtIn?.dormant || summary.last)
      .map(({ summary }) => summary)
      .sort((one, other) => Number(one.builtIn) - Number(other.builtIn));
  }

  summary(rule: LoadedRule, language: Language): RuleSummary {
    const { active, watches, people, timezone } = this.#parts;
    const { name, version, builtIn } = rule;
    const action = (["prompt", "command", "notify"] as const).find((field) => rule[field]);
    const [last] = this.history(rule, 1);
    const paused = active.pauseOf(rule);
    const by = paused === "person" ? active.standing(rule).pausedBy : undefined;
    return {
      name,
      version,
      about: builtIn?.about[language] ?? rule.about ?? (action && rule[action]) ?? "",
      trigger: triggerText(rule),
      action: action ?? "job",
      schedule: rule.trigger.timed === true,
      builtIn: builtIn !== undefined,
      paused,
      pausedBy: by && { name: people.get(by.account ?? "")?.name, run: by.run },
      problem: watches.problem(name),
      waiting: this.#asking(rule)?.id,
      next: watches.next(name, 3),
      timezone: typeof rule.on.timezone === "string" ? rule.on.timezone : timezone,
      last: last && { run: last.id, state: last.state, at: last.endedAt ?? last.createdAt },
    };
  }

  history({ name }: LoadedRule, count: number): Run[] {
    return this.#parts.kernel.runs.recent({ rule: name }, count);
  }

  /** Throws, naming the rules that there are. */
  find(name: string, viewer: Viewer): LoadedRule {
    const rules = this.#visible(viewer);
    const rule =
      rules.find((it) => it.name === name) ??
      rules.find((it) => it.name.toLowerCase() === name.toLowerCase());
    if (rule) return rule;
    throw new Error(
      wording[viewer.language].noSuchRule(
        name,
        this.list(viewer)
          .map((it) => it.name)
          .join(", "),
      ),
    );
  }

  /** Gives what to tell the person, in Markdown. */
  async act(action: Verb, rule: LoadedRule, viewer: Viewer): Promise<string> {
    const { store, active } = this.#parts;
    const [words, name] = [wording[viewer.language], code(rule.name)];
    if (action === "run") {
      const begun = viewer.hasTapped && this.#runningNow(rule);
      if (begun) return words.alreadyStarted(name, begun.id);
      const run = active.runNow(rule, { actor: viewer.account, cause: viewer.run });
      if (typeof run === "string") throw new Error(run);
      const asking = this.#asking(rule);
      if (asking) return words.queuedBehind(name, run, asking.id);
      const { kernel } = this.#parts;
      const [first] = kernel.runs.open(kernel.runs.get(run)?.lane).filter(({ aside }) => !aside);
      const isNext = !first || (first.id === run && first.state !== "held");
      return isNext ? words.started(name, run) : words.queued(name, run);
    }
    if (action === "resume") {
      if (rule.enabled === false) store.put({ ...this.#written(rule), enabled: undefined });
      active.update(active.get(rule.name) ?? rule, {
        paused: undefined,
        pausedBy: undefined,
        failures: undefined,
        told: undefined,
      });
      return words.resumed(name);
    }
    const pausedBy = { account: viewer.account, run: viewer.run };
    if (action === "pause") active.update(rule, { paused: "person", pausedBy });
    else if (rule.builtIn) throw new Error(words.builtInStays(rule.name));
    else if (store.setAside(rule.name)) store.remove(rule.name);
    await this.dropWaiting(rule.name);
    return action === "pause" ? words.paused(name) : words.deleted(name);
  }

  /** Work that a rule queued but did not begin goes with it. Results are still delivered. */
  async dropWaiting(name: string): Promise<void> {
    const { kernel, runner } = this.#parts;
    const waiting = kernel.runs
      .open()
      .filter(
        (run) =>
          run.rule?.name === name &&
          !run.acted &&
          ruleStep.of(run)?.stage !== "delivery" &&
          (run.state === "queued" || run.state === "held"),
      );
    await Promise.all(waiting.map(({ id }) => runner.stop(id)));
  }

  /** A second tap on Run now, while the first one's work goes on, means the same work. */
  #runningNow({ name }: LoadedRule): Run | undefined {
    const open = this.#parts.kernel.runs.open();
    return open.find((run) => run.rule?.name === name && ruleStep.of(run)?.asked && !run.aside);
  }

  /** A rule never overlaps itself, so this run holds up its next ones until it has its answer. */
  #asking({ name }: LoadedRule): Run | undefined {
    const waiting = this.#parts.kernel.runs.inState("waiting");
    return waiting.find(({ rule, aside }) => rule?.name === name && !aside);
  }

  #written({ version, trigger, setting, builtIn, ...spec }: LoadedRule): RuleSpec {
    return spec;
  }

  #visible({ isOwner, account, group }: Viewer): LoadedRule[] {
    return this.#parts.active
      .all()
      .filter(({ by }) => isOwner || (by && by === account))
      .filter((rule) => !group || reportsTo(rule, group));
  }
}
