// For services that render Markdown themselves. It is written out again so that they show all of it:
// line breaks stay, tags and mentions are text, and no picture is fetched or link leads nowhere.
import type { Outgoing } from "../../../core/ports/channel.ts";
import { parse, toPlainText } from "../../../core/system/markdown/index.ts";
import { splitAfterFile } from "./parts.ts";
import { type Dialect, webAddress, writeBlocks } from "./write.ts";

const BREAK = "  \n";

export function portableMarkdown({ text, footer }: Outgoing): string {
  const body = writeBlocks(parse(text), PORTABLE);
  return [body, literal(footer ?? "")].filter(Boolean).join("\n\n") || "…";
}

export function plainWords({ text, footer }: Outgoing): string {
  return [toPlainText(text), footer].filter(Boolean).join("\n\n") || "…";
}

/** For services whose files have no caption: the file goes first, then the words. */
export function splitPortable(
  message: Outgoing,
  maxBytes: number,
  maxCharacters = Infinity,
): Outgoing[] {
  const { file, footer } = message;
  const size = (text: string): number => Buffer.byteLength(JSON.stringify(text));
  const isWithin = (text: string): boolean =>
    text.length <= maxCharacters && size(text) <= maxBytes;
  const fits = (text: string): boolean =>
    isWithin(text) && isWithin(portableMarkdown({ text, footer }));
  return splitAfterFile({ text: message.text, file, footer }, fits);
}

/**
 * A zero-width space disarms `<font>`, `<@all>`, `&lt;`, `[a](b)`, `[a]: b` and a table's rule. A
 * backslash might be shown, so it stands only before signs that would otherwise vanish.
 */
export function literal(text: string): string {
  return text
    .replace(/\\(?![\p{L}\d ])|`|(?<! )\*|\*(?! )|~(?=~)|(?<![\p{L}\d])_|_(?![\p{L}\d])/gu, "\\$&")
    .replace(/<(?=[\w/@!?])|\](?=[:(])|&(?=#?\w+;)/g, "$&\u200b")
    .replace(/^( *)([-+*=#>](?![\p{L}\d])|>)/gmu, "$1\\$2")
    .replace(/^(?=[ |:]*-[ |:-]*$)/gm, "\u200b")
    .replace(/^( *\d+)([.)](?!\S))/gm, "$1\\$2")
    .replaceAll("\n", BREAK);
}

const PORTABLE: Dialect = { literal, target: webAddress, innerBreak: " ", exclamation: "!\u200b" };
