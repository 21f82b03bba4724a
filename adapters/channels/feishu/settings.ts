import { type Setting, setting } from "../../../core/ports/settings.ts";

export const service = { en: "Feishu", zh: "飞书" };

const DOMAINS: Record<string, string> = {
  feishu: "https://open.feishu.cn",
  lark: "https://open.larksuite.com",
};

const appId: Setting<string | undefined> = {
  ...setting.text("The Feishu or Lark app's ID."),
  expects: "the App ID under Credentials & Basic Info: cli_ and 16 hex digits",
  expectsZh: "“凭证与基础信息”里的 App ID，即 cli_ 加 16 位十六进制数字",
  // Given any other form, the SDK neither connects nor says why.
  parse: (text) => (/^cli_[0-9a-fA-F]{16}$/.test(text) ? text : undefined),
};

const domain: Setting<string> = {
  about: "Where the app lives: `feishu`, `lark`, or a private deployment's address.",
  expects: "feishu, lark, or an https:// address",
  expectsZh: "feishu、lark 或 https:// 地址",
  fallback: "https://open.feishu.cn",
  parse: (text) =>
    /^(feishu|lark)$/i.test(text) ? DOMAINS[text.toLowerCase()] : setting.url("").parse(text),
};

export const settings = {
  FEISHU_APP_ID: appId,
  FEISHU_APP_SECRET: setting.secret("The app's secret."),
  FEISHU_DOMAIN: domain,
  FEISHU_ALLOWED_USERS: setting.list("Open ids admitted without pairing. The first is an owner.", {
    pattern: /^ou_[\w-]+$/,
    expects: "open ids, which begin with ou_",
    expectsZh: "以 ou_ 开头的 open id",
  }),
  FEISHU_PROXY: setting.proxy("A proxy for Feishu alone, or `none` to ignore HTTPS_PROXY."),
  FEISHU_LIVE_CALLS: setting.number(
    "Live progress stops for the month after this many API calls. Answers are always sent.",
    { min: 0, max: 1_000_000_000, whole: true },
    5000,
  ),
};
