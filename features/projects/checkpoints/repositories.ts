// What undo and redo do inside a git folder. A ref goes back unless it was pushed or built upon, no
// object is removed from a repository that stays, and what is known of a remote is not forgotten.
import type { Turn } from "./checkpoint.ts";
import {
  commitsOf,
  fileOf,
  isId,
  isRef,
  movedIndex,
  type Refs,
  readRefs,
  stagesSame,
  textOf,
  withoutRefs,
} from "./refs.ts";
import type { CheckpointStore } from "./store.ts";
import { type Change, foldersOf, isFile, isFolder, isSame, type State } from "./tree.ts";

export interface RefMove {
  folder: string;
  /** A ref, another file of the git folder, or empty for the whole repository. */
  name: string;
  from?: string;
  to?: string;
  commits?: number;
  stays?: "pushed" | "builtUpon";
}

export interface RepositoryPlan {
  wanted: Change[];
  moves: RefMove[];
}

const INDEX = /^(worktrees\/[^/]+\/)?index$/;
const REMOTE = "refs/remotes/";

/** Gives the git folder that a path belongs to, whatever that folder is called. */
export function gitFolders({ start, end }: Turn): (path: string) => string | undefined {
  const isGit = (folder: string): boolean =>
    [start, end].some(
      (state) => isFile(state.at(`${folder}/HEAD`)) && isFolder(state.at(`${folder}/objects`)),
    );
  return (path) => [path, ...foldersOf(path)].find(isGit);
}

/** Whether a change is only what a look at a repository, a fetch or a push leaves behind. */
export async function isTrace(
  store: CheckpointStore,
  folder: string,
  change: Change,
): Promise<boolean> {
  const name = change.path.slice(folder.length + 1);
  if (INDEX.test(name)) return stagesSame(store, folder, change);
  if (name.startsWith("objects/")) return !change.from;
  return change.to !== undefined && /^(FETCH_HEAD$|(logs\/)?refs\/remotes\b)/.test(name);
}

export function reversed({ path, from, to }: Change): Change {
  return { path, from: to, to: from };
}

export class RepositoryMove {
  readonly #store: CheckpointStore;
  readonly #folder: string;
  readonly #turn: Turn;
  readonly #now: State;
  readonly #isUndo: boolean;
  /** By name in the git folder, as the turn made them. */
  readonly #made: Map<string, Change>;
  /** The same, in the direction of this move. */
  readonly #changes: Map<string, Change>;

  constructor(
    store: CheckpointStore,
    folder: string,
    { turn, changes, now, isUndo }: { turn: Turn; changes: Change[]; now: State; isUndo: boolean },
  ) {
    this.#store = store;
    this.#folder = folder;
    this.#turn = turn;
    this.#now = now;
    this.#isUndo = isUndo;
    this.#made = new Map(changes.map((it) => [this.#nameOf(it.path), it]));
    this.#changes = new Map(
      [...this.#made].map(([name, it]) => [name, isUndo ? reversed(it) : it]),
    );
  }

