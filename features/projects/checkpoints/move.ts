// All that one /undo or /redo would do, and all that it would leave.
import type { Turn } from "./checkpoint.ts";
import { ignoredAmong } from "./ignoring.ts";
import { gitFolders, type RefMove, RepositoryMove, reversed } from "./repositories.ts";
import { type Plan, planRestore } from "./restore.ts";
import type { CheckpointStore } from "./store.ts";
import { type Change, isFolder, parentOf, type State } from "./tree.ts";

export interface Move extends Plan {
  /** The steps that a person is told of: those outside git folders. */
  files: Change[];
  refs: RefMove[];
  /** Ignored files that would be overwritten. */
  ignored: string[];
  /** Written by someone else while no tool ran. */
  others: string[];
}

/** A folder is named only where nothing in it is. */
export function withoutFolders(changes: Change[]): Change[] {
  const parents = new Set(changes.map(({ path }) => parentOf(path)));
  return changes.filter(
    ({ path, from, to }) => !parents.has(path) || [from, to].some((it) => it && !isFolder(it)),
  );
}

export async function planMove(
  store: CheckpointStore,
  turn: Turn,
  { now, isUndo }: { now: State; isUndo: boolean },
): Promise<Move> {
  const gitFolder = gitFolders(turn);
  const groups = new Map<string | undefined, Change[]>();
  for (const change of turn.changes) {
    const folder = gitFolder(change.path);
    groups
      .set(folder, groups.get(folder) ?? [])
      .get(folder)
      ?.push(change);
  }
  const plans = [];
  for (const [folder, changes] of groups) {
    if (folder)
      plans.push(await new RepositoryMove(store, folder, { turn, changes, now, isUndo }).plan());
    else plans.push({ wanted: isUndo ? changes.map(reversed) : changes, moves: [] });
  }
  const plan = planRestore(
    store.objects,
    plans.flatMap(({ wanted }) => wanted),
    now,
  );
  const files = withoutFolders(plan.steps.filter(({ path }) => !gitFolder(path)));
  const overwritten = files.flatMap(({ path, from, to }) =>
    from && to && !isFolder(to) ? path : [],
  );
  // Of a file that someone else wrote between two tools, only the later change is taken back.
  const mixed = turn.changes.flatMap(({ path, earlier }) => (earlier ? path : []));
  return {
    ...plan,
    files,
    refs: plans.flatMap(({ moves }) => moves),
    ignored: [...(await ignoredAmong(store, turn, overwritten))],
    others: [...turn.others, ...mixed].filter((path) => !gitFolder(path)),
  };
}
