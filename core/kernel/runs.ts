// A lane has at most one run under way, and takes its runs in order. A run ends once. One that may
// have used a tool goes back into the queue only with word of how to go on.
import type { Ledger } from "./ledger.ts";
import type { Call, Ending, Run, RunDraft, RunState, Usage, Work } from "./nouns.ts";
import { lesserPermissions, lesserTrust } from "./rights.ts";
import { Table } from "./table.ts";

export const MAX_HOPS = 8;

const MOVES: Partial<Record<RunState, RunState[]>> = {
  queued: ["running", "held", "done", "failed", "stopped"],
  running: ["queued", "waiting", "held", "done", "failed", "stopped", "interrupted"],
  waiting: ["running", "queued", "done", "failed", "stopped"],
  held: ["queued", "failed", "stopped"],
};
const OPEN = "state IN ('queued', 'running', 'waiting', 'held')";
const PRIORITIES: Work["priority"][] = ["person", "background", "housekeeping"];

export function hasEnded(run: Run): boolean {
  return MOVES[run.state] === undefined;
}

/** Jobs only wait on other work or on the disk, so they take no slot. */
function takesSlot({ kind }: Work): boolean {
  return kind === "agent" || kind === "command";
}

/** A wait that began later than now is void: the clock was set back, perhaps by hours. */
function isTime({ notBefore = 0, createdAt, startedAt = createdAt }: Run, now: number): boolean {
  return notBefore <= now || startedAt > now;
}

/** The work of a run, without what happened to it. */
export function workOf(run: Run): Work {
  const { id, state, chain, hops, createdAt, orderedAt, startedAt, endedAt, ...rest } = run;
  const { attempts, acted, hold, aside, resume, sessionId, usage, notBefore, ...draft } = rest;
  const { answer, failure, joined, continues, place, setbacks, ...work } = draft;
  return work;
}

export class Runs {
  readonly table: Table<Run>;
  readonly calls: Table<Call>;
  readonly #ledger: Ledger;

  constructor(ledger: Ledger) {
    this.table = new Table(ledger, "runs", ["prompt", "title", "answer", "resume", "env"]);
    this.calls = new Table(ledger, "calls", ["summary"]);
    this.#ledger = ledger;
  }

