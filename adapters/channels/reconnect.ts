// The loop by which every channel stays connected. No failure ends it; only the signal does.
import { setTimeout as sleep } from "node:timers/promises";

/** A connection that drops sooner counts as one more failure, so that flapping backs off too. */
const STEADY_MS = 60_000;

export interface Reconnecting<Ending> {
  /** Makes one connection and gives how it ended. `working` forgets the failures before it. */
  connect(working: () => void): Promise<Ending>;
  /** Hears of each ending, with the failures in a row, and gives the pause before the next try. */
  ended(ending: Ending, failures: number): number | Promise<number>;
}

export function backoff(failures: number, longestMs = 15_000): number {
  return Math.min(100 * 2 ** failures, longestMs);
}

/** Ends early, and without an error, when the signal fires. */
export function pause(milliseconds: number, signal: AbortSignal): Promise<void> {
  return sleep(milliseconds, undefined, { signal }).catch(() => {});
}

export async function reconnect<Ending>(
  signal: AbortSignal,
  { connect, ended }: Reconnecting<Ending>,
): Promise<void> {
  let failures = 0;
  const working = (): void => {
    failures = 0;
  };
  while (!signal.aborted) {
    const began = performance.now();
    const ending = await connect(working);
    if (signal.aborted) return;
    if (performance.now() - began > STEADY_MS) working();
    failures += 1;
    await pause(await ended(ending, failures), signal);
  }
}
