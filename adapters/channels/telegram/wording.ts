import { reasonsFrom } from "../../../core/ports/reason.ts";
import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  guide: "Open https://t.me/BotFather, send /newbot, and copy the token that it gives you.",
  unreachable: (cause: string) =>
    `Telegram cannot be reached (${cause}). Check the network, or set TELEGRAM_PROXY.`,
  badToken: (status: number) =>
    `Telegram refused the token (${status}). Copy it again from @BotFather into TELEGRAM_BOT_TOKEN.`,
  conflict:
    "Another program is reading this bot's messages (Telegram 409 conflict). Stop it, or give each its own bot.",
  answered: (status: number, words: string) => `Telegram answered ${status}: ${words}.`,
  pressStart: " Open the bot in Telegram and press Start, or add it to the group.",
  tooBig: "Telegram lets a bot download only 20 MB. Send a smaller file, or a link to it.",
  notLocal:
    "The server at TELEGRAM_API_ROOT does not hand out files. Start it with --local, and let Spotter read its folder under the same path.",
  keepsOneDay: "Telegram keeps messages for a bot for only 24 hours.",
  notStored: (cause: string) =>
    `Telegram's messages cannot be stored (${cause}). Telegram keeps them for 24 hours.`,
  signedIn: (name: string) => `Signed in as @${name}.`,
  privacy: " In groups it is sure to hear only commands and replies (@BotFather, /setprivacy).",
  webhook: "Another program gets this bot's messages by webhook, which Spotter will remove.",
  secondBot: "If that program is still needed, make a second bot with @BotFather.",
};

const zh: typeof en = {
  guide: "打开 https://t.me/BotFather，发送 /newbot，复制它给你的令牌。",
  unreachable: (cause) => `无法连接 Telegram（${cause}）。请检查网络，或设置 TELEGRAM_PROXY。`,
  badToken: (status) =>
    `Telegram 拒绝了令牌（${status}）。请从 @BotFather 重新复制到 TELEGRAM_BOT_TOKEN。`,
  conflict: "另一个程序正在读取这个机器人的消息（Telegram 409 冲突）。请停掉它，或各用一个机器人。",
  answered: (status, words) => `Telegram 返回了 ${status}：${words}。`,
  pressStart: "请在 Telegram 里打开机器人并点 Start，或把它加入群聊。",
  tooBig: "Telegram 只允许机器人下载 20 MB 以内的文件。请发小一些的，或改发链接。",
  notLocal:
    "TELEGRAM_API_ROOT 上的服务器不提供文件下载。请用 --local 启动它，并让 Spotter 能以相同路径读取它的目录。",
  keepsOneDay: "Telegram 只为机器人保留 24 小时的消息。",
  notStored: (cause) => `Telegram 的消息无法保存（${cause}）。Telegram 会保留它们 24 小时。`,
  signedIn: (name) => `已登录为 @${name}。`,
  privacy: "在群里，它只保证能收到命令和回复（@BotFather，/setprivacy）。",
  webhook: "另一个程序正通过 webhook 接收这个机器人的消息，Spotter 会移除这个 webhook。",
  secondBot: "如果还需要那个程序，请在 @BotFather 再建一个机器人。",
};

export const wording: Wording<typeof en> = { en, zh };
export const because = reasonsFrom(wording);
