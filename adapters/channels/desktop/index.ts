// The desktop's line in the registry. It only sends, so it admits nobody.
import type { ChannelPlugin } from "../../../core/ports/channel.ts";
import { readSettings } from "../../../core/ports/settings.ts";
import { settings } from "./settings.ts";

export const desktop: ChannelPlugin = {
  name: "desktop",
  settings,
  isConfigured: (environment) => readSettings(settings, environment).DESKTOP_NOTIFICATIONS,
  allowedUsers: () => [],
  open: async (environment) => (await import("./channel.ts")).openDesktop(environment),
};
