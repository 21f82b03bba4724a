// Starts what the kernel says is due, whenever the ledger changes. It keeps no queue of its own, so
// a restart loses nothing, and it sets no timer while nothing waits.

import type { Audience, Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { type WakeLoop, wakeOnCommit } from "../../../core/system/wake.ts";
import { ownTurn } from "../marks.ts";
import { Attempts } from "./attempts.ts";
import { admit, askAboutHeld, releaseHeld } from "./holding.ts";
import type { Parts } from "./parts.ts";
import type { Profiles } from "./profiles.ts";

/** Timers stand still while the machine sleeps, so a long wait is cut into short ones. */
const LONGEST_TIMER = 30_000;
/** Orders that arrive together after downtime are listed together. */
const GATHER_MS = 1000;
const RETRY_MS = 2000;

/** Whether a waiting message may be handed to the turn that is under way. */
function mayJoin(run: Run, host: Run, profiles: Profiles): boolean {
  // A turn under way cannot be prepared again, as for a file that must be taken to its place.
  if (ownTurn.of(run)) return false;
  const isPlain = run.kind === "agent" && run.priority === "person" && !run.prompt.startsWith("/");
  const isLater =
    run.attempts === 0 && run.orderedAt >= (host.startedAt ?? 0) - 1000 && !run.session;
  const setups = [run, host].map((it) =>
    JSON.stringify([profiles.setup(it), it.model, it.actor, it.trust]),
  );
  return isPlain && isLater && setups[0] === setups[1];
}

export class Scheduler {
  readonly attempts: Attempts;
  readonly #parts: Parts;
  readonly #loop: WakeLoop;
  #pauses = 1;
  #gathering: NodeJS.Timeout | undefined;

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#loop = wakeOnCommit(parts.kernel, ["runs"], () => this.#pass());
    this.attempts = new Attempts(parts, this.#loop.wake);
  }

  start(): void {
    this.#pauses -= 1;
    this.#gather();
    this.#loop.start();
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
    this.#loop.wake();
  }

  #pass(): void {
    try {
      this.#steer();
      if (this.#pauses === 0) this.#startDue();
    } catch (error) {
      this.#parts.log.error("Could not start work", { error: reasonOf(error) });
      this.#loop.wakeAfter(RETRY_MS);
    }
  }

  /** A child's result reaches whoever reads its parent's. */
  #audienceOf({ audience, to, actor, parent }: Run): Audience {
    const { kernel, people } = this.#parts;
    const above = kernel.runs.get(parent ?? 0)?.audience;
    const all = [audience, above, people.audienceOf(to, actor)];
    return (["others", "asker"] as const).find((it) => all.includes(it)) ?? "owner";
  }

  #startDue(): void {
    const { kernel, profiles, sessions, quota, settings } = this.#parts;
    const isHolding = releaseHeld(this.#parts);
    for (const due of kernel.runs.due(settings.SPOTTER_MAX_RUNS)) {
      if (this.attempts.has(due.id)) continue;
      const run = kernel.transaction(() => {
        const profile = admit(this.#parts, due);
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
      if (run) this.attempts.begin(run);
      else this.#gather();
    }
    const next = Math.min(kernel.runs.nextStart(), isHolding ? quota.nextReset() : Infinity);
    if (next === Infinity && !isHolding) return;
    this.#loop.wakeAfter(Math.min(next - kernel.now(), LONGEST_TIMER));
  }

  /** Offers waiting messages to their lanes' turns, in order. `/queue` keeps one out of this. */
  #steer(): void {
    const { kernel, profiles } = this.#parts;
    for (const lane of kernel.runs.lanesWithQueue()) {
      const attempt = this.attempts.all().find(({ run, steer }) => steer && run.lane === lane);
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
        askAboutHeld(this.#parts);
      } catch (error) {
        this.#parts.log.error("Could not ask about held orders", { error: reasonOf(error) });
        this.#gather();
      }
    }, GATHER_MS).unref();
  }
}
