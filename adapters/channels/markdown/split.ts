// Cuts Markdown into parts that each stand alone. Only what does not fit by itself is taken apart,
// from blocks down to lines, sentences, words and characters, and no word is dropped.

import { fence, literal } from "../../../core/ports/wording.ts";
import {
  type Block,
  type Code,
  type Inline,
  type Item,
  inlineText,
  parse,
  type Table,
} from "../../../core/system/markdown/index.ts";
import { type Dialect, writeBlocks, writeInlines, writeItem, writeTable } from "./write.ts";

type Fits = (markdown: string) => boolean;

/** What is repeated around each part of a block: a code fence, or a table's header. */
interface Frame {
  open: string;
  close: string;
}

interface Piece {
  text: string;
  frame?: Frame;
}

const GAP: Piece = { text: "\n\n" };

/** Each matches between characters, at a worse place to cut than the one before. */
const SEAMS = [/(?<=\n)/, /(?<=[.!?] |[。！？；])/, /(?<=[ \t，、])(?![ \t])/];

const GRAPHEMES = new Intl.Segmenter();

/** Markdown for our own parser, which reads each part again. */
const OWN: Dialect = {
  // In a cell, the writer escapes the bars.
  literal: (text) => literal(text).replaceAll("\\|", "&#124;").replace(/!$/, "\\!"),
  target: (href) => href.replace(/[\\<>&()]/g, "\\$&").replace(/\s/g, encodeURIComponent),
  innerBreak: "<br>",
  exclamation: "\\!",
};

/**
 * `fits` is asked about Markdown of up to twice a part's length, or about one whole block. A part
 * fails it only if a single character does. Blank Markdown gives no parts.
 */
export function splitMarkdown(markdown: string, fits: Fits): string[] {
  if (markdown.trim() === "") return [];
  if (fits(markdown)) return [markdown];
  return pack(fromBlocks(parse(markdown), fits), fits);
}

function whole(piece: Piece, fits: Fits): Piece[] | undefined {
  return fits(assemble([piece])) ? [piece] : undefined;
}

/** A frame that left little room would be repeated without end. */
function leavesRoom(frame: Frame, fits: Fits): boolean {
  return whole({ text: frame.open, frame }, fits) !== undefined;
}

function fromBlocks(blocks: Block[], fits: Fits): Piece[] {
  return blocks.flatMap(
    (block) =>
      whole({ text: `${writeBlocks([block], OWN)}\n\n` }, fits) ?? [...fromBlock(block, fits), GAP],
  );
}

function fromBlock(block: Block, fits: Fits): Piece[] {
  switch (block.type) {
    case "code":
      return fromCode(block, fits);
    case "table":
      return fromTable(block, fits);
    case "list":
      return block.items.flatMap((item) => fromItem(item, fits));
    case "quote": {
      const quote = (text: string): string => text.replace(/^/gm, "> ");
      const fitsQuoted: Fits = (text) => fits(quote(text));
      if (!fitsQuoted("x".repeat(8))) return fromBlocks(block.children, fits);
      const parts = pack(fromBlocks(block.children, fitsQuoted), fitsQuoted);
      return parts.map((part) => ({ text: `${quote(part)}\n\n` }));
    }
    case "hr":
      return [];
    default:
      return fromInlines(block.children, fits);
  }
}

function fromCode({ text, language }: Code, fits: Fits): Piece[] {
  const [marks] = fence(text).split("\n", 1);
  const frame = { open: `${marks}${language}\n`, close: `${marks}\n` };
  if (!leavesRoom(frame, fits)) return fromWords(text, fits);
  return cut(`${text}\n`, (it) => ({ text: it, frame }), fits);
}

