// Pictures and files, in both directions.

import { basename, dirname } from "node:path";
import { z } from "zod";
import type { Run } from "../../../core/kernel/index.ts";
import { type Feature, tool } from "../../../core/ports/feature.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { picturesNamedIn } from "./answers.ts";
import description from "./prompts/send-file.md?raw";
import { foldersOf, Receiving } from "./receiving.ts";
import { Sending, type SendingNeeds } from "./sending.ts";
import { nameUnreadable } from "./unreadable.ts";

export { settings } from "./settings.ts";
export { idOf, Store } from "./store.ts";

export interface FilesNeeds extends SendingNeeds {
  keepMs: number;
  log: Log;
}

const SWEEP_EVERY = 3_600_000;

export function createFiles(needs: FilesNeeds): Feature {
  const { kernel, store, keepMs, log } = needs;
  const receiving = new Receiving(kernel, store);
  const sending = new Sending(needs);
  let sweptAt = -Infinity;

  /** At the start and after runs, so that no timer wakes an idle gateway. */
  async function sweep(): Promise<void> {
    if (kernel.now() - sweptAt < SWEEP_EVERY) return;
    sweptAt = kernel.now();
    const unsent = [...kernel.outbox.inState("pending"), ...kernel.outbox.inState("held")];
    const needed = new Set([
      ...kernel.runs.open().flatMap(foldersOf),
      ...unsent.map(({ message }) => basename(dirname(message.file?.path ?? ""))),
    ]);
    await store
      .sweep(sweptAt - keepMs, needed)
      .catch((error) => log.warn("Old files were not removed", { error: reasonOf(error) }));
  }

  async function showPictures(run: Run): Promise<void> {
    if (run.kind !== "agent" || run.state !== "done" || run.place) return;
    const answer = kernel.outbox
      .of(run.id)
      .findLast(({ message }) => message.footer && !message.file);
    if (!answer) return;
    for (const path of await picturesNamedIn(answer.message.text)) {
      // The answer names it either way.
      await sending.show(path, run, answer.to).catch((error) => {
        log.info("A picture in an answer was not sent", { run: run.id, error: reasonOf(error) });
      });
    }
  }

  return {
    name: "files",
    tools: [
      tool({
        name: "send_file",
        audience: "others",
        description: description.trim(),
        input: z.object({
          path: z.string().min(1).describe("Absolute, or from the project's directory."),
          caption: z.string().optional().describe("Markdown."),
          name: z.string().optional().describe("The name to show, if not the file's own."),
        }),
        call: (parcel, run) => sending.send(parcel, run),
      }),
    ],
    read(reading, context): Promise<void> {
      nameUnreadable(kernel, reading, context);
      return receiving.read(reading, context);
    },
    prepare: (run) => receiving.prepare(run),
    scope: (work) => receiving.scope(work),
    guard: (run, call) => receiving.guard(run, call),
    async after(run): Promise<void> {
      await showPictures(run);
      await sweep();
    },
    start: () => void sweep(),
  };
}
