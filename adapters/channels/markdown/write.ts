// Writes a tree as Markdown again, so that another parser finds the same words in it.

import { code, fence } from "../../../core/ports/wording.ts";
import type { Block, Inline, Item, Link, Table } from "../../../core/system/markdown/index.ts";

/** What differs between the parsers that will read it. */
export interface Dialect {
  /** Makes text show as it is, also at the start of a line. */
  literal(text: string): string;
  /** What stands between the brackets after a link's words. Without it, the link becomes text. */
  target(href: string): string | undefined;
  /** A line break where Markdown has no room for one: in a cell or a heading. */
  innerBreak: string;
  /** Stands for a `!` before a link, which would make a picture of it. */
  exclamation: string;
  /** Added to the depth of headings. */
  smallerBy?: number;
  leastIndent?: number;
}

const MARKS = { strong: "**", em: "*", del: "~~" };
const EDGE = /[\s\p{P}\p{S}]/u;
/** Services read these as entities even without their semicolon: `&region` would become `®ion`. */
const ENTITY_NAME =
  /(?<=&)(?=amp|[lg]t|quot|copy|reg|times|not|para|sect|cent|curren|deg|mi[cd]|macr|pound|yen|divide|sup\d|\w+;)\w/g;

/** A link's target for a service, which can open nothing but the web. */
export function webAddress(href: string): string | undefined {
  if (!/^https?:\/\//i.test(href)) return undefined;
  const encoded = (sign: string): string => `%${sign.charCodeAt(0).toString(16).toUpperCase()}`;
  return href
    .replace(/[()<>|\\`"]/g, encoded)
    .replace(/\s/g, encodeURIComponent)
    .replace(ENTITY_NAME, encoded);
}

function textOf(nodes: Inline[]): Inline[] {
  return nodes.flatMap((node) => (node.type === "link" ? spelledOut(node) : node));
}

function spelledOut({ href, children }: Link): Inline[] {
  const [first] = children;
  const isSame = first && "text" in first && href.replace(/^mailto:/, "") === first.text;
  if (isSame || !href) return textOf(children);
  return [...textOf(children), { type: "text", text: first ? ` (${href})` : href }];
}

function append(nodes: Inline[], node: Inline): void {
  const last = nodes.at(-1);
  if (node.type !== "text") nodes.push(node);
  else if (last?.type === "text")
    nodes[nodes.length - 1] = { ...last, text: last.text + node.text };
  else if (node.text) nodes.push(node);
}

/** Takes the characters that `edge` matches off one end of the nodes, and gives them. */
function shave(nodes: Inline[], at: 0 | -1, edge: RegExp): string {
  const node = nodes.at(at);
  if (node?.type !== "text") return "";
  const signs = [...node.text];
  const isKept = (sign: string): boolean => !edge.test(sign);
  const cut = at === 0 ? signs.findIndex(isKept) : signs.findLastIndex(isKept) + 1;
  const parts = [signs.splice(0, cut < 0 ? signs.length : cut).join(""), signs.join("")];
  const [shaved = "", text] = at === 0 ? parts : parts.reverse();
  nodes.splice(at, 1, ...(text ? [{ ...node, text }] : []));
  return shaved;
}

function touchesWord(node: Inline | undefined, at: 0 | -1): boolean {
  return node?.type === "text" && !EDGE.test(node.text.at(at) ?? " ");
}

/**
 * CommonMark sees no emphasis in `**结论：**缓存`, where a mark stands between punctuation and a
 * word. So the punctuation moves outside; a link or code there is set off by a space.
 */
function settled(nodes: Inline[], dialect: Dialect): Inline[] {
  const flat: Inline[] = [];
  for (const node of nodes) {
    const isText = node.type === "link" && dialect.target(node.href) === undefined;
    for (const it of isText ? spelledOut(node) : [node]) append(flat, it);
  }
  const result: Inline[] = [];
  for (const [index, node] of flat.entries()) {
    if ("text" in node || node.type === "link") {
      append(result, node);
      continue;
    }
    const children = settled(node.children, dialect);
    const outside = (at: 0 | -1, isTight: boolean): Inline => {
      const text = shave(children, at, isTight ? EDGE : /\s/);
      return {
        type: "text",
        text: text || (isTight && !touchesWord(children.at(at), at) ? " " : ""),
      };
    };
    const before = outside(0, touchesWord(result.at(-1), -1));
    const after = outside(-1, touchesWord(flat[index + 1], 0));
    for (const it of [before, ...(children.length > 0 ? [{ ...node, children }] : []), after]) {
      append(result, it);
    }
  }
  return result;
}

function inlines(nodes: Inline[], dialect: Dialect): string {
  const write = (node: Inline, index: number): string => {
    switch (node.type) {
      case "text":
        return nodes[index + 1]?.type === "link" && node.text.endsWith("!")
          ? dialect.literal(node.text.slice(0, -1)) + dialect.exclamation
          : dialect.literal(node.text);
      case "codespan":
        return (nodes[index - 1]?.type === "codespan" ? " " : "") + code(node.text);
      case "link": {
        const label = writeInlines(textOf(node.children), dialect) || dialect.literal(node.href);
        return `[${label}](${dialect.target(node.href)})`;
      }
      default:
        return MARKS[node.type] + inlines(node.children, dialect) + MARKS[node.type];
    }
  };
  return nodes.map(write).join("");
}

export function writeInlines(nodes: Inline[], dialect: Dialect): string {
  return inlines(settled(nodes, dialect), dialect);
}

function oneLine(nodes: Inline[], dialect: Dialect): string {
  return writeInlines(nodes, dialect).replaceAll("\n", dialect.innerBreak);
}

/** The header, the rule under it, and each row. */
export function writeTable({ header, rows, align }: Table, dialect: Dialect): string[] {
  const cell = (nodes: Inline[]): string => oneLine(nodes, dialect).replaceAll("|", "\\|");
  const rule = align.map((side) => ({ left: "---", center: ":-:", right: "--:" })[side ?? "left"]);
  const lines = [header.map(cell), rule, ...rows.map((row) => row.map(cell))];
  return lines.map((cells) => `| ${cells.join(" | ")} |`);
}

export function writeItem({ number, checked, children }: Item, dialect: Dialect): string {
  const marker = number === undefined ? "- " : `${number}. `;
  const box = checked === undefined ? "" : checked ? "☑ " : "☐ ";
  // Only a list from 1 on may follow words without a blank line.
  const isTight = children.every(
    (it, at) => at === 0 || (it.type === "list" && (it.items[0]?.number ?? 1) === 1),
  );
  const body = writeBlocks(children, dialect, isTight ? "\n" : "\n\n");
  const indent = " ".repeat(Math.max(dialect.leastIndent ?? 0, marker.length));
  return marker + box + body.replaceAll("\n", `\n${indent}`);
}

function block(node: Block, dialect: Dialect): string {
  switch (node.type) {
    case "paragraph":
      // An ordinary indent would be dropped, or make code of the line.
      return writeInlines(node.children, dialect).replace(/^[ \t]+(?=\S)/gm, (indent) =>
        "\u00a0".repeat(indent.length),
      );
    case "heading": {
      const depth = Math.min(6, node.depth + (dialect.smallerBy ?? 0));
      return `${"#".repeat(depth)} ${oneLine(node.children, dialect)}`;
    }
    case "hr":
      return "---";
    case "code":
      return fence(`${node.text}\n`, node.language);
    case "quote":
      return writeBlocks(node.children, dialect).replace(/^/gm, "> ");
    case "list":
      return node.items.map((item) => writeItem(item, dialect)).join("\n");
    case "table":
      return writeTable(node, dialect).join("\n");
  }
}

export function writeBlocks(nodes: Block[], dialect: Dialect, gap = "\n\n"): string {
  return nodes
    .map((node) => block(node, dialect))
    .filter(Boolean)
    .join(gap);
}
