// Feishu and Lark. Nothing heavy is loaded until the channel is opened.
import type { ChannelPlugin } from "../../../core/ports/channel.ts";
import { type Environment, readSettings, SettingsError } from "../../../core/ports/settings.ts";
import type { App } from "./api.ts";
import { settings } from "./settings.ts";

function readApp(environment: Environment): App {
  const values = readSettings(settings, environment);
  const { FEISHU_APP_ID: id, FEISHU_APP_SECRET: secret } = values;
  if (!id || !secret) {
    const name = id ? "FEISHU_APP_SECRET" : "FEISHU_APP_ID";
    throw new SettingsError({
      reason:
        `${name} is not set. Copy it from Credentials & Basic ` +
        "Info in Feishu's developer console, or run `spotter setup`.",
      reasonZh: `没有设置 ${name}。请从飞书开发者后台的“凭证与基础信息”里复制，或运行 \`spotter setup\`。`,
    });
  }
  const { FEISHU_DOMAIN: origin, FEISHU_PROXY: proxy, FEISHU_LIVE_CALLS: liveCalls } = values;
  return { id, secret, origin, proxy, liveCalls };
}

export const feishu: ChannelPlugin = {
  name: "feishu",
  title: "Feishu / Lark",
  settings,
  isConfigured(environment) {
    const given = environment.FEISHU_APP_ID?.trim() || environment.FEISHU_APP_SECRET?.trim();
    return Boolean(given && readApp(environment));
  },
  allowedUsers: (environment) => readSettings(settings, environment).FEISHU_ALLOWED_USERS,
  async open(environment, log) {
    const app = readApp(environment);
    const { openFeishu } = await import("./channel.ts");
    return openFeishu(app, environment, log);
  },
};
