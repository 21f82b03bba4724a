import { reasonsFrom } from "../../../core/ports/reason.ts";
import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  answered: (code: string | number, words: string) => `DingTalk answered ${code}: ${words}`,
  credentials:
    "the app's credentials are refused. Copy DINGTALK_CLIENT_ID and DINGTALK_CLIENT_SECRET again from the app's page.",
  tooMany: "too many messages.",
  unknownUser: (user: string) => `user ${user} is unknown, or outside the app's visible range.`,
  grant: " Grant the app qyapi_robot_sendmsg.",
  cut: "The connection to DingTalk keeps being cut.",
  accepted: "The app's credentials work.",
};

const zh: typeof en = {
  answered: (code, words) => `钉钉返回了 ${code}：${words}`,
  credentials:
    "应用凭证被拒绝。请从应用页面重新复制 DINGTALK_CLIENT_ID 和 DINGTALK_CLIENT_SECRET。",
  tooMany: "消息过多。",
  unknownUser: (user) => `用户 ${user} 不存在，或不在应用的可见范围内。`,
  grant: " 请为应用开通 qyapi_robot_sendmsg 权限。",
  cut: "与钉钉的连接反复中断。",
  accepted: "应用凭证有效。",
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
export const because = reasonsFrom(wording);
