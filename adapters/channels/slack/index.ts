// Slack's line in the registry. Nothing heavy is loaded until the channel is opened.
import type { ChannelPlugin } from "../../../core/ports/channel.ts";
import { readSettings } from "../../../core/ports/settings.ts";
import { translated } from "../../../core/ports/wording.ts";
import { allOrNone } from "../credentials.ts";
import { service, settings } from "./settings.ts";
import { wording } from "./wording.ts";

export const slack: ChannelPlugin = {
  name: "slack",
  title: service.en,
  guide: translated(wording, "guide"),
  settings,
  isConfigured: (environment) =>
    allOrNone(environment, ["SLACK_BOT_TOKEN", "SLACK_APP_TOKEN"], translated(wording, "source")),
  allowedUsers: (environment) => readSettings(settings, environment).SLACK_ALLOWED_USERS,
  open: async (environment, log) => (await import("./channel.ts")).openSlack(environment, log),
};
