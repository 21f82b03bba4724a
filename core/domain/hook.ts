// A hook belongs to the domain that calls it, and the domains above add listeners. They are called
// in the order in which they were added. One that throws is logged and loses only its own part,
// unless the caller says what stands in for it. A write that the disk refuses fails its transaction.
import { isStorageError, type Kernel } from "../kernel/index.ts";
import { type Log, reasonOf } from "../ports/log.ts";

export type Awaitable<T> = T | Promise<T>;

interface Listener<Args extends unknown[], Result> {
  name: string;
  call(...args: Args): Result | undefined;
  last: boolean;
}

type Surroundings = { kernel: Pick<Kernel, "transaction">; log: Log };
type Given<Result> = Exclude<Awaited<Result>, undefined>;

export class Hook<Args extends unknown[], Result = void> {
  readonly #base: Surroundings;
  readonly #name: string;
  #listeners: Listener<Args, Result>[] = [];
  #instead: ((error: unknown) => Awaited<Result>) | undefined;

  constructor(base: Surroundings, name: string) {
    this.#base = base;
    this.#name = name;
  }

  get names(): string[] {
    return this.#listeners.map(({ name }) => name);
  }

  /** `last` keeps it behind the listeners that higher domains add later. */
  add(name: string, call: (...args: Args) => Result | undefined, place?: "last"): void {
    this.#listeners.push({ name, call, last: place === "last" });
    this.#listeners.sort((one, other) => Number(one.last) - Number(other.last));
  }

  /** The same hook, with `instead` standing in for a listener that throws. It may throw too. */
  failing(instead: (error: unknown) => Awaited<Result>): Hook<Args, Result> {
    const view = new Hook<Args, Result>(this.#base, this.#name);
    view.#listeners = this.#listeners;
    view.#instead = instead;
    return view;
  }

  /** What the listeners give. For those that change nothing. */
  collect(...args: Args): Given<Result>[] {
    return given(this.#listeners.map((it) => this.#try(it, () => it.call(...args))));
  }

  /** Each in a transaction of its own inside the open one, so that a failure leaves nothing. */
  each(...args: Args): Given<Result>[] {
    return given(this.#listeners.map((it) => this.#stored(it, args)));
  }

  /** Hands each the first argument as the one before left it. `null` ends the chain. */
  fold(...[first, ...rest]: Args): Args[0] | Given<Result> {
    let value = first;
    for (const listener of this.#listeners) {
      const changed = value === null ? null : this.#stored(listener, [value, ...rest] as Args);
      if (changed !== undefined) value = changed;
    }
    return value;
  }

  /** Side by side. */
  async gather(...args: Args): Promise<Given<Result>[]> {
    return given(await Promise.all(this.#listeners.map((it) => this.#awaited(it, args))));
  }

  /** One after the other, until one gives something. */
  async first(...args: Args): Promise<Given<Result> | undefined> {
    for (const listener of this.#listeners) {
      const result = await this.#awaited(listener, args);
      if (result !== undefined) return result as Given<Result>;
    }
    return undefined;
  }

  #stored(listener: Listener<Args, Result>, args: Args): unknown {
    return this.#try(listener, () => this.#base.kernel.transaction(() => listener.call(...args)));
  }

  #try(listener: Listener<Args, Result>, call: () => unknown): unknown {
    try {
      return call();
    } catch (error) {
      if (isStorageError(error)) throw error;
      return this.#failed(listener, error);
    }
  }

  async #awaited(listener: Listener<Args, Result>, args: Args): Promise<unknown> {
    try {
      return await listener.call(...args);
    } catch (error) {
      return this.#failed(listener, error);
    }
  }

  #failed({ name }: Listener<Args, Result>, error: unknown): unknown {
    const stack = error instanceof Error ? error.stack : reasonOf(error);
    this.#base.log.error("A hook failed", { hook: this.#name, listener: name, error: stack });
    return this.#instead?.(error);
  }
}

/** For `failing`, where the caller cannot go on without every listener. */
export function rethrow(error: unknown): never {
  throw error;
}

function given<T>(results: unknown[]): T[] {
  return results.filter((result) => result !== undefined) as T[];
}
