// Looks again shortly after a hint that something changed. Looks never overlap, and a hint that
// comes during one leads to one more.
import { reasonOf } from "../../core/ports/log.ts";
import type { TriggerHost } from "../../core/ports/trigger.ts";
import { createLock } from "../../core/system/lock.ts";

const SETTLE = 200;
const RETRY = 30_000;

export interface Rescan {
  hint(): void;
  /** Resolves when no look is under way, and none will follow. */
  stop(): Promise<void>;
}

/** The first look starts at once. What `look` throws is reported, and it is tried again. */
export function rescan(host: TriggerHost, look: () => Promise<void>): Rescan {
  let timer: NodeJS.Timeout | undefined;
  let retry: NodeJS.Timeout | undefined;
  let stopped = false;
  const attempt = async (): Promise<void> => {
    timer = undefined;
    clearTimeout(retry);
    if (stopped) return;
    try {
      await look();
      host.report(undefined);
    } catch (error) {
      if (stopped) return;
      host.report(reasonOf(error));
      retry = setTimeout(hint, RETRY).unref();
    }
  };
  const lock = createLock();
  void lock(attempt);
  function hint(): void {
    timer ??= setTimeout(() => lock(attempt), SETTLE).unref();
  }
  return {
    hint,
    stop() {
      stopped = true;
      clearTimeout(timer);
      clearTimeout(retry);
      return lock(() => {});
    },
  };
}
