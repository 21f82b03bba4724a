// A rich message (Bot API 10.1), which is how a formatted paste arrives, as Markdown. A block of an
// unknown type still gives up its words and files; one that has neither is named. Never throws.
import { code, fence } from "../../../core/ports/wording.ts";

export type RichText = string | RichText[] | RichNode | undefined;

/** The fields of every kind of block, list item and piece of text. */
export interface RichNode {
  type?: string;
  text?: RichText;
  blocks?: RichNode[];
  items?: RichNode[];
  cells?: RichNode[][];
  caption?: RichText;
  credit?: RichText;
  summary?: RichText;
  expression?: string;
  alternative_text?: string;
  url?: string;
  size?: number;
  language?: string;
  label?: string;
  has_checkbox?: boolean;
  is_checked?: boolean;
}

export interface RichReader {
  /** Takes a block's file, or describes its place. Undefined if it holds neither. */
  media(block: RichNode): string | undefined;
  unreadable(type: string): void;
  /** May replace the words of a mention. */
  mention(words: string): string;
}

const MARKS: Record<string, string> = { bold: "**", italic: "*", strikethrough: "~~" };
/** Far more than Telegram allows. */
const DEEPEST = 64;

export function readRich(blocks: RichNode[] | undefined, reader: RichReader): string {
  function inline(text: RichText, depth = 0): string {
    if (typeof text === "string" || !text) return text ?? "";
    if (depth > DEEPEST) return tooDeep();
    if (Array.isArray(text)) return text.map((it) => inline(it, depth + 1)).join("");
    const { type = "", url, expression, alternative_text, credit } = text;
    const words = expression ? `$${expression}$` : inline(text.text ?? alternative_text, depth + 1);
    if (credit) return `${words}\n— ${inline(credit, depth + 1)}`;
    if (!words.trim()) return words;
    if (type === "code") return code(words);
    if (type === "mention") return reader.mention(words);
    if (url && url !== words) return `[${words}](${url})`;
    const mark = MARKS[type];
    return mark ? words.replace(words.trim(), (core) => mark + core + mark) : words;
  }

  function tooDeep(): string {
    reader.unreadable("rich_message");
    return "";
  }

  function table(rows: RichNode[][]): string {
    const line = (cells: string[]): string => `| ${cells.join(" | ")} |`;
    const [header = [], ...body] = rows.map((row) =>
      row.map(({ text }) => inline(text).replaceAll("|", "\\|").replaceAll("\n", " ")),
    );
    return [header, header.map(() => "---"), ...body].map(line).join("\n");
  }

  function item({ label, has_checkbox, is_checked, blocks }: RichNode, depth: number): string {
    const marker = /\w/.test(label ?? "") ? `${label} ` : "- ";
    const box = has_checkbox ? (is_checked ? "[x] " : "[ ] ") : "";
    return marker + box + all(blocks, depth).replaceAll("\n", `\n${" ".repeat(marker.length)}`);
  }

  function block(node: RichNode, depth: number): string {
    const { type = "", text, expression, items, cells } = node;
    if (type === "divider") return "---";
    if (type === "anchor") return "";
    if (type === "pre") return fence(inline(text), node.language);
    if (type === "heading") return `${"#".repeat(Math.min(6, node.size || 1))} ${inline(text)}`;
    const pieces = [
      node.summary && inline(node.summary),
      text && inline(text),
      expression && `$$${expression}$$`,
      items?.map((it) => item(it, depth)).join("\n"),
      cells && table(cells),
      node.blocks && all(node.blocks, depth),
      reader.media(node),
    ];
    if (pieces.every((it) => it === undefined)) reader.unreadable(type);
    const credit = node.credit && `— ${inline(node.credit)}`;
    const words = [...pieces, inline(node.caption), credit].filter(Boolean).join("\n\n");
    return type.endsWith("quote") ? words.replace(/^/gm, "> ") : words;
  }

  function all(nodes: RichNode[] = [], depth = 0): string {
    if (depth > DEEPEST) return tooDeep();
    return nodes.flatMap((node) => block(node, depth + 1) || []).join("\n\n");
  }

  return all(blocks);
}
