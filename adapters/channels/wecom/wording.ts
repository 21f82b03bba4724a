import { reasonsFrom } from "../../../core/ports/reason.ts";
import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  takenOver:
    "Another program has connected as this WeCom robot. Stop it, or give each its own robot.",
  credentials: (code: string) =>
    `WeCom refused the credentials (${code}). Copy WECOM_BOT_ID and WECOM_SECRET again from the robot's API settings.`,
  down: "the connection is down",
  notTaken: (cause: string) => `WeCom did not take the message (${cause}).`,
  writeFirst: " Write to the robot in that chat first.",
  tooSmall: (file: string, bytes: number) => `${file} is under WeCom's minimum of ${bytes} bytes.`,
  expired: "WeCom's link to this file is no longer valid. Send it again.",
  connected: "The robot is connected.",
  notTried: "The credentials were not tried: that would cut off a running gateway.",
  seeStatus: "See spotter status.",
};

const zh: typeof en = {
  takenOver: "另一个程序以这个企业微信机器人的身份连上了。请停掉它，或各用一个机器人。",
  credentials: (code) =>
    `企业微信拒绝了凭证（${code}）。请从机器人的 API 设置里重新复制 WECOM_BOT_ID 和 WECOM_SECRET。`,
  down: "连接已断开",
  notTaken: (cause) => `企业微信没有接收这条消息（${cause}）。`,
  writeFirst: "请先在那个会话里给机器人发一条消息。",
  tooSmall: (file, bytes) => `${file} 小于企业微信要求的 ${bytes} 字节。`,
  expired: "企业微信给出的文件链接已失效。请重新发送。",
  connected: "机器人已连接。",
  notTried: "没有验证凭证：验证会挤掉正在运行的网关。",
  seeStatus: "请查看 spotter status。",
};

export const wording: Wording<typeof en> = { en, zh };
export const because = reasonsFrom(wording);
