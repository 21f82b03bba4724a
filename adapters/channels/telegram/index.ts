// Telegram's line in the registry. Nothing heavy is loaded until the channel is opened.
import type { ChannelPlugin } from "../../../core/ports/channel.ts";
import { readSettings, SettingsError } from "../../../core/ports/settings.ts";
import { translated } from "../../../core/ports/wording.ts";
import { service, settings } from "./settings.ts";
import { wording } from "./wording.ts";

export const telegram: ChannelPlugin = {
  name: "telegram",
  title: service.en,
  guide: translated(wording, "guide"),
  settings,
  isConfigured(environment) {
    const values = readSettings(settings, environment);
    if (!values.TELEGRAM_BOT_TOKEN && values.TELEGRAM_ALLOWED_USERS.length > 0) {
      throw new SettingsError({
        reason:
          "TELEGRAM_ALLOWED_USERS is set, but TELEGRAM_BOT_TOKEN is not. Copy it from @BotFather.",
        reasonZh:
          "设置了 TELEGRAM_ALLOWED_USERS，但没有设置 TELEGRAM_BOT_TOKEN。请从 @BotFather 复制。",
      });
    }
    return values.TELEGRAM_BOT_TOKEN !== undefined;
  },
  allowedUsers: (environment) => readSettings(settings, environment).TELEGRAM_ALLOWED_USERS,
  async open(environment, log) {
    const { openTelegram } = await import("./channel.ts");
    return openTelegram(environment, log);
  },
};
