// What is searched is a passage: one list item or paragraph of a note, or one part of a message.
import { isOutside, type Run } from "../../../core/kernel/index.ts";
import { selfReview, skillTrial } from "../marks.ts";
import { fold } from "./terms.ts";

const LONGEST = 900;
const SHOWN = 240;

export interface Passage {
  text: string;
  /** Found with it, and not shown: a note's name and heading. */
  context?: string;
  line?: number;
  /** `person` is an owner. */
  speaker?: "person" | "member" | "agent";
}

/** Cuts at the end of a line, a sentence or a word, where there is one. */
function parts(text: string): string[] {
  const found: string[] = [];
  let rest = text.trim();
  while (rest.length > LONGEST) {
    const head = rest.slice(0, LONGEST);
    const ends = ["\n", "。", ". ", "，", " "].map((mark) => head.lastIndexOf(mark) + 1);
    const end = ends.find((at) => at > LONGEST / 2);
    found.push(rest.slice(0, end ?? LONGEST));
    // With no boundary to cut at, the parts overlap, so that no word is lost between them.
    rest = rest.slice(end ?? LONGEST - 40);
  }
  return rest ? [...found, rest] : found;
}

export function passagesOfNote(path: string, text: string): Passage[] {
  const name = path.replace(/^memory\/(long\/|scratch\/|archive\/)?|\.\w+$/g, "");
  const blocks: Passage[] = [];
  let heading = "";
  let open: Passage | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const title = /^\ufeff?#+\s+(.*)/.exec(line)?.[1];
    if (title) heading = title;
    if (title || !line.trim() || /^\s*([-*+]\s|\d+[.)]\s|\|)/.test(line)) open = undefined;
    if (title || !line.trim()) continue;
    if (open) {
      open.text += `\n${line}`;
      continue;
    }
    open = { text: line, line: index + 1, context: `${name} ${heading}` };
    blocks.push(open);
  }
  return blocks.flatMap((block) => parts(block.text).map((part) => ({ ...block, text: part })));
}

/** What was said in a run. Spotter's own housekeeping is no conversation, and neither is an error. */
export function passagesOfRun(run: Run): Passage[] {
  if (run.kind !== "agent" || run.priority === "housekeeping") return [];
  if (skillTrial.of(run) || selfReview.of(run)) return [];
  const spoken = run.priority === "person" && !run.continues && !isOutside(run.trust);
  const speaker: Passage["speaker"] = run.trust === "owner" ? "person" : "member";
  const answer = run.answer?.trim() === "NO_REPLY" ? "" : (run.answer ?? "");
  return [
    ...parts(spoken ? run.prompt : "").map((text) => ({ text, speaker })),
    ...parts(answer).map((text) => ({ text, speaker: "agent" as const })),
  ];
}

/** One line of a passage, around the place where most of the terms are. */
export function snippet(text: string, terms: string[]): string {
  const characters = [...text.replace(/^\s*[-*+]\s+/, "").replace(/\s+/g, " ")];
  if (characters.length <= SHOWN) return characters.join("");
  let best = { start: 0, count: 0 };
  for (let start = 0; start < characters.length; start += SHOWN / 6) {
    const middle = fold(characters.slice(start, start + SHOWN * 0.75).join(""));
    const count = terms.filter((term) => middle.includes(term.slice(0, 6))).length;
    if (count > best.count) best = { start, count };
  }
  const start = Math.min(best.start, characters.length - SHOWN);
  const [before, after] = [start > 0 ? "…" : "", start + SHOWN < characters.length ? "…" : ""];
  return before + characters.slice(start, start + SHOWN).join("") + after;
}
