// Keeps one watch going for each rule that needs one. An edit that leaves `on` alone disturbs none.

import type { Receipt, Records } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Occurrence, TriggerHost, Watch } from "../../../core/ports/trigger.ts";
import { echoed } from "./echoes.ts";
import { versionOf } from "./parse.ts";
import type { Parts } from "./parts.ts";
import { type LoadedRule, sourceOf } from "./rule.ts";
import { fillSettings } from "./variables.ts";

interface Running {
  identity: string;
  stop(): Promise<void>;
  watch?: Watch;
  problem?: string;
}

/** A network that is back within this time is not worth a message. */
const GRACE = 25_000;

export class Watches {
  readonly #parts: Parts;
  readonly #cursors: Records<{ identity: string; value: unknown }>;
  readonly #running = new Map<string, Running>();
  readonly #stopping = new Set<Promise<void>>();

  constructor(parts: Parts) {
    this.#parts = parts;
    this.#cursors = parts.kernel.records("rules.cursors");
  }

  /** Starts and stops watches until they are those of the rules in force. One in trouble begins anew. */
  align(): void {
    const { store, active } = this.#parts;
    // A paused webhook or mailbox still stores its events, so that `why` can tell of them.
    const isWanted = (rule: LoadedRule): boolean => {
      const pause = active.pauseOf(rule);
      return Boolean(rule.trigger.watch) && pause !== "off" && !(pause && rule.trigger.timed);
    };
    const wanted = new Map(
      active
        .all()
        .filter(isWanted)
        .map((rule) => [rule.name, rule]),
    );
    for (const [name, { identity, problem }] of this.#running) {
      const rule = wanted.get(name);
      if (!rule || problem || identityOf(rule) !== identity) this.#stop(name);
    }
    // Rules that cannot be read for now must still find what they missed, once they can.
    for (const [name, { identity }] of store.isVoid ? [] : this.#cursors.entries()) {
      const rule = wanted.get(name);
      if (!rule || identityOf(rule) !== identity) this.#forget(name, identity);
    }
    for (const rule of wanted.values()) if (!this.#running.has(rule.name)) this.#start(rule);
  }

  next(name: string, count: number): number[] {
    return this.#running.get(name)?.watch?.next?.(count) ?? [];
  }

  problem(name: string): string | undefined {
    return this.#running.get(name)?.problem;
  }

  async close(): Promise<void> {
    for (const name of this.#running.keys()) this.#stop(name);
    await Promise.all(this.#stopping);
  }

  #known(name: string, identity: string): Records<unknown> {
    return this.#parts.kernel.records(`rules.known ${name} ${identity}`);
  }

  #forget(name: string, identity: string): void {
    const known = this.#known(name, identity);
    this.#parts.kernel.transaction(() => {
      this.#cursors.delete(name);
      for (const [key] of known.entries()) known.delete(key);
    });
  }

  #stop(name: string): void {
    const stopped = (this.#running.get(name) as Running)
      .stop()
      .catch((error) =>
        this.#parts.log.warn("A watch did not stop", { name, reason: reasonOf(error) }),
      )
      .finally(() => this.#stopping.delete(stopped));
    this.#stopping.add(stopped);
    this.#running.delete(name);
  }

  #start(rule: LoadedRule): void {
    const { kernel, active, webhooks, variables, timezone, childEnvironment, log } = this.#parts;
    const { name } = rule;
    const alert = (problem?: string): void => this.#parts.enforcer.alert(rule, problem);
    const identity = identityOf(rule);
    const unserve: (() => void)[] = [];
    const known = this.#known(name, identity);
    let grace: NodeJS.Timeout | undefined;
    const running: Running = {
      identity,
      async stop() {
        clearTimeout(grace);
        for (const stop of unserve) stop();
        await running.watch?.stop();
      },
    };
    const host: TriggerHost = {
      directory: active.directoryOf(rule.project ?? "."),
      timezone,
      environment: childEnvironment,
      log,
      now: kernel.now,
      emit: (occurrence) => this.#emit(rule, occurrence),
      cursor: {
        get: () => {
          const stored = this.#cursors.get(name);
          return stored?.identity === identity ? stored.value : undefined;
        },
        set: (value) => {
          if (this.#running.get(name) === running) this.#cursors.set(name, { identity, value });
        },
      },
      known: {
        all: () => new Map(known.entries()),
        update: (changes) => {
          if (this.#running.get(name) !== running || changes.size === 0) return;
          kernel.transaction(() => {
            // `align` finds what to forget by the cursor.
            if (!this.#cursors.get(name)) host.cursor.set(undefined);
            for (const [key, value] of changes) {
              if (value === undefined) known.delete(key);
              else known.set(key, value);
            }
          });
        },
      },
      report(problem) {
        if (!problem) {
          clearTimeout(grace);
          alert();
        } else if (!running.problem) {
          log.warn("A rule's trigger is in trouble", { rule: name, problem });
          grace = setTimeout(() => alert(running.problem ?? problem), GRACE).unref();
        }
        running.problem = problem;
      },
      serve(path, handler) {
        unserve.push(webhooks.serve(path, handler));
        alert();
      },
    };
    this.#running.set(name, running);
    try {
      running.watch = rule.trigger.watch?.(fillSettings(rule.setting as object, variables), host);
    } catch (error) {
      running.problem = reasonOf(error);
      alert(running.problem);
    }
  }

  async #emit(rule: LoadedRule, { key, type, payload, files = [] }: Occurrence): Promise<Receipt> {
    const { kernel, active, evidence } = this.#parts;
    const { trigger } = rule;
    const source = sourceOf("rule", rule.name);
    const hasFiles = files.length > 0 && !kernel.events.find(source, key);
    const content = hasFiles
      ? { ...(payload as object), files: await evidence.keep(files) }
      : payload;
    return kernel.events.accept({
      source,
      key,
      type: type ?? trigger.name,
      trust: trigger.trusted ? "owner" : "outside",
      payload: content,
      cause: trigger.echoes
        ? echoed(kernel, active)
        : trigger.timed
          ? active.standing(rule).maker
          : undefined,
    });
  }
}

function identityOf({ on, project }: LoadedRule): string {
  return versionOf([on, project]);
}
