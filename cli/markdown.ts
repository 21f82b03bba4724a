// Markdown for a terminal. Without colours it is plain text that loses no word and no address.
import {
  type Block,
  type Inline,
  inlineText,
  markerOf,
  parse,
} from "../core/system/markdown/index.ts";
import type { Context } from "./context.ts";
import { table } from "./table.ts";

export function renderMarkdown(markdown: string, paint: Context["paint"]): string {
  const spans = (nodes: Inline[]): string => nodes.map(span).join("");
  const cell = (nodes: Inline[]): string => spans(nodes).replaceAll("\n", " ");

  function span(node: Inline): string {
    if (node.type === "strong") return paint("bold", spans(node.children));
    if (node.type === "codespan") return paint("cyan", node.text);
    if (node.type === "del") return `~~${spans(node.children)}~~`;
    return node.type === "em" ? spans(node.children) : inlineText([node]);
  }

  function blocks(nodes: Block[], gap: string): string {
    return nodes.map(block).filter(Boolean).join(gap);
  }

  function block(node: Block): string {
    switch (node.type) {
      case "paragraph":
        return spans(node.children);
      case "heading":
        return paint("bold", spans(node.children));
      case "hr":
        return paint("dim", "───");
      case "code":
        return node.text.replace(/^.+/gm, (line) => paint("cyan", line));
      case "quote":
        return blocks(node.children, "\n\n").replace(/^/gm, paint("dim", "│ "));
      case "list":
        return node.items
          .map((it) => markerOf(it) + blocks(it.children, "\n").replaceAll("\n", "\n  "))
          .join("\n");
      case "table":
        return table([
          node.header.map((it) => paint("bold", cell(it))),
          ...node.rows.map((row) => row.map(cell)),
        ]);
    }
  }

  return blocks(parse(markdown), "\n\n");
}
