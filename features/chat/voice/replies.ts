// Spoken replies. They follow the written answer, which never waits for them.

import { join } from "node:path";
import type { ChatContext } from "../../../core/domain/index.ts";
import type { Records, Run } from "../../../core/kernel/index.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import type { Speech } from "../../../core/ports/speech.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import { type FileStore, idOf } from "../files/store.ts";
import { gistOf } from "./gist.ts";
import { wording } from "./wording.ts";

export class SpokenReplies {
  readonly #base: ChatBase;
  readonly #store: FileStore;
  readonly #speech: Speech;
  /** The conversations that want them. */
  readonly #wanted: Records<true>;
  /** Those that were told of a failure, and have had no spoken reply since. */
  readonly #told = new Set<string>();

  constructor(base: ChatBase, store: FileStore, speech: Speech) {
    this.#base = base;
    this.#store = store;
    this.#speech = speech;
    this.#wanted = base.kernel.records<true>("voice.replies");
  }

  switch(args: string, { conversation: { key }, language }: ChatContext): string {
    const words = wording[language];
    if (/^(off|关|关闭)$/i.test(args)) this.#wanted.delete(key);
    else if (/^(on|开|打开|开启)$/i.test(args)) {
      if (!this.#speech.speak) return words.noSpeaker;
      this.#wanted.set(key, true);
      this.#told.delete(key);
    } else if (args) return words.usage;
    return this.#wanted.get(key) ? words.on : words.off;
  }

  async follow(run: Run): Promise<void> {
    const { kernel, secrets } = this.#base;
    const { conversation, to, answer, id } = run;
    if (run.state !== "done" || run.priority !== "person" || !answer || !to) return;
    if (!conversation || !this.#wanted.get(conversation)) return;
    const words = wording[run.language ?? "en"];
    try {
      const gist = await gistOf(secrets.mask(answer));
      if (!gist) return;
      if (!this.#speech.speak) throw new Error(words.noSpeaker);
      const { bytes, extension } = await this.#speech.speak(gist);
      const name = `reply.${extension}`;
      const path = await this.#store.put(
        join(this.#store.root, "out"),
        idOf("reply", id),
        name,
        bytes,
      );
      const file = { name, path, kind: extension === "ogg" ? "voice" : "file" } as const;
      kernel.outbox.post({ to, message: { text: "", file }, run: id, silent: true });
      this.#told.delete(conversation);
    } catch (error) {
      if (this.#told.has(conversation)) return;
      this.#told.add(conversation);
      const text = words.notSpoken(literal(reasonIn(error, run.language ?? "en")));
      kernel.outbox.post({ to, message: { text }, run: id, silent: true });
    }
  }
}
