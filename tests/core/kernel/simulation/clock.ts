// Takes the place of Node's timers, so that the simulation chooses what happens next and how late.
import { syncBuiltinESMExports } from "node:module";
import promises from "node:timers/promises";

interface Timer {
  due: number;
  task(): void;
}

const { setImmediate: realImmediate } = globalThis;

/** Lets every promise that can settle do so. */
export const drain = () => new Promise((resolve) => realImmediate(resolve));

export class Clock {
  #elapsed = 0;
  #offset = Date.UTC(2027, 0, 4, 9);
  readonly #timers = new Set<Timer>();

  now = () => this.#offset + this.#elapsed;
  sleep = <T>(ms: number, value?: T) =>
    new Promise<T | undefined>((resolve) => this.after(() => resolve(value), ms));

  after = (task: () => void, ms = 0) => {
    const wait = Math.max(ms, 0);
    const timer = {
      due: this.#elapsed + wait,
      task,
      unref: () => timer,
      refresh: () => Object.assign(timer, { due: this.#elapsed + wait }),
    };
    this.#timers.add(timer);
    return timer;
  };

  /** Runs the next timer if it is due within `ms`, and otherwise lets that time pass. */
  tick(ms: number): void {
    let next: Timer | undefined;
    for (const timer of this.#timers) if (!next || timer.due < next.due) next = timer;
    this.#elapsed = Math.max(this.#elapsed, Math.min(this.#elapsed + ms, next?.due ?? Infinity));
    if (!next || next.due > this.#elapsed) return;
    this.#timers.delete(next);
    next.task();
  }

  /** The time of day moves and timers do not, as when a laptop sleeps or its clock is set. */
  jump(ms: number): void {
    this.#offset += ms;
  }

  cancelAll(): void {
    this.#timers.clear();
  }

  /** Returns the way to give Node its timers back. */
  install(): () => void {
    const cancel = (timer: Timer) => this.#timers.delete(timer);
    const { setTimeout, clearTimeout, setImmediate, clearImmediate } = globalThis;
    const real = { setTimeout, clearTimeout, setImmediate, clearImmediate };
    const realPromises = { setTimeout: promises.setTimeout, setImmediate: promises.setImmediate };
    const use = (timers: object, promised: object) => {
      Object.assign(globalThis, timers);
      Object.assign(promises, promised);
      syncBuiltinESMExports();
    };
    const starters = { setTimeout: this.after, setImmediate: this.after };
    use(
      { ...starters, clearTimeout: cancel, clearImmediate: cancel },
      { setTimeout: this.sleep, setImmediate: (value: unknown) => this.sleep(0, value) },
    );
    return () => use(real, realPromises);
  }
}
