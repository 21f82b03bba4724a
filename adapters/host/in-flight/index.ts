// One small file for each piece of work under way, which holds its score should the gateway die now.
// A file outlives a dead process without a sync, so the ledger pays nothing for this.
import { mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import type { InFlight } from "../../../core/ports/in-flight.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";

/**
 * A death while the work has the processor scores a whole strike. One while it waits, as for the
 * network, scores 1: that is more likely a power cut than the text's doing.
 */
const STRIKE = 3;
const WIDTH = 4;

export function openInFlight(folder: string, log: Log): InFlight & { close(): void } {
  const scores = new Map<string, number>();
  const holders = new Map<string, number>();
  let isClosed = false;

  /** A full disk must not keep letters from leaving. */
  function attempt(step: () => void): void {
    try {
      if (!isClosed) step();
    } catch (error) {
      log.debug("Work under way was not noted", { error: reasonOf(error) });
    }
  }

  function note(key: string, points: number, flag: "w" | "r+"): void {
    if (!holders.has(key)) return;
    const score = String((scores.get(key) ?? 0) + points).padStart(WIDTH);
    attempt(() => writeFileSync(join(folder, key), score, { flag }));
  }

  const forget = (key: string): void => attempt(() => rmSync(join(folder, key), { force: true }));

  attempt(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    for (const key of readdirSync(folder)) {
      scores.set(key, Number(readFileSync(join(folder, key), "utf8")) || 0);
      forget(key);
    }
  });

  return {
    strikes: (key) => Math.floor((scores.get(key) ?? 0) / STRIKE),
    async during(key, work) {
      holders.set(key, (holders.get(key) ?? 0) + 1);
      note(key, STRIKE, "w");
      // Written over: a file system sends a file that was emptied and filled again to the disk at once.
      setImmediate(() => note(key, 1, "r+"));
      try {
        return await work();
      } finally {
        const left = (holders.get(key) ?? 1) - 1;
        if (left > 0) holders.set(key, left);
        else {
          holders.delete(key);
          scores.delete(key);
          forget(key);
        }
      }
    },
    /** An orderly stop is no death. */
    close(): void {
      for (const key of holders.keys()) forget(key);
      isClosed = true;
    },
  };
}
