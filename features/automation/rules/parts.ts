// The parts of the rules, which each other and the functions in this folder are handed.
import { join } from "node:path";
import type { Base } from "../../../core/domain/index.ts";
import type { Permissions } from "../../../core/kernel/index.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import type { Schedule, TriggerPlugin } from "../../../core/ports/trigger.ts";
import { ActiveRules } from "./active.ts";
import { RuleControls } from "./controls.ts";
import { Enforcer } from "./enforcer.ts";
import { Evidence } from "./evidence.ts";
import { RuleStore } from "./store.ts";
import type { SettingSource } from "./variables.ts";
import { Watches } from "./watches.ts";
import { Webhooks } from "./webhooks.ts";

export interface Adapters {
  /** Plugins add theirs before the gateway starts. */
  triggers: readonly TriggerPlugin[];
  /** A setting as it is now: one that was added to .env, or mended there, needs no restart. */
  readSetting(name: string): string | undefined;
  /** Replaces a file whole, or not at all. */
  write(file: string, text: string): void;
  /** Gives the status. Rejects if no answer came. */
  post(
    url: string,
    headers: Record<string, string>,
    body: string,
    signal: AbortSignal,
  ): Promise<number>;
}

interface Given extends Base, Adapters {
  runner: Pick<Runner, "stop" | "note" | "renew">;
  /** For owners' runs. */
  permissions: Permissions;
  schedules: Schedule[];
  heartbeatMs: number;
  /** The folder of a rule's `project`; `.` is the workspace. */
  directoryOf(project: string): string;
  /** Whether a project of this name, or with this directory, is on the list. */
  isProject(project: string): boolean;
}

export interface Parts extends Given {
  variables: SettingSource;
  store: RuleStore;
  active: ActiveRules;
  evidence: Evidence;
  webhooks: Webhooks;
  watches: Watches;
  controls: RuleControls;
  enforcer: Enforcer;
}

export function createParts(given: Given): Parts {
  const { kernel, people, home, secrets } = given;
  const folder = join(home.state, "rules");
  // The last three call each other, and none does so while it is being built.
  const parts = { ...given } as Parts;
  parts.variables = { get: given.readSetting, conceal: secrets.add };
  parts.store = new RuleStore({
    ...given,
    file: home.rulesFile,
    goodCopy: join(folder, "good.json"),
    language: () => people.ownerLanguage(),
  });
  parts.active = new ActiveRules(given);
  parts.evidence = new Evidence(kernel, folder);
  parts.webhooks = new Webhooks();
  parts.watches = new Watches(parts);
  parts.controls = new RuleControls(parts);
  parts.enforcer = new Enforcer(parts);
  return parts;
}
