// A patch as a phone can show it. Whatever is left out or cut short is said to be, and then the
// whole patch goes with it as a file, so that nobody approves what they could not see.

import type { AttachedFile, Language } from "../../core/kernel/index.ts";
import { code, fence } from "../../core/ports/wording.ts";
import { maskPatch } from "./masking.ts";
import { showInvisible } from "./scan.ts";
import { wording } from "./wording.ts";

export interface FileDiff {
  path: string;
  state: "added" | "removed" | "changed";
  binary: boolean;
  added: number;
  removed: number;
  /** Each begins with `+`, `-` or a space; `@@` stands between two hunks. */
  lines: string[];
}

export interface ShownDiff {
  /** Markdown. */
  text: string;
  /** The whole patch, when `text` is not all of it. */
  file?: AttachedFile;
}

const LONGEST_LINE = 240;
const MOST_FILES = 8;

function pathOf(header: string): string {
  const pair = header.slice("diff --git ".length);
  // Without a rename both halves are the same, whatever the name holds.
  const half = pair.slice((pair.length + 1) / 2);
  const same = pair.startsWith(half.replace("b/", "a/"));
  const last = same ? half : pair.slice(pair.search(/ "?b\//) + 1);
  return last.replace(/^"(.*)"$/, "$1").slice(2);
}

/** Reads what `git diff` prints. */
export function parsePatch(patch: string): FileDiff[] {
  const files: FileDiff[] = [];
  let inHunks = false;
  for (const line of patch.split("\n")) {
    const file = files.at(-1);
    if (line.startsWith("diff --git ")) {
      const counts = { added: 0, removed: 0, lines: [] };
      files.push({ path: pathOf(line), state: "changed", binary: false, ...counts });
      inHunks = false;
    } else if (!file) continue;
    else if (line.startsWith("@@")) {
      if (inHunks) file.lines.push("@@");
      inHunks = true;
    } else if (inHunks) {
      if (/^[-+ ]/.test(line)) file.lines.push(line.replace(/\r$/, ""));
      if (line.startsWith("+")) file.added += 1;
      if (line.startsWith("-")) file.removed += 1;
    } else if (line.startsWith("new file")) file.state = "added";
    else if (line.startsWith("deleted file")) file.state = "removed";
    else if (/^(Binary files|GIT binary patch)/.test(line)) file.binary = true;
    else if (/^(new mode|rename from)/.test(line)) file.lines.push(` (${line})`);
  }
  return files;
}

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
