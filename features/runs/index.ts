// Runs: the one runner, with its agents, quota and retention.
import type { Agent, AgentPlugin } from "../../core/ports/agent.ts";
import type { Places } from "../../core/ports/place.ts";
import type { RunHooks } from "./hooks.ts";
import type { Quota } from "./quota/index.ts";
import type { RunnerParts } from "./runner/index.ts";

export * from "./hooks.ts";
export { ownTurn, unprompted, urgent } from "./marks.ts";
export { formatDollars, type Quota, type UsageReport } from "./quota/index.ts";
export {
  type Always,
  answerText,
  type Controls,
  innermost,
  isDestructive,
  loneCommand,
  type Profiles,
  type Progress,
  programOf,
  quote,
  RUN_QUESTION,
  SESSIONS,
  type Sessions,
  type Setup,
  titleOf,
} from "./runner/index.ts";

export interface Runs extends Omit<RunnerParts, "feature"> {
  hooks: RunHooks;
  quota: Quota;
  places: Places;
  /** Opens it on first use. */
  agent(name: string): Promise<Agent>;
  addAgent(plugin: AgentPlugin): void;
}
