// Some prose lies outside the texts: a failure's message, an option's label, a typed answer, a note.
// It is the one thing that is ever rewritten in the entries, and in the rows alike, so replay holds.
import type { Ledger } from "./ledger.ts";

const PROSE = new Set(["message", "label", "text", "error", "value"]);
const TABLES = ["runs", "questions", "letters", "records"];

function rewritten(json: string, rewrite: (text: string) => string): string {
  const isProse = (key: string, value: unknown): value is string =>
    typeof value === "string" && PROSE.has(key) && (key !== "value" || /\s/.test(value));
  return JSON.stringify(JSON.parse(json, (key, it) => (isProse(key, it) ? rewrite(it) : it)));
}

/** Inside a transaction, so that the entries are never open to any other change. */
export function eraseProse(ledger: Ledger, rewrite: (text: string) => string): void {
  const pass = (table: string, id: string, column: string): void => {
    const hasProse = [...PROSE].map((key) => `instr(${column}, '"${key}":"')`).join(" OR ");
    const query = ledger.sql(
      `SELECT ${id} AS id, ${column} AS json FROM ${table} WHERE ${hasProse}`,
    );
    for (const row of query.all() as { id: number; json: string }[]) {
      const json = rewritten(row.json, rewrite);
      if (json !== row.json)
        ledger.sql(`UPDATE ${table} SET ${column} = ? WHERE ${id} = ?`).run(json, row.id);
    }
  };
  for (const table of TABLES) pass(table, "id", "doc");
  const guard = ledger.sql("SELECT sql FROM sqlite_master WHERE name = 'entries_stay'").get();
  ledger.sql("DROP TRIGGER entries_stay").run();
  pass("entries", "seq", "data");
  ledger.sql((guard as { sql: string }).sql).run();
}
