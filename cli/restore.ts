// Puts a backup in place. The archive is checked before anything changes, what it replaces is kept,
// and no work that was open in it starts again: it may have been done since.

import { existsSync, mkdirSync, readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { createHome } from "../adapters/host/home/index.ts";
import { kernelOn, openDatabase, openLedger, takeLock } from "../adapters/host/sqlite/index.ts";
import type { Run } from "../core/kernel/index.ts";
import type { Home } from "../core/ports/home.ts";
import { reasonOf } from "../core/ports/log.ts";
import { excerpt } from "../core/ports/wording.ts";
import { type Present, readPresent, settleRestored } from "../features/chat/index.ts";
import { abandonWorkflows } from "../features/projects/index.ts";
import { Orders } from "../features/self/index.ts";
import { BACKUPS, LOCAL, MANIFEST, type Manifest, tar, withStage } from "./backup.ts";
import { type Context, UsageError } from "./context.ts";
import { keepRevocations } from "./revocations.ts";
import { isSupervised, start, stop } from "./self/background.ts";
import { stamp } from "./supervisor/node.ts";
import { readState } from "./supervisor/state.ts";

export async function restore(context: Context, named: string): Promise<void> {
  const { home, print } = context;
  const file = resolve(named);
  if (!existsSync(file)) throw new UsageError(`There is no file ${file}.`);
  createHome(home);
  await withStage(home, async (stage) => {
    const { createdAt } = await unpack(file, stage);
    const wasRunning = isSupervised(context);
    if (wasRunning) await stop(context);
    const lock = takeLock(join(home.state, "gateway.lock"));
    if (!lock) throw new Error("A gateway still runs in this home. Stop it, and restore again.");
    try {
      const dropped = closeOpenWork(context, ledgerIn(stage), createdAt);
      const unchanged = keepRevocations(home, stage, createdAt);
      const kept = swap(home, stage);
      print(`Restored the backup of ${new Date(createdAt).toLocaleString("sv-SE")}.`);
      print(`What it replaced is in ${kept}`);
      if (unchanged.length > 0) print(`These keep their present values: ${unchanged.join(", ")}.`);
      if (dropped.length > 0) print("These runs were open in the backup, and are not run again:");
      for (const { id, title, prompt } of dropped) print(`  ${id}  ${excerpt(title ?? prompt)}`);
    } finally {
      lock.close();
      if (wasRunning) await start(context);
    }
  });
}

const ledgerIn = (folder: string): string => join(folder, "state", "ledger.db");

async function unpack(file: string, stage: string): Promise<Manifest> {
  try {
    await tar("-xzf", file, "--no-same-owner", "-C", stage);
    if (!existsSync(join(stage, MANIFEST))) throw new Error("`spotter backup` did not make it");
    const manifest = JSON.parse(readFileSync(join(stage, MANIFEST), "utf8"));
    rmSync(join(stage, MANIFEST));
    const database = openDatabase(ledgerIn(stage), { fileMustExist: true });
    const verdict = database.pragma("integrity_check(1)", { simple: true });
    database.close();
    if (verdict !== "ok") throw new Error(`its ledger is damaged: ${verdict}`);
    return manifest;
  } catch (error) {
    throw new Error(`${file} cannot be restored, and nothing was changed.\n${reasonOf(error)}`);
  }
}

function presentOf({ home, warn }: Context): Present | undefined {
  if (!existsSync(home.ledger)) return undefined;
  try {
    const database = openDatabase(home.ledger, { readonly: true });
    const present = readPresent(database);
    database.close();
    return present;
  } catch (error) {
    warn(`The present ledger is unreadable (${reasonOf(error)}): recent messages may come again.`);
    return undefined;
  }
}

function closeOpenWork(context: Context, ledger: string, createdAt: number): Run[] {
  const present = presentOf(context);
  const database = openLedger(ledger);
  const kernel = kernelOn(database);
  const stopped = kernel.transaction(() => {
    new Orders(kernel).forget(readState(context.home.releases)?.rollback?.at);
    abandonWorkflows(kernel);
    return settleRestored(kernel, createdAt, present);
  });
  database.close();
  return stopped;
}

/** Moves the home's entries aside and the stage's in, and back again if any move fails. */
function swap(home: Home, stage: string): string {
  const kept = join(home.root, BACKUPS, `replaced-${stamp()}`);
  const entries = (root: string): string[] =>
    [
      ...readdirSync(root),
      ...readdirSync(join(root, "state")).map((name) => `state/${name}`),
    ].filter((name) => name !== "state" && !LOCAL.test(name));
  const moves = [
    ...entries(home.root).map((name) => [join(home.root, name), join(kept, name)] as const),
    ...entries(stage).map((name) => [join(stage, name), join(home.root, name)] as const),
  ];
  for (const [index, [from, to]] of moves.entries()) {
    try {
      mkdirSync(dirname(to), { recursive: true, mode: 0o700 });
      renameSync(from, to);
    } catch (error) {
      for (const [back, moved] of moves.slice(0, index).reverse()) renameSync(moved, back);
      throw new Error(
        `The backup cannot be put in place, and nothing was changed.\n${reasonOf(error)}`,
      );
    }
  }
  return kept;
}
