import type { AgentPlugin } from "../../../core/ports/agent.ts";
import { agentSettings } from "../settings.ts";

export const command: AgentPlugin = {
  name: "command",
  settings: agentSettings,
  open: async (environment) => (await import("./agent.ts")).openCommand(environment),
};
