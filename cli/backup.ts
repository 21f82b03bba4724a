// A backup is a tar.gz of the home, with each database as one consistent snapshot. It leaves out
// what can be made again: releases, logs, installed packages.
import {
  closeSync,
  cpSync,
  existsSync,
  lstatSync,
  mkdirSync,
  mkdtempSync,
  openSync,
  readdirSync,
  realpathSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from "node:fs";
import { basename, dirname, join, relative, resolve } from "node:path";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import type { Home } from "../core/ports/home.ts";
import { runProgram } from "../core/system/process.ts";
import { UsageError } from "./context.ts";
import { stamp } from "./supervisor/node.ts";

export const MANIFEST = "spotter-backup.json";
export const BACKUPS = "backups";
/** What belongs to this machine and this moment. A restore leaves these as they are. */
export const LOCAL =
  /^(backups|releases|worktrees|speech|state\/(checkpoints|logs|files|processes|supervisor\.json|[^/]*\.(sock|lock)(-journal)?))$/;
const DATABASE = /^state\/[^/]+(\/[^/]+)?\.(db|sqlite)$/;

export interface Manifest {
  createdAt: number;
}

export async function tar(...args: string[]): Promise<void> {
  const { failed, code, reason } = await runProgram(["tar", ...args]);
  if (failed) throw new Error(code === "ENOENT" ? "Install tar first." : reason);
}

/** A private folder on the home's own disk, so that its entries can be moved into place. */
export async function withStage<T>(home: Home, use: (stage: string) => Promise<T>): Promise<T> {
  mkdirSync(join(home.root, BACKUPS), { recursive: true, mode: 0o700 });
  const stage = mkdtempSync(join(home.root, BACKUPS, ".stage-"));
  try {
    return await use(stage);
  } finally {
    rmSync(stage, { recursive: true, force: true });
  }
}

export async function backUp(home: Home, named?: string): Promise<{ file: string; bytes: number }> {
  if (!existsSync(home.ledger)) {
    throw new Error(`There is nothing to back up in ${home.root}. Check SPOTTER_HOME.`);
  }
  const place = resolve(named ?? join(home.root, BACKUPS));
  const isFolder =
    !named || named.endsWith("/") || (existsSync(place) && statSync(place).isDirectory());
  const file = isFolder ? join(place, `spotter-${stamp()}.tar.gz`) : place;
  if (existsSync(file)) throw new UsageError(`${file} exists. Give another name.`);

  return withStage(home, async (stage) => {
    const manifest: Manifest = { createdAt: Date.now() };
    for (const name of readdirSync(home.root)) copy(home, join(home.root, name), stage);
    writeFileSync(join(stage, MANIFEST), JSON.stringify(manifest));
    const draft = `${file}.${process.pid}.tmp`;
    mkdirSync(dirname(file), { recursive: true });
    try {
      closeSync(openSync(draft, "wx", 0o600));
      await tar("-czf", draft, "-C", stage, ".");
      writeFileSync(draft, "", { flag: "a", flush: true });
      renameSync(draft, file);
    } finally {
      rmSync(draft, { force: true });
    }
    return { file, bytes: statSync(file).size };
  });
}

function copy(home: Home, path: string, stage: string): void {
  const name = relative(home.root, path);
  const target = join(stage, name);
  const isJournal = DATABASE.test(name.replace(/-(wal|shm|journal)$/, "")) && !DATABASE.test(name);
  if (LOCAL.test(name) || isJournal || basename(name) === "node_modules") return;
  try {
    // A link at the top, as dotfile managers make, stands for what it points to.
    const source = dirname(name) === "." ? realpathSync(path) : path;
    const found = lstatSync(source);
    if (found.isDirectory()) {
      mkdirSync(target, { mode: found.mode | 0o700 });
      for (const entry of readdirSync(path)) copy(home, join(path, entry), stage);
    } else if (DATABASE.test(name)) {
      snapshot(path, target, path === home.ledger);
    } else if (found.isFile() || found.isSymbolicLink()) {
      cpSync(source, target, { verbatimSymlinks: true, preserveTimestamps: true });
    }
  } catch (error) {
    // The home is live: a file may be gone by the time that its turn comes.
    if ((error as NodeJS.ErrnoException).code !== "ENOENT") throw error;
  }
}

function snapshot(path: string, target: string, isLedger: boolean): void {
  const database = openDatabase(path, { readonly: true });
  try {
    database.prepare("VACUUM INTO ?").run(target);
  } catch (error) {
    if (isLedger || (error as { code?: string }).code !== "SQLITE_NOTADB") throw error;
    cpSync(path, target); // Somebody's file that only has the name of a database.
  } finally {
    database.close();
  }
}
