// WeCom's line in the registry. Nothing heavy is loaded until the channel is opened.
import type { ChannelPlugin } from "../../../core/ports/channel.ts";
import { readSettings } from "../../../core/ports/settings.ts";
import { allOrNone } from "../credentials.ts";
import { service, settings } from "./settings.ts";

export const wecom: ChannelPlugin = {
  name: "wecom",
  title: service.en,
  settings,
  isConfigured: (environment) =>
    allOrNone(environment, ["WECOM_BOT_ID", "WECOM_SECRET"], {
      en: "the robot's API settings in WeCom",
      zh: "企业微信机器人的 API 设置里",
    }),
  allowedUsers: (environment) => readSettings(settings, environment).WECOM_ALLOWED_USERS,
  open: async (environment, log) => (await import("./channel.ts")).openWeCom(environment, log),
};
