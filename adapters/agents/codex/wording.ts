import type { Wording } from "../../../core/ports/wording.ts";
import { OLDEST } from "../versions.ts";

export const INSTALL = "npm install -g @openai/codex";

const en = {
  missing: "Codex was not found.",
  broken: (cause: string) => `Codex does not run: ${cause}`,
  tooOld: (name: string) => `${name} is too old: Spotter needs ${OLDEST.codex} or later.`,
  subscription: (name: string) => `${name}; your ChatGPT subscription pays.`,
  key: (name: string) => `${name}; an API key pays.`,
  provider: (name: string) => `${name}, with a model provider of your own.`,
  signedOut: (name: string) => `${name} is not signed in.`,
};

const zh: typeof en = {
  missing: "没有找到 Codex。",
  broken: (cause) => `Codex 无法运行：${cause}`,
  tooOld: (name) => `${name} 太旧：Spotter 需要 ${OLDEST.codex} 或更新的版本。`,
  subscription: (name) => `${name}；费用由你的 ChatGPT 订阅支付。`,
  key: (name) => `${name}；费用由 API 密钥支付。`,
  provider: (name) => `${name}，使用你自己的模型服务商。`,
  signedOut: (name) => `${name} 尚未登录。`,
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
