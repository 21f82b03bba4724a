import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  inFile: (name: string) => `The whole text is in ${name}.`,
  byNumber: "Reply with a number.",
  typeYes: "Or reply yes or no.",
  typeAnswer: "Or type your answer.",
  withdrawn: "No answer is needed any more.",
  stop: "Stop",
  worked: (time: string) => `⏱ Worked for ${time}.`,
  progressOver: "⏱ This progress report has ended.",
  noChannel: (name: string) => `The channel ${name} is not set up.`,
  undelivered: (chat: string, reason: string, start: string) =>
    `📭 **A message could not be delivered** to ${chat}.\n${reason}\n\nIt begins: ${start}`,
  fatal: "Spotter went down twice while sending it.",
  setAside: (chat: string) =>
    `📭 **A message to ${chat} was set aside.** Spotter went down twice while sending it, the second time as plain text. It is kept.`,
  showHere: "Show it here",
  tryAgain: "Try again",
  down: (channel: string, reason: string) => `📡 **${channel} is not working.** ${reason}`,
  failedLine: (count: number, reason: string) =>
    `📭 Undelivered messages: ${count}. ${reason} /resend tries again, /resend here shows them, /resend drop forgets them.`,
  waitingLine: (chat: string, time: string, reason: string) =>
    `📪 Messages to ${chat} have waited ${time}. ${reason}`,
  aboutResend: "Send undelivered messages again",
  noneFailed: "No message is undelivered.",
  dropped: (count: number) => `Undelivered messages forgotten: ${count}.`,
  resending: (count: number) => `Messages being sent again: ${count}.`,
};

const zh: typeof en = {
  inFile: (name) => `全文见 ${name}。`,
  byNumber: "请回复编号。",
  typeYes: "也可以回复“同意”或“拒绝”。",
  typeAnswer: "也可以直接输入答案。",
  withdrawn: "已无需回答。",
  stop: "停止",
  worked: (time) => `⏱ 处理了 ${time}。`,
  progressOver: "⏱ 这条进度已结束。",
  noChannel: (name) => `渠道 ${name} 未配置。`,
  undelivered: (chat, reason, start) =>
    `📭 **有一条消息无法送达** ${chat}。\n${reason}\n\n开头是：${start}`,
  fatal: "发送它时 Spotter 两次中断。",
  setAside: (chat) =>
    `📭 **发往 ${chat} 的一条消息已搁置。** 发送它时 Spotter 两次中断，第二次发的是纯文本。消息仍然保留。`,
  showHere: "在这里显示",
  tryAgain: "重试",
  down: (channel, reason) => `📡 **${channel} 无法使用。** ${reason}`,
  failedLine: (count, reason) =>
    `📭 ${count} 条消息未送达。${reason} /resend 重试，/resend here 在这里显示，/resend drop 放弃。`,
  waitingLine: (chat, time, reason) => `📪 发往 ${chat} 的消息已等待 ${time}。${reason}`,
  aboutResend: "重发未送达的消息",
  noneFailed: "没有未送达的消息。",
  dropped: (count) => `已放弃 ${count} 条未送达的消息。`,
  resending: (count) => `正在重发 ${count} 条消息。`,
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
