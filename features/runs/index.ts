// Runs: the one runner, with its agents, quota and retention.
import type { Agent, AgentPlugin } from "../../core/ports/agent.ts";
import type { Places } from "../../core/ports/place.ts";
import type { RunHooks } from "./hooks.ts";
import type { Quota } from "./quota/index.ts";
import type { RunnerParts } from "./runner/index.ts";

export * from "./hooks.ts";

export interface Runs extends Omit<RunnerParts, "feature"> {
  hooks: RunHooks;
  quota: Quota;
  places: Places;
  /** Opens it on first use. */
  agent(name: string): Promise<Agent>;
  addAgent(plugin: AgentPlugin): void;
}
