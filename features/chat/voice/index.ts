// Voice messages in, and spoken replies out.
import { inChat } from "../../../core/domain/index.ts";
import type { Speech } from "../../../core/ports/speech.ts";
import { fill, translated } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import type { FileStore } from "../files/store.ts";
import { Listening } from "./listening.ts";
import { guardSpoken, isSpoken } from "./orders.ts";
import namesPrompt from "./prompts/names.md?raw";
import { SpokenReplies } from "./replies.ts";
import { createVocabulary, type Named } from "./vocabulary.ts";
import { wording } from "./wording.ts";

export function addVoice(base: ChatBase, store: FileStore, speech: Speech, named: Named): void {
  const { kernel, hooks, runs } = base;
  const vocabulary = createVocabulary(named, base.home.workspace);
  const listening = new Listening(base, store, speech, vocabulary);
  const replies = new SpokenReplies(base, store, speech);

  base.actions.add({
    name: "voice",
    about: translated(wording, "about"),
    who: ["owner", "member"],
    audience: "others",
    chat: { usage: "[on | off]", section: "choices" },
    run: (args, caller) => replies.switch(args, inChat(caller)),
  });
  hooks.read.add("voice", (reading, context) => listening.read(reading, context));
  hooks.retry.add("voice", (context) => listening.retry(context));
  // Not every recogniser takes hints, and the agent can match a name by its sound.
  runs.hooks.prepare.add(
    "voice",
    async (run) => {
      const names = isSpoken(run) ? (await vocabulary(run)).join(", ") : "";
      return names ? { note: fill(namesPrompt, { names }) } : undefined;
    },
    "last",
  );
  runs.hooks.guard.add("voice", (run, call) => guardSpoken(kernel, run, call));
  runs.hooks.after.add("voice", (run) => replies.follow(run));
  base.lifecycle.push({ stop: () => speech.close() });
}
