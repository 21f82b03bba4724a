import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Sign the agent in again",
  link: (link: string, minutes: number) =>
    `🔑 Open this link and sign in. Then send me the code that the page shows, within ${minutes} minutes.\n\n<${link}>`,
  overridden: (name: string) =>
    `⚠️ ${name} is set, and the agent uses it in place of any sign-in. Remove or renew it on the computer.`,
  onlyDirect: "Send /login in your direct chat with me.",
  unable: (agent: string) => `${agent} can be signed in only on the computer where it runs.`,
  partial: "That is only part of the code. Copy all of it, with the # in the middle.",
  done: "✅ Signed in.",
  resumed: "✅ Signed in. The held work goes on.",
  failed: (reason: string) => `❌ The sign-in failed: ${reason}`,
  noLink: "The agent gave no link.",
  expired: "⌛ The sign-in was not finished in time.",
  unexpected:
    "That looks like a sign-in code, so I have not kept it. No sign-in is waiting for one.",
  again: "Get a new link",
};

const zh: typeof en = {
  about: "重新登录智能体",
  link: (link, minutes) =>
    `🔑 请打开这个链接登录，然后在 ${minutes} 分钟内把页面上显示的授权码发给我。\n\n<${link}>`,
  overridden: (name) => `⚠️ 已设置 ${name}，智能体会用它而不是登录信息。请在电脑上删除或更新它。`,
  onlyDirect: "请在私聊中发送 /login。",
  unable: (agent) => `${agent} 只能在它运行的那台电脑上登录。`,
  partial: "授权码不完整。请完整复制，包括中间的 #。",
  done: "✅ 已登录。",
  resumed: "✅ 已登录，搁置的任务继续进行。",
  failed: (reason) => `❌ 登录失败：${reason}`,
  noLink: "智能体没有给出登录链接。",
  expired: "⌛ 登录已超时。",
  unexpected: "这看起来是登录授权码，我没有保存它。目前没有等待授权码的登录。",
  again: "获取新链接",
};

export const wording: Wording<typeof en> = { en, zh };
