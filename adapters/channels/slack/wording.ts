import { reasonsFrom } from "../../../core/ports/reason.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { creationLink } from "./manifest.ts";

const en = {
  guide: `Create the app with the link below. Under Install App, install it and copy the bot's token. Under Basic Information, generate an app-level token with the scope connections:write.\n${creationLink}`,
  commandNote: "Slack keeps the slash for itself, so write `!help` for /help, and so on.",
  source: "the app's page at api.slack.com/apps",
  badToken: (name: string, code: string) =>
    `Slack refused ${name} (${code}). Copy it again from the app's page at api.slack.com/apps.`,
  lacksScopes: (scopes: string) => `The Slack app lacks these scopes: ${scopes}.`,
  addScopes: "Add them on the app's page at api.slack.com/apps, and install it again.",
  answered: (code: string) => `Slack answered ${code}.`,
  invite: " Invite the app to the channel with /invite, or check the id.",
  oldThreads: (most: number) =>
    `Threads that began over ${most} messages back were not all searched for new replies.`,
  notHosted: "Slack does not hold this file itself. Upload it, or send a link to it.",
  signedIn: (name: string, team: string) => `Signed in as @${name} in ${team}.`,
};

const zh: typeof en = {
  guide: `用下面的链接创建应用。在 Install App 里安装它，并复制机器人令牌；再到 Basic Information 里生成一个带 connections:write 权限的应用级令牌。\n${creationLink}`,
  commandNote: "Slack 会拦截以斜杠开头的消息，所以 /help 请写成 `!help`，其他命令也一样。",
  source: " api.slack.com/apps 的应用页面",
  badToken: (name, code) =>
    `Slack 拒绝了 ${name}（${code}）。请从 api.slack.com/apps 的应用页面重新复制。`,
  lacksScopes: (scopes) => `Slack 应用缺少这些权限：${scopes}。`,
  addScopes: "请在 api.slack.com/apps 的应用页面添加，然后重新安装应用。",
  answered: (code) => `Slack 返回了 ${code}。`,
  invite: "请用 /invite 把应用加入频道，或检查 ID。",
  oldThreads: (most) => `${most} 条消息之前开始的消息列，没有全部检查新回复。`,
  notHosted: "这个文件不在 Slack 上。请直接上传，或改发链接。",
  signedIn: (name, team) => `已登录为 ${team} 的 @${name}。`,
};

export const wording: Wording<typeof en> = { en, zh };
export const because = reasonsFrom(wording);
