// The triggers that the gateway would have, for commands that work without one.
import { loadPlugin } from "../../adapters/host/plugins/index.ts";
import { pluginSettings } from "../../adapters/host/plugins/settings.ts";
import { triggers } from "../../adapters/triggers/registry.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { readSettings } from "../../core/ports/settings.ts";
import type { TriggerPlugin } from "../../core/ports/trigger.ts";
import type { Context } from "../context.ts";

export async function allTriggers(context: Context): Promise<TriggerPlugin[]> {
  const { environment, home, warn } = context;
  const all = [...triggers];
  for (const source of readSettings(pluginSettings, environment).SPOTTER_PLUGINS) {
    context.hasPlugins = true;
    try {
      const { triggers: own = [] } = await loadPlugin(source, home);
      const twin = own.find(({ name }) => all.some((it) => it.name === name));
      if (twin) throw new Error(`There is already a trigger named "${twin.name}". Rename it.`);
      all.push(...own);
    } catch (error) {
      warn(`The plugin ${source} is left out. ${reasonOf(error)}`);
    }
  }
  return all;
}
