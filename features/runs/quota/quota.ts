// One breaker for each profile holds all its work while calls would be futile. It lives in the
// ledger, so a restart does not forget it, and each chat hears of it once.

import type { Base } from "../../../core/domain/index.ts";
import {
  type Address,
  chatOf,
  type Failure,
  type Kernel,
  type Language,
  type Records,
  type Run,
  type Work,
} from "../../../core/kernel/index.ts";
import type { Allowance } from "../../../core/ports/agent.ts";
import type { Values } from "../../../core/ports/settings.ts";
import { formatTime, literal } from "../../../core/ports/wording.ts";
import { budgetFrom, overBudget } from "../marks.ts";
import type { settings } from "./settings.ts";
import { formatDollars, Spending } from "./spending.ts";
import { wording } from "./wording.ts";

interface Breaker {
  kind: Failure["kind"];
  message: string;
  since: number;
  /** Unset: only the person can mend it. */
  until?: number;
  /** The wait that stands in for a reset time that had passed. It doubles while that goes on. */
  pause?: number;
}

export interface Hold {
  reason: "quota" | "sign_in" | "budget";
  /** Names this spell of holding, so that a chat is told of it once. */
  spell: string;
  text(language: Language): string;
  /** Only `/status` shows it. */
  quiet?: boolean;
}

const UNKNOWN_RESET = 3_600_000;
/** For a reset time that has passed: the two clocks differ, and asking again at once is futile. */
const LEAST_WAIT = 60_000;
const NEAR_LIMIT = 0.85;

export class Quota {
  readonly spending: Spending;
  readonly dailyBudget: number | undefined;
  readonly #kernel: Kernel;
  readonly #timezone: string;
  readonly #settings: Values<typeof settings>;
  readonly #breakers: Records<Breaker>;
  readonly #allowances: Records<Allowance>;
  readonly #told: Records<string>;

  constructor(
    { kernel, timezone }: Pick<Base, "kernel" | "timezone">,
    given: Values<typeof settings>,
  ) {
    this.#kernel = kernel;
    this.#timezone = timezone;
    this.#settings = given;
    this.dailyBudget = given.SPOTTER_DAILY_BUDGET;
    this.spending = new Spending(kernel, timezone);
    this.#breakers = kernel.records("breakers");
    this.#allowances = kernel.records("allowances");
    this.#told = kernel.records("holds-told");
  }

