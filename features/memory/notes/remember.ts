// Writing a fact down, and correcting one. Only the owner's words go where they are read as true.
import { basename, join } from "node:path";
import { type infer as Infer, object, string } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import { isOutside, type Language, type Run } from "../../../core/kernel/index.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import { code, excerpt, translated } from "../../../core/ports/wording.ts";
import { scan, shortId } from "../../changes/index.ts";
import { essence, mentions } from "../search/index.ts";
import { readText } from "../workspace/index.ts";
import { addFacts, factsOf, isFact, removeEntries, wordsOf } from "./entries.ts";
import {
  allNotes,
  LONG,
  MEMORY_FILE,
  OUTSIDE,
  SCRATCH,
  SHARED_FILE,
  toldFile,
  USER_FILE,
} from "./layout.ts";
import { type Notes, today } from "./notes.ts";
import { wording } from "./wording.ts";

interface Fact extends Infer<typeof Input> {
  /** It comes from a run that others read, which corrects only what is shared. */
  inPublic?: boolean;
}

interface Remembered {
  path: string;
  isNew: boolean;
  replaced: string[];
  /** Every file that changed. */
  paths: string[];
}

const Input = object({
  text: string().describe("Clear without this conversation."),
  topic: string()
    .optional()
    .describe(
      "`user`: who they are. `today`: it expires. `shared`: members and groups see it, so only " +
        "if asked. Or a topic's name. None: every session needs it.",
    ),
  replaces: string().optional().describe("Exact words of the wrong entry."),
});
const LONGEST = 1000;
const MOST_REPLACED = 3;

/** Throws, in words for whoever wrote it, if the text may not be stored. */
function checkFact(text: string, language: Language, mask: (text: string) => string): void {
  const words = wording[language];
  if (!essence(text)) throw new Error(words.rememberWhat);
  if (text.length > LONGEST) throw new Error(words.tooLong(LONGEST));
  const kinds = scan(text).map(({ kind }) => kind);
  const kind = mask(text) !== text || kinds.includes("secret") ? "secret" : kinds[0];
  if (kind) throw new Error(words.refused[kind]);
}

function pathOf(workspace: string, topic: string | undefined, day: string): string {
  const name = (topic ?? "")
    .normalize("NFKC")
    .toLowerCase()
    .replace(/^.*\/|\.md$/g, "")
    .replace(/[^\p{L}\p{N}]+/gu, "-")
    .replace(/^-|-$/g, "")
    .slice(0, 50);
  if (name === "" || name === "memory") return toldFile(workspace, MEMORY_FILE);
  if (name === "shared") return SHARED_FILE;
  if (name === "user") return toldFile(workspace, USER_FILE);
  return name === "today" ? `${SCRATCH}/${day}.md` : `${LONG}/${name}.md`;
}

export function noteOfTheDay(workspace: string, day: string, facts: string[]): string {
  const path = pathOf(workspace, "today", day);
  addFacts(join(workspace, path), day, facts);
  return path;
}

/** Each line carries its label, so that it still does wherever it is quoted or moved. */
export function noteFromOutside(workspace: string, day: string, run: Run, facts: string[]): string {
  const path = `${OUTSIDE}/${day}.md`;
  const source = isOutside(run.trust) ? (run.rule?.name ?? "outside text") : "a member";
  const labelled = facts.map((fact) => `${wordsOf(fact)} (from ${source}, run ${run.id})`);
  addFacts(join(workspace, path), `Unverified notes, ${day}`, labelled);
  return path;
}

function remember(workspace: string, day: string, fact: Fact): Remembered {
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
    pathOf(workspace, fact.topic, day);
  const replaced = lasting.flatMap((note) => removeEntries(join(workspace, note.path), isWrong));
  const title = path.replace(/^.*\/|\.md$/g, "");
  const isNew = addFacts(join(workspace, path), title, [fact.text]).length > 0;
  const paths = [path, ...lasting.map((note) => note.path)];
  // Daily notes are a record, and stay. This one tells the night's consolidation which is right.
  if (holders.length > lasting.length) {
    paths.push(noteOfTheDay(workspace, day, [`Corrected: ${wordsOf(fact.text)}`]));
  }
  return { path, isNew, replaced, paths };
}

export function addRemember(base: Base, notes: Notes): void {
  const { committer, corrections, snapshots } = notes;
  const { directory } = notes.workspace;

  async function saveUnverified(text: string, run: Run): Promise<string> {
    const { result } = await committer.change(() => {
      const path = noteFromOutside(directory, today(base), run, [text]);
      return { result: path, paths: [path], subject: "Keep an unverified note" };
    }, run.id);
    return `Noted in ${result}. It becomes memory only if the owner accepts it.`;
  }

  async function save(fact: Fact, run: Run | undefined) {
    const { result, commit } = await committer.change(() => {
      const result = remember(directory, today(base), fact);
      const verb = result.replaced.length > 0 ? "Correct" : "Remember";
      return { result, paths: result.paths, subject: `${verb} a fact in ${basename(result.path)}` };
    }, run?.id);
    corrections.retire(result.replaced);
    corrections.pardon([fact.text]);
    // A run knows what it has just saved. Words typed past the agent must reach it too.
    if (run) snapshots.renewIfCorrected();
    else snapshots.renew();
    return { ...result, commit };
  }

  base.actions.add({
    name: "remember",
    about: translated(wording, "aboutRemember"),
    input: Input,
    who: ["owner", "any run"],
    audience: "others' runs",
    chat: {
      usage: "[--shared] TEXT",
      section: "day",
      read(args) {
        const text = args.replace(/^(--|—+)(shared?|共享)\s*/i, "");
        return { text, topic: text === args ? undefined : "shared" };
      },
    },
    tool: {
      description: "Save one fact for later sessions, or correct one.",
      brief: "Save or correct one fact.",
      fields: ["text", "topic", "replaces"],
      doing: { en: "Remembering", zh: "正在记住" },
    },
    async run(fact, { run, chat, language }) {
      checkFact(fact.text, language, base.secrets.mask);
      if (run && run.trust !== "owner") return saveUnverified(fact.text, run);
      const inPublic = run !== undefined && !seesPrivate(run);
      const { path, isNew, replaced, commit } = await save({ ...fact, inPublic }, run);
      if (chat) {
        const words = wording[language];
        const undo = commit && {
          label: words.revert,
          command: `/changes revert ${shortId(commit)}`,
        };
        return isNew
          ? { text: words.remembered(code(path)), buttons: undo && [[undo]] }
          : words.known;
      }
      const outcome = isNew || inPublic ? `Saved in ${path}.` : `${path} has that already.`;
      if (!fact.replaces) return outcome;
      const removed = replaced.map((entry) => `\n- ${wordsOf(entry)}`).join("");
      return `${outcome} ${removed ? `Removed:${removed}` : "No entry held the words to replace."}`;
    },
  });
}
