// An exception that a plugin leaves uncaught ends the gateway. The next start names the plugin, and
// leaves out one that does it again, so that no plugin can keep Spotter down.
import type { Kernel, Records } from "../../../core/kernel/index.ts";
import type { Crash, PluginCrashes } from "../../../core/ports/plugin.ts";

const REPEAT_WITHIN = 600_000;

export class Crashes implements PluginCrashes {
  readonly #kernel: Kernel;
  readonly #crashes: Records<Crash>;

  constructor(kernel: Kernel) {
    this.#kernel = kernel;
    this.#crashes = kernel.records("plugin-crashes");
  }

  record(source: string, cause: string, isCertain: boolean): void {
    const at = this.#kernel.now();
    const isRepeat = at - (this.#crashes.get(source)?.at ?? -Infinity) < REPEAT_WITHIN;
    this.#crashes.set(source, { at, cause, isCertain, isRepeat });
  }

  untold(source: string): Crash | undefined {
    const crash = this.#crashes.get(source);
    return crash?.isTold ? undefined : crash;
  }

  /** After a repeat, the plugin has a clean slate for when the owner brings it back. */
  told(source: string, crash: Crash): void {
    if (crash.isRepeat) this.#crashes.delete(source);
    else this.#crashes.set(source, { ...crash, isTold: true });
  }
}
