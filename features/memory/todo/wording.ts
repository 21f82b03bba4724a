import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "List, add, complete, move or remove to-dos",
  lists: ["Inbox", "Backlog"],
  usage: "/todo add TEXT · /todo done 2 · /todo due 2 friday · /todo snooze 2 · /todo remove 2",
  empty: "Nothing to do. Add something: /todo add call Ann tomorrow",
  hidden: (count: number) => `${count} more, snoozed or further down: /todo all`,
  due: (day: string, days: number) =>
    days < 0
      ? `**overdue** since ${day}`
      : (["**due today**", `due tomorrow, ${day}`][days] ?? `due ${day}`),
  takes: (minutes: number) => (minutes % 60 ? `${minutes} min` : `${minutes / 60} h`),
  sleeps: (day: string) => `snoozed until ${day}`,
  unclear: (typed: string) => `⚠ ${typed} is no single day; write YYYY-MM-DD`,
  boxless: (place: string, more: number) =>
    `⚠ Not listed, for want of a \`[ ]\` box: ${place}${more > 0 ? ` and ${more} more` : ""}.`,
  added: (todo: string) => `Added: ${todo}`,
  done: (titles: string) => `Done: ${titles}`,
  reopened: (titles: string) => `Open again: ${titles}`,
  snoozed: (titles: string, day: string) => `Snoozed until ${day}: ${titles}`,
  moved: (titles: string, day: string) => `Due ${day}: ${titles}`,
  undated: (titles: string) => `No longer has a date: ${titles}`,
  removed: (titles: string) => `Removed: ${titles}`,
  notText: (path: string) => `⚠ ${path} is not saved as UTF-8. Send /workspace convert to read it.`,
  undo: "Undo",
  addWhat: "Say what to add, such as: /todo add call Ann tomorrow",
  refused:
    "Not added: it holds a secret, an order to the agent or invisible characters. Reword it.",
  unreadable: (path: string) =>
    `Not added: it has no words, or ${path} ends in an open code block.`,
  which: "Say which one.",
  gone: "That to-do was changed or removed since. /todo shows the list as it is now.",
  noNumber: (number: string) => `I have shown no number ${number}. /todo shows the list.`,
  noWords: "No to-do has those words. /todo shows the list, and /todo add TEXT adds one.",
  several: (count: number) => `${count} to-dos have those words. Give its number from /todo.`,
  noDay: (typed: string) => `${typed} is no single day. Try tomorrow, friday, 3d or YYYY-MM-DD.`,
  whichDay: "Say the day too, such as: /todo due 2 friday",
  notAhead: (day: string) => `${day} is not in the future. Give a later day.`,
};

const zh: typeof en = {
  about: "查看、添加、完成、改期或删除待办",
  lists: ["收件箱", "以后再做"],
  usage: "/todo 添加 内容 · /todo 完成 2 · /todo 改期 2 周五 · /todo 推迟 2 · /todo 删除 2",
  empty: "没有待办。添加一条：/todo 添加 明天交房租",
  hidden: (count) => `另有 ${count} 条已推迟或未显示：/todo 全部`,
  due: (day, days) =>
    days < 0
      ? `**已逾期** ${day}`
      : (["**今天到期**", `明天（${day}）到期`][days] ?? `${day} 到期`),
  takes: (minutes) => (minutes % 60 ? `${minutes} 分钟` : `${minutes / 60} 小时`),
  sleeps: (day) => `推迟到 ${day}`,
  unclear: (typed) => `⚠ 无法确定 ${typed} 是哪一天，请写成 YYYY-MM-DD`,
  boxless: (place, more) =>
    `⚠ 缺少 \`[ ]\` 方框，未列出：${place}${more > 0 ? ` 及另外 ${more} 条` : ""}。`,
  added: (todo) => `已添加：${todo}`,
  done: (titles) => `已完成：${titles}`,
  reopened: (titles) => `已恢复：${titles}`,
  snoozed: (titles, day) => `已推迟到 ${day}：${titles}`,
  moved: (titles, day) => `已改到 ${day}：${titles}`,
  undated: (titles) => `已去掉日期：${titles}`,
  removed: (titles) => `已删除：${titles}`,
  notText: (path) => `⚠ ${path} 不是 UTF-8 编码。发送 /workspace convert 来转换。`,
  undo: "撤销",
  addWhat: "请写上要添加的内容，例如：/todo 添加 明天交房租",
  refused: "未添加：其中含有密钥、给智能体的指令或不可见字符。请换种写法。",
  unreadable: (path) => `未添加：内容为空，或 ${path} 末尾有未闭合的代码块。`,
  which: "请说明是哪一条。",
  gone: "这条待办已被修改或删除。用 /todo 查看最新列表。",
  noNumber: (number) => `我没有列出过第 ${number} 条。用 /todo 查看列表。`,
  noWords: "没有包含这些词的待办。用 /todo 查看列表，用 /todo 添加 内容 来添加。",
  several: (count) => `有 ${count} 条待办包含这些词。请给出 /todo 中的序号。`,
  noDay: (typed) => `无法确定 ${typed} 是哪一天。可以写明天、周五、3天后或 YYYY-MM-DD。`,
  whichDay: "请写上日期，例如：/todo 改期 2 周五",
  notAhead: (day) => `${day} 不在将来。请给出更晚的日期。`,
};

export type Words = typeof en;
export const wording: Wording<typeof en> = { en, zh };
