// Keeps a channel under its service's rate limits. A short burst goes at once, so the first live
// text and the final answer do not wait; progress never takes the last place in a burst.

import { setTimeout as sleep } from "node:timers/promises";
import type { Sent } from "../../core/ports/channel.ts";
import { because } from "./wording.ts";

export interface Rate {
  /** Milliseconds between calls in the long run. */
  every: number;
  /** Calls that may go at once after a quiet spell. At least 2, or nothing live is ever sent. */
  burst: number;
}

export interface Limits {
  chat(chat: string): Rate;
  overall: Rate;
}

export interface Pacer {
  /**
   * Waits for the chat's turn and resolves to nothing. A `live` call never waits, and no call
   * waits out a long `pause`: those get the refusal to return from `send`.
   */
  turn(chat: string, live?: boolean): Promise<Sent | undefined>;
  /** The service asked for silence in this chat, with a 429 or the like. */
  pause(chat: string, milliseconds: number): void;
}

/** Longer waits belong in the outbox, where they are visible and do not hold up a shutdown. */
const LONGEST_WAIT = 5000;
const OVERALL = Symbol("overall");

export function createPacer(limits: Limits, now: () => number = () => performance.now()): Pacer {
  /** When each allowance will be whole again. One that is whole has no entry. */
  const wholeAt = new Map<string | symbol, number>();
  const pausedUntil = new Map<string, number>();

  function waitFor(key: string | symbol, rate: Rate, places: number): number {
    return (wholeAt.get(key) ?? 0) - now() - (rate.burst - places) * rate.every;
  }

  function spend(key: string | symbol, rate: Rate): void {
    wholeAt.set(key, Math.max(wholeAt.get(key) ?? 0, now()) + rate.every);
  }

  function forgetThePast(times: Map<unknown, number>): void {
    for (const [key, time] of times) if (time <= now()) times.delete(key);
  }

  return {
    async turn(chat, live = false) {
      forgetThePast(wholeAt);
      forgetThePast(pausedUntil);
      const rate = limits.chat(chat);
      const places = live ? 2 : 1;
      const wait = Math.max(
        wholeAt.has(chat) ? waitFor(chat, rate, places) : 0,
        wholeAt.has(OVERALL) ? waitFor(OVERALL, limits.overall, places) : 0,
        (pausedUntil.get(chat) ?? 0) - now(),
      );
      if (wait > (live ? 0 : LONGEST_WAIT)) {
        const reason = because((say) => say.rateLimit);
        return { ok: false, retry: true, ...reason, waitMs: Math.ceil(wait) };
      }
      spend(chat, rate);
      spend(OVERALL, limits.overall);
      if (wait > 0) await sleep(Math.ceil(wait));
      return undefined;
    },
    pause(chat, milliseconds) {
      pausedUntil.set(chat, Math.max(pausedUntil.get(chat) ?? 0, now() + milliseconds));
    },
  };
}
