import type { AgentPlugin } from "../../core/ports/agent.ts";
import { acp } from "./acp/index.ts";
import { claude } from "./claude/index.ts";
import { codex } from "./codex/index.ts";
import { command } from "./command/index.ts";

export const agentPlugins: AgentPlugin[] = [claude, codex, acp, command];
