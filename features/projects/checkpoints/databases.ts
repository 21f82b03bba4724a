// A database that another process holds open cannot be copied whole, nor put back under it.
import { openFiles } from "../../../core/system/open-files.ts";

const NAMED = /\.(db3?|sqlite3?|duckdb|mdb|aof|realm)$/i;
const JOURNAL = /(-wal|-shm|-journal|\.wal)$/;
/** Files by which the folders of PostgreSQL, MySQL, MongoDB, LevelDB and RocksDB are known. */
const MARKERS = ["PG_VERSION", "ibdata1", "WiredTiger", "CURRENT"];

export function isDatabaseName(name: string): boolean {
  return NAMED.test(name) || JOURNAL.test(name);
}

export function isSqlite(head: Buffer): boolean {
  return head.toString("latin1", 0, 15) === "SQLite format 3";
}

/** For one scan. The processes are looked at only if it meets a database. */
export class OpenDatabases {
  #open: Set<string> | undefined;

  /** A journal goes with its database. */
  hasFile(path: string): boolean {
    return this.#files().has(path.replace(JOURNAL, ""));
  }

  hasFolder(path: string, names: string[]): boolean {
    if (!MARKERS.some((name) => names.includes(name))) return false;
    return [...this.#files()].some((file) => file.startsWith(`${path}/`));
  }

  #files(): Set<string> {
    this.#open ??= new Set(openFiles());
    return this.#open;
  }
}
