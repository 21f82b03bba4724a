// Every table of state is an id and a JSON document, so a new field needs no migration and an older
// release keeps what it does not know. Migrations only add; each runs once, in order.

export interface Statement {
  run(...values: unknown[]): { lastInsertRowid: number | bigint };
  get(...values: unknown[]): unknown;
  all(...values: unknown[]): unknown[];
  iterate(...values: unknown[]): IterableIterator<unknown>;
}

/** The part of better-sqlite3 that the kernel uses. */
export interface Database {
  readonly inTransaction: boolean;
  exec(sql: string): unknown;
  prepare(sql: string): Statement;
}

export const NOUNS = ["events", "runs", "calls", "questions", "letters", "records"] as const;
export type Noun = (typeof NOUNS)[number];

/** A table with these fields as columns, and its side table of texts. */
function table(noun: Noun, fields: string[], ...columns: string[]): string {
  const all = [...fields.map((field) => `"${field}" AS (doc ->> '${field}')`), ...columns];
  return `
    CREATE TABLE ${noun} (id INTEGER PRIMARY KEY, doc TEXT NOT NULL, ${all.join(", ")});
    CREATE TABLE ${noun}_texts (id INTEGER PRIMARY KEY, texts TEXT NOT NULL);`;
}

const MIGRATIONS = [
  `CREATE TABLE entries (
     seq INTEGER PRIMARY KEY, at INTEGER NOT NULL, kind TEXT NOT NULL,
     noun TEXT NOT NULL, subject INTEGER NOT NULL, data TEXT NOT NULL);
   CREATE INDEX entries_by_subject ON entries (noun, subject);
   CREATE TRIGGER entries_stay BEFORE UPDATE ON entries
     BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;
   CREATE TRIGGER entries_remain BEFORE DELETE ON entries
     BEGIN SELECT RAISE(ABORT, 'the ledger is append-only'); END;

   ${table("events", ["source", "key", "state"])}
   CREATE UNIQUE INDEX events_by_key ON events (source, key);
   CREATE INDEX events_open ON events (id) WHERE state != 'settled';
   CREATE TABLE causes (run INTEGER, event INTEGER, PRIMARY KEY (run, event)) WITHOUT ROWID;
   CREATE TRIGGER causes_stored AFTER INSERT ON events BEGIN
     INSERT OR IGNORE INTO causes SELECT value, new.id FROM json_each(new.doc, '$.runs'); END;
   CREATE TRIGGER causes_settled AFTER UPDATE ON events BEGIN
     INSERT OR IGNORE INTO causes SELECT value, new.id FROM json_each(new.doc, '$.runs'); END;

   ${table(
     "runs",
     ["state", "lane", "conversation", "parent", "continues", "aside", "endedAt"],
     "rule AS (doc ->> '$.rule.name')",
   )}
   CREATE INDEX runs_by_state ON runs (state, lane);
   CREATE INDEX runs_by_lane ON runs (lane);
   CREATE INDEX runs_by_conversation ON runs (conversation) WHERE conversation IS NOT NULL;
   CREATE INDEX runs_by_rule ON runs (rule) WHERE rule IS NOT NULL;
   CREATE INDEX runs_by_parent ON runs (parent) WHERE parent IS NOT NULL;
   CREATE INDEX runs_continued ON runs (continues) WHERE continues IS NOT NULL;
   CREATE INDEX runs_by_end ON runs (endedAt) WHERE endedAt IS NOT NULL;

   ${table("calls", ["run"])}
   CREATE INDEX calls_by_run ON calls (run);

   ${table("questions", ["state", "lane", "key", "run"])}
   CREATE INDEX questions_by_state ON questions (state);
   CREATE INDEX questions_by_key ON questions (lane, key);
   CREATE INDEX questions_by_run ON questions (run) WHERE run IS NOT NULL;

   ${table(
     "letters",
     ["state", "run", "question"],
     "chat AS ((doc ->> '$.to.channel') || ':' || (doc ->> '$.to.chat'))",
   )}
   CREATE INDEX letters_by_state ON letters (state, chat);
   CREATE INDEX letters_by_run ON letters (run) WHERE run IS NOT NULL;
   CREATE INDEX letters_by_question ON letters (question) WHERE question IS NOT NULL;
   CREATE TABLE shown (
     chat TEXT, message TEXT, letter INTEGER, PRIMARY KEY (chat, message)) WITHOUT ROWID;
   CREATE TRIGGER letters_shown AFTER UPDATE ON letters BEGIN
     INSERT OR IGNORE INTO shown SELECT new.chat, value, new.id FROM json_each(new.doc, '$.parts');
   END;

   ${table("records", ["collection", "key"])}
   CREATE UNIQUE INDEX records_by_key ON records (collection, key);`,

  "CREATE INDEX runs_joined ON runs (doc ->> 'joined') WHERE doc ->> 'joined' IS NOT NULL",
];

/** Brings a database up to date. One that a later release has written is left as it is. */
export function migrate(database: Database): void {
  const { user_version } = database.prepare("PRAGMA user_version").get() as {
    user_version: number;
  };
  for (const [index, migration] of MIGRATIONS.entries()) {
    if (index < user_version) continue;
    database.exec(`BEGIN; ${migration}; PRAGMA user_version = ${index + 1}; COMMIT`);
  }
}
