// Puts rules.json and the built-in rules in force, and tells the owner once of what is wrong.
import type { Change, Kernel, Language } from "../../../core/kernel/index.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { People } from "../../../core/ports/people.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { code, fence, literal } from "../../../core/ports/wording.ts";
import type { RuleBook } from "./book.ts";
import { type BuiltInNeeds, builtInRules } from "./builtin.ts";
import type { Controls } from "./controls.ts";
import { faultIn } from "./faults.ts";
import { versionOf } from "./parse.ts";
import type { Roster } from "./roster.ts";
import { type LoadedRule, loadRule, markOf } from "./rule.ts";
import { afterEvents } from "./storms.ts";
import { type SettingSource, type SettledProfiles, settleProfiles } from "./variables.ts";
import type { Watches } from "./watches.ts";
import { wording } from "./wording.ts";

export interface EnforcerNeeds extends BuiltInNeeds {
  kernel: Kernel;
  people: People;
  runner: Pick<Runner, "renew">;
  features: readonly Feature[];
  book: RuleBook;
  roster: Roster;
  watches: Watches;
  controls: Controls;
  settings: SettingSource;
  log: Log;
}

const FILE = "rules.json";
const TOLD = "rules.told";

export class Enforcer {
  readonly #needs: EnforcerNeeds;
  #orders: string | undefined;
  #profiles: SettledProfiles | undefined;
  #unlisten = (): void => {};

  constructor(needs: EnforcerNeeds) {
    this.#needs = needs;
  }

  start(): void {
    this.#unlisten = this.#needs.kernel.listen((changes) =>
      this.#guarded(() => this.#committed(changes)),
    );
    this.#needs.book.follow(() => this.#enforce());
  }

  stop(): Promise<void> {
    this.#unlisten();
    this.#needs.book.close();
    return this.#needs.watches.close();
  }

  profiles(): SettledProfiles {
    const { book, settings, workspace } = this.#needs;
    this.#profiles ??= settleProfiles(book.current.profiles, settings, workspace);
    return this.#profiles;
  }

  alert({ name }: LoadedRule, problem: string | undefined): void {
    const language = this.#needs.people.ownerLanguage();
    const words = wording[language];
    const text = problem
      ? words.trouble(code(name), literal(faultIn(problem, language)))
      : words.worksAgain(code(name));
    this.#guarded(() => this.#tell(`rule ${name}`, problem, text));
  }

  /** What needs the owner, as Markdown. */
  concerns(language: Language): string[] {
    const { book, roster, watches } = this.#needs;
    const words = wording[language];
    const troubled = roster.all().flatMap((rule) => {
      const problem = watches.problem(rule.name);
      if (roster.pauseOf(rule) === "failures")
        return `${code(rule.name)}: ${words.pauses.failures} (${code(`/rules resume ${rule.name}`)})`;
      return problem ? words.trouble(code(rule.name), literal(faultIn(problem, language))) : [];
    });
    return [
      ...(book.problem ? [`${words.badFile(book.isVoid)} ${code(book.problemIn(language))}`] : []),
      ...troubled,
      ...this.profiles().problems.map((problem) =>
        words.profileTrouble(literal(faultIn(problem, language))),
      ),
    ];
  }

  #enforce(): void {
    const { book, roster, watches, controls, features, triggers, people, runner } = this.#needs;
    const { rules, orders } = book.current;
    this.#profiles = undefined;
    const schedules = features.flatMap((feature) => feature.schedules ?? []);
    const builtIn = builtInRules(this.#needs, schedules, people.ownerLanguage());
    const gone = roster.replace([...builtIn, ...rules.map((rule) => loadRule(rule, triggers))]);
    watches.align();
    for (const name of gone) {
      this.#needs.kernel.records(TOLD).delete(`rule ${name}`);
      controls.dropWaiting(name).catch((error) => this.#failed(error));
    }
    if (this.#orders && this.#orders !== versionOf(orders)) runner.renew();
    this.#orders = versionOf(orders);
    const words = wording[people.ownerLanguage()];
    if (book.problem)
      this.#tell(
        FILE,
        book.problem,
        `${words.badFile(book.isVoid)}\n${fence(book.problemIn(people.ownerLanguage()))}`,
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
    const { kernel, roster, watches } = this.#needs;
    const isRepaused = changes.some(({ noun }) => noun === "records") && roster.refresh();
    if (isRepaused) watches.align();
    if (isRepaused || changes.some(({ noun }) => noun === "runs")) this.#removeSpent();
    afterEvents(kernel, roster, changes);
  }

  /** While the file is broken or their result is on its way, they stay in it, at rest. */
  #removeSpent(): void {
    const { kernel, book, roster } = this.#needs;
    const isDelivering = ({ name }: LoadedRule): boolean =>
      kernel.runs
        .open()
        .some((run) => run.rule?.name === name && markOf(run)?.stage === "delivery");
    const spent = roster
      .all()
      .find((rule) => roster.pauseOf(rule) === "done" && !isDelivering(rule));
    if (spent && !book.problem) this.#guarded(() => book.remove(spent.name));
  }

  /** Says it unless it was the last thing said of that subject. `undefined` is "all is well". */
  #tell(subject: string, state: unknown, text: string): void {
    const { kernel, people } = this.#needs;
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
    this.#needs.log.error("The rules' upkeep failed", { reason: reasonOf(error) });
  }
}
