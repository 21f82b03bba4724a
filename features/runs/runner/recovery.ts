// What the last gateway left under way. Call it only once that gateway's processes are gone.
import type { Kernel } from "../../../core/kernel/index.ts";
import type { Endings } from "./endings.ts";

/** A run that has been cut short this often may be what ends the gateway. */
const MOST_ATTEMPTS = 8;

export function recover(kernel: Kernel, endings: Endings): void {
  const { runs } = kernel;
  kernel.transaction(() => {
    const cutShort = runs.inState("running");
    // A job's runs would have nobody to report to.
    const jobs = new Set(
      cutShort.filter(({ kind }) => kind !== "agent" && kind !== "command").map(({ id }) => id),
    );
    const isOrphan = ({ parent, to }: { parent?: number; to?: unknown }): boolean =>
      !to && jobs.has(parent ?? 0);
    for (const run of runs
      .open()
      .filter((it) => isOrphan(it) && (it.state !== "running" || !it.acted))) {
      endings.end(run.id, { state: "stopped" });
    }
    for (const run of runs.inState("running")) {
      if (run.acted) endings.interrupt(run.id, (words) => words.gatewayEnded);
      else if (run.attempts < MOST_ATTEMPTS) runs.requeue(run.id);
      else endings.fail(run, { kind: "crash", message: endings.words(run).keepsCrashing });
    }
    for (const { id } of runs.inState("waiting")) endings.wake(id);
  });
}
