// Work that must not overlap runs in the order in which it was asked for. A failure reaches its
// own caller only.
import pLimit, { type LimitFunction } from "p-limit";

export type Lock = <T>(work: () => T | PromiseLike<T>) => Promise<T>;

/** `lock(() => {})` waits for all that was asked for before it. */
export function createLock(): Lock {
  return pLimit(1);
}

/** One lock for each key, kept only while it is in use. */
export function createLocks(): <T>(key: string, work: () => T | PromiseLike<T>) => Promise<T> {
  const locks = new Map<string, LimitFunction>();
  return (key, work) => {
    const lock = locks.get(key) ?? pLimit(1);
    locks.set(key, lock);
    return lock(async () => {
      try {
        return await work();
      } finally {
        if (lock.pendingCount === 0) locks.delete(key);
      }
    });
  };
}
