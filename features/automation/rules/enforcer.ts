// Puts rules.json and the built-in rules in force, and tells the owner once of what is wrong.

import type { Change, Language } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { code, fence, literal } from "../../../core/ports/wording.ts";
import { ruleStep } from "../../runs/index.ts";
import { builtInRules } from "./builtin.ts";
import { faultIn } from "./faults.ts";
import { versionOf } from "./parse.ts";
import type { Parts } from "./parts.ts";
import { type LoadedRule, loadRule } from "./rule.ts";
import { afterEvents } from "./storms.ts";
import { type SettledProfiles, settleProfiles } from "./variables.ts";
import { wording } from "./wording.ts";

const FILE = "rules.json";
const TOLD = "rules.told";

/** Something that is wrong with the rules. */
export interface Concern {
  /** The same in every language. */
  key: string;
  /** One line of Markdown. */
  text: string;
  /** The rule, if it has paused itself. */
  paused?: string;
}

export class Enforcer {
  readonly #parts: Parts;
  #orders: string | undefined;
  #profiles: SettledProfiles | undefined;
  #unlisten = (): void => {};

  constructor(parts: Parts) {
    this.#parts = parts;
  }

  start(): void {
    this.#unlisten = this.#parts.kernel.listen((changes) =>
      this.#guarded(() => this.#committed(changes)),
    );
    this.#parts.store.follow(() => this.#enforce());
  }

  stop(): Promise<void> {
    this.#unlisten();
    this.#parts.store.close();
    return this.#parts.watches.close();
  }

  profiles(): SettledProfiles {
    const { store, variables, home } = this.#parts;
    this.#profiles ??= settleProfiles(store.current.profiles, variables, home.workspace);
    return this.#profiles;
  }

  alert({ name }: LoadedRule, problem: string | undefined): void {
    const language = this.#parts.people.ownerLanguage();
    const words = wording[language];
    const text = problem
      ? words.trouble(code(name), literal(faultIn(problem, language)))
      : words.worksAgain(code(name));
    this.#guarded(() => this.#tell(`rule ${name}`, problem, text));
  }

  /** What needs the owner. */
  concerns(language: Language): Concern[] {
    const { store, active, watches } = this.#parts;
    const words = wording[language];
    const troubled = active.all().flatMap((rule): Concern | [] => {
      const { name } = rule;
      if (active.pauseOf(rule) === "failures") {
        const text = `${code(name)}: ${words.pauses.failures} (${code(`/rules resume ${name}`)})`;
        return { key: name, text, paused: name };
      }
      const problem = watches.problem(name);
      if (!problem) return [];
      const text = words.trouble(code(name), literal(faultIn(problem, language)));
      return { key: `${name} ${faultIn(problem, "en")}`, text };
    });
    const badFile = (): Concern => ({
      key: store.problemIn("en"),
      text: `${words.badFile(store.isVoid)} ${code(store.problemIn(language))}`,
    });
    return [
      ...(store.problem ? [badFile()] : []),
      ...troubled,
      ...this.profiles().problems.map((problem) => ({
        key: faultIn(problem, "en"),
        text: words.profileTrouble(literal(faultIn(problem, language))),
      })),
    ];
  }

  #enforce(): void {
    const { store, active, watches, controls, schedules, triggers, people, runner } = this.#parts;
    const { rules, orders } = store.current;
    this.#profiles = undefined;
    const builtIn = builtInRules(this.#parts, schedules, people.ownerLanguage());
    const gone = active.replace([...builtIn, ...rules.map((rule) => loadRule(rule, triggers))]);
    watches.align();
    for (const name of gone) {
      this.#parts.kernel.records(TOLD).delete(`rule ${name}`);
      controls.dropWaiting(name).catch((error) => this.#failed(error));
    }
    if (this.#orders && this.#orders !== versionOf(orders)) runner.renew();
    this.#orders = versionOf(orders);
    const words = wording[people.ownerLanguage()];
    if (store.problem)
      this.#tell(
        FILE,
        store.problem,
        `${words.badFile(store.isVoid)}\n${fence(store.problemIn(people.ownerLanguage()))}`,
      );
    else this.#tell(FILE, undefined, words.goodAgain);
    for (const problem of this.profiles().problems)
      this.#tell(
        `profile ${problem}`,
        problem,
        words.profileTrouble(literal(faultIn(problem, people.ownerLanguage()))),
      );
    this.#removeSpent();
  }

  #committed(changes: Change[]): void {
    const { kernel, active, watches } = this.#parts;
    const isRepaused = changes.some(({ noun }) => noun === "records") && active.refresh();
    if (isRepaused) watches.align();
    if (isRepaused || changes.some(({ noun }) => noun === "runs")) this.#removeSpent();
    afterEvents(kernel, active, changes);
  }

  /** While the file is broken or their result is on its way, they stay in it, at rest. */
  #removeSpent(): void {
    const { kernel, store, active } = this.#parts;
    const isDelivering = ({ name }: LoadedRule): boolean =>
      kernel.runs
        .open()
        .some((run) => run.rule?.name === name && ruleStep.of(run)?.stage === "delivery");
    const spent = active
      .all()
      .find((rule) => active.pauseOf(rule) === "done" && !isDelivering(rule));
    if (spent && !store.problem) this.#guarded(() => store.remove(spent.name));
  }

  /** Says it unless it was the last thing said of that subject. `undefined` is "all is well". */
  #tell(subject: string, state: unknown, text: string): void {
    const { kernel, people } = this.#parts;
    const told = kernel.records<string>(TOLD);
    const digest = state === undefined ? undefined : versionOf(state);
    if (told.get(subject) === digest) return;
    kernel.transaction(() => {
      if (digest) told.set(subject, digest);
      else told.delete(subject);
      const letter = { to: people.ownerChat(), message: { text }, silent: !digest };
      kernel.outbox.post({ ...letter, unprompted: subject !== FILE });
    });
  }

  #guarded(step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#failed(error);
    }
  }

  #failed(error: unknown): void {
    this.#parts.log.error("The rules' upkeep failed", { reason: reasonOf(error) });
  }
}
