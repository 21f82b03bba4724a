import { setting } from "../../../core/ports/settings.ts";

export const service = { en: "DingTalk", zh: "钉钉" };

export const settings = {
  DINGTALK_CLIENT_ID: setting.text("The DingTalk app's Client ID (AppKey)."),
  DINGTALK_CLIENT_SECRET: setting.secret("The DingTalk app's Client Secret (AppSecret)."),
  DINGTALK_ALLOWED_USERS: setting.list("User ids that may use the robot. The first is an owner."),
  DINGTALK_API_ROOT: setting.url("Another server in place of both of DingTalk's API hosts."),
  DINGTALK_PROXY: setting.proxy("A proxy for DingTalk alone, or none."),
};
