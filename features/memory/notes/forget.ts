// Forgetting takes words out of the notes, the state, the search index and the agents' sessions.
// Only the notes' part can be undone, so what would go is shown first, and nothing goes unasked.

import { existsSync, readdirSync } from "node:fs";
import { join, parse } from "node:path";
import { object, string } from "zod";
import type { Base, Reply } from "../../../core/domain/index.ts";
import type { Language, Message } from "../../../core/kernel/index.ts";
import type { Restorable } from "../../../core/ports/restorable.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { code, excerpt, literal, translated } from "../../../core/ports/wording.ts";
import { realPath } from "../../../core/system/paths.ts";
import { essence, mentions, type Search } from "../search/index.ts";
import { readText } from "../workspace/index.ts";
import { entriesOf, removeEntries, wordsOf } from "./entries.ts";
import { GONE } from "./forgotten.ts";
import { allNotes, notesIn, ownFiles } from "./layout.ts";
import type { Notes } from "./notes.ts";
import { eraseResidue } from "./residue.ts";
import { wording } from "./wording.ts";

/** The other places that may hold the words. */
export interface Elsewhere {
  restorable(): Restorable | undefined;
  /** The rules and the standing orders. */
  rules(): { rules: { name: string }[]; orders: string[] };
}

type Places = Base & Notes & Elsewhere & { runner: Pick<Runner, "forget"> };

interface Forgetting {
  phrase: string;
  language: Language;
}

type Fits = (text: string) => boolean;

const SHOWN = 5;
const CUTS = [/(?<=\n)/, /(?<=[。！？；]|[.!?;] )/];

/** Takes out the sentences that fit, or the line or text if the words reach across them. */
function redact(text: string, fits: Fits): string {
  const within = (part: string, level: number): string => {
    if (!fits(part)) return part;
    const cut = CUTS[level];
    const finer = cut && part.split(cut).map((piece) => within(piece, level + 1));
    if (finer && !fits(finer.join(""))) return finer.join("");
    // What is left of a quotation must not pass for the owner's own words.
    return (part.startsWith("> ") ? "> " : "") + GONE + part.slice(part.trimEnd().length);
  };
  return within(text, 0);
}

/** Short, and with the words whole, so that the preview is erased with them. */
function sampleOf(text: string, fits: Fits): string {
  const sentences = CUTS.reduce((parts, cut) => parts.flatMap((it) => it.split(cut)), [text]);
  const sentence = wordsOf(sentences.find(fits) ?? text).slice(0, 2000);
  const starts = Array.from({ length: Math.ceil(sentence.length / 20) }, (_, at) => at * 20);
  const windows = starts.map((at) => (at ? "…" : "") + excerpt(sentence.slice(at), 100));
  return (windows.find(fits) ?? "…").toWellFormed();
}

function stringsIn(value: unknown): string[] {
  if (typeof value === "string") return [value];
  return value && typeof value === "object" ? Object.values(value).flatMap(stringsIn) : [];
}

/** What holds the words and is the person's to edit: lists, skills, files' names and rules. */
function holdersOf({ workspace, rules }: Places, fits: Fits, language: Language): string[] {
  const { directory } = workspace;
  const words = wording[language];
  const notes = allNotes(directory).map(({ path }) => path);
  const others = ["todo", "skills"].flatMap((folder) => notesIn(directory, folder));
  // The orders, and what other layouts keep there: SOUL.md, TOOLS.md, HEARTBEAT.md.
  const atRoot = (existsSync(directory) ? readdirSync(directory, { withFileTypes: true }) : [])
    .filter((it) => !it.isDirectory() && /\.md$/i.test(it.name))
    .map(({ name }) => name);
  const files = [...new Set([...notes, ...others, ...atRoot])].filter(
    (path) =>
      fits(readText(join(directory, path)) ?? "") ||
      (notes.includes(path) && fits(parse(path).name)),
  );
  const current = rules();
  return [
    ...files.map(code),
    ...current.rules
      .filter((it) => stringsIn(it).some(fits))
      .map((it) => words.inRule(code(it.name))),
    ...current.orders.flatMap((order, at) => (fits(order) ? words.inOrder(at + 1) : [])),
  ];
}

async function findingsOf({ workspace, search, kernel, imports }: Places, fits: Fits) {
  await imports.update();
  const entries = allNotes(workspace.directory).flatMap(({ path }) =>
    entriesOf(readText(join(workspace.directory, path)) ?? "").filter(fits),
  );
  const turns = (await search.sourcesWith(fits))
    .flatMap((name) => kernel.runs.get(Number(/^run (\d+)$/.exec(name)?.[1] ?? 0)) ?? [])
    .sort((one, other) => other.id - one.id);
  return { entries, turns };
}

