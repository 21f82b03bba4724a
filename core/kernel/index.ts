// Events -> rules -> runs -> questions -> outbox, on one ledger. The kernel opens no socket and
// starts no process, and its database and clock are passed in, so a simulation can drive it.
import { eraseProse } from "./erase.ts";
import { Events } from "./events.ts";
import { type Change, Ledger } from "./ledger.ts";
import type { Entry } from "./nouns.ts";
import { Outbox } from "./outbox.ts";
import { Pruner } from "./prune.ts";
import { Questions } from "./questions.ts";
import { Records } from "./records.ts";
import { Runs } from "./runs.ts";
import { type Database, migrate, type Noun } from "./schema.ts";

export type { Arrival, Receipt } from "./events.ts";
export type { Change } from "./ledger.ts";
export type * from "./nouns.ts";
export { chatOf, type Outbox } from "./outbox.ts";
export { mayAnswer } from "./questions.ts";
export type { Records } from "./records.ts";
export { replay } from "./replay.ts";
export { isOutside, lesserPermissions, lesserTrust } from "./rights.ts";
export { hasEnded, MAX_HOPS, type Runs, workOf } from "./runs.ts";
export type { Database } from "./schema.ts";
export { isStorageError, persist } from "./storage.ts";

export interface Kernel {
  events: Events;
  runs: Runs;
  questions: Questions;
  outbox: Outbox;
  pruner: Pruner;
  /** A feature's own state, by key. */
  records<T>(collection: string): Records<T>;
  now(): number;
  /** All of `work` is stored or none of it. `work` must be synchronous. */
  transaction<T>(work: () => T): T;
  /** Calls `listener` after each commit. It must not throw. Returns the way to stop. */
  listen(listener: (changes: Change[]) => void): () => void;
  history(noun: Noun, subject: number): Entry[];
  /**
   * Rewrites stored texts that contain `hint`, and leaves no copy in the files. Gives the runs whose
   * texts or calls changed. Not inside a transaction.
   */
  erase(hint: string, rewrite: (text: string) => string): number[];
}

export interface KernelNeeds {
  database: Database;
  now(): number;
  /** Runs a task after the present one, so that events which arrive together share a commit. */
  soon(task: () => void): void;
}

export function createKernel({ database, now, soon }: KernelNeeds): Kernel {
  migrate(database);
  const ledger = new Ledger(database, now);
  const runs = new Runs(ledger);
  const outbox = new Outbox(ledger);
  const events = new Events(ledger, runs, soon);
  const questions = new Questions(ledger, runs, outbox);
  return {
    events,
    runs,
    questions,
    outbox,
    pruner: new Pruner(ledger),
    now,
    records: (collection) => new Records(ledger, collection),
    transaction: (work) => ledger.transaction(work),
    listen: (listener) => ledger.listen(listener),
    history: (noun, subject) => ledger.history(noun, subject),
    erase(hint, rewrite) {
      const changed = ledger.transaction(() => {
        for (const table of [events.table, questions.table, outbox.table]) {
          table.erase(hint, rewrite);
        }
        eraseProse(ledger, rewrite);
        const callers = runs.calls.erase(hint, rewrite).map((id) => runs.calls.require(id).run);
        return [...new Set([...runs.table.erase(hint, rewrite), ...callers])];
      });
      // Free pages and the write-ahead log still hold the old bytes.
      database.exec("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)");
      return changed;
    },
  };
}
