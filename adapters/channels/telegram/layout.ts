// How a message is laid out within Telegram's limits. A part fits both as HTML and as plain text, so
// that the plain fallback cannot be refused for its length.
import type { Button, Outgoing } from "../../../core/ports/channel.ts";
import { toPlainText } from "../../../core/system/markdown/index.ts";
import { splitMarkdown } from "../markdown/index.ts";
import { clip, widthOf } from "../width.ts";
import { prose, toHtml, visibleLength } from "./html.ts";

const TEXT_LIMIT = 4096;
const CAPTION_LIMIT = 1024;
/** Telegram drops formatting past this count, and with it the addresses of links. */
const ENTITY_LIMIT = 100;
const FOOTER_LIMIT = 500;
/** What a phone shows of a row of buttons, in columns. */
const ROW_WIDTH = 36;

function join(body: string, footer: string, part: Outgoing): string {
  // Telegram refuses an empty message, and Markdown such as a lone `#` shows nothing.
  const words = [body.trim() && body, footer].filter(Boolean).join("\n\n");
  return (words || (part.file ? "" : "…")).toWellFormed();
}

export function htmlOf(part: Outgoing): string {
  const footer = part.footer ? `<i>${prose(clip(part.footer, FOOTER_LIMIT))}</i>` : "";
  return join(toHtml(part.text), footer, part);
}

export function plainOf(part: Outgoing): string {
  return join(toPlainText(part.text), clip(part.footer ?? "", FOOTER_LIMIT), part);
}

function fits(part: Outgoing): boolean {
  const limit = part.file ? CAPTION_LIMIT : TEXT_LIMIT;
  if (part.text.length > 4 * limit) return false;
  const html = htmlOf(part);
  const entities = html.match(/<\//g)?.length ?? 0;
  return entities <= ENTITY_LIMIT && visibleLength(html) <= limit && plainOf(part).length <= limit;
}

export function split(message: Outgoing): Outgoing[] {
  const whole = spellOutLongLabels(message);
  if (fits(whole)) return [whole];
  const { footer, file } = whole;
  const texts = splitMarkdown(whole.text, (text) => fits({ text, footer }));
  const last = file ? "" : (texts.pop() ?? "");
  return [...texts.map((text) => ({ text })), { ...whole, text: last }];
}

/** A phone cuts a long label short, so the options are numbered and written out in the text. */
function spellOutLongLabels(message: Outgoing): Outgoing {
  const buttons = message.buttons?.flat() ?? [];
  const hidden = ({ label }: Button): boolean =>
    widthOf(label) > ROW_WIDTH && !toPlainText(message.text).includes(label);
  if (!buttons.some(hidden)) return message;
  const literal = (label: string): string =>
    label.replace(/\s+/g, " ").replace(/[!-/:-@[-`{-~]/g, "\\$&");
  const legend = buttons.map(({ label }, at) => `${at + 1}\\. ${literal(label)}`).join("\n");
  return {
    ...message,
    text: `${message.text}\n\n${legend}`,
    buttons: buttons.map((button, at) => [{ ...button, label: `${at + 1}. ${button.label}` }]),
  };
}

/** Buttons share their row's width equally, so a row that would cut a label is broken up. */
export function keyboardOf(part: Outgoing): object | undefined {
  const rows = (part.buttons ?? []).flatMap((row) => {
    const widest = Math.max(...row.map(({ label }) => widthOf(label) + 2));
    const across = Math.max(1, Math.min(8, Math.floor(ROW_WIDTH / widest)));
    const keys = row.map(({ label, data, style }) => ({
      text: clip(label.trim() || "…", 128).toWellFormed(),
      callback_data: data,
      style,
    }));
    const count = Math.ceil(keys.length / across);
    return Array.from({ length: count }, (_, at) => keys.slice(at * across, (at + 1) * across));
  });
  return rows.length > 0 ? { inline_keyboard: rows } : undefined;
}
