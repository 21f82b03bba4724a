import { openLedger } from "../../adapters/host/sqlite/index.ts";
import { createKernel } from "../../core/kernel/index.ts";

/** A kernel on a real SQLite database in memory, with a clock that the test moves. */
export function testKernel(path = ":memory:") {
  const clock = { now: Date.UTC(2027, 0, 4, 9) };
  const database = openLedger(path);
  const kernel = createKernel({ database, now: () => clock.now, soon: setImmediate });
  return { kernel, database, clock };
}

export const silentLog = { debug() {}, info() {}, warn() {}, error() {} };
