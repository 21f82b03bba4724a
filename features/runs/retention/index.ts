// Keeps the ledger from growing with what nobody will ask about. A release on probation prunes
// nothing: a rollback could not bring it back.
import { setImmediate as breathe } from "node:timers/promises";
import type { Base } from "../../../core/domain/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { literal } from "../../../core/ports/wording.ts";
import { expire } from "./expiry.ts";
import { wording } from "./wording.ts";

/** Timers stand still while a machine sleeps, so a timer is only a reason to look at the time. */
const LOOK_EVERY = 60_000;
const PRUNE_EVERY = 6 * 3_600_000;

export function pruneLedger(base: Base, isOnProbation: () => boolean): void {
  const { kernel, log } = base;
  let timer: NodeJS.Timeout | undefined;
  let pruning: Promise<void> | undefined;
  let prunedAt = -Infinity;
  let problem: string | undefined;

  async function prune(): Promise<void> {
    prunedAt = kernel.now();
    try {
      for (const _step of expire(kernel)) {
        await breathe();
        if (!timer) return;
      }
      kernel.pruner.shrink();
      problem = undefined;
    } catch (error) {
      problem = reasonOf(error);
      log.error("The ledger could not be pruned", { error: problem });
    }
  }

  function look(): void {
    if (pruning || Math.abs(kernel.now() - prunedAt) < PRUNE_EVERY || isOnProbation()) return;
    pruning = prune().finally(() => {
      pruning = undefined;
    });
  }

  base.status.add("retention", (language) =>
    problem ? [wording[language].failed(literal(problem))] : [],
  );
  base.lifecycle.push({
    start() {
      timer = setInterval(look, LOOK_EVERY).unref();
    },
    stop() {
      clearInterval(timer);
      timer = undefined;
      return pruning;
    },
  });
}
