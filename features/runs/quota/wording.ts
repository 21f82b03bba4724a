import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Cost by day, conversation and rule",
  limit: (agent: string, time: string) =>
    `⏸ The usage limit of ${agent} is reached. Work is kept, and resumes by itself at ${time}.`,
  signIn: (agent: string, detail: string) =>
    `⏸ ${agent} is not signed in, or its sign-in has expired. ${detail}\n\nWork is kept. Send /retry once that is done${agent === "claude" ? ", or sign in from here with /login" : ""}.`,
  billing: (agent: string, detail: string) =>
    `⏸ The account behind ${agent} has no credit left. ${detail}\n\nWork is kept. Add credit, then send /retry.`,
  daily: (dollars: string) =>
    `⏸ Today's budget of ${dollars} is spent (SPOTTER_DAILY_BUDGET). Work is kept until midnight. An owner's /retry runs it now.`,
  reserve: "⏸ Background work has spent its share of today's budget, and waits until midnight.",
  housekeeping: "Housekeeping has reached its daily cap (SPOTTER_HOUSEKEEPING_BUDGET).",
  nearLimit: "Housekeeping pauses while the subscription is near its limit.",
  retry: "Try now",
  today: "Today",
  days: "Last 7 days",
  conversations: "By conversation, last 7 days",
  rules: "By rule, last 7 days",
  ownWork: "housekeeping",
  runs: (count: number) => (count === 1 ? "1 run" : `${count} runs`),
  ofBudget: (dollars: string) => `of ${dollars}`,
  allowance: (window: string, used: string, time: string) =>
    `Allowance (${window}): ${used} used${time && `, resets at ${time}`}`,
  estimates: "Figures with ~ are estimates: a subscription is not billed by the token.",
  unpriced:
    "$? is work whose price is unknown. Budgets count the agent's own guess, if it makes one.",
};

const zh: typeof en = {
  about: "按天、对话和规则查看费用",
  limit: (agent, time) => `⏸ ${agent} 的用量已达上限。任务已保留，将在 ${time} 自动继续。`,
  signIn: (agent, detail) =>
    `⏸ ${agent} 未登录或登录已过期。${detail}\n\n任务已保留，登录后请发送 /retry${agent === "claude" ? "；也可以发送 /login 直接在这里登录" : ""}。`,
  billing: (agent, detail) =>
    `⏸ ${agent} 的账户余额不足。${detail}\n\n任务已保留，充值后请发送 /retry。`,
  daily: (dollars) =>
    `⏸ 今日预算 ${dollars} 已用完（SPOTTER_DAILY_BUDGET）。任务保留到午夜；所有者发送 /retry 可立即运行。`,
  reserve: "⏸ 后台任务已用完今日预算中的份额，将在午夜后继续。",
  housekeeping: "日常维护已达每日上限（SPOTTER_HOUSEKEEPING_BUDGET）。",
  nearLimit: "订阅额度接近上限，日常维护暂停。",
  retry: "立即重试",
  today: "今天",
  days: "最近 7 天",
  conversations: "按对话（最近 7 天）",
  rules: "按规则（最近 7 天）",
  ownWork: "日常维护",
  runs: (count) => `${count} 次运行`,
  ofBudget: (dollars) => `/ ${dollars}`,
  allowance: (window, used, time) => `额度（${window}）：已用 ${used}${time && `，${time} 重置`}`,
  estimates: "带 ~ 的是估算值：订阅不按 token 计费。",
  unpriced: "$? 表示价格未知。智能体若给出估价，预算按估价计算。",
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
