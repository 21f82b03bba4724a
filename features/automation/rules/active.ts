// The rules in force, and what the ledger remembers of each: its pause and its failures.
import { randomUUID } from "node:crypto";
import type {
  Address,
  Audience,
  Language,
  Records,
  Run,
  Trust,
} from "../../../core/kernel/index.ts";
import { ruleStep } from "../../runs/index.ts";
import { decide, type Surroundings } from "./decide.ts";
import type { GateState } from "./gate.ts";
import type { Parts } from "./parts.ts";
import { type LoadedRule, sourceOf } from "./rule.ts";

export interface Standing {
  /** `failures` and `done` hold for one version of the rule: an edit lifts them. */
  paused?: "person" | "failures" | "done";
  /** With `person`: the account, or the agent's run, that paused it. Neither for the console. */
  pausedBy?: { account?: string; run?: number };
  version?: string;
  /** Failures in a row, by the stage that failed. */
  failures?: Record<string, number>;
  /** A digest of the last failure that was told. */
  told?: string;
  /** What the gate last found. */
  gate?: GateState;
  /** The background run that made the rule, as whose doing its events count. */
  maker?: number;
}

type Needs = Pick<Parts, "kernel" | "people" | "directoryOf">;

const REASONS = {
  person: "it is paused",
  failures: "it paused itself after failing",
  done: "it has done its work",
};

export class ActiveRules implements Surroundings {
  readonly #needs: Needs;
  readonly #stored: Records<Standing>;
  /** A storm asks about every event, so pauses are also held here. */
  #paused = new Map<string, Standing["paused"]>();
  #rules = new Map<string, LoadedRule>();

  constructor(needs: Needs) {
    this.#needs = needs;
    this.#stored = needs.kernel.records("rules");
  }

  audienceOf(at: Address, account?: string): Audience {
    return this.#needs.people.audienceOf(at, account);
  }

  all(): LoadedRule[] {
    return [...this.#rules.values()];
  }

  get(name: string | undefined): LoadedRule | undefined {
    return this.#rules.get(name ?? "");
  }

  /** Of two with one name, the later counts. Gives the names of the rules that are gone. */
  replace(rules: LoadedRule[]): string[] {
    const before = [...this.#rules.keys()];
    this.#rules = new Map(rules.map((rule) => [rule.name, rule]));
    this.#needs.kernel.events.setRules(
      "rules",
      this.all().map((rule) => ({
        name: rule.name,
        version: rule.version,
        merges: true,
        decide: (event) => decide(rule, event, this),
      })),
    );
    const gone = before.filter((name) => !this.#rules.has(name));
    for (const name of gone) this.#stored.delete(name);
    this.refresh();
    return gone;
  }

  /** Reads the pauses again, after a commit that may have changed them. Says whether it did. */
  refresh(): boolean {
    const before = JSON.stringify([...this.#paused]);
    this.#paused = new Map(this.all().map((rule) => [rule.name, this.standing(rule).paused]));
    return JSON.stringify([...this.#paused]) !== before;
  }

  standing(rule: LoadedRule): Standing {
    const stored = this.#stored.get(rule.name) ?? {};
    if (stored.version === rule.version) return stored;
    return { paused: stored.paused === "person" ? "person" : undefined, maker: stored.maker };
  }

  update(rule: LoadedRule, patch: Standing): void {
    const [before, after] = [this.standing(rule), { ...this.standing(rule), ...patch }];
    if (JSON.stringify(before) === JSON.stringify(after)) return;
    this.#stored.set(rule.name, { ...after, version: rule.version });
  }

  pauseOf(rule: LoadedRule): Standing["paused"] | "off" {
    return rule.enabled === false ? "off" : this.#paused.get(rule.name);
  }

  resting(rule: LoadedRule): string | undefined {
    const pause = this.pauseOf(rule);
    if (pause) return pause === "off" ? "it is switched off in rules.json" : REASONS[pause];
    const isAtWork = (run: Run): boolean =>
      run.rule?.name === rule.name && run.attempts > 0 && ruleStep.of(run)?.stage === "action";
    return rule.once && this.#needs.kernel.runs.open().some(isAtWork)
      ? "it acts only once"
      : undefined;
  }

  /** The run that it starts or joins, or why there is none. */
  runNow(rule: LoadedRule, by: { actor?: string; cause?: number }): number | string {
    const { events } = this.#needs.kernel;
    const source = sourceOf("manual", rule.name);
    const { id } = events.record({
      source,
      key: randomUUID(),
      type: "rule.run",
      trust: "owner",
      ...by,
    });
    const event = events.get(id);
    return event?.runs[0] ?? event?.outcome ?? "";
  }

  run(id: number): Run | undefined {
    return this.#needs.kernel.runs.get(id);
  }

  trustOf({ by }: LoadedRule): Trust | undefined {
    return by ? this.#needs.people.get(by)?.role : "owner";
  }

  languageOf({ by }: LoadedRule): Language {
    const { people } = this.#needs;
    return (by ? people.get(by)?.language : undefined) ?? people.ownerLanguage();
  }

  directoryOf(project: string): string {
    return this.#needs.directoryOf(project);
  }

  ownerChat = (): Address => this.#needs.people.ownerChat();
}
