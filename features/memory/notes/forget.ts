// Forgetting takes words out of the notes, the state, the search index and the agents' sessions.
// Only the notes' part can be undone, so what would go is shown first, and nothing goes unasked.

import { join, parse } from "node:path";
import type { Kernel, Language, Message } from "../../../core/kernel/index.ts";
import type { Restorable } from "../../../core/ports/restorable.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { realPath } from "../../../core/system/paths.ts";
import { mentions, type Search } from "../search/index.ts";
import { readText, type Workspace } from "../workspace/index.ts";
import { openCorrections } from "./corrections.ts";
import { entriesOf, removeEntries, wordsOf } from "./entries.ts";
import { GONE, openForgotten } from "./forgotten.ts";
import type { Keeper } from "./keeper.ts";
import { allNotes, notesIn, ORDERS } from "./layout.ts";
import { eraseResidue } from "./residue.ts";
import type { Snapshots } from "./snapshot.ts";
import { wording } from "./wording.ts";

export interface ForgetNeeds {
  workspace: Pick<Workspace, "directory" | "managed">;
  state: string;
  kernel: Kernel;
  runner: Pick<Runner, "forget">;
  keeper: Keeper;
  search: Search;
  snapshots: Snapshots;
  restorable(): Restorable | undefined;
  /** The rules and the standing orders. */
  rules(): { rules: { name: string }[]; orders: string[] };
}

export interface Forgetting {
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
    return finer && !fits(finer.join(""))
      ? finer.join("")
      : GONE + part.slice(part.trimEnd().length);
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
function holdersOf({ workspace, rules }: ForgetNeeds, fits: Fits, language: Language): string[] {
  const { directory } = workspace;
  const words = wording[language];
  const notes = allNotes(directory).map(({ path }) => path);
  const others = ["todo", "skills"].flatMap((folder) => notesIn(directory, folder));
  const files = [...notes, ...others, ...ORDERS].filter(
    (path) =>
      fits(readText(join(directory, path)) ?? "") ||
      (notes.includes(path) && fits(parse(path).name)),
  );
  const book = rules();
  return [
    ...files.map(code),
    ...book.rules.filter((it) => stringsIn(it).some(fits)).map((it) => words.inRule(code(it.name))),
    ...book.orders.flatMap((order, at) => (fits(order) ? words.inOrder(at + 1) : [])),
  ];
}

async function findingsOf({ workspace, search, kernel }: ForgetNeeds, fits: Fits) {
  const entries = allNotes(workspace.directory).flatMap(({ path }) =>
    entriesOf(readText(join(workspace.directory, path)) ?? "").filter(fits),
  );
  const turns = (await search.sourcesWith(fits))
    .flatMap((name) => kernel.runs.get(Number(/^run (\d+)$/.exec(name)?.[1] ?? 0)) ?? [])
    .sort((one, other) => other.id - one.id);
  return { entries, turns };
}

/** Changes nothing. */
export async function previewForgetting(needs: ForgetNeeds, asked: Forgetting): Promise<Message> {
  const { phrase, language } = asked;
  const words = wording[language];
  const fits = mentions(phrase);
  const { entries, turns } = await findingsOf(needs, fits);
  const erase = { label: words.erase, command: `/forget --all ${phrase}`, once: true };
  if (entries.length + turns.length === 0) {
    const holders = holdersOf(needs, fits, language);
    const found =
      holders.length > 0
        ? { text: `${words.onlyElsewhere} ${holders.join(", ")}` }
        : await nothingFits(needs.search, asked);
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

export async function forget(needs: ForgetNeeds, asked: Forgetting): Promise<Message> {
  const { workspace, kernel, runner, keeper, search, snapshots } = needs;
  const { directory } = workspace;
  const words = wording[asked.language];
  const fits = mentions(asked.phrase);
  const { turns } = await findingsOf(needs, fits);
  const { result: removed } = await keeper.change(() => {
    const paths = allNotes(directory)
      .map(({ path }) => path)
      .filter((path) => fits(readText(join(directory, path)) ?? ""));
    const result = paths.flatMap((path) => removeEntries(join(directory, path), fits));
    return { result, paths, subject: "Forget something" };
  });
  openCorrections(kernel, directory).retire(removed);
  await openForgotten(kernel, directory).add(fits, removed);
  const rewrite = (text: string): string => redact(text, fits);
  // No hint: the words may be stored in another width, or with other accents.
  const runs = kernel.erase("", rewrite);
  search.drop(fits);
  eraseResidue(needs.state, rewrite);
  await needs.restorable()?.forget?.(realPath(join(directory, "memory")), fits);
  snapshots.renew();
  await runner.forget(runs, fits);

  const remains = [
    ...holdersOf(needs, fits, asked.language),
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
