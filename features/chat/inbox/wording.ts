import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  aboutInbox: "Everything that needs you",
  aboutQuiet: "Hold all but urgent messages for a while",
  empty: "Nothing needs you.",
  verbs: {
    question: "Answer",
    failed: "Retry",
    task: "Show",
    held: "Status",
    undelivered: "Show",
    rules: "Rules",
  },
  clear: "Clear failures",
  more: (count: number) => `…and ${count} more.`,
  ago: (time: string) => `${time} ago`,
  failed: (title: string, cause: string) => `${title} failed: ${cause}`,
  held: (count: number, reason: string) =>
    `${count === 1 ? "1 run is" : `${count} runs are`} held (${reason})`,
  undelivered: (channel: string, text: string) => `Not delivered on ${channel}: ${text}`,
  gone: "That no longer needs you.",
  usage: "Write /inbox, or /inbox clear.",
  digest: (count: number) => `**While you were away: ${count} messages**`,
  open: (number: number) => `Open ${number}`,
  toReply: "Open one to reply to it.",
  quiet: (until: string, held: number) => `Quiet until ${until}. Messages waiting: ${held}.`,
  end: "End quiet now",
  notQuiet: "Messages arrive as they come. /quiet 2h holds them for two hours.",
  quietUsage: "Write how long, such as /quiet 2h or /quiet 45m, or /quiet off.",
};

const zh: typeof en = {
  aboutInbox: "所有需要你处理的事",
  aboutQuiet: "暂时只接收紧急消息",
  empty: "没有需要你处理的事。",
  verbs: {
    question: "回答",
    failed: "重试",
    task: "查看",
    held: "状态",
    undelivered: "查看",
    rules: "规则",
  },
  clear: "清除失败记录",
  more: (count) => `……还有 ${count} 项。`,
  ago: (time) => `${time} 前`,
  failed: (title, cause) => `${title} 失败：${cause}`,
  held: (count, reason) => `${count} 个运行被搁置（${reason}）`,
  undelivered: (channel, text) => `未能在 ${channel} 送达：${text}`,
  gone: "这件事已经不需要你处理了。",
  usage: "用法：/inbox，或 /inbox clear。",
  digest: (count) => `**你不在时有 ${count} 条消息**`,
  open: (number) => `打开 ${number}`,
  toReply: "打开某一条即可回复它。",
  quiet: (until, held) => `免打扰到 ${until}。等待中的消息：${held} 条。`,
  end: "现在结束免打扰",
  notQuiet: "消息会随时送达。/quiet 2h 可免打扰两小时。",
  quietUsage: "请写明时长，如 /quiet 2h、/quiet 45m，或 /quiet off。",
};

export const wording: Wording<typeof en> = { en, zh };
