import { agentPlugins } from "../adapters/agents/registry.ts";
import { pluginSettings } from "../adapters/host/plugins/settings.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { agents, plugins } from "../features/runs/agents/index.ts";
import { settings as runnerSettings } from "../features/runs/runner/settings.ts";
import type { Core } from "./core.ts";

export const settings = pluginSettings;

export async function wire(core: Core): Promise<Feature[]> {
  const { kernel, people, conversations, environment } = core;
  const { SPOTTER_PLUGINS: sources } = readSettings(settings, environment);
  const states =
    sources.length > 0 ? await (await import("./plugins.ts")).addPlugins(core, sources) : [];
  return [
    plugins({ kernel, people, states }),
    agents({
      conversations,
      usual: readSettings(runnerSettings, environment).SPOTTER_AGENT,
      names: [...agentPlugins.map(({ name }) => name), ...states.flatMap((it) => it.agents)],
      profiles: () => Object.assign({}, ...core.runs.hooks.profiles.collect()),
      agent: (name) => core.agent(name),
      problems: states.filter((it) => it.problem),
    }),
  ];
}
