// Every setting that there is, by the part that declares it.

import { closest, distance } from "fastest-levenshtein";
import { agentPlugins } from "../adapters/agents/registry.ts";
import { channelPlugins } from "../adapters/channels/registry.ts";
import { settings as browser } from "../adapters/host/browser/settings.ts";
import { settings as basics } from "../adapters/host/home/settings.ts";
import { pluginSettings } from "../adapters/host/plugins/settings.ts";
import { settings as speech } from "../adapters/speech/index.ts";
import { type Declarations, type Environment, readSettings } from "../core/ports/settings.ts";
import { settings as automation } from "../features/automation/index.ts";
import { settingGroups as chat } from "../features/chat/index.ts";
import { settings as webConsole } from "../features/console/index.ts";
import { settingGroups as projects } from "../features/projects/index.ts";
import { settingGroups as runs } from "../features/runs/index.ts";
import { settings as self } from "../features/self/index.ts";
import { settings as skills } from "../features/skills/index.ts";

export const settingGroups: [name: string, Declarations][] = [
  ["basics", basics],
  ...Object.entries(runs),
  ...Object.entries(chat),
  ["media", speech],
  ...[...channelPlugins, ...agentPlugins].map((it): [string, Declarations] => [
    it.name,
    it.settings,
  ]),
  ["agents", pluginSettings],
  ...Object.entries(projects),
  ["projects", browser],
  ["automation", automation],
  ["skills", skills],
  ["self", self],
  ["console", webConsole],
];

export const allSettings: Declarations = Object.assign(
  {},
  ...settingGroups.map(([, group]) => group),
);

/** Throws a SettingsError that names each bad setting and its fix. */
export async function validateSettings(environment: Environment): Promise<void> {
  readSettings(allSettings, environment);
  for (const plugin of channelPlugins) plugin.isConfigured(environment);
}

/** Names that look like a setting of Spotter's and are none, each with the one that it is near. */
export function misspeltSettings(
  environment: Environment,
  fromFiles: Environment,
): { name: string; meant?: string }[] {
  const known = Object.keys(allSettings);
  return Object.keys(environment).flatMap((name) => {
    if (known.includes(name)) return [];
    const upper = name.toUpperCase().replace(/[.-]/g, "_");
    const meant = closest(upper, known);
    if (distance(upper, meant) <= 2) return { name, meant };
    return upper.startsWith("SPOTTER") && name in fromFiles ? { name } : [];
  });
}
