// Markdown as Telegram's HTML, which has no headings, lists or tables. All text is escaped here, and
// only tags that Telegram allows inside one another are nested.

import {
  type Block,
  type Inline,
  type Item,
  inlineText,
  isBare,
  type Link,
  type List,
  markerOf,
  parse,
  type Table,
} from "../../../core/system/markdown/index.ts";
import { gridOf } from "../markdown/index.ts";

/** Telegram would link `README.md` to a site in Moldova. It links nothing inside `code`. */
const FILE_NAME = /(?<![\w@~./-])[\w@~./-]*\w\.[a-z][a-z0-9]+(?![\w@-]|\.\w)/gi;
const NOT_A_FILE = /\.(com|org|net|io|dev|cn|edu|gov)(\/|$)|^[A-Z][a-z]+\.js$/;

function escapeHtml(text: string): string {
  return text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");
}

/** The length that Telegram counts. */
export function visibleLength(html: string): number {
  return html.replace(/<[^<>]*>/g, "").replace(/&\w+;/g, "&").length;
}

export function toHtml(markdown: string): string {
  return blocks(parse(markdown), { indent: "", quoted: false }, "\n\n");
}

interface Nesting {
  indent: string;
  quoted: boolean;
}

function blocks(nodes: Block[], nesting: Nesting, gap: string): string {
  return nodes
    .map((node) => block(node, nesting))
    .filter(Boolean)
    .join(gap);
}

function block(node: Block, nesting: Nesting): string {
  switch (node.type) {
    case "paragraph":
      return inlines(node.children);
    case "heading":
      return wrap("b", inlines(node.children));
    case "hr":
      return "———";
    case "code": {
      const code = escapeHtml(node.text);
      const named = node.language && `<code class="language-${node.language}">${code}</code>`;
      return wrap("pre", named || code);
    }
    case "quote": {
      const inner = blocks(node.children, { ...nesting, quoted: true }, "\n\n");
      return nesting.quoted ? inner : wrap("blockquote", inner);
    }
    case "list":
      return list(node, nesting);
    case "table":
      return table(node);
  }
}

function list({ items }: List, nesting: Nesting): string {
  const inside = { ...nesting, indent: `${nesting.indent}    ` };
  const line = (item: Item): string =>
    nesting.indent + markerOf(item) + blocks(item.children, inside, "\n").trimStart();
  return items.map(line).join("\n");
}

/** A grid if that fits a phone and would hide no link; otherwise one paragraph for each row. */
function table(node: Table): string {
  const { header, rows } = node;
  const grid = gridOf(node);
  if (grid !== undefined) return wrap("pre", escapeHtml(grid));
  const names = header.map((cell) => inlines(cell));
  const field = (cell: Inline[], at: number): string => {
    const value = inlines(cell);
    const line = names[at] ? `${names[at]}: ${value}` : value;
    return at === 0 ? wrap("b", line) : line;
  };
  return rows.map((row) => row.map(field).join("\n")).join("\n\n");
}

function inlines(nodes: Inline[], linked = false): string {
  return nodes.map((node) => inline(node, linked)).join("");
}

const TAGS = { strong: "b", em: "i", del: "s" };

function inline(node: Inline, linked: boolean): string {
  switch (node.type) {
    case "text":
      return linked ? escapeHtml(node.text) : prose(node.text);
    case "codespan":
      return linked ? escapeHtml(node.text) : wrap("code", escapeHtml(node.text));
    case "link":
      return linked ? escapeHtml(inlineText([node])) : link(node);
    default:
      return wrap(TAGS[node.type], inlines(node.children, linked));
  }
}

function link(node: Link): string {
  const { href, children } = node;
  const label = inlineText(children);
  // Telegram drops a link to anything but a public host, and its address with it. A bare address is
  // marked up too: left to itself, Telegram would take the Chinese after it in.
  if (/^https?:\/\/[^/\s]+\.[a-z]{2,}([/:?#]|$)/i.test(href) && URL.canParse(href)) {
    const words = label.trim() ? inlines(children, true) : escapeHtml(href);
    return `<a href="${escapeHtml(href).replaceAll('"', "&quot;")}">${words}</a>`;
  }
  if (isBare(node) && /^(https?|mailto):/i.test(href)) return escapeHtml(label);
  const target = wrap("code", escapeHtml(href));
  if (href.endsWith(label)) return target;
  return inlines(children) + (target && ` (${target})`);
}

/** Escapes plain words, and keeps Telegram from linking the file names among them. */
export function prose(text: string): string {
  return escapeHtml(text).replace(FILE_NAME, (name) =>
    NOT_A_FILE.test(name) ? name : `<code>${name}</code>`,
  );
}

function wrap(tag: string, html: string): string {
  return html.trim() === "" ? html : `<${tag}>${html}</${tag}>`;
}
