// The search index: a copy that can be thrown away. A query ranks a bounded number of passages,
// however common its words are, and never one that lies outside the asker's scope.
import { createHash } from "node:crypto";
import type { Database } from "../../../core/kernel/index.ts";
import type { Passage } from "./passages.ts";
import { indexTerms } from "./terms.ts";

type Statement = ReturnType<Database["prepare"]>;

export interface IndexDatabase extends Database {
  close(): unknown;
}

/** A note, by its path, or a run, as `run N`. */
export interface Source {
  name: string;
  at: number;
  /** The account whose conversation it is. */
  account?: string;
  /** Besides the owner, who finds it: accounts, or names for several. */
  scopes: string[];
  outside: boolean;
}

export interface Row {
  source: string;
  text: string;
  at: number;
  line: number | null;
  speaker: Passage["speaker"] | null;
  account: string | null;
  outside: number;
  score: number;
}

/** Notes are numbered from here, above all messages, so that they count as the newest. */
const FIRST_NOTE = 2 ** 31;
/** How many passages a query ranks at most. Ranking is what takes the time. */
const CANDIDATES = 4000;
const RANKED = 80;

const SCHEMA = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
  PRAGMA cache_size = -8000;
  CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, text TEXT NOT NULL, at INTEGER NOT NULL,
    line INTEGER, speaker TEXT, account TEXT, outside INTEGER NOT NULL);
  CREATE INDEX IF NOT EXISTS passages_by_source ON passages (source);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (
    words, content = '', contentless_delete = 1, tokenize = 'porter ascii');
  CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;`;

/** No text or query yields this term, since `§` is not a letter. */
function scopeTerm(scope: string): string {
  return `§${createHash("sha256").update(scope).digest("hex").slice(0, 24)}0`;
}

export class SearchIndex {
  readonly #database: IndexDatabase;
  readonly #statements = new Map<string, Statement>();

  constructor(database: IndexDatabase) {
    this.#database = database;
    try {
      database.exec(SCHEMA);
    } catch (error) {
      database.close();
      throw error;
    }
  }

  transaction<T>(work: () => T): T {
    this.#database.exec("BEGIN IMMEDIATE");
    try {
      const result = work();
      this.#database.exec("COMMIT");
      return result;
    } finally {
      if (this.#database.inTransaction) this.#database.exec("ROLLBACK");
    }
  }

  /** Marks say how far the index has got. These are the ones whose names begin with `prefix`. */
  marks(prefix: string): Map<string, string> {
    const query = this.#sql("SELECT name, value FROM marks WHERE name >= ? AND name < ?");
    const rows = query.all(prefix, `${prefix}\u{10ffff}`) as { name: string; value: string }[];
    return new Map(rows.map(({ name, value }) => [name, value]));
  }

  mark(name: string, value: string | undefined): void {
    if (value === undefined) this.#sql("DELETE FROM marks WHERE name = ?").run(name);
    else this.#sql("INSERT OR REPLACE INTO marks VALUES (?, ?)").run(name, value);
  }

  add({ name, at, account, scopes, outside }: Source, passages: Passage[]): void {
    const last = this.#sql("SELECT max(id) AS id FROM passages WHERE id >= ? AND id < ?");
    const insert = this.#sql("INSERT INTO passages VALUES (?, ?, ?, ?, ?, ?, ?, ?)");
    const first = name.startsWith("run ") ? 0 : FIRST_NOTE;
    let id = (last.get(first, first + FIRST_NOTE) as { id: number | null }).id ?? first;
    for (const { text, context = "", line, speaker } of passages) {
      id += 1;
      insert.run(id, name, text, at, line, speaker, account, Number(outside));
      const words = `${indexTerms(`${text} ${context}`)} ${scopes.map(scopeTerm).join(" ")}`;
      this.#sql("INSERT INTO terms (rowid, words) VALUES (?, ?)").run(BigInt(id), words);
    }
  }

  remove(source: string): void {
    const ids = "SELECT id FROM passages WHERE source = ?";
    this.#sql(`DELETE FROM terms WHERE rowid IN (${ids})`).run(source);
    this.#sql("DELETE FROM passages WHERE source = ?").run(source);
  }

  /** The sources with a passage that fits. It reads them all. */
  sourcesWhere(fits: (text: string) => boolean): Set<string> {
    const found = new Set<string>();
    for (const row of this.#sql("SELECT source, text FROM passages").iterate()) {
      if (fits((row as Row).text)) found.add((row as Row).source);
    }
    return found;
  }

  /** Rewrites the files, so that what was removed is not in them any more. */
  scrub(): void {
    this.#database.exec("INSERT INTO terms (terms) VALUES ('optimize')");
    this.#database.exec("PRAGMA wal_checkpoint(TRUNCATE)");
  }

  /** The best passages by BM25, among the newest for each term and for all terms together. */
  best(terms: string[], within: string[] | undefined): Row[] {
    const scope = within ? ` AND (${within.map((it) => `"${scopeTerm(it)}"`).join(" OR ")})` : "";
    const newest = this.#sql(`
      SELECT json_group_array(rowid) AS ids FROM (
        SELECT rowid FROM terms WHERE terms MATCH ? ORDER BY rowid DESC LIMIT ?)`);
    const share = Math.floor(CANDIDATES / (terms.length + 1));
    const idsOf = (match: string): number[] =>
      JSON.parse((newest.get(`(${match})${scope}`, share) as { ids: string }).ids);
    const found = terms
      .map((term) => {
        const exact = { match: `"${term}"`, ids: idsOf(`"${term}"`) };
        // A word that is hardly there may be the start of one that is: postgres, postgresql.
        if (exact.ids.length > 2 || term.length < 4) return exact;
        return { match: `"${term}"*`, ids: idsOf(`"${term}"*`) };
      })
      .filter(({ ids }) => ids.length > 0);
    if (found.length === 0) return [];
    const matches = found.map(({ match }) => match);
    const together = found.length > 1 ? idsOf(matches.join(" AND ")) : [];
    const candidates = JSON.stringify([together, ...found.map(({ ids }) => ids)].flat());
    return this.#sql(`
      SELECT passages.*, score FROM (
        SELECT rowid AS id, -bm25(terms) AS score FROM terms
        WHERE terms MATCH ? AND +rowid IN (SELECT value FROM json_each(?))
        ORDER BY score DESC, rowid DESC LIMIT ${RANKED}
      ) JOIN passages USING (id)`).all(matches.join(" OR "), candidates) as Row[];
  }

  close(): void {
    this.#database.close();
  }

  #sql(text: string): Statement {
    const statement = this.#statements.get(text) ?? this.#database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }
}
