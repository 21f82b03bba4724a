import { createRequire } from "node:module";
import type BetterSqlite from "better-sqlite3";
import { createKernel, type Kernel } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { SettingsError } from "../../../core/ports/settings.ts";

export type Sqlite = BetterSqlite.Database;

let driver: typeof BetterSqlite | undefined;

/**
 * No one version of better-sqlite3 has binaries for both Node 20 and the current LTS. Both are
 * optional dependencies, and npm leaves out one whose `engines` do not fit. The newer one's binary
 * needs glibc 2.34, so the older also serves Debian 11 and Ubuntu 20.04.
 */
function loadDriver(): typeof BetterSqlite {
  const require = createRequire(import.meta.url);
  const isNode20 = Number.parseInt(process.versions.node, 10) < 22;
  let causes = "";
  for (const name of isNode20 ? ["better-sqlite3"] : ["better-sqlite3-13", "better-sqlite3"]) {
    try {
      const Database = require(name);
      new Database(":memory:").close(); // The binary is loaded only now.
      return Database;
    } catch (error) {
      causes += reasonOf(error);
    }
  }
  const needs = /GLIBC/.test(causes)
    ? " This system's glibc is older than 2.34, so first install Node 24, g++, make and Python."
    : isNode20
      ? " That needs g++, make and Python, or else Node 22 or later."
      : "";
  // As with a bad setting, another start would not mend it.
  throw new SettingsError(
    `Spotter has no SQLite module for Node ${process.versions.node}. Run \`make start\` in its ` +
      `checkout, or install its package again and run \`spotter start\`.${needs}`,
  );
}

export function openDatabase(path: string, options?: BetterSqlite.Options): Sqlite {
  driver ??= loadDriver();
  return new driver(path, options);
}

/** Opens the ledger for its one writer. */
export function openLedger(path: string): Sqlite {
  const database = openDatabase(path);
  database.pragma("journal_mode = WAL");
  // A reopened WAL database falls back to NORMAL, which can lose commits in a power cut.
  database.pragma("synchronous = FULL");
  // On macOS a plain sync leaves the data in the drive's cache.
  database.pragma("fullfsync = ON");
  database.pragma("secure_delete = FAST");
  database.pragma("cache_size = -4000");
  return database;
}

/** With this process's clock and event loop. */
export function kernelOn(database: Sqlite): Kernel {
  return createKernel({ database, now: Date.now, soon: setImmediate });
}

/**
 * Takes a lock that the system lets go of when this process ends, however it ends. Gives nothing
 * if another process holds it. The lock lasts as long as the result is kept.
 */
export function takeLock(path: string): Sqlite | undefined {
  const lock = openDatabase(path, { timeout: 1500 });
  try {
    lock.pragma("journal_mode = MEMORY");
    lock.exec("BEGIN EXCLUSIVE");
    return lock;
  } catch (error) {
    lock.close();
    if ((error as { code?: string }).code === "SQLITE_BUSY") return undefined;
    throw error;
  }
}
