// DingTalk's line in the registry. Nothing heavy is loaded until the channel is opened.
import type { ChannelPlugin } from "../../../core/ports/channel.ts";
import { readSettings } from "../../../core/ports/settings.ts";
import { allOrNone } from "../credentials.ts";
import { service, settings } from "./settings.ts";

export const dingtalk: ChannelPlugin = {
  name: "dingtalk",
  title: service.en,
  settings,
  isConfigured: (environment) =>
    allOrNone(environment, ["DINGTALK_CLIENT_ID", "DINGTALK_CLIENT_SECRET"], {
      en: "the app's page in DingTalk's developer console",
      zh: "钉钉开发者后台的“凭证与基础信息”里",
    }),
  allowedUsers: (environment) => readSettings(settings, environment).DINGTALK_ALLOWED_USERS,
  open: async (environment, log) => (await import("./channel.ts")).openDingTalk(environment, log),
};
