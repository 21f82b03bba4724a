// Takes the state of a run's directories before each tool that can write, and after it. So whatever
// a tool destroys was kept, and what others write between two tools is known to be theirs.

import type { Base } from "../../../core/domain/index.ts";
import type { Records, Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { type Coverage, NO_COVERAGE, type Restorable } from "../../../core/ports/restorable.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { createLocks } from "../../../core/system/lock.ts";
import { isWithin, realPath } from "../../../core/system/paths.ts";
import { type Checkpoint, statesOf, turnOf } from "./checkpoint.ts";
import { eraseVersions } from "./forgetting.ts";
import { Pruning } from "./pruning.ts";
import { gitFolders, isTrace } from "./repositories.ts";
import { gitFolderOf } from "./roots.ts";
import type { Scanned } from "./scan.ts";
import { CheckpointStore, limitOf, type StoreOptions } from "./store.ts";
import { statOf, toBytes } from "./tree.ts";

export interface RecorderOptions extends StoreOptions {
  userHome: string;
}

interface Watch {
  /** The calls that are under way. */
  calls: Map<string, Promise<Coverage>>;
  /** The latest state. */
  last?: string;
  /** No tool has run since `last`. */
  isIdle?: boolean;
}

const TRY_AGAIN_MS = 36e5;
/** A sandbox takes each read-only path as a mount of its own. */
const MOST_READ_ONLY = 200;

export class Recorder implements Restorable {
  readonly store: CheckpointStore;
  readonly #base: Base;
  readonly #runner: Runner;
  readonly #options: RecorderOptions;
  readonly #records: Records<Checkpoint>;
  readonly #pruning: Pruning;
  readonly #watches = new Map<number, Watch>();
  readonly #tooLargeAt = new Map<string, number>();
  readonly #locks = createLocks();

  constructor(base: Base, runner: Runner, options: RecorderOptions) {
    const { kernel } = base;
    const { mostBytes } = options;
    this.#base = base;
    this.#runner = runner;
    this.#options = options;
    this.#records = kernel.records("checkpoints");
    this.store = new CheckpointStore(options);
    const open = () => new Map([...this.#watches].map(([run, { last }]) => [run, last]));
    const records = this.#records;
    this.#pruning = new Pruning({ kernel, records, store: this.store, mostBytes, open });
  }

  get(run: number): Checkpoint | undefined {
    return this.#records.get(String(run));
  }

  /** Newest first. */
  all(): Checkpoint[] {
    return this.#records.values().sort((one, other) => other.run - one.run);
  }

  save(checkpoint: Checkpoint): Checkpoint {
    return this.#records.set(String(checkpoint.run), checkpoint);
  }

  /** A lane's states are taken, shown and restored in order. */
  inTurn<T>(lane: string, work: () => Promise<T>): Promise<T> {
    return this.#locks(lane, () => this.store.use(work));
  }

  expected(directory: string): Coverage {
    const own = realPath(directory);
    if (this.#options.mostFiles === 0 || this.#obstacle(own)) return NO_COVERAGE;
    const directories = this.#directoriesOf(own);
    const hidden = this.#options.hidden
      .map((path) => realPath(path))
      .filter((path) => directories.some((it) => isWithin(it, path)));
    const leftOut = directories.flatMap((it) => this.store.latest(it)?.readOnly ?? []);
    const readOnly = [...new Set([...hidden, ...leftOut])].filter((path) => statOf(path));
    return readOnly.length > MOST_READ_ONLY ? NO_COVERAGE : { directories, readOnly };
  }

  keep(run: Run, call = ""): Promise<Coverage> {
    if (this.#options.mostFiles === 0 || !run.directory) return Promise.resolve(NO_COVERAGE);
    const watch: Watch = this.#watches.get(run.id) ?? { calls: new Map() };
    this.#watches.set(run.id, watch);
    const look = (): Promise<Coverage> => this.#beforeTool(run, watch);
    const coverage =
      watch.calls.get(call) ??
      this.inTurn(run.lane, look).catch((error) => {
        this.#warn(run.id, error);
        return NO_COVERAGE;
      });
    watch.calls.set(call, coverage);
    return coverage;
  }

  release({ id, lane }: Run, call: string): void {
    const watch = this.#watches.get(id);
    if (!watch?.calls.delete(call) || watch.calls.size > 0) return;
    this.inTurn(lane, async () => {
      const { start, directories = [] } = this.get(id) ?? {};
      if (!start) return;
      watch.last = (await this.store.snapshot(directories)).state.id;
      watch.isIdle = true;
    }).catch((error) => this.#warn(id, error));
  }

  async after(run: Run): Promise<void> {
    const watch = this.#watches.get(run.id);
    const goesOn = this.#runner.hasBackground(run.lane) || undefined;
    if (!watch) await this.inTurn(run.lane, () => this.catchUp(run.lane));
    if (!watch && run.attempts <= 1 && run.continues === undefined) return;
    this.#watches.delete(run.id);
    await this.inTurn(run.lane, async () => {
      const checkpoint = this.get(run.id) ?? this.#inherit(run);
      if (!checkpoint?.start || (!watch && checkpoint.end)) return;
      if (watch) await this.close({ ...checkpoint, goesOn }, watch.isIdle ? watch.last : undefined);
      else await this.close({ ...checkpoint, late: true });
    });
    await this.prune();
  }

  /**
   * Adds to a turn what its background commands have written since it ended. `isLast`: another
   * turn's checkpoint holds what they write from here on. Call it in the lane's turn.
   */
  async catchUp(lane: string, { isLast = false } = {}): Promise<void> {
    const goesOn = (!isLast && this.#runner.hasBackground(lane)) || undefined;
    for (const it of this.all()) {
      if (it.lane !== lane || !it.goesOn || !it.end || it.undoneAt) continue;
      const now = await this.store.snapshot(it.directories ?? []).catch((error) => {
        this.#warn(it.run, error); // The end that it has still holds.
      });
      if (now && this.store.state(it.end).changesTo(now.state).length > 0)
        await this.close({ ...it, goesOn, late: true }, now.state.id);
      else this.save({ ...it, goesOn });
    }
  }

  async forget(folder: string, fits: (text: string) => boolean): Promise<void> {
    const { store } = this;
    // What no checkpoint holds goes in the sweep.
    await this.#pruning.sweep();
    await store.alone(async () => {
      const open = [...this.#watches.values()].flatMap(({ last }) => last ?? []);
      const ids = new Set([...this.all().flatMap(statesOf), ...open]);
      const directories = [...new Set(this.all().flatMap((it) => it.directories ?? []))];
      const states = [...ids]
        .filter((id) => statOf(store.objects.pathOf(id)))
        .map((id) => store.state(id));
      states.push(store.join(directories.flatMap((it) => store.latest(it) ?? [])).state);
      if (!(await eraseVersions(store, states, [toBytes(realPath(folder)), fits]))) return;
      for (const directory of directories) store.readAgain(directory);
    });
  }

  /** It may be called inside a transaction, so it begins once that is over. */
  async prune(): Promise<void> {
    await Promise.resolve();
    await this.#pruning.run();
  }

  /** Ends it with that state, or with the present one. Call it in the lane's turn. */
  async close(checkpoint: Checkpoint, last?: string): Promise<Checkpoint> {
    const { store } = this;
    try {
      const end = last ?? (await store.snapshot(checkpoint.directories ?? [])).state.id;
      const closed = { ...checkpoint, end, endedAt: this.#base.kernel.now() };
      const turn = await turnOf(store, closed);
      const gitFolder = gitFolders(turn);
      let files = 0;
      for (const change of turn.changes) {
        const folder = gitFolder(change.path);
        const isCache = [change.from, change.to].every((it) => !it || it.left === "cache");
        if (!isCache && !(folder && (await isTrace(store, folder, change)))) files += 1;
      }
      return this.save({ ...closed, files });
    } catch (error) {
      // The start is not given up: /undo tries again to end it.
      return { ...checkpoint, failure: this.#warn(checkpoint.run, error) };
    }
  }

  async #beforeTool(run: Run, watch: Watch): Promise<Coverage> {
    const known = this.get(run.id) ?? this.#inherit(run);
    if (known && !known.start) return NO_COVERAGE;
    if (!known) await this.catchUp(run.lane, { isLast: true });
    const idleSince = watch.isIdle ? watch.last : known?.end;
    watch.isIdle = false;
    const snapshot = known
      ? await this.store.snapshot(known.directories ?? [])
      : await this.#begin(run);
    if (!snapshot) return NO_COVERAGE;
    const { state, readOnly } = snapshot;
    if (known) {
      const { end, files: _count, endedAt: _then, gaps = [], ...open } = known;
      const isWritten = idleSince && this.store.state(idleSince).changesTo(state).length > 0;
      const late = known.late || (!watch.last && !end) || undefined;
      if (isWritten) this.save({ ...open, late, gaps: [...gaps, [idleSince, state.id]] });
      else if (end || late !== known.late) this.save({ ...open, late, gaps });
    }
    watch.last = state.id;
    const directories = this.get(run.id)?.directories ?? [];
    return readOnly.length > MOST_READ_ONLY ? NO_COVERAGE : { directories, readOnly };
  }

  /** To the person, a run and the one that continues it are one turn. */
  #inherit({ id, lane, continues }: Run): Checkpoint | undefined {
    const earlier = continues === undefined ? undefined : this.all().find((it) => it.lane === lane);
    if (!earlier?.start || earlier.run !== continues || earlier.undoneAt) return undefined;
    return this.#base.kernel.transaction(() => {
      this.#records.delete(String(earlier.run));
      return this.save({ ...earlier, run: id });
    });
  }

  /** The turn goes on without a directory that cannot be kept; `/diff` and `/undo` say why. */
  async #begin({ id: run, lane, place, directory: given = "" }: Run) {
    const { kernel } = this.#base;
    const directory = realPath(given);
    const checkpoint = { run, lane, directory, beganAt: kernel.now() };
    let failure = place ? "elsewhere" : this.#obstacle(directory);
    const scans = new Map<string, Scanned>();
    for (const it of failure ? [] : this.#directoriesOf(directory)) {
      try {
        scans.set(it, await this.store.scan(it, { isCounted: true }));
      } catch (error) {
        if (limitOf(error) === "large") this.#tooLargeAt.set(it, kernel.now());
        const reason = this.#warn(run, error);
        if (it === directory) failure = reason;
        if (failure) break;
      }
    }
    if (failure) return void this.save({ ...checkpoint, failure });
    const snapshot = this.store.join([...scans.values()]);
    this.save({ ...checkpoint, directories: [...scans.keys()], start: snapshot.state.id });
    return snapshot;
  }

  #directoriesOf(directory: string): string[] {
    const others = [realPath(this.#base.home.workspace), gitFolderOf(directory) ?? []].flat();
    const directories = [directory];
    for (const other of others.filter((it) => statOf(it) && !this.#obstacle(it))) {
      if (!directories.some((it) => isWithin(it, other))) directories.push(other);
    }
    return directories;
  }

  #obstacle(directory: string): string | undefined {
    const { kernel } = this.#base;
    if (isWithin(directory, realPath(this.#options.userHome))) return "home";
    const tooLargeAt = this.#tooLargeAt.get(directory) ?? -Infinity;
    return kernel.now() - tooLargeAt < TRY_AGAIN_MS ? "large" : undefined;
  }

  /** Gives the failure as a checkpoint records it. */
  #warn(run: number, error: unknown): string {
    const failure = limitOf(error) ?? reasonOf(error).slice(0, 300);
    this.#base.log.warn("No checkpoint", { run, failure });
    return failure;
  }
}
