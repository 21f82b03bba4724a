// What every trigger with a `watch` must do. Run each check as a test:
//   for (const { name, run } of triggerChecks(begin)) test(name, run);
import assert from "node:assert/strict";
import type {
  HookRequest,
  HookResponse,
  Occurrence,
  TriggerHost,
  TriggerPlugin,
  Watch,
} from "../../core/ports/trigger.ts";
import { eventually } from "./outcomes.ts";

/** A host that keeps in memory what the gateway keeps in its ledger, across watches. */
export class TrialHost implements TriggerHost {
  readonly timezone: string = "UTC";
  readonly environment = { PATH: process.env.PATH ?? "" };
  readonly log = { debug(): void {}, info(): void {}, warn(): void {}, error(): void {} };
  /** Without repeats. */
  readonly stored: Occurrence[] = [];
  readonly served = new Map<string, (request: HookRequest) => Promise<HookResponse>>();
  problem: string | undefined;
  /** The watch has reported, written its cursor or begun to serve. */
  ready = false;
  /** `emit` rejects, as on a full disk. */
  full = false;
  refused = 0;
  #cursor: string | undefined;
  readonly #known = new Map<string, string>();

  constructor(readonly directory: string) {}

  now = (): number => Date.now();

  emit: TriggerHost["emit"] = async (occurrence) => {
    if (this.full) throw new Error(`The disk is full (${++this.refused}).`);
    const known = this.stored.findIndex(({ key }) => key === occurrence.key);
    return { id: known < 0 ? this.stored.push(occurrence) : known + 1, duplicate: known >= 0 };
  };

  cursor = {
    get: (): unknown => this.#cursor && JSON.parse(this.#cursor),
    set: (value: unknown): void => {
      this.#cursor = JSON.stringify(value);
      this.ready = true;
    },
  };

  known = {
    all: (): Map<string, unknown> =>
      new Map([...this.#known].map(([name, value]) => [name, JSON.parse(value)])),
    update: (changes: Map<string, unknown>): void => {
      for (const [name, value] of changes) {
        if (value === undefined) this.#known.delete(name);
        else this.#known.set(name, JSON.stringify(value));
      }
    },
  };

  report = (problem: string | undefined): void => {
    this.problem = problem;
    this.ready ||= problem === undefined;
  };

  serve: TriggerHost["serve"] = (name, handler) => {
    this.served.set(name, handler);
    this.ready = true;
  };
}

export interface TriggerTrial {
  plugin: TriggerPlugin;
  /** A rule's `on`, as it is written. */
  on: Record<string, unknown>;
  /** The values of its `$NAME`s. */
  settings?: Record<string, string>;
  directory: string;
  /** Makes one new thing happen that the trigger is to notice. */
  happen(host: TrialHost): unknown;
  /** It finds what happened while it was stopped. A webhook does not: its sender tries again. */
  catchesUp: boolean;
}

export function startWatch(
  trial: Pick<TriggerTrial, "plugin" | "on" | "settings">,
  host: TriggerHost,
): Watch {
  const fields = Object.entries(trial.plugin.schema.parse(trial.on) as object).map(
    ([name, value]) => [
      name,
      (typeof value === "string" && value.startsWith("$") && trial.settings?.[value.slice(1)]) ||
        value,
    ],
  );
  assert.ok(trial.plugin.watch, "The trigger has no watch.");
  return trial.plugin.watch(Object.fromEntries(fields), host);
}

/** `begin` sets up a fresh piece of the world for each check. */
export function triggerChecks(
  begin: () => TriggerTrial | Promise<TriggerTrial>,
): { name: string; run(): Promise<void> }[] {
  type Steps = (
    trial: TriggerTrial,
    host: TrialHost,
    restart: (meanwhile?: () => unknown) => Promise<void>,
  ) => Promise<void>;
  const check = (name: string, steps: Steps): { name: string; run(): Promise<void> } => ({
    name,
    async run() {
      const trial = await begin();
      const host = new TrialHost(trial.directory);
      let watch = startWatch(trial, host);
      try {
        await eventually("the watch to be ready", () => host.ready);
        await steps(trial, host, async (meanwhile) => {
          await watch.stop();
          await watch.stop();
          const before = host.stored.length;
          await meanwhile?.();
          assert.equal(host.stored.length, before, "It emitted after it was stopped.");
          watch = startWatch(trial, host);
        });
      } finally {
        await watch.stop();
      }
    },
  });
  const reach = async (host: TrialHost, count: number): Promise<void> => {
    await eventually(`event ${count}`, () => host.stored.length >= count);
    assert.equal(host.stored.length, count, "One thing became several events.");
  };

  return [
    check("its schema refuses a field that it does not know", async ({ plugin, on }) => {
      assert.ok(Object.hasOwn(on, plugin.name), "Its name is not the key in `on`.");
      assert.equal(plugin.schema.safeParse({ ...on, misspelt: 1 }).success, false);
    }),
    check(
      "each thing becomes one event of plain JSON, also across a restart",
      async (trial, host, restart) => {
        await trial.happen(host);
        await reach(host, 1);
        await restart();
        await trial.happen(host);
        await reach(host, 2);
        for (const { key, payload } of host.stored) {
          assert.ok(typeof key === "string" && key !== "");
          assert.doesNotThrow(() => JSON.stringify(payload));
        }
      },
    ),
    check(
      "what happened while it was stopped, or could not be stored, is not lost",
      async (trial, host, restart) => {
        host.full = true;
        if (!trial.catchesUp) {
          return assert.rejects(
            async () => trial.happen(host),
            "The sender was told that it arrived.",
          );
        }
        await trial.happen(host);
        await eventually("a try to store it", () => host.refused);
        await restart(async () => {
          host.full = false;
          await trial.happen(host);
        });
        await reach(host, 2);
      },
    ),
  ];
}
