// Rebuilds each row from its entries and compares it with the stored one, one row at a time.
import { type Database, NOUNS, type Noun } from "./schema.ts";
import { fold, REMOVED } from "./table.ts";

export interface Difference {
  noun: Noun;
  id: number;
  rebuilt?: string;
  stored?: string;
}

export interface Replay {
  entries: number;
  differences: Difference[];
}

const MOST_DIFFERENCES = 100;

/** Reads one snapshot, so the gateway may keep writing. Unknown nouns are a later release's. */
export function replay(database: Database): Replay {
  const result: Replay = { entries: 0, differences: [] };
  database.exec("BEGIN");
  try {
    for (const noun of NOUNS) replayTable(database, noun, result);
  } finally {
    database.exec("COMMIT");
  }
  return result;
}

function replayTable(database: Database, noun: Noun, result: Replay): void {
  const storedRow = database.prepare(`SELECT doc FROM ${noun} WHERE id = ?`);
  const compare = (id: number, document: object | undefined): void => {
    const stored = (storedRow.get(id) as { doc: string } | undefined)?.doc;
    const rebuilt = JSON.stringify(document);
    const hasRoom = result.differences.length < MOST_DIFFERENCES;
    if (stored !== rebuilt && hasRoom) result.differences.push({ noun, id, rebuilt, stored });
  };

  const inOrder = "SELECT subject, kind, data FROM entries WHERE noun = ? ORDER BY subject, seq";
  let id: number | undefined;
  let document: Record<string, unknown> | undefined;
  for (const row of database.prepare(inOrder).iterate(noun)) {
    const { subject, kind, data } = row as { subject: number; kind: string; data: string };
    if (id !== undefined && subject !== id) compare(id, document);
    const before = subject === id ? document : undefined;
    document = kind === REMOVED ? undefined : fold(before ?? {}, JSON.parse(data));
    id = subject;
    result.entries += 1;
  }
  if (id !== undefined) compare(id, document);

  const unexplained = `SELECT id FROM ${noun} WHERE NOT EXISTS (
    SELECT 1 FROM entries WHERE noun = ? AND subject = ${noun}.id) LIMIT ${MOST_DIFFERENCES}`;
  for (const row of database.prepare(unexplained).all(noun)) {
    compare((row as { id: number }).id, undefined);
  }
}