/** Changes nothing. */
async function previewForgetting(places: Places, asked: Forgetting): Promise<Message> {
  const { phrase, language } = asked;
  const words = wording[language];
  const fits = mentions(phrase);
  const { entries, turns } = await findingsOf(places, fits);
  const erase = { label: words.erase, command: `/forget --all ${phrase}`, once: true };
  if (entries.length + turns.length === 0) {
    const holders = holdersOf(places, fits, language);
    const found =
      holders.length > 0
        ? { text: `${words.onlyElsewhere} ${holders.join(", ")}` }
        : await nothingFits(places.search, asked);
    // A command, a tool call or a notice may hold them, and those are not searched.
    return found.buttons
      ? found
      : { text: `${found.text}\n\n${words.eraseAnyway}`, buttons: [[erase]] };
  }
  const section = (title: string, lines: string[], count: number): string | false =>
    count > 0 &&
    [title, ...lines, ...(count > SHOWN ? [words.andMore(count - SHOWN)] : [])].join("\n");
  const sample = (text: string): string => literal(sampleOf(text, fits));
  const ofMemory = entries.slice(0, SHOWN).map((entry) => `- ${sample(entry)}`);
  const ofTurns = turns
    .slice(0, SHOWN)
    .map(({ id, prompt, answer = "" }) => `- #${id} ${sample(`${prompt}\n${answer}`)}`);
  const text = [
    section(words.ofMemory(entries.length), ofMemory, entries.length),
    section(words.ofTurns(turns.length), ofTurns, turns.length),
    words.eraseIt,
  ];
  return {
    text: text.filter(Boolean).join("\n\n"),
    buttons: [[erase, { label: words.keep, command: "/forget --keep", once: true }]],
  };
}

async function forget(places: Places, asked: Forgetting): Promise<Message> {
  const { workspace, kernel, runner, committer, search, snapshots } = places;
  const { directory } = workspace;
  const words = wording[asked.language];
  const fits = mentions(asked.phrase);
  const { turns } = await findingsOf(places, fits);
  const { result: removed } = await committer.change(() => {
    const paths = allNotes(directory)
      .map(({ path }) => path)
      .filter((path) => fits(readText(join(directory, path)) ?? ""));
    const result = paths.flatMap((path) => removeEntries(join(directory, path), fits));
    return { result, paths, subject: "Forget something" };
  });
  const originals = places.imports.forget(fits);
  places.corrections.retire(removed);
  await places.forgotten.add(fits, removed);
  const rewrite = (text: string): string => redact(text, fits);
  // No hint: the words may be stored in another width, or with other accents.
  const runs = kernel.erase("", rewrite);
  search.drop(fits, runs);
  eraseResidue(places.home.state, rewrite);
  for (const path of ["memory", ...ownFiles(directory)])
    await places.restorable()?.forget?.(realPath(join(directory, path)), fits);
  snapshots.renew();
  await runner.forget(runs, fits);

  const remains = [
    ...holdersOf(places, fits, asked.language),
    ...originals.map(code),
    ...(removed.length > 0 && workspace.managed() ? [words.inHistory] : []),
    words.inTranscripts,
    words.inChat,
  ];
  return { text: `${words.forgotten(removed.length, turns.length)}\n\n- ${remains.join("\n- ")}` };
}

async function nothingFits(search: Search, { phrase, language }: Forgetting): Promise<Message> {
  const words = wording[language];
  const near = (await search.find(phrase, { limit: 20 }))
    .filter(({ line }) => line !== undefined)
    .slice(0, 3)
    .map(({ text }) => text.replace(/^…\S*|(?<!\S)\S*…$/g, "").trim() || text);
  if (near.length === 0) return { text: words.nothingToForget };
  const list = near.map((text, at) => `${at + 1}. ${literal(text)}`).join("\n");
  return {
    text: `${words.nothingToForget} ${words.closest}\n\n${list}`,
    buttons: [
      near.map((text, at) => ({ label: words.forget(at + 1), command: `/forget ${text}` })),
    ],
  };
}

/** Two actions, since a person confirms with a tap and an agent can only have them asked. */
export function addForget(places: Places): void {
  const { actions, kernel, people } = places;
  actions.add<string, Reply>({
    name: "forget",
    about: translated(wording, "aboutForget"),
    who: ["owner"],
    chat: { usage: "WORDS", section: "day" },
    run(args, { language }) {
      if (args === "--keep") return wording[language].kept;
      const phrase = args.trim().replace(/^(--|—)all\b\s*/, "");
      if (!essence(phrase)) return wording[language].forgetWhat;
      const isConfirmed = phrase !== args.trim();
      return (isConfirmed ? forget : previewForgetting)(places, { phrase, language });
    },
  });
  actions.add({
    name: "forget",
    input: object({ words: string().min(1).describe("The exact words, as they are stored.") }),
    who: ["owner", "owner's run"],
    tool: {
      description:
        "Have words erased from memory and past conversations, for good. Only when the owner " +
        "asks. They are shown what would go, and confirm it with a tap.",
      brief: "Erase words from memory, if the owner asks.",
      doing: { en: "Finding what to forget", zh: "正在查找要忘掉的内容" },
    },
    async run({ words: phrase }, { run }) {
      if (run && run.priority !== "person") {
        throw new Error("Only the owner's own chat can have something forgotten.");
      }
      if (!essence(phrase)) throw new Error(wording.en.forgetWhat);
      if (!run) return (await forget(places, { phrase, language: "en" })).text;
      const { to = people.ownerChat(), language = people.ownerLanguage() } = run;
      kernel.outbox.post({ to, message: await previewForgetting(places, { phrase, language }) });
      return "Nothing is erased yet. The owner has been shown what would go, and asked.";
    },
  });
}
