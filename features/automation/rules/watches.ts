// Keeps one watch going for each rule that needs one. An edit that leaves `on` alone disturbs none.
import type { Kernel, Receipt, Records } from "../../../core/kernel/index.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { Occurrence, TriggerHost, Watch } from "../../../core/ports/trigger.ts";
import type { RuleBook } from "./book.ts";
import { echoed } from "./echoes.ts";
import type { Evidence } from "./evidence.ts";
import type { Hooks } from "./hooks.ts";
import { versionOf } from "./parse.ts";
import type { Roster } from "./roster.ts";
import { type LoadedRule, sourceOf } from "./rule.ts";
import { fillSettings, type SettingSource } from "./variables.ts";

export interface WatchNeeds {
  kernel: Kernel;
  book: Pick<RuleBook, "isVoid">;
  roster: Roster;
  hooks: Hooks;
  evidence: Evidence;
  settings: SettingSource;
  timezone: string;
  environment: Record<string, string>;
  log: Log;
  /** A rule's trigger has been in trouble for a while; without `problem`, it works. */
  alert(rule: LoadedRule, problem?: string): void;
}

interface Active {
  identity: string;
  stop(): Promise<void>;
  watch?: Watch;
  problem?: string;
}

/** A network that is back within this time is not worth a message. */
const GRACE = 25_000;

export class Watches {
  readonly #needs: WatchNeeds;
  readonly #cursors: Records<{ identity: string; value: unknown }>;
  readonly #active = new Map<string, Active>();
  readonly #stopping = new Set<Promise<void>>();

  constructor(needs: WatchNeeds) {
    this.#needs = needs;
    this.#cursors = needs.kernel.records("rules.cursors");
  }

  /** Starts and stops watches until they are those of the rules in force. One in trouble begins anew. */
  align(): void {
    const { book, roster } = this.#needs;
    // A paused webhook or mailbox still stores its events, so that `why` can tell of them.
    const isWanted = (rule: LoadedRule): boolean => {
      const pause = roster.pauseOf(rule);
      return Boolean(rule.trigger.watch) && pause !== "off" && !(pause && rule.trigger.timed);
    };
    const wanted = new Map(
      roster
        .all()
        .filter(isWanted)
        .map((rule) => [rule.name, rule]),
    );
    for (const [name, { identity, problem }] of this.#active) {
      const rule = wanted.get(name);
      if (!rule || problem || identityOf(rule) !== identity) this.#stop(name);
    }
    // Rules that cannot be read for now must still find what they missed, once they can.
    for (const [name, { identity }] of book.isVoid ? [] : this.#cursors.entries()) {
      const rule = wanted.get(name);
      if (!rule || identityOf(rule) !== identity) this.#forget(name, identity);
    }
    for (const rule of wanted.values()) if (!this.#active.has(rule.name)) this.#start(rule);
  }

  next(name: string, count: number): number[] {
    return this.#active.get(name)?.watch?.next?.(count) ?? [];
  }

  problem(name: string): string | undefined {
    return this.#active.get(name)?.problem;
  }

  async close(): Promise<void> {
    for (const name of this.#active.keys()) this.#stop(name);
    await Promise.all(this.#stopping);
  }

  #known(name: string, identity: string): Records<unknown> {
    return this.#needs.kernel.records(`rules.known ${name} ${identity}`);
  }

  #forget(name: string, identity: string): void {
    const known = this.#known(name, identity);
    this.#needs.kernel.transaction(() => {
      this.#cursors.delete(name);
      for (const [key] of known.entries()) known.delete(key);
    });
  }

  #stop(name: string): void {
    const stopped = (this.#active.get(name) as Active)
      .stop()
      .catch((error) =>
        this.#needs.log.warn("A watch did not stop", { name, reason: reasonOf(error) }),
      )
      .finally(() => this.#stopping.delete(stopped));
    this.#stopping.add(stopped);
    this.#active.delete(name);
  }

  #start(rule: LoadedRule): void {
    const { kernel, roster, hooks, settings, timezone, environment, log, alert } = this.#needs;
    const { name } = rule;
    const identity = identityOf(rule);
    const unserve: (() => void)[] = [];
    const known = this.#known(name, identity);
    let grace: NodeJS.Timeout | undefined;
    const active: Active = {
      identity,
      async stop() {
        clearTimeout(grace);
        for (const stop of unserve) stop();
        await active.watch?.stop();
      },
    };
    const host: TriggerHost = {
      directory: roster.directoryOf(rule.project ?? "."),
      timezone,
      environment,
      log,
      now: kernel.now,
      emit: (occurrence) => this.#emit(rule, occurrence),
      cursor: {
        get: () => {
          const stored = this.#cursors.get(name);
          return stored?.identity === identity ? stored.value : undefined;
        },
        set: (value) => {
          if (this.#active.get(name) === active) this.#cursors.set(name, { identity, value });
        },
      },
      known: {
        all: () => new Map(known.entries()),
        update: (changes) => {
          if (this.#active.get(name) !== active || changes.size === 0) return;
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
          alert(rule);
        } else if (!active.problem) {
          log.warn("A rule's trigger is in trouble", { rule: name, problem });
          grace = setTimeout(() => alert(rule, active.problem ?? problem), GRACE).unref();
        }
        active.problem = problem;
      },
      serve(path, handler) {
        unserve.push(hooks.serve(path, handler));
        alert(rule);
      },
    };
    this.#active.set(name, active);
    try {
      active.watch = rule.trigger.watch?.(fillSettings(rule.setting as object, settings), host);
    } catch (error) {
      active.problem = reasonOf(error);
      alert(rule, active.problem);
    }
  }

  async #emit(rule: LoadedRule, { key, type, payload, files = [] }: Occurrence): Promise<Receipt> {
    const { kernel, roster, evidence } = this.#needs;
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
        ? echoed(kernel, roster)
        : trigger.timed
          ? roster.standing(rule).maker
          : undefined,
    });
  }
}

function identityOf({ on, project }: LoadedRule): string {
  return versionOf([on, project]);
}
