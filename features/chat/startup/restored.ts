// `spotter restore` stops the backup's open runs with no gateway there. The next one lets the
// domains see those ends, and tells the owner, whose chat shows things that it no longer knows.

import type { Kernel, Records, Run } from "../../../core/kernel/index.ts";
import { formatTime, type Wording } from "../../../core/ports/wording.ts";
import { titleOf } from "../../runs/index.ts";
import type { ChatBase } from "../base.ts";
import { carryOver, type Present } from "./carry.ts";

interface Restored {
  /** When the backup was made. */
  createdAt: number;
  stopped: number[];
}

const en = {
  restored: (time: string) => `I was restored from the backup of ${time}.`,
  stopped: "This work was open then. It may have been done since, so it is not run again:",
  notAgain:
    "That run is from before the restore, and may have been done since. If it is still needed, ask for it anew.",
};
const wording: Wording<typeof en> = {
  en,
  zh: {
    restored: (time) => `已从 ${time} 的备份恢复。`,
    stopped: "下面的工作当时还没结束。它们之后可能已经完成，所以不会再运行：",
    notAgain: "那次运行在恢复备份之前，之后可能已经完成。如果仍然需要，请重新提出。",
  },
};

const KEY = "pending";
const recordsOf = (kernel: Kernel): Records<Restored> => kernel.records("restored");
const lastRunOf = (kernel: Kernel): Records<number> => kernel.records("restored.last");

/** Ends all that was open in a backup's ledger, and gives the runs among it. In a transaction. */
export function settleRestored(kernel: Kernel, createdAt: number, present?: Present): Run[] {
  const { events, runs, questions } = kernel;
  const open = runs.open();
  lastRunOf(kernel).set("run", runs.table.nextId() - 1);
  if (present) carryOver(kernel, present);
  for (const { id } of events.inbox()) {
    events.settle(id, {
      outcome: "it came before a backup was restored, and is not acted on again",
    });
  }
  for (const { id } of open) {
    runs.end(id, { state: "stopped" });
    questions.closeFor(id);
  }
  for (const { id } of questions.open()) questions.withdraw(id);
  recordsOf(kernel).set(KEY, { createdAt, stopped: open.map(({ id }) => id) });
  return open;
}

/** Gives the function that concludes a restore, if there was one. */
export function addRestored({ kernel, people, timezone, runs: { hooks } }: ChatBase): () => void {
  function conclude({ createdAt, stopped }: Restored): void {
    const runs = stopped.flatMap((id) => kernel.runs.get(id) ?? []);
    for (const run of runs) hooks.ended.each(run);
    const words = wording[people.ownerLanguage()];
    const listed = runs
      .filter(({ priority }) => priority !== "housekeeping")
      .map((run) => `- ${titleOf(run)}`);
    const lines = [words.restored(formatTime(createdAt, timezone))];
    if (listed.length > 0) lines.push(words.stopped, ...listed);
    kernel.outbox.post({ to: people.ownerChat(), message: { text: lines.join("\n") } });
    recordsOf(kernel).delete(KEY);
  }

  hooks.revise.add("restored", ({ id, language = people.ownerLanguage() }) =>
    id <= (lastRunOf(kernel).get("run") ?? 0) ? wording[language].notAgain : undefined,
  );
  return () => {
    const restored = recordsOf(kernel).get(KEY);
    if (restored) kernel.transaction(() => conclude(restored));
  };
}
