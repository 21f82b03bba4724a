// Runs: the one runner that executes every agent's turn, command and job, with the agents that it
// can use, the quota that holds work back, and the pruning of what is over.
import type { Base, Service } from "../../core/domain/index.ts";
import type { Work } from "../../core/kernel/index.ts";
import type { Agents } from "../../core/ports/agent.ts";
import type { Places } from "../../core/ports/place.ts";
import type { PluginCrashes } from "../../core/ports/plugin.ts";
import type { Power } from "../../core/ports/power.ts";
import { Crashes } from "./agents/crashes.ts";
import { type AgentSources, offerAgents } from "./agents/index.ts";
import { keepAwake } from "./awake/index.ts";
import { settings as awakeSettings } from "./awake/settings.ts";
import { createRunHooks, type RunHooks } from "./hooks.ts";
import { Quota, settings as quotaSettings, showUsage } from "./quota/index.ts";
import { pruneLedger } from "./retention/index.ts";
import type { Always } from "./runner/always.ts";
import type { Controls } from "./runner/controls.ts";
import { createRunner } from "./runner/index.ts";
import type { RunnerPorts } from "./runner/parts.ts";
import type { Profiles } from "./runner/profiles.ts";
import type { Sessions } from "./runner/sessions.ts";
import { settings as runnerSettings } from "./runner/settings.ts";

export { type Listing, listChoices } from "./agents/choices.ts";
export * from "./hooks.ts";
export { givenOutsideText, ownTurn, type RuleStep, ruleStep, unprompted, urgent } from "./marks.ts";
export { formatDollars, type Quota, type UsageReport } from "./quota/index.ts";
export { fingerprintOf, scopeOf } from "./runner/always.ts";
export type { Progress } from "./runner/attempt.ts";
export { takesContext } from "./runner/context.ts";
export { isDestructive } from "./runner/destructive.ts";
export { askedForOutsideText, wasGivenOutsideText } from "./runner/outside-text.ts";
export { loneCommand } from "./runner/own-calls.ts";
export type { Setup } from "./runner/profiles.ts";
export { answerText, handoverOf, quote } from "./runner/prompt.ts";
export { titleOf } from "./runner/report.ts";
export { SESSIONS } from "./runner/sessions.ts";
export { innermost, programOf } from "./runner/shell.ts";
export type { Profiles };

/** By their headings in the manual. */
export const settingGroups = { runs: runnerSettings, budgets: quotaSettings, awake: awakeSettings };
export const settings = { ...runnerSettings, ...quotaSettings, ...awakeSettings };

export interface Runs {
  hooks: RunHooks;
  runner: Controls;
  profiles: Profiles;
  sessions: Sessions;
  always: Always;
  /** Answers the prompt from a copy of the lane's session. Nothing if its agent cannot. */
  askAside(work: Work, signal: AbortSignal): Promise<string | undefined>;
  quota: Quota;
  places: Places;
  agents: Agents;
  pluginCrashes: PluginCrashes;
  /** Recovers, and lets runs begin. So it goes last in the lifecycle. */
  service: Service;
}

export interface RunsPorts extends RunnerPorts, AgentSources {
  /** Unset where the machine cannot be kept awake. */
  power?: Power;
  isOnProbation(): boolean;
}

export function createRuns(base: Base, ports: RunsPorts): Runs {
  const { agents, places, power, conversations } = ports;
  const values = base.settings(settings);
  const hooks = createRunHooks(base);
  const quota = new Quota(base, values);
  const runner = createRunner(base, { hooks, quota, settings: values }, ports);
  showUsage(base, quota, (key) => conversations().nameOf(key));
  offerAgents(base, hooks, values.SPOTTER_AGENT, ports);
  const { SPOTTER_KEEP_AWAKE: awake } = values;
  if (power && awake !== "off") keepAwake(base, power, awake === "mains");
  pruneLedger(base, ports.isOnProbation);
  return { ...runner, hooks, quota, places, agents, pluginCrashes: new Crashes(base.kernel) };
}
