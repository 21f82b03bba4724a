// Features keep their own state here, so that it shares the ledger's transactions and its replay.
// Values stay in the entries for ever: keep them small, and keep conversation text out.
import type { Ledger } from "./ledger.ts";
import { Table } from "./table.ts";

interface Row {
  id: number;
  collection: string;
  key: string;
  value: unknown;
}

export class Records<T> {
  readonly #table: Table<Row>;
  readonly #collection: string;

  constructor(ledger: Ledger, collection: string) {
    this.#table = new Table(ledger, "records");
    this.#collection = collection;
  }

  get(key: string): T | undefined {
    return this.#row(key)?.value as T | undefined;
  }

  /** Writing the value that is already there adds no entry. */
  set(key: string, value: T): T {
    const row = this.#row(key);
    if (!row) this.#table.insert("set", { collection: this.#collection, key, value });
    else if (JSON.stringify(row.value) !== JSON.stringify(value)) {
      this.#table.update(row.id, "set", { value });
    }
    return value;
  }

  delete(key: string): void {
    const row = this.#row(key);
    if (row) this.#table.remove(row.id);
  }

  /** The pairs whose keys begin with `prefix`, in the order of their keys. */
  entries(prefix = ""): [string, T][] {
    const range = "collection = ? AND key >= ? AND key < ? ORDER BY key";
    const rows = this.#table.select(range, this.#collection, prefix, `${prefix}\u{10ffff}`);
    return rows.map(({ key, value }) => [key, value as T]);
  }

  values(prefix = ""): T[] {
    return this.entries(prefix).map(([, value]) => value);
  }

  #row(key: string): Row | undefined {
    return this.#table.select("collection = ? AND key = ?", this.#collection, key)[0];
  }
}
