// State changes only together with an entry that says how, in one transaction. Listeners hear of a
// change only after it is on disk.
import type { Entry } from "./nouns.ts";
import type { Database, Noun, Statement } from "./schema.ts";

export interface Change {
  noun: Noun;
  kind: string;
  subject: number;
}

export class Ledger {
  readonly #database: Database;
  readonly #statements = new Map<string, Statement>();
  readonly #listeners = new Set<(changes: Change[]) => void>();
  #changes: Change[] = [];
  readonly now: () => number;

  constructor(database: Database, now: () => number) {
    this.#database = database;
    this.now = now;
  }

  sql(text: string): Statement {
    const statement = this.#statements.get(text) ?? this.#database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }

  /** All of `work` is stored or none of it, also when nested. `work` must be synchronous. */
  transaction<T>(work: () => T): T {
    const nested = this.#database.inTransaction;
    const known = this.#changes.length;
    this.sql(nested ? "SAVEPOINT step" : "BEGIN IMMEDIATE").run();
    let result: T;
    try {
      result = work();
      this.sql(nested ? "RELEASE step" : "COMMIT").run();
    } catch (error) {
      this.#changes.length = known;
      // On a full disk SQLite may have rolled back already.
      if (this.#database.inTransaction) {
        this.#database.exec(nested ? "ROLLBACK TO step; RELEASE step" : "ROLLBACK");
      }
      throw error;
    }
    if (!nested) this.#announce();
    return result;
  }

  /** Like `transaction`, but joins an open one: for work whose failure ends that one too. */
  together<T>(work: () => T): T {
    return this.#database.inTransaction ? work() : this.transaction(work);
  }

  append(noun: Noun, subject: number, kind: string, data: string): void {
    const insert = "INSERT INTO entries (at, kind, noun, subject, data) VALUES (?, ?, ?, ?, ?)";
    this.sql(insert).run(this.now(), kind, noun, subject, data);
    this.#changes.push({ noun, kind, subject });
  }

  history(noun: Noun, subject: number): Entry[] {
    const query = "SELECT * FROM entries WHERE noun = ? AND subject = ? ORDER BY seq";
    const rows = this.sql(query).all(noun, subject) as (Omit<Entry, "data"> & { data: string })[];
    return rows.map((row) => ({ ...row, data: JSON.parse(row.data) }));
  }

  /** Calls `listener` after each commit. It must not throw. Returns the way to stop. */
  listen(listener: (changes: Change[]) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  #announce(): void {
    const changes = this.#changes;
    this.#changes = [];
    if (changes.length > 0) for (const listener of [...this.#listeners]) listener(changes);
  }
}