function fromTable(table: Table, fits: Fits): Piece[] {
  const [header, rule, ...rows] = writeTable(table, OWN);
  const frame = { open: `${header}\n${rule}\n`, close: "\n" };
  const hasRoom = leavesRoom(frame, fits);
  const framed = rows.map((row) =>
    hasRoom ? whole({ text: `${row}\n`, frame }, fits) : undefined,
  );
  // A row too large to stand under its header goes as text, and so may the header.
  const bar: Inline = { type: "text", text: " | " };
  const asText = (cells: Inline[][]): Piece[] => [
    ...fromInlines(cells.flatMap((cell) => [bar, ...cell]).slice(1), fits),
    GAP,
  ];
  const body = table.rows.flatMap((row, at) => framed[at] ?? asText(row));
  return [...(framed[0] ? [] : asText(table.header)), ...body];
}

function fromItem(item: Item, fits: Fits): Piece[] {
  const intact = whole({ text: `${writeItem(item, OWN)}\n` }, fits);
  if (intact) return intact;
  // What the item holds moves to the margin, where a fence can be closed and opened again.
  const marker = writeItem({ ...item, children: [] }, OWN);
  const text = item.children[0]?.type === "paragraph" ? marker : `${marker}\n\n`;
  return [{ text }, ...fromBlocks(item.children, fits)];
}

/** A line stays whole if it can, and failing that a link, a code span or an emphasis. */
function fromInlines(nodes: Inline[], fits: Fits): Piece[] {
  const lines: Inline[][] = [[]];
  for (const node of nodes) {
    if (node.type !== "text") lines.at(-1)?.push(node);
    else {
      for (const text of node.text.split(/(?<=\n)/)) {
        lines.at(-1)?.push({ ...node, text });
        if (text.endsWith("\n")) lines.push([]);
      }
    }
  }
  const intact = (some: Inline[]): Piece[] | undefined =>
    whole({ text: writeInlines(some, OWN) }, fits);
  const apart = (node: Inline): Piece[] =>
    "text" in node || node.type === "link"
      ? fromWords(inlineText([node]), fits)
      : fromInlines(node.children, fits);
  return lines.flatMap(
    (line) => intact(line) ?? line.flatMap((node) => intact([node]) ?? apart(node)),
  );
}

function fromWords(words: string, fits: Fits): Piece[] {
  return cut(words, (text) => ({ text: OWN.literal(text) }), fits);
}

function cut(text: string, pieceOf: (text: string) => Piece, fits: Fits, depth = 0): Piece[] {
  const intact = whole(pieceOf(text), fits);
  if (intact) return intact;
  const seam = SEAMS[depth];
  const texts = seam ? text.split(seam) : halves(text);
  if (!seam && texts.length === 1) return [pieceOf(text)];
  return texts.flatMap((it) => cut(it, pieceOf, fits, depth + 1));
}

/** Cuts between whole characters as people see them, or failing that between code points. */
function halves(text: string): string[] {
  const middle = text.length >> 1;
  const seen = GRAPHEMES.segment(text).containing(middle)?.index;
  const at = seen || ((text.codePointAt(middle - 1) ?? 0) > 0xffff ? middle + 1 : middle);
  return at > 0 && at < text.length ? [text.slice(0, at), text.slice(at)] : [text];
}

function assemble(pieces: Piece[]): string {
  let text = "";
  let frame: Frame | undefined;
  let endsLine = true;
  for (const piece of [...pieces, { text: "" }]) {
    if (piece.frame !== frame) {
      if (!endsLine) text += "\n";
      text += (frame?.close ?? "") + (piece.frame?.open ?? "");
      frame = piece.frame;
    }
    text += piece.text;
    if (piece.text) endsLine = piece.text.endsWith("\n");
  }
  return text.replace(/^\s*\n/, "").trimEnd();
}

/** Fills each part by doubling and then bisecting, so the work stays near linear. */
function pack(pieces: Piece[], fits: Fits): string[] {
  const parts: string[] = [];
  for (let start = 0; start < pieces.length; ) {
    const take = (count: number): string => assemble(pieces.slice(start, start + count));
    const left = pieces.length - start;
    let good = 1;
    let bad = left + 1;
    while (bad - good > 1) {
      const count = Math.min(good * 2, bad > left ? left : (good + bad) >> 1);
      if (fits(take(count))) good = count;
      else bad = count;
    }
    parts.push(take(good));
    start += good;
  }
  return parts.filter((part) => part !== "");
}
