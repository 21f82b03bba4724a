// A restore lets nobody back in. Whatever gives a right, and was taken away in this home since the
// backup, is taken out of the backup's copy before that is put in place.
import { existsSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { readEnvFile, writeSettings } from "../adapters/host/home/files.ts";
import { kernelOn, openDatabase, openLedger } from "../adapters/host/sqlite/index.ts";
import type { Kernel } from "../core/kernel/index.ts";
import type { Home } from "../core/ports/home.ts";
import { isSecretName } from "../core/system/secrets.ts";
import { PEOPLE } from "../features/chat/index.ts";

type Collection = Map<string, unknown>;
interface Present {
  /** This home was in use when the backup was made, so what it lacks has been taken away. */
  isLater: boolean;
  of(collection: string): Collection;
}
interface Rights {
  role?: string;
  linkedTo?: string;
}

const GRANTS = "always";
const TOKENS = "console.tokens";
const PAIRING = "pairing";

function readLedger(file: string, createdAt: number): Present {
  const database = openDatabase(file, { readonly: true });
  try {
    const query = database.prepare("SELECT key, doc FROM records WHERE collection = ?");
    const read = (name: string): [string, Collection] => {
      const rows = query.all(name) as { key: string; doc: string }[];
      return [name, new Map(rows.map(({ key, doc }) => [key, JSON.parse(doc).value]))];
    };
    const collections = new Map([PEOPLE, GRANTS, TOKENS, PAIRING].map(read));
    const first = database.prepare("SELECT at FROM entries ORDER BY seq LIMIT 1").get();
    const isLater = ((first as { at: number } | undefined)?.at ?? Infinity) <= createdAt;
    return { isLater, of: (name) => collections.get(name) ?? new Map() };
  } finally {
    database.close();
  }
}

function readPeopleCopy(home: Home): Collection {
  try {
    const copy = JSON.parse(readFileSync(join(home.state, "people.json"), "utf8"));
    return new Map(Object.entries(copy[PEOPLE]));
  } catch {
    return new Map(); // A new home has none.
  }
}

/** With no ledger to ask, the readable copy tells of people, and no grant or token is known good. */
function presentOf(home: Home, createdAt: number): Present {
  try {
    return readLedger(home.ledger, createdAt);
  } catch {
    const people = readPeopleCopy(home);
    const isLater = existsSync(home.ledger) || existsSync(join(home.state, "people.json"));
    return { isLater, of: (name) => (name === PEOPLE ? people : new Map()) };
  }
}

function revokeInLedger(kernel: Kernel, present: Present): void {
  const people = kernel.records<Rights>(PEOPLE);
  for (const [account, known] of people.entries()) {
    // Removing a person leaves their record, without its rights.
    const now = present.of(PEOPLE).get(account) as Rights | undefined;
    if (now && present.isLater) {
      people.set(account, { ...known, role: now.role, linkedTo: now.linkedTo });
    }
  }
  for (const name of present.isLater ? [GRANTS, TOKENS, PAIRING] : [TOKENS, PAIRING]) {
    const records = kernel.records(name);
    for (const [key] of records.entries()) {
      const now = present.of(name).get(key);
      if (now === undefined) records.delete(key);
      else records.set(key, now);
    }
  }
}

/** Allow-lists and secrets keep today's values. Gives their names, where the backup's differ. */
function revokeInSettings(home: Home, stage: string): string[] {
  const envFile = join(stage, ".env");
  const [now, then] = [readEnvFile(home.envFile), readEnvFile(envFile).values];
  // A file that was lost or spoilt is what the restore is for.
  if (now.problems.length > 0 || Object.keys(now.values).length === 0) return [];
  const names = Object.keys(then).filter(
    (name) =>
      now.values[name] !== then[name] &&
      (name.endsWith("_ALLOWED_USERS") || (isSecretName(name) && now.values[name])),
  );
  if (names.length === 0) return [];
  writeSettings({ ...home, envFile }, Object.fromEntries(names.map((it) => [it, now.values[it]])));
  return names;
}

/** Gives the settings that keep their present values. */
export function keepRevocations(home: Home, stage: string, createdAt: number): string[] {
  const present = presentOf(home, createdAt);
  const database = openLedger(join(stage, "state", "ledger.db"));
  const kernel = kernelOn(database);
  kernel.transaction(() => revokeInLedger(kernel, present));
  database.close();
  // The gateway would fall back on the values in it, and writes it anew.
  const kept = present.isLater ? revokeInSettings(home, stage) : [];
  if (kept.length > 0) rmSync(join(stage, "state", "good-settings.json"), { force: true });
  return kept;
}
