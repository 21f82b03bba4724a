// The person's attention: one list of what needs them, quiet hours, and what may ring.

import { z } from "zod";
import { type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import { chatOf, type Language, mayAnswer } from "../../../core/kernel/index.ts";
import {
  type Reader as AnyReader,
  OWNER_IN_PERSON,
  readerOf,
} from "../../../core/ports/audience.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import { formatDuration, formatTime, translated } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import { inRows } from "./digest.ts";
import { type InboxSources, type Item, itemsFor, REMEMBERED, type Reader } from "./items.ts";
import { Quiet } from "./quiet.ts";
import { settings } from "./settings.ts";
import { wording } from "./wording.ts";

const LISTED = 12;

export function addInbox(base: ChatBase, sources: InboxSources): void {
  const { kernel, actions, people, timezone } = base;
  const quiet = new Quiet(base, base.settings(settings).SPOTTER_QUIET_HOURS);
  const cleared = kernel.records<number>("inbox.cleared");
  /** When an owner dismissed each item. One that is still there comes back after a few days. */
  const dismissed = kernel.records<number>("inbox.dismissed");
  const isRecent = (at = 0): boolean => at > kernel.now() - REMEMBERED;
  const keyOf = ({ trust, actor = "" }: AnyReader): string => (trust === "owner" ? trust : actor);
  const items = (reader: Reader): Item[] =>
    itemsFor(kernel, sources, reader, cleared.get(keyOf(reader)) ?? 0).filter(
      ({ key }) => reader.trust !== "owner" || !isRecent(dismissed.get(key)),
    );

  function quietLines(language: Language): string[] {
    const until = quiet.until();
    return until
      ? [wording[language].quiet(formatTime(until, timezone), kernel.outbox.count("held"))]
      : [];
  }

  function list(context: ChatContext): Reply {
    const { language } = context;
    const words = wording[language];
    const all = items({ ...readerOf(context), language });
    const shown = all.slice(0, LISTED);
    const age = ({ at }: Item): string =>
      at ? ` · ${words.ago(formatDuration(kernel.now() - at))}` : "";
    const lines = shown.map((item, index) => `${index + 1}. ${item.text}${age(item)}`);
    const buttons = inRows(
      shown.map(({ kind, command }, index) => ({
        label: `${words.verbs[kind]} ${index + 1}`,
        command,
      })),
      3,
    );
    if (all.some(({ kind }) => ["failed", "task", "undelivered"].includes(kind))) {
      buttons.push([{ label: words.clear, command: "/inbox clear" }]);
    }
    const more = all.length > LISTED ? [words.more(all.length - LISTED)] : [];
    return {
      text: [lines.join("\n") || words.empty, ...more, ...quietLines(language)].join("\n\n"),
      buttons,
    };
  }

  function inbox(args: string, context: ChatContext): Reply {
    const { person, at, language } = context;
    const [verb = "", number] = args.trim().toLowerCase().split(/\s+/);
    if (verb === "clear") cleared.set(keyOf(readerOf(context)), kernel.now());
    if (verb === "" || verb === "clear") return list(context);
    if (verb === "ask") {
      const question = kernel.questions.get(Number(number));
      if (question?.state !== "open" || !mayAnswer(question, person.account, person.role))
        return wording[language].gone;
      return void kernel.outbox.post({
        to: at,
        message: { text: question.text },
        question: question.id,
        run: question.run,
      });
    }
    if (verb !== "open") return wording[language].usage;
    const letter = kernel.outbox.get(Number(number));
    const isTheirs =
      letter &&
      (person.role === "owner" || (chatOf(letter.to) === chatOf(at) && letter.state === "folded"));
    if (!isTheirs) return wording[language].gone;
    kernel.transaction(() => {
      if (letter.state === "failed") kernel.outbox.fold(letter.id);
      kernel.outbox.post({ to: at, message: letter.message, run: letter.run });
    });
    return undefined;
  }

  function setQuiet(args: string, language: Language): Reply {
    const words = wording[language];
    const length = /^off$/i.test(args.trim()) ? 0 : parseDuration(args.trim());
    if (args.trim() && (length === undefined || length > 365 * 86_400_000)) return words.quietUsage;
    if (length !== undefined) quiet.keepFor(length);
    const [text] = quietLines(language);
    return text
      ? { text, buttons: [[{ label: words.end, command: "/quiet off" }]] }
      : words.notQuiet;
  }

  actions.add({
    name: "inbox",
    about: translated(wording, "aboutInbox"),
    who: ["owner", "member"],
    chat: {
      usage: "[clear]",
      section: "day",
      groupPart: (args, context) => (args ? undefined : list(context)),
    },
    run: (args, caller) => inbox(args, inChat(caller)),
  });
  actions.add({
    name: "inbox.list",
    who: ["owner", "owner's run"],
    console: true,
    input: z.object({ language: z.enum(["en", "zh"]).optional() }),
    run: ({ language = people.ownerLanguage() }) => ({
      items: items({ ...OWNER_IN_PERSON, language }),
      quietUntil: quiet.until(),
      held: kernel.outbox.count("held"),
    }),
  });
  actions.add({
    name: "inbox.dismiss",
    who: ["owner"],
    console: true,
    input: z.object({ key: z.string().max(100) }),
    run: ({ key }) =>
      kernel.transaction(() => {
        for (const [old, at] of dismissed.entries()) if (!isRecent(at)) dismissed.delete(old);
        dismissed.set(key, kernel.now());
      }),
  });
  actions.add({
    name: "quiet",
    about: translated(wording, "aboutQuiet"),
    who: ["owner"],
    chat: { usage: "[2h | off]", section: "day" },
    run: (args, { language }) => setQuiet(args, language),
  });
  base.status.add("inbox", quietLines);
  base.hooks.holds.add("inbox", (letter) => quiet.holds(letter));
  // Only answers, questions and failures ring. A rule may first make its report an answer.
  base.runs.hooks.present.add(
    "inbox",
    (letter, { state }) =>
      letter.unprompted && state !== "failed" ? { ...letter, silent: true } : undefined,
    "last",
  );
  base.lifecycle.push({ start: () => quiet.look(), stop: () => quiet.stop() });
}
