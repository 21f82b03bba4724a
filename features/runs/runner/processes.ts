// At most one process for each session, and one turn in it at a time. Idle ones are kept warm within
// a limit on number and time; one with background work is kept regardless.
import type { Run } from "../../../core/kernel/index.ts";
import type { AgentProcess } from "../../../core/ports/agent.ts";

/** What a process was started with. */
export interface Signature {
  /** When this differs, the process must not take another turn. */
  rights: string;
  /** When this differs, it is replaced unless that would end its background work. */
  knowledge: string;
}

export interface Seat {
  readonly process: AgentProcess;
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
  readonly #limits: Limits;
  /** By session id, least recently used first. */
  readonly #seats = new Map<string, Seat>();
  readonly #claims = new Map<string, Promise<void>>();
  readonly #idle = new Map<string, NodeJS.Timeout>();

  constructor(limits: Limits) {
    this.#limits = limits;
  }

  /** Waits until nobody else uses the session. Call the result to let go of it. */
  async claim(session: string): Promise<() => void> {
    const before = this.#claims.get(session);
    let release = (): void => {};
    const mine = new Promise<void>((resolve) => {
      release = resolve;
    });
    this.#claims.set(session, mine);
    await before;
    return () => {
      if (this.#claims.get(session) === mine) this.#claims.delete(session);
      release();
    };
  }

  /** The session's process if it still fits. One that does not is ended first. Needs the claim. */
  async take(
    session: string,
    fits: (seat: Seat) => boolean | Promise<boolean>,
  ): Promise<Seat | undefined> {
    this.#wake(session);
    const seat = this.#seats.get(session);
    if (seat?.process.usable() && (await fits(seat))) return seat;
    await this.close(session);
    return undefined;
  }

  add(session: string, seat: Seat): Seat {
    this.#seats.set(session, seat);
    return seat;
  }

  /** The agent chose its own id for the session. */
  rename(from: string, to: string): void {
    const seat = this.#seats.get(from);
    this.#seats.delete(from);
    if (seat) this.#seats.set(to, seat);
  }

  /** Keeps the process warm, and lets go of those over the limit. */
  rest(session: string): void {
    this.#wake(session);
    if (!this.#seats.has(session)) return;
    this.#idle.set(session, setTimeout(() => this.retire(session), this.#limits.idleMs).unref());
    const spare = [...this.#idle.keys()].filter((id) => !this.#isAtWork(id));
    for (const id of spare.slice(0, Math.max(0, spare.length - this.#limits.count)))
      this.retire(id);
  }

  /** Ends the process once it is out of its turn, unless it has background work. */
  retire(session: string): void {
    this.#wake(session);
    void this.claim(session).then(async (release) => {
      if (this.#isAtWork(session)) this.rest(session);
      else await this.close(session);
      release();
    });
  }

  /** Makes room where processes are counted, such as on another host. */
  retireIdle(chosen: (seat: Seat) => boolean): void {
    for (const [id, seat] of this.#seats) if (this.#idle.has(id) && chosen(seat)) this.retire(id);
  }

  async close(session: string): Promise<void> {
    this.#wake(session);
    const seat = this.#seats.get(session);
    await seat?.process.close();
    if (this.#seats.get(session) === seat) this.#seats.delete(session);
  }

  hasBackground(lane: string): boolean {
    return [...this.#seats].some(([id, { run }]) => run?.lane === lane && this.#isAtWork(id));
  }

  /** Ends the lane's processes that are between turns with background work. Says if there were any. */
  async endBackground(lane: string): Promise<boolean> {
    const working = [...this.#idle.keys()].filter(
      (id) => this.#isAtWork(id) && this.#seats.get(id)?.run?.lane === lane,
    );
    await Promise.all(working.map((id) => this.close(id)));
    return working.length > 0;
  }

  async closeAll(): Promise<void> {
    await Promise.all([...this.#seats.keys()].map((session) => this.close(session)));
  }

  isUnprompted(session: string): boolean {
    return this.#seats.get(session)?.unprompted === true;
  }

  withToken(token: string): Seat | undefined {
    return [...this.#seats.values()].find((seat) => seat.token === token);
  }

  #isAtWork(session: string): boolean {
    const seat = this.#seats.get(session);
    return Boolean(seat?.unprompted || seat?.process.busy());
  }

  #wake(session: string): void {
    clearTimeout(this.#idle.get(session));
    this.#idle.delete(session);
  }
}
