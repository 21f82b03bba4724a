// The built-in agents and those that are added, each opened on first use.
import type { Agent, AgentPlugin, Agents } from "../../core/ports/agent.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Environment } from "../../core/ports/settings.ts";
import { agentPlugins } from "./registry.ts";
import { foreignSignIns } from "./sign-ins.ts";

export function createAgents(environment: Environment, log: Log): Agents {
  const plugins = [...agentPlugins];
  const opened = new Map<string, Promise<Agent>>();
  async function open(plugin: AgentPlugin): Promise<Agent> {
    const agent = await plugin.open(environment, log);
    const blanks = foreignSignIns(plugin.name, environment, process.env);
    if (Object.keys(blanks).length === 0) return agent;
    return { ...agent, start: (spec) => agent.start({ ...spec, env: { ...blanks, ...spec.env } }) };
  }
  return {
    builtIn: agentPlugins.map(({ name }) => name),
    add: (plugin) => void plugins.push(plugin),
    async open(name): Promise<Agent> {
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
