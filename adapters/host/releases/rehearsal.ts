// Tries a candidate where it can do no harm: in an empty home with no credentials, and on a copy
// of the ledger that no gateway is started on, since one would run the work that it holds.
import { join } from "node:path";
import { reasonOf } from "../../../core/ports/log.ts";
import { openDatabase, type Sqlite } from "../sqlite/index.ts";
import { type Options, runWithoutPackages, startWithoutPackages } from "./program.ts";

/** Each table's columns and number of rows. */
export type Shape = Record<string, { columns: string[]; rows: number }>;

export interface Stage {
  /** An empty folder. */
  scratch: string;
  limit: number;
  signal: AbortSignal;
}

function optionsFor({ scratch, limit, signal }: Stage, more: Options["env"] = {}): Options {
  const env = { PATH: process.env.PATH, HOME: scratch, SPOTTER_HOME: join(scratch, "home") };
  return { cwd: scratch, env: { ...env, ...more }, limit, signal };
}

/** It must start under its own supervisor, answer a message, and stop when told. */
export async function rehearseBoot(candidate: string, stage: Stage): Promise<void> {
  const spotter = [process.execPath, join(candidate, "bin/spotter.js")];
  const settings = { SPOTTER_PORT: "0", SPOTTER_SNAPSHOT_AFTER: "1d" };
  const options = optionsFor(stage, settings);
  const supervisor = startWithoutPackages([...spotter, "run", "--once"], {
    ...options,
    limit: stage.limit * 2,
    tethered: true,
  });
  const probe = startWithoutPackages([...spotter, "self", "probe"], options);
  const early = supervisor.done.then(() => Promise.reject(new Error("It exited at once.")));
  try {
    await Promise.race([probe.done, early]);
  } catch (error) {
    probe.stop();
    supervisor.stop();
    // What the gateway said as it died tells more than that the probe got no answer.
    await supervisor.done;
    throw new Error(`It answered no message. ${reasonOf(error)}`);
  }
  supervisor.stop();
  await supervisor.done;
}

export function shapeOf(database: Sqlite): Shape {
  const tables = database.prepare("SELECT name FROM sqlite_schema WHERE type = 'table'");
  const columns = database.prepare("SELECT name FROM pragma_table_xinfo(?)").pluck();
  const describe = (name: string): [string, Shape[string]] => {
    const count = database.prepare(`SELECT count(*) FROM "${name.replaceAll('"', '""')}"`);
    return [name, { columns: columns.all(name) as string[], rows: count.pluck().get() as number }];
  };
  return Object.fromEntries((tables.pluck().all() as string[]).map(describe));
}

/** The candidate migrates a copy. Nothing may be missing then, and `older` must still use it. */
export async function rehearseData(
  ledger: string,
  [candidate, ...older]: [string, ...string[]],
  stage: Stage,
): Promise<void> {
  const copy = join(stage.scratch, "ledger.db");
  const live = openDatabase(ledger, { readonly: true });
  try {
    // In one step, since a copy starts over whenever the ledger is written between two.
    await live.backup(copy, { progress: () => 0x7fffffff });
  } finally {
    live.close();
  }
  const openWith = async (release: string): Promise<Shape> => {
    const command = [process.execPath, join(release, "dist/cli.js"), "self", "open", copy];
    return JSON.parse(await runWithoutPackages(command, optionsFor(stage))) as Shape;
  };
  const before = await openWith(older[0] ?? candidate);
  const after = await openWith(candidate);
  for (const [table, { columns, rows }] of Object.entries(before)) {
    const left = after[table];
    const lost = columns.filter((column) => !left?.columns.includes(column));
    if (left && lost.length === 0 && left.rows >= rows) continue;
    const what = !left ? "the table" : lost.length > 0 ? `${lost.join(", ")} from` : "rows from";
    throw new Error(`The migration removes ${what} ${table}. Migrations may only add.`);
  }
  for (const release of older) {
    await openWith(release).catch(({ message }: Error) => {
      throw new Error(`The old release cannot use the migrated data: ${message}`);
    });
  }
}
