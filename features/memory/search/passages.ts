// What is searched is a passage: one list item or paragraph of a note, or one part of a message.
import { isOutside, type Run } from "../../../core/kernel/index.ts";
import { selfReview, skillTrial } from "../marks.ts";
import { fold } from "./terms.ts";

const LONGEST = 900;

export interface Passage {
  text: string;
  /** Found with it, and not shown: a note's name and heading. */
  context?: string;
  line?: number;
  /** `person` is an owner. */
  speaker?: "person" | "member" | "agent";
  /** It is a later part of a long message or paragraph. */
  goesOn?: boolean;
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

function split(whole: Passage): Passage[] {
  return parts(whole.text).map((text, at) => ({ ...whole, text, goesOn: at > 0 }));
}

export function passagesOfNote(path: string, text: string): Passage[] {
  const name = path.replace(/^memory\/(long\/|scratch\/|archive\/)?|\.\w+$/g, "");
  const blocks: Passage[] = [];
  let heading = "";
  let open: Passage | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const title = /^\ufeff?#+\s+(.*)/.exec(line)?.[1];
    if (title) heading = title;
    // Hermes sets its entries apart with this sign.
    const isBreak = title || ["", "§"].includes(line.trim());
    if (isBreak || /^\s*([-*+]\s|\d+[.)]\s|\|)/.test(line)) open = undefined;
    if (isBreak) continue;
    if (open) {
      open.text += `\n${line}`;
      continue;
    }
    open = { text: line, line: index + 1, context: `${name} ${heading}` };
    blocks.push(open);
  }
  return blocks.flatMap(split);
}

/** What was said in a run. Spotter's own housekeeping is no conversation, and neither is an error. */
export function passagesOfRun(run: Run): Passage[] {
  if (run.kind !== "agent" || run.priority === "housekeeping") return [];
  if (skillTrial.of(run) || selfReview.of(run)) return [];
  const spoken = run.priority === "person" && !run.continues && !isOutside(run.trust);
  const speaker: Passage["speaker"] = run.trust === "owner" ? "person" : "member";
  const answer = run.answer?.trim() === "NO_REPLY" ? "" : (run.answer ?? "");
  return [
    ...split({ text: spoken ? run.prompt : "", speaker }),
    ...split({ text: answer, speaker: "agent" }),
  ];
}

export function oneLine(text: string): string {
  return text.replace(/^\s*[-*+]\s+/, "").replace(/\s+/g, " ");
}

/** One line of a passage, around the place where most of the terms are. */
export function snippet(text: string, terms: string[], length: number): string {
  const characters = [...oneLine(text)];
  if (characters.length <= length) return characters.join("");
  let best = { start: 0, count: 0 };
  for (let start = 0; start < characters.length; start += length / 6) {
    const middle = fold(characters.slice(start, start + length * 0.75).join(""));
    const count = terms.filter((term) => middle.includes(term)).length;
    if (count > best.count) best = { start, count };
  }
  const start = Math.min(best.start, characters.length - length);
  const [before, after] = [start > 0 ? "…" : "", start + length < characters.length ? "…" : ""];
  return before + characters.slice(start, start + length).join("") + after;
}
