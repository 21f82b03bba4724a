// Starts what the kernel says is due, whenever the ledger changes. It keeps no queue of its own, so
// a restart loses nothing, and it sets no timer while nothing waits.

import type { Audience, Kernel, Run } from "../../../core/kernel/index.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { People } from "../../../core/ports/people.ts";
import type { Quota } from "../quota/index.ts";
import type { Attempts } from "./attempts.ts";
import type { Holding } from "./holding.ts";
import type { Profiles } from "./profiles.ts";
import type { Sessions } from "./sessions.ts";

export interface SchedulerNeeds {
  kernel: Kernel;
  people: Pick<People, "audienceOf">;
  holding: Holding;
  attempts: Attempts;
  profiles: Profiles;
  sessions: Sessions;
  quota: Quota;
  slots: number;
  log: Log;
}

/** Timers stand still while the machine sleeps, so a long wait is cut into short ones. */
const LONGEST_TIMER = 30_000;
/** Orders that arrive together after downtime are listed together. */
const GATHER_MS = 1000;
const RETRY_MS = 2000;

/** Whether a waiting message may be handed to the turn that is under way. */
function mayJoin(run: Run, host: Run, profiles: Profiles): boolean {
  // A turn under way cannot be prepared again, as for a file that must be taken to its place.
  if (run.labels?.ownTurn) return false;
  const isPlain = run.kind === "agent" && run.priority === "person" && !run.prompt.startsWith("/");
  const isLater =
    run.attempts === 0 && run.orderedAt >= (host.startedAt ?? 0) - 1000 && !run.session;
  const setups = [run, host].map((it) =>
    JSON.stringify([profiles.setup(it), it.model, it.actor, it.trust]),
  );
  return isPlain && isLater && setups[0] === setups[1];
}

export class Scheduler {
  readonly #needs: SchedulerNeeds;
  #pauses = 1;
  #isWoken = false;
  #timer: NodeJS.Timeout | undefined;
  #gathering: NodeJS.Timeout | undefined;

  constructor(needs: SchedulerNeeds) {
    this.#needs = needs;
  }

  start(): void {
    this.#needs.kernel.listen((changes) => {
      if (changes.some(({ noun }) => noun === "runs")) this.wake();
    });
    this.#pauses -= 1;
    this.#gather();
    this.wake();
  }

  pause(): () => void {
    let isPaused = true;
    this.#pauses += 1;
    return () => {
      if (isPaused) this.#pauses -= 1;
      isPaused = false;
      this.wake();
    };
  }

  wake(): void {
    if (this.#isWoken) return;
    this.#isWoken = true;
    setImmediate(() => {
      this.#isWoken = false;
      clearTimeout(this.#timer);
      try {
        this.#steer();
        if (this.#pauses === 0) this.#startDue();
      } catch (error) {
        this.#needs.log.error("Could not start work", { error: reasonOf(error) });
        this.#timer = setTimeout(() => this.wake(), RETRY_MS);
      }
    });
  }

  /** A child's result reaches whoever reads its parent's. */
  #audienceOf({ audience, to, actor, parent }: Run): Audience {
    const { kernel, people } = this.#needs;
    const above = kernel.runs.get(parent ?? 0)?.audience;
    const all = [audience, above, people.audienceOf(to, actor)];
    return (["others", "asker"] as const).find((it) => all.includes(it)) ?? "owner";
  }

  #startDue(): void {
    const { kernel, holding, attempts, profiles, sessions, quota, slots } = this.#needs;
    const isHolding = holding.release();
    for (const due of kernel.runs.due(slots)) {
      if (attempts.has(due.id)) continue;
      const run = kernel.transaction(() => {
        const profile = holding.admit(due);
        if (profile === undefined) return undefined;
        const audience = this.#audienceOf(due);
        if (due.kind !== "agent" && due.kind !== "command")
          return kernel.runs.start(due.id, { audience });
        const { directory, permissions } = profiles.setup({ ...due, profile });
        // A model's name means nothing to the agent that takes over.
        const model = profile === profiles.setup(due).name ? {} : { model: undefined };
        // Known already, it spares the turn a commit of its own.
        const sessionId = due.kind === "agent" ? sessions.continuedBy(due, profile) : undefined;
        const known = { ...model, ...(sessionId && { sessionId }) };
        return kernel.runs.start(due.id, { profile, directory, permissions, audience, ...known });
      });
      if (run) attempts.begin(run);
      else this.#gather();
    }
    const next = Math.min(kernel.runs.nextStart(), isHolding ? quota.nextReset() : Infinity);
    if (next === Infinity && !isHolding) return;
    this.#timer = setTimeout(
      () => this.wake(),
      Math.min(next - kernel.now(), LONGEST_TIMER),
    ).unref();
  }

  /** Offers waiting messages to their lanes' turns, in order. `/queue` keeps one out of this. */
  #steer(): void {
    const { kernel, attempts, profiles } = this.#needs;
    for (const lane of kernel.runs.lanesWithQueue()) {
      const attempt = attempts.all().find(({ run, steer }) => steer && run.lane === lane);
      if (!attempt || attempt.signal.aborted) continue;
      const waiting = kernel.runs
        .open(lane)
        .filter((run) => run.state === "queued" && !(run.patient && run.kind === "agent"));
      const barrier = waiting.findIndex((run) => !mayJoin(run, attempt.run, profiles));
      attempt.steer?.(barrier < 0 ? waiting : waiting.slice(0, barrier));
    }
  }

  #gather(): void {
    clearTimeout(this.#gathering);
    this.#gathering = setTimeout(() => {
      try {
        this.#needs.holding.ask();
      } catch (error) {
        this.#needs.log.error("Could not ask about held orders", { error: reasonOf(error) });
        this.#gather();
      }
    }, GATHER_MS).unref();
  }
}
