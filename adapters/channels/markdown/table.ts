// Tables for apps that have none: a grid of fixed-width text, or a paragraph for each row.
import {
  type Block,
  type Inline,
  inlineText,
  type Table,
} from "../../../core/system/markdown/index.ts";
import { widthOf } from "../width.ts";

/** A phone wraps a wider block of fixed-width text. */
const TABLE_COLUMNS = 40;

/** Unset where a grid would not fit a phone. */
export function gridOf({ header, rows, align }: Table): string | undefined {
  const cells = [header, ...rows].map((row) => row.map(inlineText));
  const widths = header.map((_, at) =>
    cells.reduce((most, row) => Math.max(most, widthOf(row[at] ?? "")), 0),
  );
  const isNarrow = widths.reduce((sum, width) => sum + width + 2, -2) <= TABLE_COLUMNS;
  if (rows.length > 0 && (!isNarrow || cells.flat().some((cell) => cell.includes("\n")))) return;
  const pad = (text: string, at: number): string => {
    const space = " ".repeat((widths[at] ?? 0) - widthOf(text));
    return align[at] === "right" ? space + text : text + space;
  };
  const lines = cells.map((row) => row.map(pad).join("  ").trimEnd());
  lines.splice(1, 0, widths.map((width) => "-".repeat(width)).join("  "));
  return lines.join("\n");
}

export function tableAsBlocks(table: Table): Block[] {
  const grid = gridOf(table);
  if (grid !== undefined) return [{ type: "code", language: "", text: grid, lines: [0, 0] }];
  const field = (cell: Inline[], at: number): Inline[] => {
    const name = inlineText(table.header[at] ?? []);
    const children: Inline[] = [{ type: "text", text: name && `${name}: ` }, ...cell];
    return at === 0 ? [{ type: "strong", children }] : [{ type: "text", text: "\n" }, ...children];
  };
  return table.rows.map((row) => ({ type: "paragraph", children: row.flatMap(field) }));
}
