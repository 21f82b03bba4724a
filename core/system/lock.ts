// Work that must not overlap runs in the order in which it was asked for. A failure reaches its
// own caller only.
import pLimit, { type LimitFunction } from "p-limit";

export type Lock = <T>(work: () => T | PromiseLike<T>) => Promise<T>;

/** `lock(() => {})` waits for all that was asked for before it. */
export function createLock(): Lock {
  return pLimit(1);
}

export interface Locks {
  <T>(key: string, work: () => T | PromiseLike<T>): Promise<T>;
  /** Waits for all that was asked for so far, under any key. */
  settled(): Promise<unknown>;
}

/** One lock for each key, kept only while it is in use. */
export function createLocks(): Locks {
  const locks = new Map<string, LimitFunction>();
  function run<T>(key: string, work: () => T | PromiseLike<T>): Promise<T> {
    const lock = locks.get(key) ?? pLimit(1);
    locks.set(key, lock);
    return lock(async () => {
      try {
        return await work();
      } finally {
        if (lock.pendingCount === 0) locks.delete(key);
      }
    });
  }
  const settled = (): Promise<unknown> =>
    Promise.all([...locks.keys()].map((key) => run(key, () => {})));
  return Object.assign(run, { settled });
}
