// `/why` and `spotter why`. A member is told only of their own runs and messages, and a group only
// of its own turns.

import { z } from "zod";
import { type Base, type ChatContext, inChat } from "../../../core/domain/index.ts";
import { chatOf, type Event, type Language, type Run } from "../../../core/kernel/index.ts";
import { isPublic, maySee, readerOf } from "../../../core/ports/audience.ts";
import type { IncomingMessage } from "../../../core/ports/channel.ts";
import { translated } from "../../../core/ports/wording.ts";
import { Explainer, type Explanation } from "./explain.ts";
import { wording } from "./wording.ts";

export type { Explanation, Link } from "./explain.ts";
export type { RunDetail, RunSummary } from "./runs.ts";

const LOOKED_BACK = 2000;

export function addWhy(base: Base): void {
  const { kernel, people, actions } = base;
  const { runs, events } = kernel;

  function explain(subject: Run | Event, language: Language): Explanation {
    const explainer = new Explainer(base, wording[language]);
    return "lane" in subject ? explainer.run(subject) : explainer.event(subject);
  }

  /** What became of the person's own message that they replied to. */
  function behindMessage({
    conversation: { at },
    repliesTo,
  }: ChatContext): Run | Event | undefined {
    const event = events.recent(LOOKED_BACK).find(({ type, payload }) => {
      const message =
        type === "chat.message" ? (payload as IncomingMessage | undefined) : undefined;
      return message && message.id === repliesTo && chatOf(message.at) === chatOf(at);
    });
    return runs.get(event?.runs[0] ?? 0) ?? event;
  }

  function subjectOf(args: string, context: ChatContext): Run | Event | undefined {
    const [, letter, number] = /^(e|event |#|run )?(\d{1,15})$/i.exec(args) ?? [];
    if (args)
      return /^e/i.test(letter ?? "") ? events.get(Number(number)) : runs.get(Number(number ?? 0));
    if (context.quoted) return runs.get(context.quoted.run ?? 0);
    const replied = context.repliesTo && behindMessage(context);
    return replied || runs.recent({ conversation: context.conversation.key }, 1)[0];
  }

  function told(args: string, context: ChatContext): string | undefined {
    const subject = subjectOf(args, context);
    const isShown = subject && maySee(readerOf(context), subject);
    // What set a rule going was never said in the chat that gets its result.
    const isSaidHere = subject && "lane" in subject && subject.conversation && !subject.parent;
    if (!isShown || (isPublic(context) && !isSaidHere)) return undefined;
    return explain(subject, context.language).text;
  }

  actions.add({
    name: "why",
    about: translated(wording, "about"),
    who: ["owner", "member"],
    chat: { usage: "[N]", section: "talk", timeless: true, groupPart: told },
    run(args, caller) {
      const context = inChat(caller);
      const isOwn = context.quoted && !context.quoted.run && !args;
      return told(args, context) ?? wording[context.language][isOwn ? "own" : "unknown"];
    },
  });
  actions.add({
    name: "why",
    who: ["owner", "owner's run"],
    input: z.object({
      run: z.int().optional().describe("the run's number; default: the latest"),
      event: z.int().optional().describe("explain this event instead"),
      language: z.enum(["en", "zh"]).optional(),
    }),
    run({ run = runs.table.nextId() - 1, event, language = people.ownerLanguage() }) {
      const named = event === undefined ? runs.get(run) : events.get(event);
      if (named) return explain(named, language);
      throw new Error("The ledger has no such run or event. `spotter why` explains the latest.");
    },
    show: ({ text }) => text,
    console: true,
    cli: {
      command: "why",
      about: "explain a run, or what became of an event",
      arguments: ["run"],
      flags: ["event"],
    },
  });
}
