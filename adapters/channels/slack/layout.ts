// Markdown as Block Kit. Words go as rich text, which Slack never parses, so that nothing in them
// can become a mention.
import type { KnownBlock, RichTextBlock, RichTextLink, RichTextText } from "@slack/web-api";
import type { Button, Outgoing } from "../../../core/ports/channel.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import {
  type Block,
  type Inline,
  inlineText,
  markerOf,
  parse,
} from "../../../core/system/markdown/index.ts";
import { plainWords, splitAfterFile, tableAsBlocks } from "../markdown/index.ts";
import { clip } from "../width.ts";

/** A section's limit, which the plain form of a part must meet. */
const MOST_CHARACTERS = 3000;
/** Slack refuses blocks of about 13,000 characters in all. The rest is for the buttons. */
const MOST_JSON = 9000;
const MOST_ROWS = 20;
const STYLES = { strong: "bold", em: "italic", del: "strike" } as const;

type Span = RichTextText | RichTextLink;
type Style = RichTextText["style"];
type Element = RichTextBlock["elements"][number];

const words = (text: string, style?: Style): Span[] =>
  text ? [{ type: "text", text, style }] : [];

function spans(nodes: Inline[], style?: Style): Span[] {
  return nodes.flatMap((node): Span[] => {
    if (node.type === "text") return words(node.text, style);
    if (node.type === "codespan") return words(node.text, { ...style, code: true });
    if (node.type !== "link") return spans(node.children, { ...style, [STYLES[node.type]]: true });
    if (!/^https?:\/\//i.test(node.href)) return words(inlineText([node]), style);
    return [{ type: "link", url: node.href, text: inlineText(node.children) || node.href, style }];
  });
}

/** Rich text does not nest, so what a list or a quote holds becomes lines. */
function lines(nodes: Block[], indent = ""): Span[] {
  const line = (node: Block): Span[] => {
    switch (node.type) {
      case "paragraph":
        return spans(node.children);
      case "heading":
        return spans(node.children, { bold: true });
      case "hr":
        return words("———");
      case "quote":
        return [...words("> "), ...lines(node.children, indent)];
      case "list":
        return node.items.flatMap((item, index) => [
          ...words((index > 0 ? `\n${indent}` : "") + markerOf(item)),
          ...lines(item.children, `${indent}    `),
        ]);
      case "table":
        return lines(tableAsBlocks(node), indent);
      case "code":
        return words(node.text, { code: true });
    }
  };
  return nodes.flatMap((node, index) => [...words(index > 0 ? `\n${indent}` : ""), ...line(node)]);
}

function elementOf(node: Block, next: Block | undefined): Element {
  if (node.type === "quote") return { type: "rich_text_quote", elements: lines(node.children) };
  if (node.type === "code") return { type: "rich_text_preformatted", elements: words(node.text) };
  const gap = next && !["quote", "code"].includes(next.type) ? "\n\n" : "";
  return { type: "rich_text_section", elements: [...lines([node]), ...words(gap)] };
}

function richText({ text, footer }: Outgoing): KnownBlock[] {
  const elements = parse(text)
    .flatMap((node) => (node.type === "table" ? tableAsBlocks(node) : node))
    .map((node, index, all) => elementOf(node, all[index + 1]))
    .filter((element) => element.elements.length > 0);
  const blocks: KnownBlock[] = elements.length > 0 ? [{ type: "rich_text", elements }] : [];
  if (!footer) return blocks;
  return [...blocks, { type: "context", elements: [{ type: "plain_text", text: footer }] }];
}

function actions(rows: Button[][] = []): KnownBlock[] {
  const fitted = rows.length > MOST_ROWS ? [rows.flat()] : rows;
  return fitted
    .flatMap((row) => inGroupsOf(25, row))
    .map((row) => ({
      type: "actions",
      elements: row.map(({ label, data, style }, index) => ({
        type: "button",
        action_id: `button-${index}`,
        text: { type: "plain_text", text: clip(label, 75) },
        value: data,
        style,
      })),
    }));
}

/** `text` is what a notification shows. */
export function contentOf(
  part: Outgoing,
  isPlain: boolean,
): { text: string; blocks: KnownBlock[] } {
  const plain = plainWords(part);
  const rich = isPlain ? [] : richText(part);
  const section: KnownBlock = { type: "section", text: { type: "plain_text", text: plain } };
  return {
    text: clip(plain, 500).replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;"),
    blocks: [...(rich.length > 0 ? rich : [section]), ...actions(part.buttons)],
  };
}

export function split(message: Outgoing): Outgoing[] {
  return splitAfterFile(message, (text) => {
    const part = { text, footer: message.footer };
    if (text.length > MOST_JSON || plainWords(part).length > MOST_CHARACTERS) return false;
    return JSON.stringify(richText(part)).length <= MOST_JSON;
  });
}
