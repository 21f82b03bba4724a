// Tells an agent's change to a skill from the user's by when it happened, so the route does not
// matter. A run is noted on disk before it can write. While any is noted, a change is stored as a
// proposal and then taken out of the workspace. At other times it is most likely the user's, so it
// stays; but a process can outlive its run, so the owner hears of it and can roll it back.
// Everything here is synchronous, so no two sweeps interleave.
import { join } from "node:path";
import type { Kernel } from "../../../core/kernel/index.ts";
import { skillPaths } from "../library/index.ts";
import type { Proposal, Proposals } from "./proposals.ts";
import { ABSENT, type Version, type Versions } from "./versions.ts";

interface Writer {
  run: number;
  /** One of its calls names a skill's folder. */
  suspect: boolean;
  /** It left such a command running in the background. */
  lingers: boolean;
  /** When its attempt ended. One that lingers is noted until a sweep finds this long past. */
  over?: number;
}

const LINGER_MS = 3_600_000;

export interface Watch {
  /** The run may write from now on. */
  admit(run: number, signs: Pick<Writer, "suspect" | "lingers">): void;
  /** Whether the run's attempt is still under way. */
  isWriting(run: number): boolean;
  /** Whether a change found now would be a run's, and not the user's. */
  hasWriters(): boolean;
  /** Settles every change on the disk. Gives the skills that had changed. */
  sweep(): string[];
  /** Sweeps, and ends the run's time to write. */
  dismiss(run: number): string[];
  /** Finishes what a crash cut short. */
  recover(): void;
  /** These skills are the owner's as they are now, also while a run is at work. */
  trust(paths: string[]): void;
  live(path: string): Version;
  /** Makes a version live. `together` is stored in the same transaction. */
  install(path: string, version: Version, together: () => void): void;
}

export interface WatchNeeds {
  kernel: Pick<Kernel, "records" | "transaction" | "runs" | "questions" | "now">;
  directory: string;
  versions: Versions;
  proposals: Proposals;
  /** With the workshop off, every change stays. */
  guarded: boolean;
  /** These changes were made outside any run. In a transaction. */
  onUnclaimed(changes: Proposal[]): void;
  onTrouble(path: string, error: unknown): void;
}

export function createWatch(needs: WatchNeeds): Watch {
  const { kernel, directory, versions, proposals, guarded } = needs;
  // By workspace, so that pointing Spotter at another one deletes nothing in it.
  const accepted = kernel.records<Version>(`workshop.accepted ${directory}`);
  const writers = kernel.records<Writer>(`workshop.writers ${directory}`);
  const installing = kernel.records<true>(`workshop.installing ${directory}`);
  /** By workspace: its skills were seen once, and whatever was there then is no change. */
  const surveyed = kernel.records<true>("workshop.surveyed");
  const live = (path: string): Version => accepted.get(path) ?? ABSENT;
  const capture = (path: string): Version => versions.capture(join(directory, path));
  const restore = (path: string): void => versions.restore(live(path), join(directory, path));

  function accept(path: string, version: Version): void {
    if (version === ABSENT) accepted.delete(path);
    else accepted.set(path, version);
  }

  function propose(path: string, found: Version, runs: number[]): void {
    const base = live(path);
    const earlier = proposals.open().find((it) => it.path === path);
    if (earlier) proposals.update(earlier.id, { state: "replaced" });
    if (earlier?.question) kernel.questions.withdraw(earlier.question);
    const joined = earlier?.base === base ? earlier : undefined;
    const next = joined ? versions.overlay(joined.next, base, found) : found;
    const byOwners = runs.every((run) => kernel.runs.get(run)?.trust === "owner");
    proposals.add({ path, base, next, runs, trusted: byOwners && (joined?.trusted ?? true) });
  }

  function keep(found: Map<string, Version>): void {
    const isNews = guarded && surveyed.get(directory);
    const changes = [...found].flatMap(([path, next]) => {
      const base = live(path);
      accept(path, next);
      return isNews ? proposals.add({ path, base, next, runs: [], trusted: true }, "accepted") : [];
    });
    if (changes.length > 0) needs.onUnclaimed(changes);
    surveyed.set(directory, true);
  }

  function sweep(): string[] {
    const runs = writers
      .values()
      .sort((one, other) => Number(other.suspect) - Number(one.suspect))
      .map(({ run }) => run);
    const known = accepted.entries().map(([path]) => path);
    const unclaimed = new Map<string, Version>();
    const changed = [...new Set([...known, ...skillPaths(directory)])].filter((path) => {
      try {
        const found = capture(path);
        if (found === live(path)) return false;
        if (!guarded || runs.length === 0) unclaimed.set(path, found);
        else {
          kernel.transaction(() => propose(path, found, runs));
          restore(path);
        }
        return true;
      } catch (error) {
        needs.onTrouble(path, error);
        return false;
      }
    });
    if (unclaimed.size > 0 || !surveyed.get(directory)) kernel.transaction(() => keep(unclaimed));
    for (const [run, { over = Infinity }] of writers.entries()) {
      if (kernel.now() - over > LINGER_MS) writers.delete(run);
    }
    return changed;
  }

  return {
    live,
    sweep,
    hasWriters: () => writers.values().length > 0,
    isWriting: (run) => writers.values().some((it) => it.run === run && it.over === undefined),
    admit(run, { suspect, lingers }) {
      const noted = writers.get(String(run));
      // What the user changed up to this moment is theirs.
      if (writers.values().every(({ over }) => over !== undefined)) sweep();
      writers.set(String(run), {
        run,
        suspect: noted?.suspect || suspect,
        lingers: noted?.lingers || lingers,
      });
    },
    dismiss(run) {
      const writer = writers.get(String(run));
      if (!writer) return [];
      const changed = sweep();
      if (writer.lingers) writers.set(String(run), { ...writer, over: kernel.now() });
      else writers.delete(String(run));
      return changed;
    },
    recover() {
      for (const [path] of installing.entries()) {
        restore(path);
        installing.delete(path);
      }
      if (writers.values().length > 0) sweep();
      for (const [run] of writers.entries()) writers.delete(run);
    },
    trust(paths) {
      for (const path of paths) accept(path, capture(path));
    },
    install(path, version, together) {
      kernel.transaction(() => {
        accept(path, version);
        installing.set(path, true);
        together();
      });
      restore(path);
      installing.delete(path);
    },
  };
}
