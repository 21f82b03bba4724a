// One search over memory and past conversations. The index catches up with the files and the ledger
// at each search, so it is current however they changed, and costs nothing until it is used.
import { mkdirSync, readdirSync, rmSync, statSync } from "node:fs";
import { join } from "node:path";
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
import { type Passage, passagesOfNote, passagesOfRun, snippet } from "./passages.ts";
import { type IndexDatabase, type Row, SearchIndex } from "./store.ts";
import { essence, queryTerms } from "./terms.ts";

export type { IndexDatabase } from "./store.ts";
export { essence, mentions } from "./terms.ts";

export interface Hit {
  /** A note's path in the workspace, or `run N`. */
  source: string;
  line?: number;
  speaker?: Passage["speaker"];
  /** Whose conversation it was. */
  account?: string;
  /** `YYYY-MM-DD`. */
  date: string;
  text: string;
  /** It comes from work that was fed by outside text. */
  outside: boolean;
}

export interface Note {
  /** In the workspace, under `memory/`. */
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

export interface Search {
  /** Best first. A scope narrows it to the shared notes, and an account's or a chat's conversations. */
  find(query: string, options?: { scope?: string; limit?: number }): Promise<Hit[]>;
  /** Catches up ahead of the next search. */
  refresh(): Promise<void>;
  /** The sources with a passage that fits. It reads every passage. */
  sourcesWith(fits: (text: string) => boolean): Promise<string[]>;
  /** Wipes every source with a passage that fits. The next search reads those sources anew. */
  drop(fits: (text: string) => boolean): void;
  close(): void;
}

export const SHARED = "shared notes";
/** The name changes with the way that text becomes terms, so that each release has its own. */
const FILE = "index-2.db";
/** Runs indexed between two turns of the event loop. */
const BATCH = 200;
const HITS_PER_SOURCE = 3;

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
    // Another release's index would keep what is forgotten.
    for (const name of readdirSync(folder).filter((it) => !it.startsWith(FILE)))
      rmSync(join(folder, name), { force: true, recursive: true });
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
    const source = { name, at, account, scopes, outside: isOutside(run.trust) };
    index.add(source, passagesOfRun(run));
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
    const known = index.marks("memory/");
    for (const { path, day, outside, shared } of notes) {
      const stat = statSync(join(workspace, path), { throwIfNoEntry: false });
      if (!stat) continue;
      const [before, stamp] = [known.get(path), `${stat.ctimeMs} ${stat.size} ${stat.ino}`];
      known.delete(path);
      if (before === stamp) continue;
      index.remove(path);
      const passages = passagesOfNote(path, readText(join(workspace, path)) ?? "");
      const at = Date.parse(day ?? "") || stat.mtimeMs;
      index.add({ name: path, at, outside, scopes: shared ? [SHARED] : [] }, passages);
      // File times are coarse: a second edit within the same tick would look like none.
      index.mark(path, Date.now() - stat.ctimeMs < 2000 ? "recent" : stamp);
    }
    for (const path of known.keys()) {
      index.remove(path);
      index.mark(path, undefined);
    }
  }

  async function catchUp(): Promise<Note[]> {
    while (store().transaction(() => addNewRuns(store()))) await breathe();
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

  function rank(rows: Row[], query: string, notes: Note[], limit: number): Hit[] {
    const [terms, phrase] = [queryTerms(query), essence(query)];
    const noteAt = new Map(notes.map((note) => [note.path, note]));
    const weight = ({ score, text, source, outside }: Row): number =>
      score *
      (essence(text).includes(phrase) ? 1.5 : 1) *
      (noteAt.get(source)?.lasting ? 1.3 : 1) *
      (outside ? 0.7 : 1);
    const shown = new Map<string, number>();
    const once = (key: string, most: number): boolean =>
      (shown.set(key, (shown.get(key) ?? 0) + 1).get(key) ?? 0) <= most;
    return rows
      .map((row) => ({ ...row, score: weight(row) }))
      .sort((one, other) => other.score - one.score || other.at - one.at)
      .filter(({ text, source }) => once(`:${text}`, 1) && once(source, HITS_PER_SOURCE))
      .slice(0, limit)
      .map(({ source, line, speaker, account, at, text, outside }) => ({
        source,
        line: line ?? undefined,
        speaker: speaker ?? undefined,
        account: account ?? undefined,
        date: noteAt.get(source)?.day ?? formatDay(at, timezone),
        text: snippet(text, terms),
        outside: outside === 1,
      }));
  }

  return {
    find: (query, { scope, limit = 10 } = {}) =>
      mending(async () => {
        const notes = await catchUp();
        return rank(
          store().best(queryTerms(query), scope === undefined ? undefined : [scope, SHARED]),
          query,
          notes,
          limit,
        );
      }),
    refresh: () => mending(async () => void (await catchUp())),
    sourcesWith: (fits) =>
      mending(async () => {
        await catchUp();
        return [...store().sourcesWhere(fits)];
      }),
    drop(fits) {
      try {
        const index = store();
        index.transaction(() => {
          for (const source of index.sourcesWhere(fits)) {
            index.remove(source);
            index.mark(source, "pending");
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
