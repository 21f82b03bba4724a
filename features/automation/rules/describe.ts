// A rule in words, for the owner who is asked to allow it. Every field is shown, and shown whole.
import type { Language } from "../../../core/kernel/index.ts";
import { code, fence, type Wording } from "../../../core/ports/wording.ts";
import type { Destination, RuleSpec } from "./schema.ts";

const en = {
  /** In the order in which they are shown. */
  fields: {
    about: "Purpose",
    on: "When",
    if: "Only if",
    unless: "Not if",
    wake: "Acts when the check",
    to: "The result goes to",
    project: "Project",
    permissions: "Permissions",
    sandbox: "In the sandbox",
    profile: "Profile",
    model: "Model",
    skills: "Skills",
    budget: "Dollars for each run",
    fallback: "May use another agent",
    session: "Session",
    env: "Variables for its commands",
    urgent: "Rings, also in quiet hours",
    safe: "Goes on unasked after a crash",
    gather: "Waits for further events",
    timeout: "Time limit of its commands",
    pauseAfter: "Failures before it pauses",
    once: "Only once",
    enabled: "Switched on",
    by: "Belongs to",
    gate: "It first checks with this command",
    prompt: "The agent is told",
    command: "It runs this command",
    notify: "It sends this message",
  } satisfies Record<Exclude<keyof RuleSpec, "name">, string>,
  triggers: {
    cron: "on the schedule {}",
    at: "at {}",
    every: "every {}",
    event: "the event {} comes",
    topic: "you mention {}",
    webhook: "the webhook {} is called",
    git: "a commit appears in {}",
    file: "a file changes in {}",
    mail: "mail arrives at {}",
  },
  choices: {
    wake: { failure: "fails", change: "finds a change", any: "fails, recovers or finds a change" },
    permissions: {
      read: "only reads",
      ask: "asks before each change",
      edits: "changes files unasked",
      full: "does anything unasked",
    },
    session: { fresh: "a new one each time", keep: "each run knows the earlier ones" },
  },
  to: {
    owner: "your direct chat",
    origin: "the chat where the event began",
    nobody: "nobody",
    here: "this chat",
    chat: "the chat {}",
    file: "the file {}",
    url: "the address {}",
    command: "the command {}",
  },
  yes: "yes",
  no: "no",
  colon: ": ",
  comma: ", ",
};

const zh: typeof en = {
  fields: {
    about: "用途",
    on: "触发",
    if: "仅当",
    unless: "除非",
    wake: "检查出现这种情况才执行",
    to: "结果发到",
    project: "项目",
    permissions: "权限",
    sandbox: "在沙箱中运行",
    profile: "配置",
    model: "模型",
    skills: "技能",
    budget: "每次运行的预算（美元）",
    fallback: "可改用其他智能体",
    session: "会话",
    env: "命令的环境变量",
    urgent: "响铃（免打扰时也响）",
    safe: "崩溃后不询问直接继续",
    gather: "等待后续事件",
    timeout: "命令的时限",
    pauseAfter: "连续失败几次后暂停",
    once: "只执行一次",
    enabled: "启用",
    by: "属于",
    gate: "先用这条命令检查",
    prompt: "交给智能体的任务",
    command: "运行这条命令",
    notify: "发送这条消息",
  },
  triggers: {
    cron: "按计划 {}",
    at: "在 {}",
    every: "每隔 {}",
    event: "收到事件 {} 时",
    topic: "你提到 {} 时",
    webhook: "webhook {} 被调用时",
    git: "{} 有新提交时",
    file: "{} 中的文件变化时",
    mail: "{} 收到邮件时",
  },
  choices: {
    wake: { failure: "失败", change: "有变化", any: "失败、恢复或有变化" },
    permissions: {
      read: "只读",
      ask: "每次改动前询问",
      edits: "改文件不询问",
      full: "做任何事都不询问",
    },
    session: { fresh: "每次新开", keep: "每次运行都记得之前的内容" },
  },
  to: {
    owner: "你的私聊",
    origin: "事件来源的聊天",
    nobody: "不发送",
    here: "当前聊天",
    chat: "聊天 {}",
    file: "文件 {}",
    url: "地址 {}",
    command: "命令 {}",
  },
  yes: "是",
  no: "否",
  colon: "：",
  comma: "，",
};

type Words = typeof en;
const wording: Wording<Words> = { en, zh };
const BLOCKS = ["gate", "prompt", "command", "notify"];

function textOf(value: unknown, words: Words): string {
  if (typeof value === "boolean") return value ? words.yes : words.no;
  if (Array.isArray(value)) return value.map((it) => textOf(it, words)).join(" / ");
  if (value && typeof value === "object") return phraseOf(value, {}, words);
  // A line break in a command must stay visible, and inline code would show it as a space.
  return code(/[\r\n]/.test(String(value)) ? JSON.stringify(value) : String(value));
}

/** Each entry by its phrase, or else, as for a plugin's trigger, by its own name. */
function phraseOf(entries: object, phrases: Record<string, string>, words: Words): string {
  return Object.entries(entries)
    .filter(([, value]) => value !== undefined)
    .map(([key, value]) => {
      const shown = textOf(value, words);
      const phrase = Object.hasOwn(phrases, key) ? phrases[key] : undefined;
      return phrase?.replace("{}", () => shown) ?? `${code(key)} = ${shown}`;
    })
    .join(words.comma);
}

/** As Markdown. `here` is the chat that reads it, as a rule would name it. */
export function describeRule(rule: RuleSpec, language: Language, here?: Destination): string {
  const words = wording[language];
  const destination = (to: Destination): string => {
    if (typeof to === "string") return words.to[to];
    const isHere = JSON.stringify(to) === JSON.stringify(here);
    return isHere ? words.to.here : phraseOf(to, words.to, words);
  };
  function fieldOf(field: string, value: unknown): string {
    if (field === "on") return phraseOf(rule.on, words.triggers, words);
    if (field === "to") return [rule.to ?? []].flat().map(destination).join(words.comma);
    const choices: Record<string, Record<string, string>> = words.choices;
    return choices[field]?.[String(value)] ?? textOf(value, words);
  }
  const lines = Object.entries(words.fields).flatMap(([field, label]) => {
    const value = rule[field as keyof RuleSpec];
    if (value === undefined) return [];
    return BLOCKS.includes(field)
      ? `\n${label}${words.colon.trim()}\n${fence(String(value))}`
      : `- ${label}${words.colon}${fieldOf(field, value)}`;
  });
  return lines.join("\n");
}
