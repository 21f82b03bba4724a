// Pictures and files, in both directions.

import { basename, dirname } from "node:path";
import { z } from "zod";
import type { Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { ChatBase } from "../base.ts";
import { picturesNamedIn } from "./answers.ts";
import description from "./prompts/send-file.md?raw";
import { attached, Receiving } from "./receiving.ts";
import { Sending } from "./sending.ts";
import { settings } from "./settings.ts";
import type { FileStore } from "./store.ts";
import { nameUnreadable } from "./unreadable.ts";

const SWEEP_EVERY = 3_600_000;

export function addFiles(base: ChatBase, store: FileStore): void {
  const { kernel, hooks, runs, log } = base;
  const keepMs = base.settings(settings).SPOTTER_KEEP_FILES;
  const receiving = new Receiving(kernel, store);
  const sending = new Sending(base, store);
  let sweptAt = -Infinity;

  /** At the start and after runs, so that no timer wakes an idle gateway. */
  async function sweep(): Promise<void> {
    if (kernel.now() - sweptAt < SWEEP_EVERY) return;
    sweptAt = kernel.now();
    const unsent = [...kernel.outbox.inState("pending"), ...kernel.outbox.inState("held")];
    const needed = new Set([
      ...kernel.runs.open().flatMap(attached.of),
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

  base.actions.add({
    name: "send_file",
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description: description.trim(),
      brief: "Send a picture or file to the chat. They cannot open a path.",
      fields: ["path", "caption"],
      doing: { en: "Sending a file", zh: "正在发送文件" },
    },
    input: z.object({
      path: z.string().min(1).describe("Absolute, or from the project's directory."),
      caption: z.string().optional().describe("Markdown."),
      name: z.string().optional().describe("The name to show, if not the file's own."),
    }),
    run: (parcel, { run }) => sending.send(parcel, run),
  });
  hooks.read.add("files", (reading, context) => {
    nameUnreadable(kernel, reading, context);
    return receiving.read(reading, context);
  });
  runs.hooks.prepare.add("files", (run) => receiving.prepare(run), "last");
  runs.hooks.scope.add("files", (work) => receiving.scope(work));
  runs.hooks.guard.add("files", (run, call) => receiving.guard(run, call));
  runs.hooks.after.add("files", (run) => showPictures(run).then(sweep));
  base.lifecycle.push({ start: () => void sweep() });
}
