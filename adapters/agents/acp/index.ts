import type { AgentPlugin } from "../../../core/ports/agent.ts";
import { agentSettings } from "../settings.ts";

export const acp: AgentPlugin = {
  name: "acp",
  settings: agentSettings,
  open: async (environment) => (await import("./agent.ts")).openAcp(environment),
};
