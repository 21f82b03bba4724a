// `spotter replay`. It only reads the ledger, so it works with or without a gateway.
import { existsSync } from "node:fs";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import { replay } from "../core/kernel/index.ts";
import type { Context } from "./context.ts";

export function compare({ home, show }: Context, options: { json?: boolean }): void {
  if (!existsSync(home.ledger)) {
    throw new Error(`There is no ledger at ${home.ledger}. Check SPOTTER_HOME, or start Spotter.`);
  }
  const database = openDatabase(home.ledger, { readonly: true });
  const result = replay(database);
  database.close();
  const lines = result.differences.map(
    ({ noun, id, rebuilt = "nothing", stored = "nothing" }) =>
      `${noun} ${id} differs.\n  ledger: ${rebuilt}\n  state:  ${stored}`,
  );
  show(options, result, lines.join("\n") || `The state matches all ${result.entries} entries.`);
  if (lines.length > 0) process.exitCode = 1;
}
