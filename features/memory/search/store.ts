// The search index: a copy that can be thrown away. Every read is bounded, however common a word
// is, and none gives a passage that lies outside the asker's scope.
import type { Database } from "../../../core/kernel/index.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { dayTerms } from "./dates.ts";
import type { Passage } from "./passages.ts";
import { indexTerms } from "./terms.ts";

type Statement = ReturnType<Database["prepare"]>;

export interface IndexDatabase extends Database {
  close(): unknown;
}

/** A note, by its path, or a run, as `run N`. */
export interface Source {
  name: string;
  /** Passages of one thread follow each other: a note's, or those of a conversation's runs. */
  thread: string;
  /** Its order in the thread. */
  turn: number;
  at: number;
  day: string;
  /** The folder that a run worked in, unless that was the workspace. */
  project?: string;
  /** The account whose conversation it is. */
  account?: string;
  /** Besides the owner, who finds it: accounts, or names for several. */
  scopes: string[];
  outside: boolean;
}

export interface Row {
  id: number;
  source: string;
  thread: string;
  place: number;
  goesOn: number;
  text: string;
  /** Its terms, with a space before and after each. */
  words: string;
  at: number;
  day: string;
  line: number | null;
  speaker: Passage["speaker"] | null;
  account: string | null;
  project: string | null;
  outside: number;
}

/** What a search may find. Without scopes, everything. Both days are included. */
export interface Bounds {
  scopes?: string[];
  since?: string;
  until?: string;
}

/** The newest passages that hold some terms, and an estimate of how many do in all. */
export interface Holders {
  ids: number[];
  count: number;
}

/** Notes are numbered from here, above all messages, so that they count as the newest. */
const FIRST_NOTE = 2 ** 31;
const PLACES_IN_A_TURN = 2 ** 20;
/** SQLite prepares a statement anew each time if its limit is a bare parameter. */
const LIMIT = "LIMIT :most + 0";
const IN_SCOPE = `(:scopes IS NULL OR EXISTS (
  SELECT 1 FROM json_each(:scopes) WHERE instr(words, value)))`;

const SCHEMA = `
  PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA secure_delete = ON;
  PRAGMA cache_size = -8000;
  CREATE TABLE IF NOT EXISTS passages (
    id INTEGER PRIMARY KEY, source TEXT NOT NULL, thread TEXT NOT NULL, place INTEGER NOT NULL,
    goesOn INTEGER NOT NULL, at INTEGER NOT NULL, day TEXT NOT NULL, line INTEGER, speaker TEXT,
    account TEXT, project TEXT, outside INTEGER NOT NULL, text TEXT NOT NULL, words TEXT NOT NULL);
  CREATE INDEX IF NOT EXISTS passages_by_source ON passages (source);
  CREATE INDEX IF NOT EXISTS passages_by_thread ON passages (thread, place);
  CREATE INDEX IF NOT EXISTS passages_by_day ON passages (day);
  CREATE VIRTUAL TABLE IF NOT EXISTS terms USING fts5 (
    words, content = '', contentless_delete = 1, detail = none, tokenize = 'ascii');
  CREATE TABLE IF NOT EXISTS marks (name TEXT PRIMARY KEY, value TEXT NOT NULL) WITHOUT ROWID;`;

/** No text or query yields this term, since `§` is not a letter. */
function scopeTerm(scope: string): string {
  return `§${sha256(scope, 24)}0`;
}

