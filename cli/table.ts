import { stripVTControlCharacters } from "node:util";
import { widthOf } from "../adapters/channels/width.ts";

const GAP = "  ";
const NARROWEST = 30;

const width = (cell = ""): number => widthOf(stripVTControlCharacters(cell));

/** Breaks only at spaces, so that a path or an address can still be copied. */
function wrap(text: string, room: number): string[] {
  const lines: string[] = [];
  let used = 0;
  for (const word of text.split(" ")) {
    const fits = lines.length > 0 && used + 1 + width(word) <= room;
    if (fits) lines[lines.length - 1] += ` ${word}`;
    else lines.push(word);
    used = width(word) + (fits ? used + 1 : 0);
  }
  return lines;
}

/**
 * Rows in columns that line up, whatever colours or wide characters their cells hold. The last
 * column wraps within `columns`.
 */
export function table(rows: string[][], columns = Number.POSITIVE_INFINITY): string {
  const widths = (rows[0] ?? []).map((_, column) =>
    rows.reduce((widest, row) => Math.max(widest, width(row[column])), 0),
  );
  const pad = (cell: string, column: number): string =>
    cell + " ".repeat(Math.max(0, (widths[column] ?? 0) - width(cell))) + GAP;
  const lines = rows.map((row) => {
    const start = row.slice(0, -1).map(pad).join("");
    const rest = wrap(row.at(-1) ?? "", Math.max(NARROWEST, columns - width(start)));
    return (start + rest.join(`\n${" ".repeat(width(start))}`)).trimEnd();
  });
  return lines.join("\n");
}
