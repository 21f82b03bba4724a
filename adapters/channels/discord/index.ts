// Discord's line in the registry. Nothing heavy is loaded until the channel is opened.
import type { ChannelPlugin } from "../../../core/ports/channel.ts";
import { readSettings } from "../../../core/ports/settings.ts";
import { translated } from "../../../core/ports/wording.ts";
import { allOrNone } from "../credentials.ts";
import { service, settings } from "./settings.ts";
import { wording } from "./wording.ts";

export const discord: ChannelPlugin = {
  name: "discord",
  title: service.en,
  guide: translated(wording, "guide"),
  settings,
  isConfigured(environment) {
    const users = environment.DISCORD_ALLOWED_USERS?.trim() ? ["DISCORD_ALLOWED_USERS"] : [];
    return allOrNone(environment, ["DISCORD_BOT_TOKEN", ...users], translated(wording, "source"));
  },
  allowedUsers: (environment) => readSettings(settings, environment).DISCORD_ALLOWED_USERS,
  open: async (environment, log) => (await import("./channel.ts")).openDiscord(environment, log),
};
