// One search over memory and past conversations. The index catches up with the files and the ledger
// at each search, so it is current however they changed, and costs nothing until it is used.
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { basename, join } from "node:path";
import { setImmediate as breathe } from "node:timers/promises";
import {
  type Address,
  chatOf,
  hasEnded,
  isOutside,
  type Run,
  type Runs,
} from "../../../core/kernel/index.ts";
import { formatDay } from "../../../core/ports/wording.ts";
import { readText } from "../workspace/index.ts";
import { dateTerms } from "./dates.ts";
import { excerptOf, type Hit, hitOf } from "./hits.ts";
import { passagesOfNote, passagesOfRun } from "./passages.ts";
import { rank } from "./rank.ts";
import { type Bounds, type IndexDatabase, SearchIndex } from "./store.ts";
import { queryTerms } from "./terms.ts";

export type { Hit, Said } from "./hits.ts";
export type { IndexDatabase } from "./store.ts";
export { essence, mentions, withoutSmallTalk } from "./terms.ts";

export interface Note {
  /** In the workspace. */
  path: string;
  /** The day that it is about, if not the day of its last change. */
  day?: string;
  outside: boolean;
  /** Long-term memory, which goes before talk of the same thing. */
  lasting: boolean;
  /** It is found in the scope `SHARED` too. */
  shared: boolean;
}

export interface SearchNeeds {
  /** The index's own folder. */
  folder: string;
  open(path: string): IndexDatabase;
  workspace: string;
  notes(): Note[];
  runs: Pick<Runs, "get" | "from">;
  timezone: string;
}

export interface SearchOptions extends Pick<Bounds, "since" | "until"> {
  /** Narrows it to the shared notes, and an account's or a chat's conversations. */
  scope?: string;
  limit?: number;
}

export interface Search {
  /** Best first. With no words, what was said in the period, in order. */
  find(query: string, options?: SearchOptions): Promise<Hit[]>;
  /** The passages of a note or conversation, whole and in order, from that source and line on. */
  read(source: string, line: number, options?: SearchOptions): Promise<Hit[]>;
  /** Catches up ahead of the next search. */
  refresh(): Promise<void>;
  /** The sources with a passage that fits. It reads every passage. */
  sourcesWith(fits: (text: string) => boolean): Promise<string[]>;
  /** Wipes those runs and every source with a passage that fits. The next search reads them anew. */
  drop(fits: (text: string) => boolean, runs?: number[]): void;
  close(): void;
}

export const SHARED = "shared notes";
/** The name changes with the way that text becomes terms, so that each release has its own. */
const FILE = "index-3.db";
/** Runs indexed between two turns of the event loop. */
const BATCH = 100;
const LIMIT = 10;
/** Begins the mark of a note. */
const NOTE = "note ";

export const scopeOfChat = (chat: Address): string => `chat ${chatOf(chat)}`;

