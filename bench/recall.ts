// How much of a public set's labelled evidence is among the first ten hits. `RECALL` holds the paths
// of files in LoCoMo's format. Each session becomes a dated note, with one turn a line, and each
// question is a query as it stands. Also counted: the questions for which some evidence comes unasked, and
// the messages of `unrelated.md`, sent to each conversation, that bring anything.
import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import { bearingOn, MOST_HITS } from "../features/memory/notes/recall.ts";
import { createSearch, type Hit } from "../features/memory/search/index.ts";
import type { Row } from "./figures.ts";
import unrelated from "./unrelated.md?raw";

interface Turn {
  speaker: string;
  text: string;
  blip_caption?: string;
  dia_id: string;
}

interface Sample {
  conversation: Record<string, string | Turn[]>;
  qa: { question: string; evidence: string[]; category: number }[];
}

/** LoCoMo's questions about what was never said. */
const UNANSWERABLE = 5;
/** In percent, for a file whose name holds the word. */
const TARGETS = { LoCoMo: 72, MADial: 58 };

/** Gives the search over one conversation, and each turn's place. */
function store({ conversation }: Sample, folder: string) {
  const days = new Map<string, string[]>();
  const places = new Map<string, string>();
  for (const [session, turns] of Object.entries(conversation)) {
    if (typeof turns === "string") continue;
    const written = String(conversation[`${session}_date_time`]).replace(/.* on /, "");
    const day = new Date(`${written} UTC`).toISOString().slice(0, 10);
    const lines = days.get(day) ?? [];
    days.set(day, lines);
    for (const { speaker, text, blip_caption: picture, dia_id: id } of turns) {
      lines.push(`- ${speaker}: ${text}${picture ? ` [${picture}]` : ""}`.replace(/\s+/g, " "));
      places.set(id, `${day}.md:${lines.length}`);
    }
  }
  const notes = [...days].map(([day, lines]) => {
    writeFileSync(join(folder, `${day}.md`), lines.join("\n"));
    return { path: `${day}.md`, day, outside: false, lasting: false, shared: false };
  });
  const search = createSearch({
    ...{ folder: join(folder, "index"), workspace: folder, open: openDatabase, timezone: "UTC" },
    notes: () => notes,
    runs: { get: () => undefined, from: () => [] },
  });
  return { search, places };
}

const percent = (shares: number[]): number =>
  (100 * shares.reduce((sum, share) => sum + share, 0)) / shares.length;

async function measureSet(path: string, root: string): Promise<Row> {
  const samples: Sample[] = JSON.parse(readFileSync(path, "utf8"));
  const stored = samples.map((it) => ({ ...it, ...store(it, mkdtempSync(join(root, "set-"))) }));
  // A file written in the last two seconds is read again at each search.
  await sleep(2000);
  const [recalls, brought, fired]: number[][] = [[], [], []];
  const placesOf = (hits: Hit[]): string[] => hits.map(({ source, line }) => `${source}:${line}`);
  for (const { qa, search, places } of stored) {
    for (const { question, evidence, category } of qa) {
      const ids = new Set(evidence.join().match(/D\d+:\d+/g));
      const wanted = [...ids].flatMap((id) => places.get(id) ?? []);
      if (wanted.length === 0 || category === UNANSWERABLE) continue;
      const found = placesOf(await search.find(question));
      recalls.push(wanted.filter((place) => found.includes(place)).length / wanted.length);
      const unasked = placesOf(await bearingOn(search, question)).slice(0, MOST_HITS);
      brought.push(Number(wanted.some((place) => unasked.includes(place))));
    }
    for (const message of unrelated.match(/(?<=^- ).*/gm) ?? []) {
      fired.push(Number((await bearingOn(search, message)).length > 0));
    }
    search.close();
  }
  const file = basename(path);
  const [name, least] = Object.entries(TARGETS).find(([it]) => RegExp(it, "i").test(file)) ?? [
    file,
  ];
  const [found, unasked, needless] = [recalls, brought, fired].map((it) => percent(it).toFixed(1));
  return {
    figure: `Recall at 10, ${name}`,
    spotter: `${found}% in ${recalls.length} questions; unasked ${unasked}%, needless ${needless}%`,
    ...(least && { target: `≥ ${least}%`, holds: percent(recalls) >= least }),
  };
}

export async function measure(): Promise<Row[]> {
  const root = mkdtempSync(join(tmpdir(), "spotter-bench-"));
  try {
    const rows: Row[] = [];
    for (const path of process.env.RECALL?.match(/\S+/g) ?? [])
      rows.push(await measureSet(path, root));
    return rows;
  } finally {
    rmSync(root, { recursive: true, force: true });
  }
}
