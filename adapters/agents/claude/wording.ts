import type { Wording } from "../../../core/ports/wording.ts";
import { OLDEST } from "../versions.ts";

const en = {
  missing: "Claude Code was not found.",
  missingAt: (path: string) =>
    `Claude Code was not found at ${path}. Correct or remove SPOTTER_CLAUDE_BIN.`,
  broken: (path: string, cause: string) => `${path} does not run: ${cause}`,
  tooOld: (path: string, version: string) =>
    `${path} is Claude Code ${version}, and Spotter needs ${OLDEST.claude} or later.`,
  stub: (path: string) => `${path} does not run.`,
  packaged: "The copy that came with Spotter is used in its place.",
  signedOut: (name: string) => `${name} is not signed in.`,
  line: (name: string, payer: string) => `${name}; ${payer}.`,
  overrides: "the API key in ANTHROPIC_API_KEY pays, and overrides your subscription",
  unsaid: "it does not say who pays",
  account: (provider: string) => `your ${provider} account pays`,
  token: "the token in ANTHROPIC_AUTH_TOKEN pays",
  subscription: (plan: string) => `your ${plan} subscription pays`,
  key: (source?: string) => (source ? `the API key in ${source} pays` : "an API key pays"),
  keychain:
    "Over SSH the Keychain is locked: put the token that this command prints into .env, as CLAUDE_CODE_OAUTH_TOKEN.",
};

const zh: typeof en = {
  missing: "没有找到 Claude Code。",
  missingAt: (path) => `在 ${path} 没有找到 Claude Code。请更正或删除 SPOTTER_CLAUDE_BIN。`,
  broken: (path, cause) => `${path} 无法运行：${cause}`,
  tooOld: (path, version) =>
    `${path} 是 Claude Code ${version}，Spotter 需要 ${OLDEST.claude} 或更新的版本。`,
  stub: (path) => `${path} 无法运行。`,
  packaged: "已改用 Spotter 自带的版本。",
  signedOut: (name) => `${name} 尚未登录。`,
  line: (name, payer) => `${name}；${payer}。`,
  overrides: "费用由 ANTHROPIC_API_KEY 中的 API 密钥支付，你的订阅没有被使用",
  unsaid: "未说明由谁付费",
  account: (provider) => `费用由你的 ${provider} 账户支付`,
  token: "费用由 ANTHROPIC_AUTH_TOKEN 中的令牌支付",
  subscription: (plan) => `费用由你的 ${plan} 订阅支付`,
  key: (source) => (source ? `费用由 ${source} 中的 API 密钥支付` : "费用由 API 密钥支付"),
  keychain:
    "通过 SSH 登录时钥匙串是锁定的：请把这条命令输出的令牌写入 .env 的 CLAUDE_CODE_OAUTH_TOKEN。",
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
