// What an agent's turn says to the person. `NO_REPLY` is judged here and nowhere else: the answer
// that is stored does not hold it.

import type { Run } from "../../../core/kernel/index.ts";
import { unprompted } from "../marks.ts";

const MARKER = "NO_REPLY";
const WORD = /[\p{L}\p{N}]/u;
/** What may stand between the end of a clause and the marker. */
const DECORATION = /[ \t*_`"'“‘「[(（-]/;
const CLAUSE_END = /[\n.!?;,…—。！？；，\p{Extended_Pictographic}]\ufe0f?$/u;
const UNFINISHED_MARKER = /^NO?$|\bNO_(?:R|RE|REP|REPL)?$/;

/** What stands before a closing `NO_REPLY`. Nothing if there is none, or a sentence mentions it. */
function beforeMarker(text: string): string | undefined {
  let start = text.lastIndexOf(MARKER);
  const rest = text.slice(start + MARKER.length);
  if (start < 0 || WORD.test(rest)) return undefined;
  if (!WORD.test(text.slice(0, start))) return "";
  if (rest.includes("```")) return undefined;
  while (DECORATION.test(text.charAt(start - 1))) start--;
  const before = text.slice(0, start);
  return CLAUSE_END.test(before.slice(-3)) ? before.trimEnd().replace(/[,，]$/, "") : undefined;
}

/** The words without a closing marker, or a paragraph that is only the marker. */
function withoutMarkers(text: string): string {
  const paragraphs = (beforeMarker(text) ?? text).split("\n\n");
  return paragraphs.filter((it) => it.includes("```") || beforeMarker(it) !== "").join("\n\n");
}

export function isAwaited(run: Run): boolean {
  return run.priority === "person" && !unprompted.of(run);
}

/** Work that ends on the marker says nothing, but a person who is waiting gets the other words. */
export function answerOf(run: Run, said: string): string {
  return beforeMarker(said) === undefined || isAwaited(run) ? withoutMarkers(said) : "";
}

/** The same for words that are still arriving. */
export function progressOf(said: string): string {
  return withoutMarkers(said).replace(UNFINISHED_MARKER, "");
}
