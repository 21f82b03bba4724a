// A feature that throws in a hook loses its own part, and never the run.
import { isStorageError, type Kernel } from "../../../core/kernel/index.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";

export class Hooks {
  readonly features: readonly Feature[];
  readonly #kernel: Kernel;
  readonly #log: Log;

  constructor(features: readonly Feature[], kernel: Kernel, log: Log) {
    this.features = features;
    this.#kernel = kernel;
    this.#log = log;
  }

  /** Calls each feature that has the hook, in a transaction of its own inside the open one. */
  each(hook: keyof Feature, call: (feature: Feature) => void): void {
    for (const feature of this.features.filter((it) => it[hook])) {
      try {
        this.#kernel.transaction(() => call(feature));
      } catch (error) {
        if (isStorageError(error)) throw error;
        this.#failed(feature, hook, error);
      }
    }
  }

  /** The features' results, in their order. `instead` stands in for one that throws. */
  async gather<T>(
    hook: keyof Feature,
    call: (feature: Feature) => T | undefined | Promise<T | undefined>,
    instead?: (reason: string) => T,
  ): Promise<T[]> {
    const results: (T | undefined)[] = await Promise.all(
      this.features
        .filter((feature) => feature[hook])
        .map(async (feature) => {
          try {
            return await call(feature);
          } catch (error) {
            this.#failed(feature, hook, error);
            return instead?.(reasonOf(error));
          }
        }),
    );
    return results.filter((result) => result !== undefined);
  }

  #failed({ name }: Feature, hook: string, error: unknown): void {
    const stack = error instanceof Error ? error.stack : reasonOf(error);
    this.#log.error("A feature's hook failed", { feature: name, hook, error: stack });
  }
}
