// Markdown as a chat needs it: no word that was written disappears, and the time is linear.
// Link definitions, a row's extra cells and whatever is nested too deep are all shown.
import MarkdownIt, { type StateBlock, type Token } from "markdown-it";
import { parseInlines } from "./inlines.ts";
import type { Block, Inline, Item, Table } from "./tree.ts";

/** A quote counts one level and a list two. What lies deeper is shown line by line, as written. */
const DEEPEST = 16;
/** A table that would be this many times its own size, once laid out as a grid, is shown as text. */
const MOST_PADDING = 50;
const BOX = /^\[([ xX])\] +/;
const LANGUAGE = /^[\w+#-]{1,30}(?=\s|$)/;
const CELL_END = /\\.|\|/g;
const CELL_END_OUTSIDE_CODE = /\\.|`[^`]*`|\|/g;

function tooDeep(state: StateBlock, line: number): boolean {
  if (state.level < DEEPEST) return false;
  const text = state.getLines(line, line + 1, state.blkIndent, false);
  state.push("inline", "", 0).content = text.trim();
  state.line = line + 1;
  return true;
}

/** A reply under a quote is no part of it. Looking ahead for such lines would also be quadratic. */
function endsQuote(state: StateBlock, _line: number, _end: number, silent: boolean): boolean {
  return silent && state.parentType === "blockquote";
}

const parser = new MarkdownIt().disable("reference");
parser.block.ruler.before("table", "too_deep", tooDeep);
parser.block.ruler.before("table", "ends_quote", endsQuote, { alt: ["blockquote"] });

/** A token, with the tokens between it and the one that closes it. */
interface Branch {
  token: Token;
  branches: Branch[];
}

function nest(tokens: Iterator<Token>): Branch[] {
  const branches: Branch[] = [];
  for (let next = tokens.next(); !next.done && next.value.nesting >= 0; next = tokens.next()) {
    branches.push({ token: next.value, branches: next.value.nesting > 0 ? nest(tokens) : [] });
  }
  return branches;
}

const contentOf = ({ token, branches }: Branch): string => (branches[0]?.token ?? token).content;
const verbatim = (text: string): Block => ({
  type: "paragraph",
  children: [{ type: "text", text }],
});

/** Words after the opening fence, other than a language's name, stand above the code. */
function code({ info, content, map }: Token): Block[] {
  const text = content.replace(/\n$/, "");
  const language = (text.trim() && LANGUAGE.exec(info.trim())?.[0]) || "";
  const caption = info.trim().slice(language.length).trim();
  const block: Block = { type: "code", language, text, lines: map ?? [0, 0] };
  return caption ? [verbatim(caption), block] : [block];
}

function item({ token, branches }: Branch, lines: string[]): Item {
  const opening = branches[0]?.token.tag === "p" ? branches[0].branches[0]?.token : undefined;
  const box = opening && BOX.exec(opening.content);
  if (box) opening.content = opening.content.slice(box[0].length);
  return {
    ...(token.info && { number: Number(token.info) }),
    ...(box && { checked: box[1] !== " " }),
    children: blocks(branches, lines),
  };
}

function cellsOf(line: string, ends: RegExp): string[] {
  const cuts = [...line.matchAll(ends)].filter(([sign]) => sign === "|").map(({ index }) => index);
  const cells = [-1, ...cuts].map((cut, at) => line.slice(cut + 1, cuts[at]));
  return cells.slice(cells[0] ? 0 : 1, cells.at(-1) ? undefined : -1);
}

/** A row with too many cells has a bar in its code, or else its last cell takes the rest. */
function rowOf({ token, branches }: Branch, lines: string[]): string[] {
  const line = (lines[token.map?.[0] ?? 0] ?? "").replace(/^[\s>]+/, "").trimEnd();
  if (cellsOf(line, CELL_END).length <= branches.length) return branches.map(contentOf);
  const cells = cellsOf(line, CELL_END_OUTSIDE_CODE);
  return branches.map((_, at) => {
    const own = cells.slice(at, at === branches.length - 1 ? undefined : at + 1);
    return own.join("|").replaceAll("\\|", "|").trim();
  });
}

function table([head, body]: Branch[], lines: string[]): Block {
  const columns = head?.branches[0]?.branches ?? [];
  const header = columns.map(contentOf);
  const rows = body?.branches.map((row) => rowOf(row, lines)) ?? [];
  const all = [header, ...rows];
  const width = header.reduce(
    (sum, _, at) => sum + all.reduce((most, row) => Math.max(most, row[at]?.length ?? 0), 1),
    0,
  );
  const written = all.map((row) => row.filter(Boolean).join(" | ")).join("\n");
  if (width * all.length > MOST_PADDING * written.length) return verbatim(written);
  const cells = (row: string[]): Inline[][] => row.map(parseInlines);
  const align = columns.map(({ token }) => token.attrGet("style")?.toString().split(":")[1]);
  return {
    type: "table",
    align: align as Table["align"],
    header: cells(header),
    rows: rows.map(cells),
  };
}

function blocks(siblings: Branch[], lines: string[]): Block[] {
  return siblings.flatMap((branch): Block | Block[] => {
    const { token, branches } = branch;
    switch (token.type) {
      case "heading_open": {
        const children = parseInlines(contentOf(branch));
        return { type: "heading", depth: Number(token.tag[1]), children };
      }
      case "blockquote_open":
        return { type: "quote", children: blocks(branches, lines) };
      case "bullet_list_open":
      case "ordered_list_open":
        return { type: "list", items: branches.map((it) => item(it, lines)) };
      case "table_open":
        return table(branches, lines);
      case "fence":
      case "code_block":
        return code(token);
      case "hr":
        return { type: "hr" };
      default:
        return { type: "paragraph", children: parseInlines(contentOf(branch)) };
    }
  });
}

export function parse(markdown: string): Block[] {
  const lines = markdown.replaceAll("\0", "\ufffd").split(/\r\n?|\n/);
  const tokens: Token[] = [];
  parser.block.parse(lines.join("\n"), parser, {}, tokens);
  return blocks(nest(tokens.values()), lines);
}
