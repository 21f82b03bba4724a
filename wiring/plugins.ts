// Adds what the plugins bring. One that fails is left out and reported; the others go on.
import { agentPlugins } from "../adapters/agents/registry.ts";
import { fileOf, inTime, isInStack, loadPlugin } from "../adapters/host/plugins/index.ts";
import { triggers } from "../adapters/triggers/registry.ts";
import { reasonOf } from "../core/ports/log.ts";
import type { Additions } from "../core/ports/plugin.ts";
import { readSettings } from "../core/ports/settings.ts";
import { Crashes, type PluginState } from "../features/runs/agents/index.ts";
import type { Core } from "./core.ts";

const CHANNEL_METHODS = ["start", "stop", "directChat", "split", "send"] as const;

export async function addPlugins(core: Core, sources: string[]): Promise<PluginState[]> {
  const crashes = new Crashes(core.kernel);
  blameCrashes(core, sources, crashes);
  const loading = sources.map(async (source) => {
    const crash = crashes.untold(source);
    if (!crash?.isRepeat) return loadPlugin(source, core.home);
    const blame = crash.isCertain ? "It crashed" : "It may be what crashed";
    throw new Error(`${blame} Spotter twice within ten minutes: ${crash.cause}`);
  });
  await Promise.allSettled(loading);
  const states: PluginState[] = [];
  for (const [index, source] of sources.entries()) {
    const state: PluginState = { source, file: fileOf(source, core.home), agents: [] };
    try {
      const agents = [...agentPlugins.map((it) => it.name), ...states.flatMap((it) => it.agents)];
      const additions = (await loading[index]) ?? {};
      await add(core, additions, agents);
      state.agents = additions.agents?.map(({ name }) => name) ?? [];
    } catch (error) {
      state.problem = core.mask(reasonOf(error));
      core.log.error("A plugin is not in use", { source, error: state.problem });
    }
    states.push(state);
  }
  return states;
}

/** Notes, as the gateway dies of an uncaught error, which plugins it may have come from. */
function blameCrashes({ home, mask, log }: Core, sources: string[], crashes: Crashes): void {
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
        crashes.record(source, mask(reasonOf(uncaught.error)), named.length > 0);
      }
    } catch (error) {
      log.error("A plugin's crash could not be recorded", { error: reasonOf(error) });
    }
  });
}

async function add(core: Core, additions: Additions, agentNames: string[]): Promise<void> {
  const { channels = [], agents = [], triggers: ownTriggers = [] } = additions;
  const { environment } = core;
  const declared = Object.assign({}, ...[...channels, ...agents].map((it) => it.settings));
  for (const name of Object.keys(declared).filter((it) => declared[it].secret)) {
    core.addSecret(environment[name] ?? "");
    delete core.childEnvironment[name];
  }
  readSettings(declared, environment);
  const configured = channels.filter((it) => it.isConfigured(environment));
  refuseTaken("an agent", agents, agentNames);
  refuseTaken("a channel", configured, Object.keys(core.health()));
  refuseTaken(
    "a trigger",
    ownTriggers,
    triggers.map(({ name }) => name),
  );

  for (const plugin of configured) {
    const channel = await inTime(plugin.open(environment, core.log));
    if (channel?.name !== plugin.name) {
      throw new Error(`Its open() must give a channel with the name "${plugin.name}".`);
    }
    const lacking = CHANNEL_METHODS.filter((name) => typeof channel[name] !== "function");
    if (lacking.length > 0) throw new Error(`Its channel lacks ${lacking.join(", ")}.`);
    core.addChannel(channel, plugin.allowedUsers(environment));
  }
  for (const plugin of agents) core.addAgent(plugin);
  triggers.push(...ownTriggers);
}

function refuseTaken(kind: string, parts: { name: string }[], taken: string[]): void {
  const twin = parts.find(({ name }) => taken.includes(name));
  if (twin) throw new Error(`There is already ${kind} named "${twin.name}". Rename it.`);
}
