// Adds what the plugins bring. One that fails is left out and reported; the others go on.
import type { Base } from "../../../core/domain/index.ts";
import type { Agents } from "../../../core/ports/agent.ts";
import type { Channel } from "../../../core/ports/channel.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Additions, PluginCrashes, PluginState } from "../../../core/ports/plugin.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { triggers } from "../../triggers/registry.ts";
import { fileOf, inTime, isInStack, loadPlugin } from "./index.ts";
import { pluginSettings } from "./settings.ts";

interface PluginHost {
  /** Every setting, secrets included. */
  environment: Environment;
  agents: Agents;
  channels: { add(channel: Channel, allowedUsers: string[]): void; health(): object };
  crashes: PluginCrashes;
}

const CHANNEL_METHODS = ["start", "stop", "directChat", "split", "send"] as const;

/** Call it once the built-in channels have their names, and before the rules are read. */
export async function addPlugins(base: Base, host: PluginHost): Promise<PluginState[]> {
  const { crashes } = host;
  const { SPOTTER_PLUGINS: sources } = base.settings(pluginSettings);
  if (sources.length > 0) blameCrashes(base, sources, crashes);
  const loading = sources.map(async (source) => {
    const crash = crashes.untold(source);
    if (!crash?.isRepeat) return loadPlugin(source, base.home);
    const blame = crash.isCertain ? "It crashed" : "It may be what crashed";
    throw new Error(`${blame} Spotter twice within ten minutes: ${crash.cause}`);
  });
  await Promise.allSettled(loading);
  const states: PluginState[] = [];
  for (const [index, source] of sources.entries()) {
    const state: PluginState = { source, file: fileOf(source, base.home), agents: [] };
    try {
      const agents = [...host.agents.builtIn, ...states.flatMap((it) => it.agents)];
      const additions = (await loading[index]) ?? {};
      await add(base, host, additions, agents);
      state.agents = additions.agents?.map(({ name }) => name) ?? [];
    } catch (error) {
      state.problem = base.secrets.mask(reasonOf(error));
      base.log.error("A plugin is not in use", { source, error: state.problem });
    }
    states.push(state);
  }
  return states;
}

/** Notes, as the gateway dies of an uncaught error, which plugins it may have come from. */
function blameCrashes(
  { home, secrets, log }: Base,
  sources: string[],
  crashes: PluginCrashes,
): void {
  let uncaught: { error: unknown } | undefined;
  const note = (error: unknown): void => {
    uncaught = { error };
    setImmediate(() => (uncaught = undefined)); // The gateway has survived it.
  };
  process.prependListener("uncaughtException", note).prependListener("unhandledRejection", note);
  process.on("exit", () => {
    if (!uncaught) return;
    const stack = String(Object(uncaught.error).stack);
    const named = sources.filter((source) => isInStack(stack, source, home));
    const isOurs = stack.includes(new URL(".", import.meta.url).href);
    try {
      for (const source of named.length > 0 || isOurs ? named : sources) {
        crashes.record(source, secrets.mask(reasonOf(uncaught.error)), named.length > 0);
      }
    } catch (error) {
      log.error("A plugin's crash could not be recorded", { error: reasonOf(error) });
    }
  });
}

async function add(
  base: Base,
  host: PluginHost,
  additions: Additions,
  agentNames: string[],
): Promise<void> {
  const { channels = [], agents = [], triggers: ownTriggers = [] } = additions;
  const { environment } = host;
  const declared = Object.assign({}, ...[...channels, ...agents].map((it) => it.settings));
  for (const name of Object.keys(declared).filter((it) => declared[it].secret)) {
    base.secrets.add(environment[name] ?? "");
    delete base.childEnvironment[name];
  }
  base.settings(declared);
  const configured = channels.filter((it) => it.isConfigured(environment));
  refuseTaken("an agent", agents, agentNames);
  refuseTaken("a channel", configured, Object.keys(host.channels.health()));
  refuseTaken(
    "a trigger",
    ownTriggers,
    triggers.map(({ name }) => name),
  );

  for (const plugin of configured) {
    const channel = await inTime(plugin.open(environment, base.log));
    if (channel?.name !== plugin.name) {
      throw new Error(`Its open() must give a channel with the name "${plugin.name}".`);
    }
    const lacking = CHANNEL_METHODS.filter((name) => typeof channel[name] !== "function");
    if (lacking.length > 0) throw new Error(`Its channel lacks ${lacking.join(", ")}.`);
    host.channels.add(channel, plugin.allowedUsers(environment));
  }
  for (const plugin of agents) host.agents.add(plugin);
  triggers.push(...ownTriggers);
}

function refuseTaken(kind: string, parts: { name: string }[], taken: string[]): void {
  const twin = parts.find(({ name }) => taken.includes(name));
  if (twin) throw new Error(`There is already ${kind} named "${twin.name}". Rename it.`);
}
