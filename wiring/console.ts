import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { ConsoleChannel } from "../adapters/channels/console/index.ts";
import { CONSOLE } from "../core/ports/console.ts";
import type { Feature } from "../core/ports/feature.ts";
import { readSettings } from "../core/ports/settings.ts";
import { settings as fileSettings } from "../features/chat/files/index.ts";
import { createConsole, settings } from "../features/console/web/index.ts";
import type { Core } from "./core.ts";

export { settings };

export function wire(core: Core): Feature[] {
  const { kernel, people, language, timezone, mask, addSecret, request } = core;
  const chosen = readSettings({ ...settings, ...fileSettings }, core.environment);
  const chat = new ConsoleChannel(join(core.home.state, CONSOLE), chosen.SPOTTER_KEEP_FILES);
  core.addChannel(chat);
  return [
    createConsole({
      actions: core.base.actions,
      ...{ kernel, people, language, timezone, mask, addSecret, request, chat },
      outerUrl: chosen.SPOTTER_CONSOLE_URL,
      // The build puts the page beside the bundles.
      pageFolder: fileURLToPath(new URL("console", import.meta.url)),
    }),
  ];
}
