// Voice messages in, and spoken replies out.
import type { Feature } from "../../../core/ports/feature.ts";
import { fill, translated } from "../../../core/ports/wording.ts";
import { Listening, type ListeningNeeds } from "./listening.ts";
import { guardSpoken, isSpoken } from "./orders.ts";
import namesPrompt from "./prompts/names.md?raw";
import { Replies, type ReplyNeeds } from "./replies.ts";
import { wording } from "./wording.ts";

export { settings } from "./settings.ts";
export { createVocabulary } from "./vocabulary.ts";

export function createVoice(needs: ListeningNeeds & ReplyNeeds): Feature {
  const { kernel, speech, vocabulary } = needs;
  const listening = new Listening(needs);
  const replies = new Replies(needs);
  return {
    name: "voice",
    commands: [
      {
        name: "voice",
        audience: "others",
        usage: "[on | off]",
        about: translated(wording, "about"),
        members: true,
        run: (args, context) => replies.switch(args, context),
      },
    ],
    read: (reading, context) => listening.read(reading, context),
    retry: (context) => listening.retry(context),
    // Not every recogniser takes hints, and the agent can match a name by its sound.
    async prepare(run) {
      const names = isSpoken(run) ? (await vocabulary(run)).join(", ") : "";
      return names ? { note: fill(namesPrompt, { names }) } : undefined;
    },
    guard: (run, call) => guardSpoken(kernel, run, call),
    after: (run) => replies.follow(run),
    stop: () => speech.close(),
  };
}
