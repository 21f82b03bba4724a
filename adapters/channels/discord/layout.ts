// Markdown as Discord reads it: no tables or rules, three sizes of heading, and one kind of fence.
import {
  type APIActionRowComponent,
  type APIButtonComponentWithCustomId,
  ButtonStyle,
  ComponentType,
} from "discord-api-types/v10";
import type { Outgoing } from "../../../core/ports/channel.ts";
import { inGroupsOf } from "../../../core/system/groups.ts";
import { type Block, type Inline, isBare, parse } from "../../../core/system/markdown/index.ts";
import {
  type Dialect,
  plainWords,
  splitAfterFile,
  tableAsBlocks,
  webAddress,
  writeBlocks,
} from "../markdown/index.ts";
import { clip } from "../width.ts";

const MOST_CHARACTERS = 2000;
/** Of buttons in a row, and of rows. */
const MOST = 5;
const STYLES = { primary: ButtonStyle.Primary, danger: ButtonStyle.Danger } as const;

/** An address is left as it is: Discord would take a backslash for a part of it. */
function literal(text: string): string {
  return text
    .replace(/https?:\/\/[^\s<]+|[\\*_~`|<[\]]/g, (it) => (it.length > 1 ? it : `\\${it}`))
    .replace(/^( *)([-#>])/gm, "$1\\$2")
    .replace(/^( *\d+)\. /gm, "$1\\. ");
}

const DISCORD: Dialect = { literal, target: webAddress, innerBreak: " ", exclamation: "!" };

/** Discord shows the marks of a link whose words are an address. */
function inline(node: Inline): Inline[] {
  if ("text" in node) return [node];
  if (node.type === "link" && isBare(node)) return node.children;
  return [{ ...node, children: node.children.flatMap(inline) }];
}

function block(node: Block): Block | Block[] {
  switch (node.type) {
    case "table":
      return tableAsBlocks(node).flatMap(block);
    case "code":
      return { ...node, text: node.text.replace(/``(?=`)/g, "``\u200b") };
    case "hr":
      return { type: "paragraph", children: [{ type: "text", text: "———" }] };
    case "quote":
      return { ...node, children: node.children.flatMap(block) };
    case "list":
      return {
        ...node,
        items: node.items.map((it) => ({ ...it, children: it.children.flatMap(block) })),
      };
    case "heading":
      return {
        ...node,
        depth: Math.min(node.depth + 1, 3),
        children: node.children.flatMap(inline),
      };
    case "paragraph":
      return { ...node, children: node.children.flatMap(inline) };
  }
}

export function contentOf(part: Outgoing, isPlain: boolean): string {
  if (isPlain) return literal(plainWords(part));
  const footer = part.footer && literal(part.footer).replace(/^/gm, "-# ");
  const body = writeBlocks(parse(part.text).flatMap(block), DISCORD);
  return [body, footer].filter(Boolean).join("\n") || "…";
}

export function componentsOf({
  buttons = [],
}: Outgoing): APIActionRowComponent<APIButtonComponentWithCustomId>[] {
  const rows = buttons.flatMap((row) => inGroupsOf(MOST, row));
  return (rows.length > MOST ? inGroupsOf(MOST, rows.flat()) : rows).map((row) => ({
    type: ComponentType.ActionRow,
    components: row.map(({ label, data, style }) => ({
      type: ComponentType.Button,
      style: style ? STYLES[style] : ButtonStyle.Secondary,
      label: clip(label, 80),
      custom_id: data,
    })),
  }));
}

export function split(message: Outgoing): Outgoing[] {
  const all = message.buttons?.flat() ?? [];
  const [first = [], ...more] = inGroupsOf(MOST * MOST, all);
  const fits = (text: string): boolean =>
    text.length <= 2 * MOST_CHARACTERS &&
    [false, true].every((it) => contentOf({ ...message, text }, it).length <= MOST_CHARACTERS);
  const parts = splitAfterFile(more.length > 0 ? { ...message, buttons: [first] } : message, fits);
  return [...parts, ...more.map((row) => ({ text: "", buttons: [row] }))];
}
