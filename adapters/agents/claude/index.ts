import type { AgentPlugin } from "../../../core/ports/agent.ts";
import { settings } from "./settings.ts";

export const claude: AgentPlugin = {
  name: "claude",
  settings,
  open: async (environment, log) => (await import("./agent.ts")).openClaude(environment, log),
};
