// A patch as a phone can show it. Whatever is left out or cut short is said to be, and then the
// whole patch goes with it as a file, so that nobody approves what they could not see.

import type { AttachedFile, Language } from "../../core/kernel/index.ts";
import { code, fence } from "../../core/ports/wording.ts";
import { showInvisible } from "../../core/system/invisible.ts";
import { parsePatch } from "../../core/system/patch.ts";
import { maskPatch } from "./masking.ts";
import { wording } from "./wording.ts";

export { type FileDiff, parsePatch } from "../../core/system/patch.ts";

export interface ShownDiff {
  /** Markdown. */
  text: string;
  /** The whole patch, when `text` is not all of it. */
  file?: AttachedFile;
}

const LONGEST_LINE = 240;
const MOST_FILES = 8;

/** Changed lines with one line of context. */
function essentials(lines: string[]): string[] {
  const isChange = (line = ""): boolean => /^[-+]/.test(line);
  return lines.filter(
    (line, at) =>
      /^(@@| \((new mode|rename from) )/.test(line) ||
      [line, lines[at - 1], lines[at + 1]].some(isChange),
  );
}

export function renderDiff(
  patch: string,
  language: Language,
  { lines: mostLines = 40, characters = 2200, name = "change" } = {},
): ShownDiff {
  const words = wording[language];
  const masked = maskPatch(patch);
  const files = parsePatch(masked);
  if (files.length === 0) return { text: words.noDifference };
  const room = { lines: mostLines, characters };
  let whole = files.length <= MOST_FILES;
  const parts = files.slice(0, MOST_FILES).map((file) => {
    const shown: string[] = [];
    for (const line of essentials(file.lines).map(showInvisible)) {
      const cut = line.length > LONGEST_LINE;
      const text = cut ? `${line.slice(0, LONGEST_LINE).toWellFormed()}…` : line;
      room.lines -= 1;
      room.characters -= text.length;
      const fits = room.lines >= 0 && room.characters >= 0;
      if (cut || !fits) whole = false;
      if (!fits) break;
      shown.push(text === "@@" ? " ⋯" : text);
    }
    const size = file.binary ? words.binary : `+${file.added} −${file.removed}`;
    const title = `${code(showInvisible(file.path))} ${words.states[file.state]}${size}`;
    return shown.length > 0 ? `${title}\n${fence(shown.join("\n"), "diff")}` : title;
  });
  if (whole) return { text: parts.join("\n\n") };
  return {
    text: [...parts, words.shortened(files.length)].join("\n\n"),
    file: { name: `${name}.diff`, kind: "file", text: masked },
  };
}
