// Markdown without its marks, for where formatting is missing or refused. Every word and every
// link's address is kept.
import { parse } from "./parse.ts";
import { type Block, type Inline, type Item, isBare } from "./tree.ts";

export function toPlainText(markdown: string): string {
  return blocks(parse(markdown), "\n\n");
}

export function inlineText(nodes: Inline[]): string {
  return nodes.map(inline).join("");
}

function inline(node: Inline): string {
  if ("text" in node) return node.text;
  const words = inlineText(node.children);
  if (node.type !== "link" || !node.href || isBare(node)) return words;
  return words && words !== node.href ? `${words} (${node.href})` : node.href;
}

function blocks(nodes: Block[], gap: string): string {
  return nodes.map(block).filter(Boolean).join(gap);
}

function block(node: Block): string {
  switch (node.type) {
    case "hr":
      return "———";
    case "code":
      return node.text;
    case "quote":
      return blocks(node.children, "\n\n").replace(/^/gm, "> ");
    case "list":
      return node.items
        .map((item) => markerOf(item) + blocks(item.children, "\n").replaceAll("\n", "\n  "))
        .join("\n");
    case "table":
      return [node.header, ...node.rows].map((row) => row.map(inlineText).join(" | ")).join("\n");
    default:
      return inlineText(node.children);
  }
}

/** A list item's bullet, number or box, with the space after it. */
export function markerOf({ number, checked }: Item): string {
  const box = checked === undefined ? "" : checked ? "☑ " : "☐ ";
  return number === undefined ? box || "• " : `${number}. ${box}`;
}
