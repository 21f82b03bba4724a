// An event is stored once, and what it starts is decided in the same transaction.
import type { Ledger } from "./ledger.ts";
import type { Event, EventDraft, RunDraft } from "./nouns.ts";
import { lesserTrust } from "./rights.ts";
import { MAX_HOPS, type Runs } from "./runs.ts";
import { Table } from "./table.ts";

export type Arrival = Omit<Event, "id" | "state" | "runs" | "outcome">;

export interface Rule {
  name: string;
  version: string;
  /** An event joins the rule's run that has not begun yet, in place of starting another. */
  merges?: boolean;
  /** Work to start, the reason for starting none, or nothing if it does not match. No effects. */
  decide(event: Arrival): RunDraft | string | undefined;
}

export interface Receipt {
  id: number;
  duplicate: boolean;
}

/** The runs that earlier events of one batch have joined. No run can begin within a batch. */
type Joined = Map<string, number>;

interface Waiter {
  draft: EventDraft;
  resolve(receipt: Receipt): void;
  reject(error: unknown): void;
}

export class Events {
  readonly table: Table<Event>;
  readonly #ledger: Ledger;
  readonly #runs: Runs;
  readonly #soon: (task: () => void) => void;
  readonly #rules = new Map<string, Rule[]>();
  #batch: Waiter[] = [];

  constructor(ledger: Ledger, runs: Runs, soon: (task: () => void) => void) {
    this.table = new Table(ledger, "events", ["payload"]);
    this.#ledger = ledger;
    this.#runs = runs;
    this.#soon = soon;
  }

  /** Replaces the rules that `owner` gave before. */
  setRules(owner: string, rules: Rule[]): void {
    this.#rules.set(owner, rules);
  }

  /** Resolves once the event is on disk. Events that arrive together share one commit. */
  accept(draft: EventDraft): Promise<Receipt> {
    return new Promise((resolve, reject) => {
      if (this.#batch.push({ draft, resolve, reject }) === 1) this.#soon(() => this.#commit());
    });
  }

  /** Stores an event at once, as part of the open transaction if there is one. */
  record(draft: EventDraft): Receipt {
    return this.#record(draft, new Map());
  }

  #record(draft: EventDraft, joined: Joined): Receipt {
    return this.#ledger.together(() => {
      const known = this.#ledger.sql("SELECT id FROM events WHERE source = ? AND key = ?");
      const row = known.get(draft.source, draft.key) as { id: number } | undefined;
      if (row) return { id: row.id, duplicate: true };
      const cause = draft.cause === undefined ? undefined : this.#runs.get(draft.cause);
      const trust = lesserTrust(draft.trust, cause?.trust ?? "owner");
      const arrival = { ...draft, trust, at: this.#ledger.now(), hops: cause ? cause.hops + 1 : 0 };
      const fate = draft.inbox
        ? { state: "pending" as const, runs: [] }
        : { state: "settled" as const, ...this.#route(arrival, cause?.chain, joined) };
      return { id: this.table.insert("stored", { ...arrival, ...fate }).id, duplicate: false };
    });
  }

  get(id: number): Event | undefined {
    return this.table.get(id);
  }

  find(source: string, key: string): Event | undefined {
    return this.table.select("source = ? AND key = ?", source, key)[0];
  }

  /** The events that no feature has settled yet, oldest first. */
  inbox(): Event[] {
    return this.table.select("state != 'settled' ORDER BY id");
  }

  /** Marks an event whose handling may have effects, so that a crash does not repeat them. */
  claim(id: number): void {
    this.table.update(id, "claimed", { state: "claimed" });
  }

  settle(id: number, fate: { runs?: number[]; outcome?: string; payload?: unknown }): void {
    this.table.update(id, "settled", { ...fate, state: "settled" });
  }

  /** The events that started or joined a run, oldest first. */
  behind(run: number, { after = 0, limit = -1 } = {}): Event[] {
    const ids = "SELECT event FROM causes WHERE run = ? AND event > ? ORDER BY event LIMIT ?";
    return this.table.select(`id IN (${ids}) ORDER BY id`, run, after, limit);
  }

  countBehind(run: number): number {
    const query = this.#ledger.sql("SELECT count(*) AS n FROM causes WHERE run = ?");
    return (query.get(run) as { n: number }).n;
  }

  recent(limit: number): Event[] {
    return this.table.select("true ORDER BY id DESC LIMIT ?", limit);
  }

  #commit(): void {
    const batch = this.#batch;
    this.#batch = [];
    try {
      const joined: Joined = new Map();
      const receipts = this.#ledger.transaction(() =>
        batch.map(({ draft }) => this.#record(draft, joined)),
      );
      for (const [index, receipt] of receipts.entries()) batch[index]?.resolve(receipt);
    } catch {
      // One event must not sink the others: each is tried alone, and hears its own error.
      for (const { draft, resolve, reject } of batch) {
        try {
          resolve(this.record(draft));
        } catch (error) {
          reject(error);
        }
      }
    }
  }

  #route(
    event: Arrival,
    chain: number | undefined,
    joined: Joined,
  ): Pick<Event, "runs" | "outcome"> {
    const runs: number[] = [];
    const reasons: string[] = [];
    for (const rule of [...this.#rules.values()].flat()) {
      let decision = rule.decide(event);
      if (decision === undefined) continue;
      if (event.hops > MAX_HOPS) decision = `the chain of events is longer than ${MAX_HOPS} hops`;
      if (typeof decision === "string") {
        reasons.push(`${rule.name}: ${decision}`);
        continue;
      }
      const trust = lesserTrust(decision.trust, event.trust);
      const draft = { ...decision, trust, rule: { name: rule.name, version: rule.version } };
      const key = `${event.hops}\0${trust}\0${rule.name}\0${draft.lane}`;
      const open = rule.merges
        ? (joined.get(key) ?? this.#runs.join(draft, event.hops))
        : undefined;
      if (open) joined.set(key, open);
      runs.push(open ?? this.#runs.enqueue(draft, { hops: event.hops, chain }).id);
    }
    if (runs.length + reasons.length === 0) reasons.push("no rule matches it");
    return { runs, outcome: reasons.join("; ") || undefined };
  }
}
