// Writing a fact down, and correcting one. Only the owner's words go where they are read as true.
import { join } from "node:path";
import { isOutside, type Language, type Run } from "../../../core/kernel/index.ts";
import { code, excerpt } from "../../../core/ports/wording.ts";
import { scan } from "../../changes/index.ts";
import { essence, mentions } from "../search/index.ts";
import { readText } from "../workspace/index.ts";
import { addFacts, factsOf, isFact, removeEntries, wordsOf } from "./entries.ts";
import { allNotes, LONG, MEMORY_FILE, OUTSIDE, SCRATCH, SHARED_FILE, USER_FILE } from "./layout.ts";
import { wording } from "./wording.ts";

export interface Fact {
  text: string;
  /** `user`, `today`, `shared`, or a topic's name. Unset: MEMORY.md. */
  topic?: string;
  /** Words of the entries that it corrects. */
  replaces?: string;
  /** It comes from a run that others read, which corrects only what is shared. */
  inPublic?: boolean;
}

export interface Remembered {
  path: string;
  isNew: boolean;
  replaced: string[];
  /** Every file that changed. */
  paths: string[];
}

const LONGEST = 1000;
const MOST_REPLACED = 3;

/** Throws, in words for whoever wrote it, if the text may not be stored. */
export function checkFact(text: string, language: Language, mask: (text: string) => string): void {
  const words = wording[language];
  if (!essence(text)) throw new Error(words.rememberWhat);
  if (text.length > LONGEST) throw new Error(words.tooLong(LONGEST));
  const kinds = scan(text).map(({ kind }) => kind);
  const kind = mask(text) !== text || kinds.includes("secret") ? "secret" : kinds[0];
  if (kind) throw new Error(words.refused[kind]);
}

function pathOf(topic: string | undefined, today: string): string {
  const name = (topic ?? "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^.*\/|\.md$/g, "")
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 50);
  if (name === "" || name === "memory") return MEMORY_FILE;
  if (name === "shared") return SHARED_FILE;
  if (name === "user") return USER_FILE;
  return name === "today" ? `${SCRATCH}/${today}.md` : `${LONG}/${name}.md`;
}

export function noteOfTheDay(workspace: string, today: string, facts: string[]): string {
  const path = pathOf("today", today);
  addFacts(join(workspace, path), today, facts);
  return path;
}

/** Each line carries its label, so that it still does wherever it is quoted or moved. */
export function noteFromOutside(
  workspace: string,
  today: string,
  run: Run,
  facts: string[],
): string {
  const path = `${OUTSIDE}/${today}.md`;
  const source = isOutside(run.trust) ? (run.rule?.name ?? "outside text") : "a member";
  const labelled = facts.map((fact) => `${wordsOf(fact)} (from ${source}, run ${run.id})`);
  addFacts(join(workspace, path), `Unverified notes, ${today}`, labelled);
  return path;
}

export function remember(workspace: string, today: string, fact: Fact): Remembered {
  const fits = mentions(fact.replaces ?? "");
  const isWrong = (entry: string): boolean => isFact(entry) && fits(entry);
  const holders = (fact.replaces ? allNotes(workspace) : [])
    .filter((note) => note.shared || !fact.inPublic)
    .map((note) => ({
      ...note,
      wrong: factsOf(readText(join(workspace, note.path)) ?? "").filter(isWrong),
    }))
    .filter(({ wrong }) => wrong.length > 0);
  const lasting = holders.filter((note) => note.lasting);
  const doomed = lasting.flatMap(({ wrong }) => wrong);
  if (doomed.length > MOST_REPLACED) {
    const list = doomed.slice(0, 10).map((entry) => code(excerpt(wordsOf(entry), 100)));
    throw new Error(`Nothing saved: \`replaces\` fits too much. Quote one of ${list.join(", ")}.`);
  }
  const path =
    (!fact.topic && (lasting.find((note) => !note.shared) ?? lasting[0])?.path) ||
    pathOf(fact.topic, today);
  const replaced = lasting.flatMap((note) => removeEntries(join(workspace, note.path), isWrong));
  const title = path.replace(/^.*\/|\.md$/g, "");
  const isNew = addFacts(join(workspace, path), title, [fact.text]).length > 0;
  const paths = [path, ...lasting.map((note) => note.path)];
  // Daily notes are a record, and stay. This one tells the night's consolidation which is right.
  if (holders.length > lasting.length) {
    paths.push(noteOfTheDay(workspace, today, [`Corrected: ${wordsOf(fact.text)}`]));
  }
  return { path, isNew, replaced, paths };
}