function parametersOf({ scopes, since = "", until = "9999-12-31" }: Bounds) {
  return { scopes: scopes ? JSON.stringify(scopes.map(scopeTerm)) : null, since, until };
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

  add(source: Source, passages: Passage[]): void {
    const { name, thread, turn, at, day, account, project, scopes, outside } = source;
    const insert = this.#sql(`INSERT INTO passages VALUES (?${", ?".repeat(13)})`);
    const common = [...dayTerms(day), ...scopes.map(scopeTerm)].join(" ");
    const last = this.#lastId(name.startsWith("run ") ? 0 : FIRST_NOTE);
    for (const [index, { text, context = "", line, speaker, goesOn }] of passages.entries()) {
      const [id, place] = [last + index + 1, turn * PLACES_IN_A_TURN + index];
      const words = ` ${indexTerms(`${text} ${context}`)} ${common} `;
      const about = [at, day, line, speaker, account, project, Number(outside)];
      insert.run(id, name, thread, place, goesOn ? 1 : 0, ...about, text, words);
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

  /** How many passages there are, and a lookup of terms among them. A term may end in `*`. */
  lookup(bounds: Bounds): { total: number; holders(terms: string[], most: number): Holders } {
    const { scopes, since, until } = parametersOf(bounds);
    const quote = (term: string): string => term.replace(/[^*]+/, '"$&"');
    const scope = scopes && `(${bounds.scopes?.map(scopeTerm).map(quote).join(" OR ")})`;
    const isDated = Boolean(bounds.since || bounds.until);
    const newest = this.#sql(`
      SELECT json_group_array(id) AS ids FROM (
        SELECT terms.rowid AS id FROM terms
        ${isDated ? "CROSS JOIN passages ON id = terms.rowid AND day BETWEEN :since AND :until" : ""}
        WHERE terms MATCH :match AND terms.rowid BETWEEN :first AND :last
        ORDER BY terms.rowid DESC ${LIMIT})`);
    const ranges = isDated ? this.#rangesOf(since, until) : [{ first: 0, last: 2 * FIRST_NOTE }];
    const messages = this.#lastId(0);
    const notes = this.#sql("SELECT count(*) AS count FROM passages WHERE id > ?").get(FIRST_NOTE);
    const total = messages + (notes as { count: number }).count;
    const holders = (terms: string[], most: number): Holders => {
      const match = [...terms.map(quote), ...(scope ? [scope] : [])].join(" AND ");
      const ids = ranges.flatMap(({ first, last }): number[] => {
        const range = { first: BigInt(first), last: BigInt(last) };
        return JSON.parse(
          (newest.get({ match, most, since, until, ...range }) as { ids: string }).ids,
        );
      });
      if (ids.length < most) return { ids, count: ids.length };
      const older = Math.min(ids.at(-1) ?? 0, messages);
      return { ids, count: Math.min(total, (ids.length * total) / (total - older + 1)) };
    };
    return { total, holders };
  }

  get(id: number): Row {
    return this.#sql("SELECT * FROM passages WHERE id = ?").get(id) as Row;
  }

  /** The nearest passages before (-1) or after (1), nearest first. `starts` skips later parts. */
  beside(row: Row, side: -1 | 1, most: number, bounds: Bounds, starts = false): Row[] {
    const [sign, order] = side < 0 ? ["<", "DESC"] : [">", "ASC"];
    return this.#sql(`
      SELECT * FROM passages WHERE thread = :thread AND place ${sign} :place AND ${IN_SCOPE}
      ${starts ? "AND NOT goesOn" : ""} ORDER BY place ${order} ${LIMIT}
    `).all({ thread: row.thread, place: row.place, most, ...parametersOf(bounds) }) as Row[];
  }

  /** A source's first passage at that line or after it. */
  firstOf(source: string, line: number, bounds: Bounds): Row | undefined {
    return this.#sql(`
      SELECT * FROM passages WHERE source = :source AND ifnull(line, :line) >= :line AND ${IN_SCOPE}
      ORDER BY id LIMIT 1`).get({ source, line, ...parametersOf(bounds) }) as Row | undefined;
  }

  /** The messages and entries of a period, from its first day on, or else back from its last. */
  during(bounds: Bounds, most: number): Row[] {
    const order = bounds.since ? "ASC" : "DESC";
    return this.#sql(`
      SELECT * FROM passages WHERE day BETWEEN :since AND :until AND NOT goesOn AND ${IN_SCOPE}
      ORDER BY day ${order}, id ${order} ${LIMIT}`).all({
      most,
      ...parametersOf(bounds),
    }) as Row[];
  }

  close(): void {
    this.#database.close();
  }

  /** Of the messages or of the notes, by their first id. */
  #lastId(first: number): number {
    const last = this.#sql("SELECT max(id) AS id FROM passages WHERE id >= ? AND id < ?");
    return (last.get(first, first + FIRST_NOTE) as { id: number | null }).id ?? first;
  }

  /** The ids between which a period's notes lie, and its messages. */
  #rangesOf(since: string, until: string): { first: number; last: number }[] {
    return this.#sql(`
      SELECT min(id) AS first, max(id) AS last FROM passages WHERE day BETWEEN ? AND ?
      GROUP BY id > ${FIRST_NOTE} ORDER BY first DESC`).all(since, until) as {
      first: number;
      last: number;
    }[];
  }

  #sql(text: string): Statement {
    const statement = this.#statements.get(text) ?? this.#database.prepare(text);
    this.#statements.set(text, statement);
    return statement;
  }
}
