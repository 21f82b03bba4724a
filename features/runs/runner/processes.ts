// At most one process for each session, and one turn in it at a time. Idle ones are kept warm within
// a limit on number and time; one with background work is kept regardless.

import type { Run } from "../../../core/kernel/index.ts";
import type { AgentProcess } from "../../../core/ports/agent.ts";
import type { Place } from "../../../core/ports/place.ts";
import { createLocks } from "../../../core/system/lock.ts";

/** What a process was started with. */
export interface Signature {
  /** When this differs, the process must not take another turn. */
  rights: string;
  /** When this differs, it is replaced unless that would end its background work. */
  knowledge: string;
}

export interface WarmProcess {
  readonly process: AgentProcess;
  readonly place: Place;
  readonly signature: Signature;
  /** Names the process to the gateway. */
  readonly token: string;
  /** The dollars that it may still spend. */
  budget?: number;
  /** Started ahead of its first turn, with these instructions. */
  unusedWith?: string;
  /** Its current run, or its last. */
  run?: Run;
  /** The agent has begun a turn that no run has taken yet. */
  unprompted?: boolean;
}

interface Limits {
  count: number;
  idleMs: number;
}

export class Processes {
  /** Does the work once nobody else uses the session. */
  readonly using = createLocks();
  generation = 0;
  readonly #limits: Limits;
  /** By session id, least recently used first. */
  readonly #bySession = new Map<string, WarmProcess>();
  readonly #idle = new Map<string, NodeJS.Timeout>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Every process is replaced before its next turn, so that instructions are read anew. */
  renew(): void {
    this.generation += 1;
  }

  /** The session's process if it still fits. One that does not is ended. Only in `using`. */
  async take(
    session: string,
    fits: (warm: WarmProcess) => boolean | Promise<boolean>,
  ): Promise<WarmProcess | undefined> {
    this.#leaveIdle(session);
    const warm = this.#bySession.get(session);
    if (warm?.process.usable() && (await fits(warm))) return warm;
    await this.close(session);
    return undefined;
  }

  add(session: string, warm: WarmProcess): WarmProcess {
    this.#bySession.set(session, warm);
    return warm;
  }

  /** The agent chose its own id for the session. */
  rename(from: string, to: string): void {
    const warm = this.#bySession.get(from);
    this.#bySession.delete(from);
    if (warm) this.#bySession.set(to, warm);
  }

  /** Keeps the process warm, and lets go of those over the limit. */
  rest(session: string): void {
    this.#leaveIdle(session);
    if (!this.#bySession.has(session)) return;
    this.#idle.set(session, setTimeout(() => this.retire(session), this.#limits.idleMs).unref());
    const spare = [...this.#idle.keys()].filter((id) => !this.#isAtWork(id));
    for (const id of spare.slice(0, Math.max(0, spare.length - this.#limits.count)))
      this.retire(id);
  }

  /** Ends the process once it is out of its turn, unless it has background work. */
  retire(session: string): void {
    this.#leaveIdle(session);
    void this.using(session, async () => {
      if (this.#isAtWork(session)) this.rest(session);
      else await this.close(session);
    });
  }

  /** Makes room where processes are counted, such as on another host. */
  retireIdle(chosen: (warm: WarmProcess) => boolean): void {
    for (const [id, warm] of this.#bySession)
      if (this.#idle.has(id) && chosen(warm)) this.retire(id);
  }

  async close(session: string): Promise<void> {
    this.#leaveIdle(session);
    const warm = this.#bySession.get(session);
    await warm?.process.close();
    if (this.#bySession.get(session) === warm) this.#bySession.delete(session);
  }

  hasBackground(lane: string): boolean {
    return [...this.#bySession].some(([id, { run }]) => run?.lane === lane && this.#isAtWork(id));
  }

  /** Ends the lane's processes that are between turns with background work. Says if there were any. */
  async endBackground(lane: string): Promise<boolean> {
    const working = [...this.#idle.keys()].filter(
      (id) => this.#isAtWork(id) && this.#bySession.get(id)?.run?.lane === lane,
    );
    await Promise.all(working.map((id) => this.close(id)));
    return working.length > 0;
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#bySession.keys()].map((session) => this.close(session)));
  }

  /** The process in which that run has its turn. */
  of(run: number): AgentProcess | undefined {
    return [...this.#bySession.values()].find((warm) => warm.run?.id === run)?.process;
  }

  isUnprompted(session: string): boolean {
    return this.#bySession.get(session)?.unprompted === true;
  }

  withToken(token: string): WarmProcess | undefined {
    return [...this.#bySession.values()].find((warm) => warm.token === token);
  }

  #isAtWork(session: string): boolean {
    const warm = this.#bySession.get(session);
    return Boolean(warm?.unprompted || warm?.process.busy());
  }

  #leaveIdle(session: string): void {
    clearTimeout(this.#idle.get(session));
    this.#idle.delete(session);
  }
}
