import { reasonsFrom } from "../../../core/ports/reason.ts";
import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  guide:
    "Create an application at https://discord.com/developers/applications. On its Bot page, turn on Message Content Intent, press Reset Token and copy the token.",
  source: "the Bot page of Discord's developer portal",
  badToken:
    "Discord refused the token. Reset it on the Bot page of the developer portal, and copy it into DISCORD_BOT_TOKEN.",
  answered: (code: string, words: string) => `Discord answered ${code}: ${words}.`,
  shareServer: " The person must share a server with the bot, and allow direct messages there.",
  allowChannel: " Let the bot view that channel, read its history, and send messages and files.",
  fileGone: "The file is no longer on Discord. Send it again.",
  hiddenReply: "a reply that Discord hides from the bot (mention the bot in it)",
  signedIn: (name: string) => `Signed in as @${name}.`,
  noServer: "The bot is in no server, so nobody can write to it.",
  invite: (link: string) => `Add it to a server of yours: ${link}`,
  noContent: "In a server, the bot can read only the messages that mention it, and no quotes.",
  allowContent: "Turn on Message Content Intent on the Bot page of the developer portal.",
};

const zh: typeof en = {
  guide:
    "在 https://discord.com/developers/applications 创建应用。在它的 Bot 页面打开 Message Content Intent，点 Reset Token 并复制令牌。",
  source: " Discord 开发者后台的 Bot 页面",
  badToken: "Discord 拒绝了令牌。请在开发者后台的 Bot 页面重置，并复制到 DISCORD_BOT_TOKEN。",
  answered: (code, words) => `Discord 返回了 ${code}：${words}。`,
  shareServer: "对方需要和机器人在同一个服务器里，并允许该服务器的私信。",
  allowChannel: "请允许机器人查看该频道、读取历史消息，以及发送消息和文件。",
  fileGone: "这个文件已不在 Discord 上。请重新发送。",
  hiddenReply: "一条 Discord 不让机器人读取的回复（请在回复里 @机器人）",
  signedIn: (name) => `已登录为 @${name}。`,
  noServer: "机器人不在任何服务器里，所以没有人能给它发消息。",
  invite: (link) => `把它加入你的服务器：${link}`,
  noContent: "在服务器里，机器人只能读到 @它 的消息，也读不到引用。",
  allowContent: "请在开发者后台的 Bot 页面打开 Message Content Intent。",
};

export const wording: Wording<typeof en> = { en, zh };
export const because = reasonsFrom(wording);
