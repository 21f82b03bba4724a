// Every change to memory and the lists, by whatever route, is scanned, capped and committed under
// the run that made it. It starts no process while nothing has changed.
import { appendFileSync, existsSync, mkdirSync, rmSync, statSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Base } from "../../../core/domain/index.ts";
import { isOutside, type Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { code, excerpt, formatDay, literal } from "../../../core/ports/wording.ts";
import { createLock } from "../../../core/system/lock.ts";
import {
  type Commit,
  type Concern,
  describeConcern,
  describeSecrets,
  type Repository,
  scanAdded,
} from "../../changes/index.ts";
import { memoryTask, selfReview } from "../marks.ts";
import { filesUnder, readText, type Workspace, writeWhole } from "../workspace/index.ts";
import { authorOf } from "./authors.ts";
import type { Changed, Corrections } from "./corrections.ts";
import { newFacts, spill } from "./entries.ts";
import { isMemory, isOutsideNote, ORDERS, ROOT_FILES } from "./layout.ts";
import { noteFromOutside } from "./remember.ts";
import { type Words, wording } from "./wording.ts";

/** What an edit gives back: its result, and a commit's subject and paths if it changed anything. */
export interface Edit<T> {
  result: T;
  subject?: string;
  paths?: string[];
}

export interface Committer {
  /** Takes care of whatever has changed. `last` has just finished an attempt. Never rejects. */
  sweep(last?: Run): Promise<void>;
  /** Makes an edit of Spotter's own, in a commit that holds nothing else. */
  change<T>(edit: () => Edit<T>, run?: number): Promise<{ result: T; commit?: Commit }>;
  /** Why the last commit failed. */
  trouble(): string | undefined;
}

const FOLDERS = ["memory", "todo"];

/** An editor's swap file, or a write of Spotter's that is under way. */
const isPassing = (path: string): boolean => /(^|\/)\.(?!gitkeep)|~$/.test(path);

export function createCommitter(
  { kernel, people, home, timezone, log }: Base,
  workspace: Workspace,
  repository: Repository,
  corrections: Corrections,
): Committer {
  const { directory } = workspace;
  /** A private file for lines that the scan took out. */
  const withheld = join(home.state, "memory", "withheld.md");
  const files = [...ROOT_FILES, ...(workspace.adopted ? [] : [...ORDERS, "Makefile"])];
  const read = (path: string): string => readText(join(directory, path)) ?? "";
  const said = new Set<string>();
  const inTurn = createLock();
  let swept: string | undefined;
  let trouble: string | undefined;

  function tellOnce(say: (words: Words) => string): void {
    const text = say(wording[people.ownerLanguage()]);
    if (said.has(text)) return;
    said.add(text);
    kernel.outbox.post({ to: people.ownerChat(), message: { text }, unprompted: true });
  }

  function listed(concerns: Concern[]): string {
    const lines = concerns.slice(0, 5).map((it) => describeConcern(it, people.ownerLanguage()));
    return `- ${lines.join("\n- ")}`;
  }

  function stamp(): string {
    const under = (folder: string): string[] =>
      filesUnder(join(directory, folder)).map((name) => `${folder}/${name}`);
    return [...FOLDERS.flatMap(under), ...files]
      .map((path) => {
        const file = join(directory, path);
        const stat = existsSync(file) ? statSync(file, { throwIfNoEntry: false }) : undefined;
        return `${path} ${stat?.ctimeMs} ${stat?.size}`;
      })
      .join("\n");
  }

  async function changedFiles(): Promise<Changed[]> {
    const changed: Changed[] = [];
    for (const path of await repository.changed([...FOLDERS, ...files])) {
      if (!isPassing(path)) changed.push({ path, before: await repository.textOf(path) });
    }
    return changed;
  }

  /** Takes the lines that a run should not have written out of the file. */
  function withhold({ path, before }: Changed, run: Run): void {
    const concerns = scanAdded(before, read(path), path);
    if (concerns.length === 0) return;
    const flagged = new Set(concerns.map(({ line }) => line - 1));
    const lines = read(path).split(/(?<=\n)/);
    for (const at of flagged) {
      const isKey = lines[at]?.includes("PRIVATE KEY") && !lines[at].includes("-----END");
      const end = isKey ? lines.findIndex((it, to) => to > at && it.includes("-----END")) : -1;
      for (let inside = at; inside <= end; inside += 1) flagged.add(inside);
    }
    const taken = lines.filter((_, at) => flagged.has(at)).join("");
    mkdirSync(dirname(withheld), { recursive: true, mode: 0o700 });
    appendFileSync(withheld, `\n# ${path}, run ${run.id}\n${taken}\n`, { mode: 0o600 });
    writeWhole(join(directory, path), lines.filter((_, at) => !flagged.has(at)).join(""));
    tellOnce((words) => words.withheld(run.id, listed(concerns), code(withheld)));
  }

  /** Puts the file back, and keeps what was added as a labelled note. Gives the note's path. */
  function quarantine({ path, before }: Changed, run: Run): string {
    const added = newFacts(before, read(path));
    const note = noteFromOutside(directory, formatDay(kernel.now(), timezone), run, added);
    if (before) writeWhole(join(directory, path), before);
    else rmSync(join(directory, path), { force: true });
    tellOnce((words) => words.quarantined(run.id, code(path)));
    return note;
  }

  async function commit(
    changed: string[],
    subject: string,
    run: number | undefined,
  ): Promise<Commit | undefined> {
    const paths = changed.filter((path) => !isPassing(path));
    const kind = paths.every((path) => path.startsWith("todo/")) ? "todo" : "memory";
    const onSecrets = (secrets: Concern[]): void =>
      tellOnce(() => describeSecrets(secrets, people.ownerLanguage()));
    return repository.commit({ paths, subject, kind, run, onSecrets });
  }

  async function settle(changed: Changed[], run: Run | undefined): Promise<void> {
    const more: string[] = [];
    for (const file of changed) {
      if (run) withhold(file, run);
      const isTrusted = isMemory(file.path) && !isOutsideNote(file.path);
      const isClosed = isTrusted || ORDERS.includes(file.path);
      if (run && isOutside(run.trust) && isClosed) more.push(quarantine(file, run));
    }
    if (run?.priority === "housekeeping") await corrections.vet(changed);
    else corrections.follow(changed);
    const subject = subjectOf(changed, run);
    more.push(...spill(directory));
    await commit([...changed.map(({ path }) => path), ...more], subject, run?.id);
  }

  /** A subject never quotes a note: history is not rewritten when something is forgotten. */
  function subjectOf(changed: Changed[], run: Run | undefined): string {
    const names = excerpt(changed.map(({ path }) => path.split("/").at(-1)).join(", "));
    if (!run) return `Keep edits made by hand: ${names}`;
    if (memoryTask.of(run) === "consolidate") return "Consolidate memory";
    if (isOutside(run.trust)) return "Keep a note from outside text";
    return `Update ${names}`;
  }

  async function sweep(last?: Run): Promise<void> {
    const present = stamp();
    if (present === swept) return;
    const byRun = new Map<number | undefined, { run?: Run; changed: Changed[] }>();
    let isComplete = true;
    for (const file of await changedFiles()) {
      const run = authorOf(kernel.runs, join(directory, file.path), last);
      // These runs' edits make one commit: their parent's, or the night's once it is over.
      const isLeft =
        run && selfReview.of(run)
          ? !run.endedAt || kernel.runs.get(run.parent ?? 0)?.state === "running"
          : memoryTask.of(run) && !run?.endedAt;
      if (isLeft) isComplete = false;
      else byRun.set(run?.id, { run, changed: [...(byRun.get(run?.id)?.changed ?? []), file] });
    }
    for (const { run, changed } of byRun.values()) await settle(changed, run);
    swept = isComplete ? present : undefined;
  }

  /** Git's failure loses no text: the files are written, and the next sweep tries again. */
  async function underGit<T>(work: () => Promise<T>): Promise<T | undefined> {
    if (!workspace.managed()) return undefined;
    try {
      await workspace.ready();
      const result = await work();
      trouble = undefined;
      return result;
    } catch (error) {
      const reason = excerpt(reasonOf(error), 200);
      log.error("Could not commit memory", { reason });
      const cause = literal(excerpt(reasonIn(error, people.ownerLanguage()), 200));
      if (trouble === undefined) tellOnce((words) => words.noCommit(cause));
      [trouble, swept] = [reason, undefined];
      return undefined;
    }
  }

  return {
    sweep: (last) => inTurn(() => underGit(() => sweep(last))),
    change: (edit, run) =>
      inTurn(async () => {
        await underGit(sweep);
        const { result, subject, paths = [] } = edit();
        if (!subject || paths.length === 0) return { result };
        const all = workspace.managed() ? [...paths, ...spill(directory)] : [];
        return {
          result,
          commit: await underGit(() => commit(all, subject, run)),
        };
      }),
    trouble: () => trouble,
  };
}
