// Changes one item of a list in rules.json. Every other character, comments included, stays.
import {
  applyEdits,
  createScanner,
  findNodeAtLocation,
  modify,
  type Node,
  parseTree,
} from "jsonc-parser";

export type List = "rules" | "orders";

const EMPTY = '{\n  "$schema": "./rules.schema.json",\n  "rules": []\n}\n';

function treeOf(text: string): Node | undefined {
  return parseTree(text, [], { allowTrailingComma: true, allowEmptyContent: true });
}

function listIn(text: string, list: List): Node | undefined {
  const tree = treeOf(text);
  return tree && findNodeAtLocation(tree, [list]);
}

function endOf({ offset, length }: Node): number {
  return offset + length;
}

/** The offset of the comma that follows the item, if one does. */
function commaAfter(text: string, item: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(endOf(item));
  scanner.scan();
  return text[scanner.getTokenOffset()] === "," ? scanner.getTokenOffset() : undefined;
}

function lineEnding(text: string): string {
  return text.includes("\r\n") ? "\r\n" : "\n";
}

function print(value: unknown, text: string): string {
  return JSON.stringify(value, null, 2).replaceAll("\n", `${lineEnding(text)}    `);
}

/** `text` must be valid. An `index` that the list has is replaced; otherwise the item goes last. */
export function putItem(text: string, list: List, index: number, value: unknown): string {
  const eol = lineEnding(text);
  if (!treeOf(text)) return putItem((text.trim() ? text + eol : "") + EMPTY, list, index, value);
  const node = listIn(text, list);
  if (!node) {
    const formattingOptions = { insertSpaces: true, tabSize: 2, eol };
    const edits = modify(text, [list], [], { formattingOptions, getInsertionIndex: () => 0 });
    return putItem(applyEdits(text, edits), list, index, value);
  }
  const old = node.children?.[index];
  if (old) return text.slice(0, old.offset) + print(value, text) + text.slice(endOf(old));
  const last = node.children?.at(-1);
  const closing = endOf(node) - 1;
  const cut = last && commaAfter(text, last) === undefined ? endOf(last) : undefined;
  const before = cut ? `${text.slice(0, cut)},${text.slice(cut, closing)}` : text.slice(0, closing);
  return `${before.trimEnd()}${eol}    ${print(value, text)}${eol}  ${text.slice(closing)}`;
}

export function removeItem(text: string, list: List, index: number): string {
  const items = listIn(text, list)?.children ?? [];
  const [previous, item] = [items[index - 1], items[index]];
  if (!item) return text;
  const own = commaAfter(text, item);
  const comma = own ?? (previous && commaAfter(text, previous));
  const without = (from: number, to: number): string =>
    comma !== undefined && from <= comma && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const [before, after] = [without(0, item.offset), without(endOf(item), text.length)];
  const endsLine = /^[ \t]*\r?\n/.test(after);
  return (endsLine ? before.replace(/\r?\n[ \t]*$/, "") : before) + after;
}
