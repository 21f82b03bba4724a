// A standing intent: a word comes up in a later conversation.
import { z } from "zod";
import { SAID, trigger } from "../../../core/ports/trigger.ts";
import { escapeRegExp } from "../../../core/system/patterns.ts";
import { words } from "../fields.ts";

/** `release` is in "releases" but not in "prerelease". Chinese has no gaps between its words. */
function mentions(text: string, word: string): boolean {
  const quoted = escapeRegExp(word);
  return new RegExp(/^\w/.test(word) ? `\\b${quoted}` : quoted, "i").test(text);
}

export const topic = trigger({
  name: "topic",
  trusted: true,
  schema: z.strictObject({ topic: words.describe("The person says one of these in a chat.") }),
  listens: (on, { source, payload }) =>
    source === SAID.source &&
    on.topic.some((word) => mentions((payload as { text: string }).text, word)),
});
