// Which agent session a run belongs to. A lane keeps one for each profile until it is cleared, and
// a session's id is stored before its process starts.
import { randomUUID } from "node:crypto";
import type { Kernel, Records, Run } from "../../../core/kernel/index.ts";
import type { AgentSpec } from "../../../core/ports/agent.ts";

type AgentSession = AgentSpec["session"];

export interface Session extends AgentSession {
  place?: string;
  directory?: string;
  /** The lane's last run that this session knows of. */
  knows?: number;
}

interface LaneSessions {
  /** Runs up to this one are from before the lane was cleared. */
  since: number;
  profiles: Record<string, Session>;
}

export const SESSIONS = "sessions";
const HANDED_OVER = 8;

function keepsLaneSession(run: Run): boolean {
  return run.session === undefined && run.priority !== "housekeeping";
}

/** What is in the session may be why the model's service will not take it. */
function wasRefused({ failure }: Run): boolean {
  return failure?.kind === "refused" || failure?.kind === "context";
}

export class Sessions {
  readonly #kernel: Kernel;
  readonly #lanes: Records<LaneSessions>;
  readonly #firstRuns: Records<number>;
  readonly #closed: Records<true>;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#lanes = kernel.records(SESSIONS);
    this.#firstRuns = kernel.records("session-runs");
    this.#closed = kernel.records("sessions.closed");
  }

  /** Whether a run of Spotter's has used the session, also one that has expired since. */
  wasUsed(session: string): boolean {
    return this.#firstRuns.get(session) !== undefined;
  }

  /** The run that first used a session. One that was begun at the desk has none. */
  firstRun(session: string): Run | undefined {
    return this.#kernel.runs.get(this.#firstRuns.get(session) ?? 0);
  }

  current(lane: string, profile: string): Session | undefined {
    return this.#lane(lane).profiles[profile];
  }

  /** The id of the lane's session, if the run goes on with one that has been used. */
  continuedBy(run: Run, profile: string): string | undefined {
    const session = keepsLaneSession(run) ? this.current(run.lane, profile) : undefined;
    return session?.state === "new" ? undefined : session?.id;
  }

  /** The lane's session, begun now if it has none. */
  ensure(lane: string, profile: string): Session {
    return (
      this.current(lane, profile) ?? this.#put(lane, profile, { id: randomUUID(), state: "new" })
    );
  }

  of(run: Run, profile: string): Session {
    if (keepsLaneSession(run)) return this.ensure(run.lane, profile);
    const { runs } = this.#kernel;
    const named = typeof run.session === "object" ? runs.get(run.session.of) : undefined;
    const earlier = [named, ...runs.lineage(run)].findLast(
      (it) => it?.sessionId && it.profile === profile,
    );
    if (!earlier?.sessionId || wasRefused(earlier) || this.isClosed(earlier.sessionId))
      return { id: randomUUID(), state: "new" };
    return { id: earlier.sessionId, state: "unsure", place: earlier.place };
  }

  /** Records what is now known of the run's session. */
  update(run: Run, profile: string, patch: Partial<Session> & Pick<Session, "id">): void {
    const { sessionId, place } = this.#kernel.runs.get(run.id) ?? run;
    if (sessionId !== patch.id || (patch.place ?? place) !== place) {
      this.#kernel.runs.amend(run.id, { sessionId: patch.id, place: patch.place ?? place });
    }
    if (!this.#firstRuns.get(patch.id)) this.#firstRuns.set(patch.id, run.id);
    const current = keepsLaneSession(run) ? this.current(run.lane, profile) : undefined;
    if (current) this.#put(run.lane, profile, { ...current, ...patch });
  }

  /** The session is gone, but the conversation is not: the next one gets its last turns. */
  lose(lane: string, profile: string): void {
    const { since, profiles } = this.#lane(lane);
    const { [profile]: lost, ...others } = profiles;
    this.#lanes.set(lane, { since, profiles: others });
  }

  /** Every lane's sessions that have been used. */
  inUse(): { lane: string; profile: string; session: Session }[] {
    return this.#lanes.entries().flatMap(([lane, { profiles }]) =>
      Object.entries(profiles)
        .filter(([, { state }]) => state !== "new")
        .map(([profile, session]) => ({ lane, profile, session })),
    );
  }

  /** They hold what was forgotten: their lanes lose them, and nothing takes them up again. */
  close(ids: string[]): void {
    for (const id of ids) this.#closed.set(id, true);
    for (const { lane, profile, session } of this.inUse())
      if (ids.includes(session.id)) this.lose(lane, profile);
  }

  isClosed(id: string): boolean {
    return this.#closed.get(id) === true;
  }

  /**
   * Call it for a run that was refused. If the turn before it in the lane's session was too, that
   * session is lost. Says whether it was.
   */
  giveUpIfRefused(run: Run): boolean {
    const before = this.#kernel.runs
      .recent({ lane: run.lane }, HANDED_OVER)
      .find((it) => it.id !== run.id && it.sessionId === run.sessionId);
    if (!keepsLaneSession(run) || !before || !wasRefused(before)) return false;
    this.lose(run.lane, run.profile ?? "");
    return true;
  }

  /** Binds the lane's runs that still wait, up to `until`, to the session they were written to. */
  keepWaiting(lane: string, until: number, profileOf: (run: Run) => string): void {
    const { runs } = this.#kernel;
    for (const run of runs.open(lane)) {
      if (run.id > until || run.kind !== "agent" || !keepsLaneSession(run)) continue;
      const profile = profileOf(run);
      const { id: sessionId, place } = this.ensure(lane, profile);
      runs.amend(run.id, { session: { of: run.id }, sessionId, place, profile });
    }
  }

  /** Ends the lane's sessions, and gives them. `next` takes over for that profile. */
  clear(lane: string, since: number, next?: { profile: string; id: string }): Session[] {
    const ended = Object.values(this.#lane(lane).profiles);
    const profiles = next ? { [next.profile]: { id: next.id, state: "saved" as const } } : {};
    this.#lanes.set(lane, { since, profiles });
    return ended;
  }

  /** The lane's last turns that took place outside this session, oldest first. */
  unseen(run: Run, session: Session | undefined): Run[] {
    if (!keepsLaneSession(run)) return [];
    const after = Math.max(this.#lane(run.lane).since, session?.knows ?? 0);
    const isUnseen = (it: Run): boolean =>
      it.id > after && it.kind === "agent" && it.attempts > 0 && it.sessionId !== session?.id;
    return this.#kernel.runs
      .recent({ lane: run.lane }, HANDED_OVER, run.id)
      .filter(isUnseen)
      .reverse();
  }

  #lane(lane: string): LaneSessions {
    return this.#lanes.get(lane) ?? { since: 0, profiles: {} };
  }

  #put(lane: string, profile: string, session: Session): Session {
    const { since, profiles } = this.#lane(lane);
    this.#lanes.set(lane, { since, profiles: { ...profiles, [profile]: session } });
    return session;
  }
}
