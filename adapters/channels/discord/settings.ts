import { setting } from "../../../core/ports/settings.ts";

export const service = { en: "Discord", zh: " Discord " };

export const settings = {
  DISCORD_BOT_TOKEN: {
    ...setting.secret("The bot's token, from the Bot page of Discord's developer portal."),
    expects: "the bot's token, which has three parts between dots (not the client secret)",
    expectsZh: "机器人的令牌，由点号分成三段（不是 client secret）",
    parse: (text: string): string | undefined =>
      /^(?:Bot )?([\w-]+(?:\.[\w-]+){2})$/.exec(text)?.[1],
  },
  DISCORD_ALLOWED_USERS: setting.list("Who may use the bot. The first is an owner.", {
    pattern: /^\d+$/,
    expects: "numeric user ids (not @names)",
    expectsZh: "数字形式的用户 ID（不是 @用户名）",
  }),
  DISCORD_API_ROOT: setting.url("The address of Discord's API.", "https://discord.com/api"),
  DISCORD_PROXY: setting.proxy("A proxy for Discord alone, or none."),
};
