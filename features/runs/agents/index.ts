// Which agents, profiles and plugins there are, and which agent a conversation talks to.
import type { Base } from "../../../core/domain/index.ts";
import type { Agents } from "../../../core/ports/agent.ts";
import type { Conversations } from "../../../core/ports/people.ts";
import type { PluginState } from "../../../core/ports/plugin.ts";
import type { RunHooks } from "../hooks.ts";
import { type Choosable, listChoices } from "./choices.ts";
import { addAgentCommand } from "./command.ts";
import { brokenAmong, watchPlugins } from "./plugins.ts";

export interface AgentSources {
  agents: Agents;
  /** Complete by the time that anything starts. */
  plugins(): PluginState[];
  conversations(): Conversations;
}

export function offerAgents(
  base: Base,
  hooks: RunHooks,
  usual: string,
  { agents, plugins, conversations }: AgentSources,
): void {
  const choosable = (): Choosable => ({
    usual,
    names: [...agents.builtIn, ...plugins().flatMap((it) => it.agents)],
    profiles: Object.assign({}, ...hooks.profiles.collect()),
    agent: agents.open,
  });
  watchPlugins(base, hooks, plugins);
  addAgentCommand(base, choosable, conversations);
  base.actions.add({
    name: "agents.list",
    who: ["owner", "owner's run"],
    socket: true,
    run: async () => ({
      agents: await listChoices(choosable()),
      brokenPlugins: brokenAmong(plugins()),
    }),
  });
}
