import type { AgentPlugin } from "../../../core/ports/agent.ts";
import { settings } from "./settings.ts";

export const codex: AgentPlugin = {
  name: "codex",
  settings,
  open: async (environment, log) => (await import("./agent.ts")).openCodex(environment, log),
};
