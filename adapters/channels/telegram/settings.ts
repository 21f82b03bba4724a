import { setting } from "../../../core/ports/settings.ts";

export const service = { en: "Telegram", zh: " Telegram " };

export const settings = {
  TELEGRAM_BOT_TOKEN: {
    ...setting.secret("The bot's token, from @BotFather."),
    expects: "the token from @BotFather: digits, a colon, then letters and digits",
    expectsZh: "@BotFather 给的令牌，即数字、冒号，再加字母和数字",
    parse: (text: string): string | undefined => (/^\d+:[\w-]+$/.test(text) ? text : undefined),
  },
  TELEGRAM_API_ROOT: setting.url("Another Bot API server.", "https://api.telegram.org"),
  TELEGRAM_ALLOWED_USERS: setting.list("Who may use the bot. The first is an owner.", {
    pattern: /^\d+$/,
    expects: "numeric user ids (not @names)",
    expectsZh: "数字形式的用户 ID（不是 @用户名）",
  }),
  TELEGRAM_PROXY: setting.proxy("A proxy for Telegram alone, or none."),
};
