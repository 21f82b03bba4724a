// Every text is sent as a card (schema 2.0): only a card has tables and buttons, and can be edited
// more than 20 times.
import type { Button, Outgoing } from "../../../core/ports/channel.ts";
import { toPlainText } from "../../../core/system/markdown/index.ts";
import { splitMarkdown } from "../markdown/index.ts";
import { clip } from "../width.ts";
import { render } from "./render.ts";

/** Of Feishu's 30 KB, which count the card as a string inside the request. */
const MOST_BYTES = 28_000;
/** Refusals are reported from four on. */
const MOST_TABLES = 3;
/** A card holds 200 elements, and a button takes up to four. */
const MOST_BUTTONS = 30;
const LABEL_LENGTH = 100;
const SUMMARY_LENGTH = 80;

function plain(content: string, style: object = {}): object {
  return { tag: "div", text: { tag: "plain_text", content, ...style } };
}

/** Buttons that do not fit side by side flow onto the next line, rather than being cut. */
function buttonRow(buttons: Button[]): object {
  const columns = buttons.map(({ label, data, style }) => ({
    tag: "column",
    width: "auto",
    elements: [
      {
        tag: "button",
        type: style,
        text: { tag: "plain_text", content: clip(label, LABEL_LENGTH) },
        behaviors: [{ type: "callback", value: { data } }],
      },
    ],
  }));
  return { tag: "column_set", flex_mode: "flow", columns };
}

function card({ text, footer, buttons = [] }: Outgoing, body: object | undefined): string {
  const rows = buttons.filter((row) => row.length > 0);
  const elements = [
    ...(body ? [body] : []),
    ...rows.map(buttonRow),
    ...(footer ? [plain(footer, { text_size: "notation", text_color: "grey" })] : []),
  ];
  const opening = toPlainText(text.slice(0, 500)).replace(/\s+/g, " ");
  return JSON.stringify({
    schema: "2.0",
    config: {
      update_multi: true,
      enable_forward: rows.length === 0,
      // What the phone's notification and the list of chats show.
      summary: { content: clip(opening, SUMMARY_LENGTH).toWellFormed() },
    },
    body: { elements: elements.length > 0 ? elements : [plain("…")] },
  });
}

export function richCard(part: Outgoing, content = render(part.text).markdown): string {
  return card(part, content ? { tag: "markdown", content } : undefined);
}

export function plainCard(part: Outgoing): string {
  const words = toPlainText(part.text);
  return card(part, words ? plain(words) : undefined);
}

/** The last resort. A text message obeys <at> tags too, and has no entities to disarm them. */
export function plainMessage({ text, footer, buttons = [] }: Outgoing): string {
  const labels = buttons.flat().map(({ label }) => `[${label}]`);
  const words = [toPlainText(text), labels.join(" "), footer].filter(Boolean).join("\n\n");
  return JSON.stringify({ text: words.replace(/<(?=at\b)/gi, "<\u200b") });
}

function fits(part: Outgoing): boolean {
  if (part.text.length > MOST_BYTES) return false;
  const { markdown, tables } = render(part.text);
  const bytes = Buffer.byteLength(JSON.stringify(richCard(part, markdown)));
  return tables <= MOST_TABLES && bytes <= MOST_BYTES;
}

function groupButtons(rows: Button[][]): Button[][][] {
  const groups: Button[][][] = [];
  let count = 0;
  for (const row of rows) {
    for (const [index, button] of row.entries()) {
      const isFull = count++ % MOST_BUTTONS === 0;
      if (isFull) groups.push([]);
      if (isFull || index === 0) groups.at(-1)?.push([]);
      groups.at(-1)?.at(-1)?.push(button);
    }
  }
  return groups;
}

/** A file is a message of its own in Feishu, and follows the words. */
export function split({ text, footer, buttons = [], file }: Outgoing): Outgoing[] {
  const [firstButtons, ...moreButtons] = groupButtons(buttons);
  const texts = splitMarkdown(text, (it) => fits({ text: it, footer, buttons: firstButtons }));
  if (texts.length === 0 && (footer || firstButtons || !file)) texts.push("");
  const parts: Outgoing[] = texts.map((it) => ({ text: it }));
  if (firstButtons) Object.assign(parts.at(-1) ?? {}, { buttons: firstButtons });
  parts.push(...moreButtons.map((group) => ({ text: "", buttons: group })));
  if (footer) Object.assign(parts.at(-1) ?? {}, { footer });
  return file ? [...parts, { text: "", file }] : parts;
}
