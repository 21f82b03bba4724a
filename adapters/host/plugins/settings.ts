import type { Setting } from "../../../core/ports/settings.ts";

const SPOTTER_PLUGINS: Setting<string[]> = {
  about: "Plugins to load: npm packages that are installed in the home, or paths of files.",
  expects: "packages or paths, separated by commas",
  expectsZh: "包名或路径，用逗号分隔",
  fallback: [],
  // Not at spaces, which a path may hold.
  parse: (text) => [...new Set(text.split(/[,;，；、]/).flatMap((it) => it.trim() || []))],
};

export const pluginSettings = { SPOTTER_PLUGINS };
