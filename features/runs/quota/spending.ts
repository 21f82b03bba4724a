// Running totals by day, so that a budget check and /usage cost the same with any history.
import type { Kernel, Records, Run, Usage } from "../../../core/kernel/index.ts";
import { formatDay } from "../../../core/ports/wording.ts";

export interface Total {
  dollars: number;
  runs: number;
  estimated?: boolean;
  guessed?: number;
}

const DAY = 86_400_000;
const NOTHING: Total = { dollars: 0, runs: 0 };

function add(one: Total, other: Total): Total {
  const estimated = one.estimated || other.estimated;
  const guessed = one.guessed === undefined ? other.guessed : one.guessed + (other.guessed ?? 0);
  return { dollars: one.dollars + other.dollars, runs: one.runs + other.runs, estimated, guessed };
}

/** `$?` stands for work whose price is unknown. */
export function formatDollars({ dollars, estimated, guessed }: Omit<Total, "runs">): string {
  const known = dollars - (guessed ?? 0);
  const figure = `${estimated ? "~" : ""}$${known.toFixed(3)}`;
  if (guessed === undefined) return figure;
  return known < 0.0005 ? "$?" : `${figure} + $?`;
}

/** Scopes are `all`, `housekeeping`, `conversation:KEY` and `rule:NAME`. */
export class Spending {
  readonly #totals: Records<Total>;
  readonly #today: (daysAgo?: number) => string;

  constructor(kernel: Kernel, timezone: string) {
    this.#totals = kernel.records("spending");
    this.#today = (daysAgo = 0) => {
      const noon = Date.parse(`${formatDay(kernel.now(), timezone)}T12:00Z`);
      return new Date(noon - daysAgo * DAY).toISOString().slice(0, 10);
    };
  }

  day(): string {
    return this.#today();
  }

  record(run: Run, { dollars, estimated, guessed }: Usage): void {
    const scopes = [
      "all",
      run.priority === "housekeeping" && "housekeeping",
      run.rule ? `rule:${run.rule.name}` : run.conversation && `conversation:${run.conversation}`,
    ];
    const spent = { dollars, estimated, guessed, runs: run.attempts > 1 ? 0 : 1 };
    for (const scope of scopes.filter(Boolean)) {
      const key = `${this.#today()} ${scope}`;
      this.#totals.set(key, add(this.#totals.get(key) ?? NOTHING, spent));
    }
  }

  today(scope = "all"): Total {
    return this.#totals.get(`${this.#today()} ${scope}`) ?? NOTHING;
  }

  /** Oldest first, today last. */
  byDay(days: number, scope = "all"): (Total & { day: string })[] {
    return this.#lastDays(days).map((day) => ({
      day,
      ...(this.#totals.get(`${day} ${scope}`) ?? NOTHING),
    }));
  }

  /** Costliest first. */
  byScope(days: number, kind: "conversation" | "rule"): (Total & { name: string })[] {
    const sums = new Map<string, Total>();
    for (const day of this.#lastDays(days)) {
      const prefix = `${day} ${kind}:`;
      for (const [key, total] of this.#totals.entries(prefix)) {
        const name = key.slice(prefix.length);
        sums.set(name, add(sums.get(name) ?? NOTHING, total));
      }
    }
    return [...sums]
      .map(([name, total]) => ({ name, ...total }))
      .sort((a, b) => b.dollars - a.dollars);
  }

  #lastDays(days: number): string[] {
    return Array.from({ length: days }, (_, index) => this.#today(days - 1 - index));
  }
}
