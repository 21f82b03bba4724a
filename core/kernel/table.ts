// A table's rows are the fold of their entries. Texts are the exception: they stay out of the
// entries, so that they can be erased.
import type { Ledger } from "./ledger.ts";
import type { Noun } from "./schema.ts";

type Document = Record<string, unknown>;
interface Row {
  id: number;
  doc: string;
  texts: string | null;
}

/** Fields of a text that say where or what it is. Erasing a word like "telegram" leaves them. */
const IDENTIFIERS = new Set(["id", "kind", "channel", "chat", "thread"]);

/** The kind of entry that ends a row. */
export const REMOVED = "removed";

/** Applies an entry's data to a document. `null` takes a field away. */
export function fold(document: Document, data: Document): Document {
  const fields = Object.entries({ ...document, ...data });
  return Object.fromEntries(fields.filter(([, value]) => value !== null));
}

export class Table<T extends { id: number }> {
  readonly #ledger: Ledger;
  readonly #noun: Noun;
  readonly #textFields: string[];
  /** SQL for the next id. Entries count, since a number may be taken by a row that is not there. */
  readonly #next: string;

  constructor(ledger: Ledger, noun: Noun, textFields: (keyof T & string)[] = []) {
    this.#ledger = ledger;
    this.#noun = noun;
    this.#textFields = textFields;
    this.#next = `1 + max(
      coalesce((SELECT max(id) FROM ${noun}), 0),
      coalesce((SELECT max(subject) FROM entries WHERE noun = '${noun}'), 0))`;
  }

  get(id: number): T | undefined {
    return this.select("id = ?", id)[0];
  }

  require(id: number): T {
    const row = this.get(id);
    if (!row) throw new Error(`The ledger has no number ${id} among its ${this.#noun}.`);
    return row;
  }

  /** `condition` is SQL of the kernel's own; outside values go in `values`. */
  select(condition: string, ...values: unknown[]): T[] {
    const from = `${this.#noun} LEFT JOIN ${this.#noun}_texts USING (id)`;
    const query = this.#ledger.sql(`SELECT id, doc, texts FROM ${from} WHERE ${condition}`);
    return (query.all(...values) as Row[]).map(({ id, doc, texts }) => ({
      id,
      ...JSON.parse(doc),
      ...JSON.parse(texts ?? "{}"),
    }));
  }

  count(condition: string, ...values: unknown[]): number {
    const query = this.#ledger.sql(`SELECT count(*) AS n FROM ${this.#noun} WHERE ${condition}`);
    return (query.get(...values) as { n: number }).n;
  }

  /** The id that the next row will get. */
  nextId(): number {
    return (this.#ledger.sql(`SELECT ${this.#next} AS id`).get() as { id: number }).id;
  }

  /** No later row gets this id, or a lower one. */
  numberAfter(id: number): void {
    if (id >= this.nextId())
      this.#ledger.together(() => this.#ledger.append(this.#noun, id, REMOVED, "{}"));
  }

  insert(kind: string, fields: Omit<T, "id">): T {
    const present = Object.entries(fields).filter(([, value]) => value != null);
    const [data, texts] = this.#separate(present);
    return this.#ledger.together(() => {
      const doc = JSON.stringify(data);
      const insert = this.#ledger.sql(
        `INSERT INTO ${this.#noun} (id, doc) VALUES (${this.#next}, ?)`,
      );
      const id = Number(insert.run(doc).lastInsertRowid);
      if (Object.keys(texts).length > 0) this.#writeTexts(id, texts);
      this.#ledger.append(this.#noun, id, kind, doc);
      return { id, ...data, ...texts } as T;
    });
  }

  /** A field given as `undefined` is taken away. */
  update(id: number, kind: string, patch: Partial<Omit<T, "id">>): T {
    const fields = Object.entries(patch).map(([name, value]) => [name, value ?? null] as const);
    const [data, texts] = this.#separate(fields);
    return this.#ledger.together(() => {
      const from = `${this.#noun} LEFT JOIN ${this.#noun}_texts USING (id)`;
      const row = this.#ledger.sql(`SELECT doc, texts FROM ${from} WHERE id = ?`).get(id) as Row;
      const doc = fold(JSON.parse(row.doc), data);
      const allTexts = fold(JSON.parse(row.texts ?? "{}"), texts);
      this.#ledger
        .sql(`UPDATE ${this.#noun} SET doc = ? WHERE id = ?`)
        .run(JSON.stringify(doc), id);
      if (Object.keys(texts).length > 0) this.#writeTexts(id, allTexts);
      this.#ledger.append(this.#noun, id, kind, JSON.stringify(data));
      return { id, ...doc, ...allTexts } as T;
    });
  }

  remove(id: number): void {
    this.#ledger.together(() => {
      this.#ledger.sql(`DELETE FROM ${this.#noun} WHERE id = ?`).run(id);
      this.#ledger.sql(`DELETE FROM ${this.#noun}_texts WHERE id = ?`).run(id);
      this.#ledger.append(this.#noun, id, REMOVED, "{}");
    });
  }

  /** Rewrites the strings in texts that contain `hint`, in any ASCII case. Gives the ids changed. */
  erase(hint: string, rewrite: (text: string) => string): number[] {
    const query = `SELECT id, texts FROM ${this.#noun}_texts WHERE instr(lower(texts), lower(?))`;
    const rows = this.#ledger.sql(query).all(JSON.stringify(hint).slice(1, -1)) as Row[];
    const reviver = (key: string, value: unknown): unknown =>
      typeof value === "string" && !IDENTIFIERS.has(key) ? rewrite(value) : value;
    return this.#ledger.together(() =>
      rows.flatMap(({ id, texts }) => {
        const erased = JSON.parse(texts ?? "{}", reviver);
        if (JSON.stringify(erased) === texts) return [];
        this.#writeTexts(id, erased);
        this.#ledger.append(this.#noun, id, "erased", "{}");
        return [id];
      }),
    );
  }

  #separate(fields: (readonly [string, unknown])[]): [Document, Document] {
    const [data, texts]: [Document, Document] = [{}, {}];
    for (const [name, value] of fields)
      (this.#textFields.includes(name) ? texts : data)[name] = value;
    return [data, texts];
  }

  #writeTexts(id: number, texts: Document): void {
    const write = `INSERT OR REPLACE INTO ${this.#noun}_texts (id, texts) VALUES (?, ?)`;
    this.#ledger.sql(write).run(id, JSON.stringify(texts));
  }
}
