import type { Agent, AgentPlugin } from "../core/ports/agent.ts";
import type { Log } from "../core/ports/log.ts";
import type { Environment } from "../core/ports/settings.ts";
import { foreignSignIns } from "./secrets.ts";

export interface AgentShelf {
  /** Opens it on first use. */
  agent(name: string): Promise<Agent>;
  addAgent(plugin: AgentPlugin): void;
}

export function shelveAgents(
  builtIn: AgentPlugin[],
  environment: Environment,
  log: Log,
): AgentShelf {
  const plugins = [...builtIn];
  const opened = new Map<string, Promise<Agent>>();
  async function open(plugin: AgentPlugin): Promise<Agent> {
    const agent = await plugin.open(environment, log);
    const blanks = foreignSignIns(plugin.name, environment, process.env);
    if (Object.keys(blanks).length === 0) return agent;
    return { ...agent, start: (spec) => agent.start({ ...spec, env: { ...blanks, ...spec.env } }) };
  }
  return {
    addAgent: (plugin) => void plugins.push(plugin),
    async agent(name): Promise<Agent> {
      const plugin = plugins.find((it) => it.name === name);
      if (!plugin) {
        const names = plugins.map((it) => it.name).join(", ");
        throw new Error(
          `No agent or profile is named "${name}". The agents are ${names}; profiles are in rules.json.`,
        );
      }
      const agent = opened.get(name) ?? open(plugin);
      opened.set(name, agent);
      agent.catch(() => opened.delete(name)); // The caller hears of it; the next one tries anew.
      return agent;
    },
  };
}
