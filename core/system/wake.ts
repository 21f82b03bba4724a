// A loop that sleeps until the ledger changes. A pass runs after the commit that woke it, never
// inside it, and one pass serves every wake that came before it.
import type { Change, Kernel } from "../kernel/index.ts";

export interface WakeLoop {
  /** Begins to listen, and makes a first pass. */
  start(): void;
  /** Asks for a pass, for a cause outside the ledger. */
  wake(): void;
  /** Asks for a pass after that long, unless another comes first. It keeps no process alive. */
  wakeAfter(milliseconds: number): void;
  /** No pass follows. */
  stop(): void;
}

/** `pass` must not throw. Without `nouns`, every commit wakes it. */
export function wakeOnCommit(
  kernel: Pick<Kernel, "listen">,
  nouns: readonly Change["noun"][] | undefined,
  pass: () => void,
): WakeLoop {
  let isWoken = false;
  let later: NodeJS.Timeout | undefined;
  let unlisten: (() => void) | undefined;
  let isStopped = false;

  function wake(): void {
    if (isWoken) return;
    isWoken = true;
    setImmediate(() => {
      isWoken = false;
      clearTimeout(later);
      if (!isStopped) pass();
    });
  }

  return {
    wake,
    start(): void {
      unlisten = kernel.listen((changes) => {
        if (!nouns || changes.some(({ noun }) => nouns.includes(noun))) wake();
      });
      wake();
    },
    wakeAfter(milliseconds): void {
      clearTimeout(later);
      later = setTimeout(wake, milliseconds).unref();
    },
    stop(): void {
      isStopped = true;
      unlisten?.();
      clearTimeout(later);
    },
  };
}
