import { type Setting, setting } from "../../../core/ports/settings.ts";

export const service = { en: "Slack", zh: " Slack " };

/** The two tokens are easily swapped, and their prefixes tell them apart. */
function token(about: string, prefix: string): Setting<string | undefined> {
  return {
    ...setting.secret(about),
    expects: `the token that starts with ${prefix}`,
    expectsZh: `以 ${prefix} 开头的令牌`,
    parse: (text) => (text.startsWith(prefix) && /^[\w-]+$/.test(text) ? text : undefined),
  };
}

export const settings = {
  SLACK_BOT_TOKEN: token("The Bot User OAuth Token, from Install App.", "xoxb-"),
  SLACK_APP_TOKEN: token("An app-level token with connections:write.", "xapp-"),
  SLACK_ALLOWED_USERS: setting.list("Who may use the app. The first is an owner.", {
    pattern: /^[UW][A-Z\d]+$/,
    expects: "member ids such as U012AB3CD (not @names)",
    expectsZh: "成员 ID，如 U012AB3CD（不是 @名字）",
  }),
  SLACK_API_ROOT: setting.url("The address of Slack's Web API.", "https://slack.com/api"),
  SLACK_PROXY: setting.proxy("A proxy for Slack alone, or none."),
};
