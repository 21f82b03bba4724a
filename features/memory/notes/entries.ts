// A note is a list of entries: a heading, or a list item or paragraph with what belongs to it.
// Joining them gives the note again.
import { join } from "node:path";
import { essence } from "../search/index.ts";
import { linesOf, readText, writeWhole } from "../workspace/index.ts";
import { overCap, sizeOf } from "./layout.ts";

const HEADING = /^\ufeff?#{1,6}\s/;
const BULLET = /^\ufeff?(?:[-*+•]\s+|\d+[.)]\s+|\d+、)/;
/** A long line that stops in the middle of a sentence. */
const WRAPPED = /.{60}(?<![.!?。！？])[\r\n]+$/;
/** A spill leaves room, so that the next fact does not cause another. */
const AFTER_SPILL = 0.85;

export function entriesOf(text: string): string[] {
  const entries: string[] = [];
  let [isOpen, isFenced] = [false, false];
  for (const line of linesOf(text)) {
    const begins = HEADING.test(line) || BULLET.test(line) || line.startsWith("|");
    // Hermes sets its entries apart with this sign.
    const isBlank = ["", "§"].includes(line.trim());
    const goesOn = isFenced || (isOpen && !begins && !isBlank);
    entries.push(goesOn ? entries.pop() + line : line);
    if (/^\s*(`{3,}|~{3,})[^`]*$/.test(line)) isFenced = !isFenced;
    isOpen = !isBlank && !HEADING.test(line);
  }
  return entries;
}

export function isFact(entry: string): boolean {
  return !HEADING.test(entry) && essence(entry) !== "";
}

export function factsOf(text: string): string[] {
  return entriesOf(text).filter(isFact);
}

/** An entry's words on one line. */
export function wordsOf(entry: string): string {
  return entry.replace(BULLET, "").replace(/\s+/g, " ").trim();
}

/** Equal for entries that differ only in bullet, case, width or punctuation. */
export function gistOf(entry: string): string {
  return essence(wordsOf(entry));
}

export function newFacts(before: string, after: string): string[] {
  const known = new Set(factsOf(before).map(gistOf));
  return factsOf(after).filter((fact) => !known.has(gistOf(fact)));
}

function appendText(file: string, title: string, addition: string): void {
  const text = readText(file) || `# ${title}\n`;
  const ending = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const last = entriesOf(text).at(-1) ?? "";
  const apart = /^§\r?$/m.test(text) ? `§${ending}` : "";
  const gap = (/[\r\n]$/.test(text) ? "" : ending) + (HEADING.test(last) ? ending : apart);
  writeWhole(file, text + gap + addition.replace(/\r\n?|\n/g, ending));
}

/** Adds each fact as one list item. Gives those that the note did not have yet. */
export function addFacts(file: string, title: string, facts: string[]): string[] {
  // Signs count here: "-5" is not "5", and "C++" is not "C".
  const known = new Set(factsOf(readText(file) ?? "").map((it) => wordsOf(it).toLowerCase()));
  const fresh = [...new Set(facts.map(wordsOf))].filter((it) => !known.has(it.toLowerCase()));
  if (fresh.length > 0) appendText(file, title, fresh.map((fact) => `- ${fact}\n`).join(""));
  return fresh;
}

/** An entry's lines, each with the lines that continue it or are nested in it. */
function partsOf(lines: string[]): string[] {
  const indentOf = (line = ""): number => line.search(/\S/);
  const isItem = (line = ""): boolean => BULLET.test(line.trimStart());
  const parts: string[] = [];
  for (const line of lines) {
    const last = parts.at(-1);
    const belongs = isItem(last)
      ? !isItem(line) || indentOf(line) > indentOf(last)
      : WRAPPED.test(last ?? "") && !isItem(line);
    parts.push(belongs ? parts.pop() + line : line);
  }
  return parts;
}

/** The entry without the least that fits: a nested item or a line takes no neighbour with it. */
function without(entry: string, fits: (text: string) => boolean, removed: string[]): string {
  if (!fits(entry)) return entry;
  const lines = linesOf(entry);
  const isItem = BULLET.test(entry.trimStart());
  const start = isItem ? lines.findIndex((it, at) => at > 0 && BULLET.test(it.trimStart())) : 0;
  const parts = start < 0 ? [] : partsOf(lines.slice(start));
  if (start > 0 || parts.length > 1) {
    const taken: string[] = [];
    const kept = parts.map((part) => without(part, fits, taken));
    const rest = [...lines.slice(0, start), ...kept].join("");
    if (taken.length > 0 && !fits(rest)) {
      removed.push(...taken);
      return rest;
    }
  }
  removed.push(entry);
  return "";
}

/** Gives what it removed. */
export function removeEntries(file: string, fits: (entry: string) => boolean): string[] {
  const removed: string[] = [];
  const kept = entriesOf(readText(file) ?? "").map((entry) => without(entry, fits, removed));
  if (removed.length > 0) writeWhole(file, kept.join(""));
  return removed;
}

/** Moves the first entries of each overfull file to a topic beside it. Gives the paths changed. */
export function spill(workspace: string): string[] {
  return overCap(workspace).flatMap(({ path, size, cap }) => {
    const entries = entriesOf(readText(join(workspace, path)) ?? "");
    const [kept, moved]: [string[], string[]] = [[], []];
    let [left, heading] = [size, ""];
    for (const [index, entry] of entries.entries()) {
      if (HEADING.test(entry) && index > 0) heading = entry;
      const isLast = !entries.slice(index + 1).some(isFact);
      if (!isFact(entry) || left <= cap * (isLast ? 1 : AFTER_SPILL)) {
        if (entry.trim() || kept.at(-1)?.trim()) kept.push(entry);
        continue;
      }
      if (heading) moved.push(`\n${heading}\n`);
      moved.push(BULLET.test(entry) ? `${entry.trimEnd()}\n` : `\n${entry.trimEnd()}\n`);
      [left, heading] = [left - sizeOf(entry), ""];
    }
    if (moved.length === 0) return [];
    const topic = path.replace(/\.md$/, "-more.md");
    // The copy comes first: a crash in between doubles the entries, and loses none.
    appendText(join(workspace, topic), `More of ${path.split("/").at(-1)}`, moved.join(""));
    writeWhole(join(workspace, path), kept.join(""));
    return [path, topic];
  });
}
