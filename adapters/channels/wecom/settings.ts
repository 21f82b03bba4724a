import { setting } from "../../../core/ports/settings.ts";

export const service = { en: "WeCom", zh: "企业微信" };

export const settings = {
  WECOM_BOT_ID: setting.text("The WeCom smart robot's Bot ID."),
  WECOM_SECRET: setting.secret("The WeCom smart robot's long-connection Secret."),
  WECOM_ALLOWED_USERS: setting.list("User ids that may use the robot. The first is an owner."),
  WECOM_URL: {
    about: "The long connection's address, for a private deployment.",
    expects: "a wss:// address",
    expectsZh: "wss:// 地址",
    fallback: "wss://openws.work.weixin.qq.com",
    parse: (text: string): string | undefined =>
      /^wss?:\/\//.test(text) && URL.canParse(text) ? text : undefined,
  },
  WECOM_PROXY: setting.proxy("A proxy for WeCom alone, or none."),
};
