const STEP_MS = 1000;

export interface AwakeTimer {
  /** Starts the wait afresh, also after it has fired. */
  refresh(): void;
  clear(): void;
}

/**
 * Fires once the machine has been awake for that long. On macOS a timer counts sleep, so the wait
 * is made of short steps, and a sleep of any length uses up only one. It keeps no process alive.
 */
export function afterAwake(milliseconds: number, fire: () => void): AwakeTimer {
  let timer: NodeJS.Timeout | undefined;
  let isCleared = false;
  function wait(left: number): void {
    const next = (): void => (left > STEP_MS ? wait(left - STEP_MS) : fire());
    clearTimeout(timer);
    if (!isCleared) timer = setTimeout(next, Math.min(left, STEP_MS)).unref();
  }
  wait(milliseconds);
  return {
    refresh: () => wait(milliseconds),
    clear() {
      isCleared = true;
      clearTimeout(timer);
    },
  };
}
