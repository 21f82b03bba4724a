// The person's attention: one list of what needs them, quiet hours, and what may ring.

import { chatOf, type Language, mayAnswer } from "../../../core/kernel/index.ts";
import {
  type Reader as AnyReader,
  OWNER_IN_PERSON,
  readerOf,
} from "../../../core/ports/audience.ts";
import type { ChatContext, Feature, Reply } from "../../../core/ports/feature.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import { formatDuration, formatTime, languageIn, translated } from "../../../core/ports/wording.ts";
import { inRows } from "./digest.ts";
import { type Item, type ItemNeeds, itemsFor, type Reader } from "./items.ts";
import { Quiet, type QuietNeeds } from "./quiet.ts";
import { wording } from "./wording.ts";

export type { Item } from "./items.ts";
export { settings } from "./settings.ts";

const LISTED = 12;

export function createInbox(needs: ItemNeeds & QuietNeeds): Feature {
  const { kernel, timezone } = needs;
  const quiet = new Quiet(needs);
  const cleared = kernel.records<number>("inbox.cleared");
  const keyOf = ({ trust, actor = "" }: AnyReader): string => (trust === "owner" ? trust : actor);
  const items = (reader: Reader): Item[] =>
    itemsFor(needs, reader, cleared.get(keyOf(reader)) ?? 0);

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

  function setQuiet(args: string, { language }: ChatContext): Reply {
    const words = wording[language];
    const length = /^off$/i.test(args.trim()) ? 0 : parseDuration(args.trim());
    if (args.trim() && (length === undefined || length > 365 * 86_400_000)) return words.quietUsage;
    if (length !== undefined) quiet.keepFor(length);
    const [text] = quietLines(language);
    return text
      ? { text, buttons: [[{ label: words.end, command: "/quiet off" }]] }
      : words.notQuiet;
  }

  return {
    name: "inbox",
    commands: [
      {
        name: "inbox",
        usage: "[clear]",
        about: translated(wording, "aboutInbox"),
        members: true,
        run: inbox,
        groupPart: (args, context) => (args ? undefined : list(context)),
      },
      {
        name: "quiet",
        usage: "[2h | off]",
        about: translated(wording, "aboutQuiet"),
        run: setQuiet,
      },
    ],
    requests: {
      "inbox.list": {
        runs: "owner",
        handle: (input) => ({
          items: items({
            ...OWNER_IN_PERSON,
            language: languageIn(input) ?? needs.language(),
          }),
          quietUntil: quiet.until(),
          held: kernel.outbox.count("held"),
        }),
      },
    },
    status: quietLines,
    // Only answers, questions and failures ring.
    present: (run, letter) =>
      letter.unprompted && run.state !== "failed" ? { ...letter, silent: true } : undefined,
    holds: (letter) => quiet.holds(letter),
    start: () => quiet.look(),
    stop: () => quiet.stop(),
  };
}