  trip(profile: string, { kind, message, resetsAt }: Failure): void {
    if (this.#breaker(profile)) return;
    const kernel = this.#kernel;
    const since = kernel.now();
    const reset = resetsAt ?? since + UNKNOWN_RESET;
    const last = this.#breakers.get(profile)?.pause ?? 0;
    const pause = reset > since ? undefined : Math.min(2 * last || LEAST_WAIT, UNKNOWN_RESET);
    const until = kind === "usage_limit" ? (pause ? since + pause : reset) : undefined;
    this.#breakers.set(profile, { kind, message, since, until, pause });
    const event = { source: "spotter", type: "spotter.quota.spent", trust: "owner" as const };
    if (until)
      kernel.events.record({
        ...event,
        key: `quota:${profile}:${since}`,
        payload: { profile, until },
      });
  }

  /** Lets the next run try. With `manual`, only breakers that no clock will close. */
  reset({ manual = false } = {}): boolean {
    const open = this.#breakers.entries().filter(([, { until }]) => !manual || until === undefined);
    for (const [profile] of open) this.#breakers.delete(profile);
    return open.length > 0;
  }

  /** Why this work cannot start on that profile now, if it cannot. */
  holdFor(work: Pick<Work, "priority" | "labels">, profile: string): Hold | undefined {
    const breaker = this.#breaker(profile);
    if (breaker) return this.#broken(profile, breaker);
    if (overBudget.of(work)) return undefined;
    const { SPOTTER_HOUSEKEEPING_BUDGET: cap } = this.#settings;
    const budget = (name: "reserve" | "housekeeping" | "nearLimit"): Hold => ({
      reason: "budget",
      spell: `${name} ${this.spending.day()}`,
      text: (language) => wording[language][name],
      quiet: name !== "reserve",
    });
    const daily = this.spentBudget();
    if (daily !== undefined) {
      const text = (language: Language): string =>
        wording[language].daily(formatDollars({ dollars: daily }));
      return { reason: "budget", spell: `daily ${this.spending.day()}`, text };
    }
    if (work.priority === "person") return undefined;
    if (this.#backgroundShare() <= 0) return budget("reserve");
    if (work.priority === "background") return undefined;
    if (this.spending.today("housekeeping").dollars >= cap) return budget("housekeeping");
    const isNear = this.allowances(profile).some(({ used = 0 }) => used >= NEAR_LIMIT);
    return isNear ? budget("nearLimit") : undefined;
  }

  /** The day's budget, once it is spent. */
  spentBudget(): number | undefined {
    const daily = this.dailyBudget;
    return daily !== undefined && this.spending.today().dollars >= daily ? daily : undefined;
  }

  /** The dollars that a run's next attempt may spend. */
  budgetFor(run: Run): number | undefined {
    const { SPOTTER_RUN_BUDGET, SPOTTER_HOUSEKEEPING_BUDGET } = this.#settings;
    const { SPOTTER_DAILY_BUDGET: daily = Infinity } = this.#settings;
    // Each time that a person lets it go on, it may spend as much again.
    const spent = Math.max((run.usage?.dollars ?? 0) - (budgetFrom.of(run) ?? 0), 0);
    const limits = [(run.budget ?? SPOTTER_RUN_BUDGET ?? Infinity) - spent];
    if (overBudget.of(run)) limits.push(daily - spent);
    else if (run.priority === "person") limits.push(daily - this.spending.today().dollars);
    else limits.push(this.#backgroundShare());
    if (run.priority === "housekeeping") {
      limits.push(SPOTTER_HOUSEKEEPING_BUDGET - this.spending.today("housekeeping").dollars);
    }
    const least = Math.min(...limits);
    return least === Infinity ? undefined : Math.max(least, 0.001);
  }

  /** Tells a chat why its work waits, unless it knows. */
  tell(hold: Hold, to: Address, run: Run, language: Language): void {
    if (hold.quiet || this.#told.get(chatOf(to)) === hold.spell) return;
    this.#told.set(chatOf(to), hold.spell);
    const buttons = [[{ label: wording[language].retry, command: "/retry" }]];
    const message = { text: hold.text(language), buttons };
    this.#kernel.outbox.post({
      to,
      message,
      run: run.id,
      unprompted: run.priority !== "person",
    });
  }

  /** The earliest time at which a breaker closes by itself. */
  nextReset(): number {
    const now = this.#kernel.now();
    const times = this.#breakers.values().map(({ until }) => until ?? Infinity);
    return Math.min(...times.filter((time) => time > now));
  }

  noteAllowance(profile: string, allowance: Allowance): void {
    this.#allowances.set(`${profile} ${allowance.window}`, allowance);
  }

  allowances(profile?: string): Allowance[] {
    const now = this.#kernel.now();
    const known = this.#allowances.values(profile === undefined ? "" : `${profile} `);
    return known.filter(({ resetsAt }) => (resetsAt ?? 0) > now);
  }

  openBreakers(): Hold[] {
    return this.#breakers
      .entries()
      .flatMap(([profile, breaker]) =>
        this.#breaker(profile) ? [this.#broken(profile, breaker)] : [],
      );
  }

  #breaker(profile: string): Breaker | undefined {
    const breaker = this.#breakers.get(profile);
    return (breaker?.until ?? Infinity) > this.#kernel.now() ? breaker : undefined;
  }

  #broken(profile: string, { kind, message, since, until }: Breaker): Hold {
    const timezone = this.#timezone;
    const text = (language: Language): string => {
      const words = wording[language];
      if (until)
        return words.limit(profile, `${formatTime(until, timezone)} (${literal(timezone)})`);
      return words[kind === "billing" ? "billing" : "signIn"](profile, message);
    };
    return { reason: until ? "quota" : "sign_in", spell: `${profile} ${since}`, text };
  }

  #backgroundShare(): number {
    const { SPOTTER_DAILY_BUDGET: daily, SPOTTER_BUDGET_RESERVE: reserve } = this.#settings;
    if (daily === undefined) return Infinity;
    return daily * (1 - reserve / 100) - this.spending.today().dollars;
  }
}
