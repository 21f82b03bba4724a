import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  asks: (project: string, tool: string) =>
    `🖥 The session in **${project}** on your computer asks to use **${tool}**`,
  allow: "Allow",
  deny: "Deny",
};

const zh: typeof en = {
  asks: (project, tool) => `🖥 电脑上 **${project}** 的会话请求使用 **${tool}**`,
  allow: "允许",
  deny: "拒绝",
};

export const wording: Wording<typeof en> = { en, zh };
