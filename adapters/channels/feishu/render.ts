// Markdown as Feishu's cards read it. Text stays text: a card obeys tags such as <at id=all>, and
// is refused whole for a picture that was not uploaded, so neither can come through.

import { parse, walk } from "../../../core/system/markdown/index.ts";
import { type Dialect, webAddress, writeBlocks } from "../markdown/index.ts";

export interface Rendered {
  markdown: string;
  tables: number;
}

const entity = (sign: string): string => `&#${sign.charCodeAt(0)};`;

/** Cards document entities, not backslashes, as the way to write a sign that has a meaning. */
function literal(text: string): string {
  return text
    .replace(/[<*~`[\]\\|]|&(?! )|(?<![\p{L}\d])_|_(?![\p{L}\d])|:(?=[A-Z]\w+:)/gu, entity)
    .replace(/^ *(?:[#>+=-]|\d+[.)](?= |$))/gm, (mark) => mark.replace(/.$/, entity));
}

const CARD: Dialect = {
  literal,
  target: webAddress,
  innerBreak: " <br>",
  exclamation: entity("!"),
  // The first two sizes of heading fill a phone's screen.
  smallerBy: 2,
  leastIndent: 4,
};

export function render(source: string): Rendered {
  const blocks = parse(source);
  const tables = walk(blocks).filter(({ type }) => type === "table").length;
  return { markdown: writeBlocks(blocks, CARD), tables };
}
