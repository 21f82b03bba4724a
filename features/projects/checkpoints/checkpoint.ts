// What is recorded of a turn, and which changes are the turn's own.
import { hasEnded, type Kernel } from "../../../core/kernel/index.ts";
import { readFormat1 } from "./format1.ts";
import type { CheckpointStore } from "./store.ts";
import { type Change, isFolder, isSame, parentOf, type State } from "./tree.ts";

export interface Checkpoint {
  run: number;
  lane: string;
  directory: string;
  /** All that it holds, beginning with `directory`. */
  directories?: string[];
  beganAt: number;
  endedAt?: number;
  /** States of the store: before the first tool that can write, and after the last. */
  start?: string;
  end?: string;
  /** Pairs of states between which no tool ran, and someone else wrote. */
  gaps?: [string, string][];
  /** Why there is none: `home`, `large`, `slow`, `elsewhere`, or an error's text. */
  failure?: string;
  /** How many things changed. */
  files?: number;
  /** `end` was taken after the turn, which was cut short or left a command running. */
  late?: boolean;
  /** A command ran on in the background, so `end` may not be its last state. */
  goesOn?: boolean;
  undoneAt?: number;
  /** Format 1: git trees in place of `start` and `end`, and files that they lack or others wrote. */
  before?: string;
  after?: string;
  beyond?: string[];
  foreign?: string[];
}

export interface Turn {
  changes: Change[];
  /** Paths that only someone else wrote, while no tool ran. */
  others: string[];
  start: State;
  end: State;
}

export function isOver(runs: Kernel["runs"], id: number): boolean {
  const run = runs.get(id);
  return !run || hasEnded(run);
}

export function statesOf({ start, gaps = [], end }: Checkpoint): string[] {
  return [start ?? [], gaps.flat(), end ?? []].flat();
}

/** Claude Code leaves an empty folder wherever it has run a command in its sandbox. */
function withoutLitter(changes: Change[], end: State): Change[] {
  const made = new Set(
    changes.flatMap(({ path, from, to }) => (!from && isFolder(to) ? path : [])),
  );
  const litter = [...made]
    .filter((path) => path.endsWith("/.claude/.cc-writes") && end.inside(path).size === 0)
    .flatMap((path) => {
      const folder = parentOf(path);
      if (!made.has(folder)) return path;
      // Otherwise it must go with the folder that the turn has made for its own files.
      return end.inside(folder).size === 1 ? [folder, path] : [];
    });
  return changes.filter(({ path }) => !litter.includes(path));
}

/** Where someone else wrote between two tools, the turn's change starts from what they wrote. */
export async function turnOf(store: CheckpointStore, checkpoint: Checkpoint): Promise<Turn> {
  if (checkpoint.before) return readFormat1(store, checkpoint);
  const [start, ...later] = statesOf(checkpoint).map((id) => store.state(id)) as [
    State,
    ...State[],
  ];
  const own = new Map<string, Change>();
  const others = new Set<string>();
  let end = start;
  for (const [index, state] of later.entries()) {
    for (const change of end.changesTo(state)) {
      const earlier = own.get(change.path);
      if (index % 2) others.add(change.path);
      else if (!earlier || !isSame(earlier.to, change.from)) {
        own.set(change.path, { ...change, earlier });
      } else earlier.to = change.to;
    }
    end = state;
  }
  const differing = [...own.values()].filter(({ from, to }) => !isSame(from, to));
  const changes = withoutLitter(differing, end);
  changes.sort((one, other) => (one.path < other.path ? -1 : 1));
  return { changes, others: [...others].filter((path) => !own.has(path)), start, end };
}