  async plan(): Promise<RepositoryPlan> {
    const whole = this.#changes.get("");
    if (whole && !(isFolder(whole.from) && isFolder(whole.to))) return this.#planWhole(whole);
    const [from, to, now] = [this.#side("from"), this.#side("to"), this.#refsIn(this.#now)];
    const differing = [...new Set([...from.keys(), ...to.keys()])].filter(
      (name) => from.get(name) !== to.get(name) && now.get(name) !== to.get(name),
    );
    const ofRemotes = differing.filter((name) => name.startsWith(REMOTE) && isId(now.get(name)));
    const moves: RefMove[] = [];
    for (const name of differing.filter((it) => !ofRemotes.includes(it))) {
      moves.push(await this.#judge(name, { from, to, now }));
    }
    const staying = new Set([...ofRemotes, ...moves.flatMap((it) => (it.stays ? it.name : []))]);
    // A checkout whose branch stays keeps its HEAD and its index.
    const heads = [...now].filter(
      ([name, value]) =>
        !name.startsWith("refs/") &&
        (staying.has(name) || staying.has(value.slice("ref: ".length))),
    );
    for (const [name] of heads) staying.add(name).add(name.replace(/HEAD$/, "index"));
    const going = moves.filter(({ name }) => !staying.has(name));
    const wanted = [
      ...this.#refFiles(going, staying.size > 0),
      ...this.#missingObjects(going.length > 0),
      ...(await this.#otherFiles(staying, moves)),
    ];
    return { wanted, moves: moves.filter((it) => it.stays || !staying.has(it.name)) };
  }

  /** The turn made or removed the repository. */
  #planWhole(whole: Change): RepositoryPlan {
    const [folder, now] = [this.#folder, this.#now];
    const move = { folder, name: "", from: whole.from?.id, to: whole.to?.id };
    if (isFolder(whole.to)) {
      // Two repositories must not be mixed.
      const isTaken = isFile(now.at(`${folder}/HEAD`)) && this.#hasMoved("to");
      if (isTaken) return { wanted: [], moves: [{ ...move, stays: "builtUpon" }] };
      return { wanted: [...this.#changes.values()], moves: [move] };
    }
    const logs = now.below(`${folder}/logs/refs/remotes`);
    const isPushed = logs.some((it) => textOf(this.#store, now.at(it)).includes("update by push"));
    const stays = isPushed ? "pushed" : this.#hasMoved("from") ? "builtUpon" : undefined;
    if (stays) return { wanted: [], moves: [{ ...move, stays }] };
    const wanted = [...this.#changes].map(([name, it]) =>
      INDEX.test(name) ? { ...it, from: now.at(it.path) } : it,
    );
    return { wanted, moves: [move] };
  }

  #hasMoved(side: "from" | "to"): boolean {
    const then = this.#side(side);
    return [...this.#refsIn(this.#now)].some(([name, value]) => then.get(name) !== value);
  }

  async #judge(name: string, refs: Record<"from" | "to" | "now", Refs>): Promise<RefMove> {
    const [from, to] = [refs.from.get(name), refs.to.get(name)];
    const move = { folder: this.#folder, name, from, to };
    const hasMoved = (ref: string): boolean => refs.now.get(ref) !== refs.from.get(ref);
    const branch = from?.startsWith("ref: ") ? from.slice("ref: ".length) : name;
    if (hasMoved(name) || hasMoved(branch)) return { ...move, stays: "builtUpon" };
    if (!this.#isUndo || !from || !isId(from)) return move;
    const kept = to && isId(to) ? [to] : [...refs.to.values()];
    const countWithout = async (holders: [string, string][]): Promise<number> =>
      (await commitsOf(this.#folder, from, [...kept, ...holders.map(([, id]) => id)])).length;
    const commits = await countWithout([]);
    const before = this.#refsIn(this.#turn.start);
    const newer = [...refs.now].filter(([ref, id]) => before.get(ref) !== id);
    const holders = {
      pushed: newer.filter(([ref]) => ref.startsWith(REMOTE)),
      builtUpon: newer.filter(([ref, id]) => ref !== "refs/stash" && refs.from.get(ref) !== id),
    };
    for (const stays of ["pushed", "builtUpon"] as const) {
      if (holders[stays].length > 0 && (await countWithout(holders[stays])) < commits) {
        return { ...move, stays };
      }
    }
    return { ...move, commits };
  }

  /** The very files if nobody has touched them. Otherwise each ref is written by itself. */
  #refFiles(going: RefMove[], doesAnyStay: boolean): Change[] {
    const files = [...this.#changes].filter(([name]) => isRef(name) || name === "packed-refs");
    const packed = this.#write("packed-refs");
    const packedThen = this.#sideAt("from", "packed-refs");
    const isUntouched = files.every(([, it]) => isSame(this.#now.at(it.path), it.from));
    if (!doesAnyStay && isUntouched && isSame(packed.from, packedThen)) {
      return files.map(([, change]) => change);
    }
    const removed = going.flatMap(({ name, to }) => (to === undefined ? name : []));
    const text = textOf(this.#store, packed.from);
    const rest = withoutRefs(text, removed);
    return [
      ...going.map(({ name, to }) => this.#write(name, to === undefined ? to : `${to}\n`)),
      ...(rest === text ? [] : [this.#write("packed-refs", rest)]),
    ];
  }

  /** A ref that moves needs its commits, also if they were collected since the turn. */
  #missingObjects(doRefsMove: boolean): Change[] {
    const target = this.#isUndo ? this.#turn.start : this.#turn.end;
    const objects = `${this.#folder}/objects`;
    const own = [...this.#changes].flatMap(([name, change]) =>
      /^objects(\/|$)/.test(name) && change.to
        ? { ...change, from: this.#now.at(change.path) }
        : [],
    );
    const known = new Set(own.map(({ path }) => path));
    const collected = (doRefsMove ? target.below(objects) : [])
      .filter((path) => !known.has(path) && !this.#now.at(path))
      .map((path) => ({ path, to: target.at(path) }));
    return [...own, ...collected];
  }

  /** Indexes, reflogs with the stash, settings, and the state of a merge or rebase. */
  async #otherFiles(staying: Set<string>, moves: RefMove[]): Promise<Change[]> {
    const isUntouched = ({ path, from, to }: Change): boolean =>
      [from, to].some((side) => isSame(this.#now.at(path), side));
    const files = [...this.#changes].filter(
      ([name]) => !isRef(name) && !/^(packed-refs$|objects(\/|$))/.test(name),
    );
    // A reftable's files hold all refs together.
    const tables = files.filter(([name]) => name.startsWith("reftable/"));
    if (!tables.every(([, change]) => isUntouched(change))) {
      moves.push({ folder: this.#folder, name: "HEAD", stays: "builtUpon" });
      return [];
    }
    const wanted: Change[] = [];
    for (const [name, change] of files) {
      const isOfHead = staying.has("HEAD") && /^([A-Z_]+$|config$|rebase-|sequencer)/.test(name);
      if (isOfHead || staying.has(name.replace(/^logs\//, ""))) continue;
      if (INDEX.test(name)) wanted.push(await this.#index(name));
      else if (isUntouched(change)) wanted.push(change);
      else if (name === "logs/refs/stash" || !/^(logs\/|[A-Z_]+$)/.test(name)) {
        moves.push({ folder: this.#folder, name: name.replace(/^logs\//, ""), stays: "builtUpon" });
      }
    }
    return wanted;
  }

  async #index(name: string): Promise<Change> {
    const newestFirst: Change[] = [];
    for (let it = this.#made.get(name); it; it = it.earlier) newestFirst.push(it);
    const changes = this.#isUndo ? newestFirst.map(reversed) : newestFirst.reverse();
    const { path, from } = this.#write(name);
    return { path, from, to: await movedIndex(this.#store, this.#folder, [changes, from]) };
  }

  /** From what is there now to that text, or to nothing. */
  #write(name: string, text?: string): Change {
    const path = `${this.#folder}/${name}`;
    const to = text === undefined ? text : fileOf(this.#store, Buffer.from(text, "latin1"));
    return { path, from: this.#now.at(path), to };
  }

  #nameOf(path: string): string {
    return path.slice(this.#folder.length + 1);
  }

  #refNames(state: State): string[] {
    const below = ["refs", "worktrees"].flatMap((it) => state.below(`${this.#folder}/${it}`));
    return ["HEAD", ...below.map((path) => this.#nameOf(path))].filter(isRef);
  }

  #refsIn(state: State): Refs {
    return readRefs(this.#store, this.#refNames(state), (it) => state.at(`${this.#folder}/${it}`));
  }

  #sideAt(side: "from" | "to", name: string): Change["from"] {
    const change = this.#changes.get(name);
    return change ? change[side] : this.#turn.end.at(`${this.#folder}/${name}`);
  }

  #side(side: "from" | "to"): Refs {
    const names = [...this.#refNames(this.#turn.end), ...[...this.#changes.keys()].filter(isRef)];
    return readRefs(this.#store, names, (name) => this.#sideAt(side, name));
  }
}
