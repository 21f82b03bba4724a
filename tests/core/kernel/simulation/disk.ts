// A real SQLite database that can fill up, and whose writer can be killed on either side of a commit.
import { openDatabase, openLedger } from "../../../../adapters/host/sqlite/index.ts";
import type { Database } from "../../../../core/kernel/index.ts";

export class Disk {
  real = openLedger(":memory:");
  isFull = false;
  /** Set, the writer dies at its next commit. */
  doom: "before" | "after" | undefined;
  /** The writer runs on to the end of the step, in a transaction that `reopen` rolls back. */
  isCut = false;
  #hasWritten = false;
  readonly #statements = new Map();
  readonly #queries = new Set<string>();

  sql(text: string) {
    if (!this.#statements.has(text)) this.#statements.set(text, this.real.prepare(text));
    return this.#statements.get(text);
  }

  open(): Database {
    const { real } = this;
    return {
      get inTransaction() {
        return real.inTransaction;
      },
      exec: (text) => real.exec(text),
      prepare: (text) => {
        const statement = this.sql(text);
        if (text.includes("SELECT") && !text.startsWith("CREATE")) this.#queries.add(text);
        if (text === "COMMIT") return { run: () => this.#commit() };
        if (!text.startsWith("INSERT INTO entries")) return statement;
        return {
          run: (...values) => {
            this.#hasWritten = true;
            return statement.run(...values);
          },
        };
      },
    };
  }

  /** The gateway's queries that read a whole table, and so slow down as the ledger grows. */
  scans(): string[] {
    return [...this.#queries].filter((text) => {
      const values = (text.match(/\?/g) ?? []).map(() => 1);
      const plan = this.real.prepare(`EXPLAIN QUERY PLAN ${text}`).all(...values);
      return plan.some(({ detail }) => /^SCAN (?!CONSTANT|.*INDEX events_open)/.test(detail));
    });
  }

  /** Puts a backup in the ledger's place. */
  replace(backup: Buffer): void {
    this.real.close();
    this.real = openDatabase(backup);
    this.#statements.clear();
    this.#queries.clear();
  }

  reopen(): void {
    if (this.real.inTransaction) this.real.exec("ROLLBACK");
    [this.doom, this.isCut] = [undefined, false];
  }

  #commit(): void {
    const hasWritten = this.#hasWritten;
    this.#hasWritten = false;
    if (hasWritten && this.isFull) {
      throw Object.assign(new Error("database or disk is full"), { code: "SQLITE_FULL" });
    }
    this.isCut = hasWritten && this.doom !== undefined;
    if (!this.isCut) this.sql("COMMIT").run();
    else if (this.doom === "after") this.real.exec("COMMIT; BEGIN");
  }
}
