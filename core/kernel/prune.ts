// The only way in which entries leave the ledger. A row goes together with all of its entries, or
// entries give way to their own fold, so a replay stays equal. What may go is the caller's choice.
import type { Ledger } from "./ledger.ts";
import type { Entry, Event, Run } from "./nouns.ts";
import type { Noun } from "./schema.ts";
import { fold, REMOVED } from "./table.ts";

type StoredEntry = Omit<Entry, "data"> & { data: string };

const MOST_FOLDED = 1000;
const MEGABYTE = 2 ** 20;
/** Rewriting the file holds up the gateway, for some seconds at this size. */
const MOST_REWRITTEN = 512 * MEGABYTE;
const LEAST_FREED = 64 * MEGABYTE;

export class Pruner {
  readonly #ledger: Ledger;
  #step: "none" | "guarded" | "open" = "none";

  constructor(ledger: Ledger) {
    this.#ledger = ledger;
  }

  /** One transaction, within which alone entries can be deleted. */
  step<T>(work: () => T): T {
    this.#step = "guarded";
    try {
      return this.#ledger.transaction(() => {
        // No migration makes it: a release on probation must not wait for an index over a year.
        this.#run(`CREATE INDEX IF NOT EXISTS events_by_cause ON events (doc ->> 'cause')
          WHERE doc ->> 'cause' IS NOT NULL`);
        const result = work();
        if (this.#step === "open") {
          this.#run(`CREATE TRIGGER entries_remain BEFORE DELETE ON entries
            BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END`);
        }
        return result;
      });
    } finally {
      this.#step = "none";
    }
  }

  /** Newest first, without their texts, which may be large. */
  runsBefore(id: number, limit: number): Run[] {
    return this.#documents("runs", "id < ? ORDER BY id DESC LIMIT ?", id, limit);
  }

  /** Oldest first, without their payloads. */
  eventsAfter(id: number, limit: number): Event[] {
    return this.#documents("events", "id > ? ORDER BY id LIMIT ?", id, limit);
  }

  /** The runs that have not ended, or may be taken up again, without their texts. */
  unfinishedRuns(): Run[] {
    const states = "'queued', 'running', 'waiting', 'held', 'failed', 'interrupted'";
    return this.#documents("runs", `state IN (${states})`);
  }

  /** Those of the event's runs that are still there, without their texts. */
  runsOf({ runs }: Event): Run[] {
    return runs.flatMap((id) => this.#documents<Run>("runs", "id = ?", id));
  }

  /** The id of the oldest among a rule's newest runs. */
  oldestOfNewest(rule: string, count: number): number {
    const query = "SELECT id FROM runs WHERE rule = ? ORDER BY id DESC LIMIT 1 OFFSET ?";
    return (this.#ledger.sql(query).get(rule, count - 1) as { id: number } | undefined)?.id ?? 0;
  }

  /** Whether a letter, a question, another run or a feature's event came of the run. */
  hasSequel(run: number): boolean {
    const places = [
      "letters WHERE run",
      "questions WHERE run",
      "runs WHERE parent",
      "runs WHERE continues",
      "runs WHERE doc ->> 'joined'",
    ];
    if (places.some((it) => this.#ledger.sql(`SELECT 1 FROM ${it} = ?`).get(run))) return true;
    return this.eventsCausedBy(run).some((event) => event.inbox || this.runsOf(event).length > 0);
  }

  /** Without their payloads. Only within a step, which makes the index. */
  eventsCausedBy(run: number): Event[] {
    return this.#documents("events", "doc ->> 'cause' = ?", run);
  }

  removeRun(id: number): void {
    if (this.#isNewest("runs", id)) return;
    for (const call of this.#documents("calls", "run = ?", id)) this.#remove("calls", call.id);
    this.#run("DELETE FROM causes WHERE run = ?", id);
    this.#remove("runs", id);
  }

  removeEvent(id: number): void {
    if (!this.#isNewest("events", id)) this.#remove("events", id);
  }

  removePayload(event: number): void {
    this.#run("DELETE FROM events_texts WHERE id = ?", event);
  }

  /** Leaves what is needed to know a repeat. */
  keepOnlyKey({ id, source, key, type, trust, at, state }: Event, outcome: string): void {
    const doc = JSON.stringify({ source, key, type, trust, at, state, hops: 0, runs: [], outcome });
    this.removePayload(id);
    this.#run("UPDATE events SET doc = ? WHERE id = ?", doc, id);
    this.#replace("events", id, this.#entries("events", id), doc);
  }

  /** The ids of records, also of deleted ones. */
  recordsAfter(id: number, limit: number): number[] {
    const query = `SELECT DISTINCT subject FROM entries WHERE noun = 'records' AND subject > ?
      ORDER BY subject LIMIT ?`;
    const rows = this.#ledger.sql(query).all(id, limit) as { subject: number }[];
    return rows.map(({ subject }) => subject);
  }

  /** Makes one of the record's entries from before that time. Says whether there may be more. */
  foldRecord(id: number, before: number): boolean {
    if ((this.#entries("records", id, 2)[1]?.at ?? before) >= before) return false;
    const entries = this.#entries("records", id, MOST_FOLDED);
    const firstKept = entries.findIndex(({ at }) => at >= before);
    const old = firstKept < 0 ? entries : entries.slice(0, firstKept);
    const document = old.reduce<Record<string, unknown> | undefined>(
      (sum, { kind, data }) => (kind === REMOVED ? undefined : fold(sum ?? {}, JSON.parse(data))),
      undefined,
    );
    this.#replace("records", id, old, JSON.stringify(document));
    return old.length === MOST_FOLDED;
  }

  /** Freed pages are used again. They go back to the disk once they are most of the file. */
  shrink(): void {
    const read = (name: string): number =>
      (this.#ledger.sql(`PRAGMA ${name}`).get() as Record<string, number>)[name] ?? 0;
    const free = read("freelist_count") * read("page_size");
    const used = read("page_count") * read("page_size") - free;
    if (free < Math.max(used, LEAST_FREED) || used > MOST_REWRITTEN) return;
    this.#run("VACUUM");
    this.#ledger.sql("PRAGMA wal_checkpoint(TRUNCATE)").get();
  }

  /** It stays, so that its number is not given out again. */
  #isNewest(noun: Noun, id: number): boolean {
    return !this.#ledger.sql(`SELECT 1 FROM ${noun} WHERE id > ?`).get(id);
  }

  #documents<T = { id: number }>(noun: Noun, condition: string, ...values: unknown[]): T[] {
    const rows = this.#ledger.sql(`SELECT id, doc FROM ${noun} WHERE ${condition}`).all(...values);
    return (rows as { id: number; doc: string }[]).map(({ id, doc }) => ({
      id,
      ...JSON.parse(doc),
    }));
  }

  #entries(noun: Noun, id: number, limit = -1): StoredEntry[] {
    const query = "SELECT * FROM entries WHERE noun = ? AND subject = ? ORDER BY seq LIMIT ?";
    return this.#ledger.sql(query).all(noun, id, limit) as StoredEntry[];
  }

  #remove(noun: Noun, id: number): void {
    this.#deleteEntries(noun, id, Number.MAX_SAFE_INTEGER);
    this.#run(`DELETE FROM ${noun} WHERE id = ?`, id);
    this.#run(`DELETE FROM ${noun}_texts WHERE id = ?`, id);
  }

  /** `entries` are the row's first ones. The fold has the place and the time of the first of them. */
  #replace(noun: Noun, id: number, entries: StoredEntry[], data: string | undefined): void {
    const [first, last] = [entries[0], entries.at(-1)];
    if (!first || !last) return;
    this.#deleteEntries(noun, id, last.seq);
    const insert =
      "INSERT INTO entries (seq, at, kind, noun, subject, data) VALUES (?, ?, 'folded', ?, ?, ?)";
    if (data) this.#run(insert, first.seq, first.at, noun, id, data);
  }

  #deleteEntries(noun: Noun, id: number, until: number): void {
    if (this.#step === "guarded") {
      this.#run("DROP TRIGGER IF EXISTS entries_remain");
      this.#step = "open";
    }
    this.#run("DELETE FROM entries WHERE noun = ? AND subject = ? AND seq <= ?", noun, id, until);
  }

  #run(text: string, ...values: unknown[]): void {
    this.#ledger.sql(text).run(...values);
  }
}