  /** Throws if the chain has grown too long, or if that run was already continued. */
  enqueue(draft: RunDraft, origin: { hops?: number; chain?: number } = {}): Run {
    return this.#ledger.together(() => {
      const parent = draft.parent === undefined ? undefined : this.table.require(draft.parent);
      const earlier =
        draft.continues === undefined ? undefined : this.#continuable(draft.continues);
      const hops = earlier?.hops ?? (parent ? parent.hops + 1 : (origin.hops ?? 0));
      if (hops > MAX_HOPS) throw new Error(`This chain of work is longer than ${MAX_HOPS} hops.`);
      const now = this.#ledger.now();
      return this.table.insert("queued", {
        ...draft,
        ...(parent && withinRights(draft, parent)),
        state: "queued",
        chain: (earlier ?? parent ?? origin).chain ?? this.table.nextId(),
        hops,
        createdAt: now,
        orderedAt: Math.min(draft.orderedAt ?? now, now),
        attempts: 0,
        acted: earlier?.acted,
      });
    });
  }

  /** The rule's run in that lane which has done and asked nothing yet, and so can still take an event. */
  join(draft: RunDraft, hops: number): number | undefined {
    const query = `
      SELECT id, doc ->> 'hops' AS hops FROM runs INDEXED BY runs_by_state
      WHERE state IN ('queued', 'held') AND lane = ? AND rule = ? AND doc ->> 'trust' = ?
        AND doc ->> 'acted' IS NULL AND doc ->> 'patient' IS NULL
        AND NOT EXISTS (SELECT 1 FROM questions WHERE run = +runs.id) LIMIT 1`;
    const row = this.#ledger.sql(query).get(draft.lane, draft.rule?.name, draft.trust);
    const open = row as { id: number; hops: number } | undefined;
    if (open && open.hops < hops) this.table.update(open.id, "joined", { hops });
    return open?.id;
  }

  /** The runs that may start now, a person's first. Background work leaves one slot free. */
  due(slots: number): Run[] {
    const heads = this.table.select(`id IN (
      SELECT min(id) FROM runs WHERE state = 'queued' AND lane NOT IN (
        SELECT lane FROM runs WHERE state IN ('running', 'waiting') AND aside IS NULL)
      GROUP BY lane)`);
    if (heads.length === 0) return [];
    let free =
      slots - this.table.count("state = 'running' AND doc ->> 'kind' IN ('agent', 'command')");
    const rank = (run: Run): number => PRIORITIES.indexOf(run.priority);
    return heads
      .filter((run) => isTime(run, this.#ledger.now()))
      .sort((one, other) => rank(one) - rank(other) || one.id - other.id)
      .filter((run) => {
        if (!takesSlot(run)) return true;
        const fits = free > (run.priority === "person" || slots === 1 ? 0 : 1);
        if (fits) free -= 1;
        return fits;
      });
  }

  /** The earliest time to come at which a queued run may start. */
  nextStart(): number {
    const query =
      "SELECT min(doc ->> 'notBefore') AS at FROM runs WHERE state = 'queued' AND doc ->> 'notBefore' > ?";
    return (
      (this.#ledger.sql(query).get(this.#ledger.now()) as { at: number | null }).at ?? Infinity
    );
  }

  lanesWithQueue(): string[] {
    const rows = this.#ledger.sql("SELECT DISTINCT lane FROM runs WHERE state = 'queued'").all();
    return (rows as { lane: string }[]).map(({ lane }) => lane);
  }

  start(id: number, settled: Partial<Pick<Run, Settled | "model" | "audience">> = {}): Run {
    const { attempts, state } = this.table.require(id);
    if (state !== "queued") throw new Error(`Run ${id} is ${state}, and cannot start.`);
    const begun = { attempts: attempts + 1, startedAt: this.#ledger.now(), notBefore: undefined };
    return this.#move(id, "running", { ...settled, ...begun });
  }

  /** From here on, the run is never started again as if it were new. */
  markActed(id: number): void {
    if (!this.table.require(id).acted) this.table.update(id, "acted", { acted: true });
  }

  recordCall(call: Omit<Call, "id" | "at" | "attempt">): Call {
    return this.#ledger.together(() => {
      this.markActed(call.run);
      const { attempts } = this.table.require(call.run);
      return this.calls.insert(call.state, { ...call, attempt: attempts, at: this.#ledger.now() });
    });
  }

  settleCall(id: number, state: Call["state"]): void {
    this.calls.update(id, state, { state });
  }

  callsOf(run: number): Call[] {
    return this.calls.select("run = ? ORDER BY id", run);
  }

  wait(id: number, { aside = false } = {}): Run {
    return this.#move(id, "waiting", { aside: aside || undefined });
  }

  /** Goes on with a waiting run whose process is still there. */
  proceed(id: number): Run {
    return this.#move(id, "running", {});
  }

  hold(id: number, reason: string, resume?: string): Run {
    return this.#pause(id, "held", { hold: reason, ...(resume && { resume }) });
  }

  requeue(id: number, patch: Partial<Pick<Run, Requeued>> = {}): Run {
    return this.#pause(id, "queued", { ...patch, hold: undefined, aside: undefined });
  }

  end(id: number, { state, ...ending }: Ending): Run {
    const over = { endedAt: this.#ledger.now(), hold: undefined, aside: undefined };
    return this.#move(id, state, { ...ending, ...over });
  }

  /** Adds an attempt's usage to the run's. */
  spend(id: number, usage: Usage): void {
    const before = this.table.require(id).usage;
    const dollars = (before?.dollars ?? 0) + usage.dollars;
    const guessed = before?.guessed ? before.guessed + (usage.guessed ?? 0) : usage.guessed;
    this.table.update(id, "spent", { usage: { ...usage, dollars, guessed } });
  }

  amend(id: number, patch: Partial<Pick<Run, Settled | Amended>>): Run {
    return this.table.update(id, "amended", patch);
  }

  get(id: number): Run | undefined {
    return this.table.get(id);
  }

  /** Oldest first, from that id on. Ids have gaps, where runs expired or a backup was restored. */
  from(id: number, limit: number): Run[] {
    return this.table.select("id >= ? ORDER BY id LIMIT ?", id, limit);
  }

  /** Runs that have not ended, oldest first. */
  open(lane?: string): Run[] {
    if (lane === undefined) return this.table.select(`${OPEN} ORDER BY +id`);
    return this.table.select(`${OPEN} AND lane = ? ORDER BY +id`, lane);
  }

  countOpen(lane: string): number {
    return this.table.count(`${OPEN} AND lane = ?`, lane);
  }

  inState(state: RunState): Run[] {
    return this.table.select("state = ? ORDER BY +id", state);
  }

  /** Newest first. */
  recent(
    of: Partial<Pick<Run, "lane" | "conversation" | "parent" | "continues">> & { rule?: string },
    limit = 20,
    before = Number.MAX_SAFE_INTEGER,
  ): Run[] {
    const columns = (["lane", "conversation", "parent", "continues", "rule"] as const).filter(
      (column) => of[column] !== undefined,
    );
    const condition = ["id < ?", ...columns.map((column) => `${column} = ?`)].join(" AND ");
    const values = columns.map((column) => of[column]);
    return this.table.select(`${condition} ORDER BY id DESC LIMIT ?`, before, ...values, limit);
  }

  /** Runs in the order of their ends, from that time on. `after` pages within one instant. */
  endedSince(time: number, limit = 1000, after = 0): Run[] {
    const later = "endedAt >= ? AND (endedAt > ? OR id > ?) ORDER BY endedAt, id LIMIT ?";
    return this.table.select(later, time, time, after, limit);
  }

  /** The runs whose messages this one's turn took in. */
  joinedTo({ id }: Run): Run[] {
    return this.table.select("doc ->> 'joined' = ? ORDER BY id", id);
  }

  /** The run and those that it continues, oldest first. */
  lineage(run: Run): Run[] {
    if (run.continues === undefined) return [run];
    return [...this.lineage(this.table.require(run.continues)), run];
  }

  #continuable(id: number): Run {
    const run = this.table.require(id);
    if (!hasEnded(run)) throw new Error(`Run ${id} has not ended.`);
    if (this.table.count("continues = ?", id) > 0) throw new Error(`Run ${id} was continued.`);
    return run;
  }

  #pause(id: number, state: RunState, patch: Partial<Run>): Run {
    const run = this.table.require(id);
    const wasUnderWay = run.state === "running" || run.state === "waiting";
    if (run.acted && wasUnderWay && !patch.resume) {
      throw new Error(`Run ${id} may have used a tool, and cannot simply start again.`);
    }
    return this.#move(id, state, patch);
  }

  #move(id: number, state: RunState, patch: Partial<Run>): Run {
    const from = this.table.require(id).state;
    if (!MOVES[from]?.includes(state)) throw new Error(`Run ${id} is ${from}, never ${state}.`);
    return this.table.update(id, state, { ...patch, state });
  }
}

type Settled = "permissions" | "directory" | "profile" | "sandbox" | "sessionId" | "place";
type Amended = "labels" | "answer" | "notBefore" | "session" | "hops";
type Requeued = "resume" | "orderedAt" | "notBefore" | "profile" | "model" | "setbacks";

function withinRights(
  draft: RunDraft,
  parent: Run,
): Pick<Work, "trust" | "permissions" | "sandbox"> {
  const ceiling = parent.permissions;
  return {
    trust: lesserTrust(draft.trust, parent.trust),
    permissions: ceiling
      ? lesserPermissions(draft.permissions ?? ceiling, ceiling)
      : draft.permissions,
    sandbox: parent.sandbox || draft.sandbox,
  };
}