export function createSearch(needs: SearchNeeds): Search {
  const { folder, workspace, runs, timezone } = needs;
  let opened: SearchIndex | undefined;

  function close(): void {
    opened?.close();
    opened = undefined;
  }

  function discard(): void {
    close();
    for (const suffix of ["", "-wal", "-shm"]) rmSync(join(folder, FILE + suffix), { force: true });
  }

  function store(): SearchIndex {
    if (opened) return opened;
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    // Another release's index would keep what is forgotten, and this one what that release forgot.
    const names = readdirSync(folder);
    if (names.some((name) => !name.startsWith(FILE)))
      for (const name of names) rmSync(join(folder, name), { force: true, recursive: true });
    opened = new SearchIndex(needs.open(join(folder, FILE)));
    // A restored ledger may give the same numbers to other runs. One that expired has later ones.
    const [id, createdAt] = lastRun(opened);
    const [next] = runs.from(id, 1);
    if (id === 0 || (next && (next.id > id || next.createdAt === createdAt))) return opened;
    discard();
    return store();
  }

  function lastRun(index: SearchIndex): [id: number, createdAt: number] {
    return JSON.parse(index.marks("last").get("last") ?? "[0, 0]");
  }

  function addRun(index: SearchIndex, run: Run): void {
    const name = `run ${run.id}`;
    index.mark(name, hasEnded(run) ? undefined : "pending");
    if (!hasEnded(run)) return;
    const { createdAt: at, actor: account } = run;
    const isSaidThere = run.to && run.conversation && run.parent === undefined;
    const scopes = [account, isSaidThere && run.to && scopeOfChat(run.to)].flatMap(
      (it) => it || [],
    );
    const passages = passagesOfRun(run);
    if (passages.length === 0) return;
    const { lane, id: turn, directory = workspace } = run;
    const project = directory === workspace ? undefined : basename(directory);
    const about = { at, day: formatDay(at, timezone), account, project, scopes };
    const outside = isOutside(run.trust);
    index.add({ name, thread: `lane ${lane}`, turn, outside, ...about }, passages);
  }

  /** Gives whether there are more. */
  function addNewRuns(index: SearchIndex): boolean {
    const [last] = lastRun(index);
    const batch = runs.from(last + 1, BATCH);
    for (const run of batch) {
      addRun(index, run);
      index.mark("last", JSON.stringify([run.id, run.createdAt]));
    }
    return batch.length === BATCH;
  }

  function addChanged(index: SearchIndex, notes: Note[]): void {
    for (const name of index.marks("run ").keys()) {
      const run = runs.get(Number(name.slice(4)));
      if (!run) index.mark(name, undefined);
      else if (hasEnded(run)) addRun(index, run);
    }
    const known = index.marks(NOTE);
    for (const { path, day, outside, shared } of notes) {
      const stat = statSync(join(workspace, path), { throwIfNoEntry: false });
      if (!stat) continue;
      const [before, stamp] = [known.get(NOTE + path), `${stat.ctimeMs} ${stat.size} ${stat.ino}`];
      known.delete(NOTE + path);
      if (before === stamp) continue;
      index.remove(path);
      const passages = passagesOfNote(path, readText(join(workspace, path)) ?? "");
      const at = Date.parse(day ?? "") || stat.mtimeMs;
      const about = { at, day: day ?? formatDay(at, timezone), scopes: shared ? [SHARED] : [] };
      index.add({ name: path, thread: path, turn: 0, outside, ...about }, passages);
      // File times are coarse: a second edit within the same tick would look like none.
      index.mark(NOTE + path, Date.now() - stat.ctimeMs < 2000 ? "recent" : stamp);
    }
    for (const name of known.keys()) {
      index.remove(name.slice(NOTE.length));
      index.mark(name, undefined);
    }
  }

  async function catchUp(): Promise<Note[]> {
    while (store().transaction(() => addNewRuns(store()))) {
      await breathe();
      if (!opened) throw new Error("The search index was closed. Search again.");
    }
    const notes = needs.notes();
    store().transaction(() => addChanged(store(), notes));
    return notes;
  }

  async function mending<T>(work: () => Promise<T>): Promise<T> {
    try {
      return await work();
    } catch (error) {
      if (!isDamage(error)) throw error;
      discard();
      return work();
    }
  }

  function boundsOf({ scope, since, until }: SearchOptions): Bounds {
    return { scopes: scope === undefined ? undefined : [scope, SHARED], since, until };
  }

  async function find(text: string, options: SearchOptions): Promise<Hit[]> {
    const lasting = new Set((await catchUp()).flatMap((note) => (note.lasting ? note.path : [])));
    const [index, bounds, { limit = LIMIT }] = [store(), boundsOf(options), options];
    if (!text.trim()) return index.during(bounds, limit).map((row) => hitOf(row, timezone));
    const terms = queryTerms(text);
    const words = [...terms].flatMap(([term, weight]) => (weight === 1 ? term : []));
    for (const term of dateTerms(text, formatDay(Date.now(), timezone))) terms.set(term, 1);
    const isLasting = (source: string): boolean => lasting.has(source);
    const shown = new Set<string>();
    return rank(index, { text, terms, bounds, limit, isLasting })
      .filter(({ row }) => !shown.has(row.text) && shown.add(row.text))
      .slice(0, limit)
      .map(({ row, fit }) => ({
        ...hitOf(row, timezone),
        ...excerptOf(index, row, words, bounds),
        fit,
      }));
  }

  async function read(source: string, line: number, options: SearchOptions): Promise<Hit[]> {
    await catchUp();
    const [index, bounds, { limit = LIMIT }] = [store(), boundsOf(options), options];
    const first = index.firstOf(source, line, bounds);
    const rows = first ? [first, ...index.beside(first, 1, limit - 1, bounds)] : [];
    return rows.map((row) => hitOf(row, timezone));
  }

  return {
    find: (query, options = {}) => mending(() => find(query, options)),
    read: (source, line, options = {}) => mending(() => read(source, line, options)),
    refresh: () => mending(async () => void (await catchUp())),
    sourcesWith: (fits) =>
      mending(async () => {
        await catchUp();
        return [...store().sourcesWhere(fits)];
      }),
    drop(fits, erased = []) {
      try {
        const index = store();
        index.transaction(() => {
          // The words may be in a heading, or reach across two passages, where no passage fits.
          addChanged(index, needs.notes());
          const indexed = erased.filter((id) => id <= lastRun(index)[0]).map((id) => `run ${id}`);
          for (const source of [...index.sourcesWhere(fits), ...indexed]) {
            index.remove(source);
            index.mark(source.startsWith("run ") ? source : NOTE + source, "pending");
          }
        });
        index.scrub();
      } catch (error) {
        if (!isDamage(error)) throw error;
        discard();
      }
    },
    close,
  };
}

function isDamage(error: unknown): boolean {
  return /^SQLITE_(CORRUPT|NOTADB)/.test((error as { code?: string }).code ?? "");
}
