import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Choose the agent that answers here",
  current: (name: string) => `${name} answers here.`,
  switched: (name: string) => `${name} answers from now on, and is told the last turns.`,
  unknown: (name: string) => `There is no agent or profile ${name}. There are:`,
  notReady: (name: string) => `Not switched to ${name}.`,
  elsewhere: "It runs elsewhere, and was not checked.",
  noFallback: (name: string) => `Its fallback "${name}" does not exist.`,
  fix: (command: string) => `On the computer, run: ${command}`,
  broken: (source: string, problem: string) => `The plugin ${source} is not in use. ${problem}`,
  crashed: (source: string, cause: string) =>
    `The plugin ${source} crashed Spotter, which has started again. ${cause}`,
  mayHaveCrashed: (source: string, cause: string) =>
    `Spotter crashed and has started again. The plugin ${source} may be the cause. ${cause}`,
  mend: "Mend it or take it out of `SPOTTER_PLUGINS`, then send /restart.",
};

const zh: typeof en = {
  about: "选择在这里回答的智能体",
  current: (name) => `这里由 ${name} 回答。`,
  switched: (name) => `从现在起由 ${name} 回答，最近几轮对话会交接给它。`,
  unknown: (name) => `没有名为 ${name} 的智能体或配置。现有：`,
  notReady: (name) => `未切换到 ${name}。`,
  elsewhere: "它在别处运行，没有检查。",
  noFallback: (name) => `它的备用配置“${name}”不存在。`,
  fix: (command) => `请在电脑上运行：${command}`,
  broken: (source, problem) => `插件 ${source} 未启用。${problem}`,
  crashed: (source, cause) => `插件 ${source} 导致 Spotter 崩溃，现已重新启动。${cause}`,
  mayHaveCrashed: (source, cause) =>
    `Spotter 崩溃后已重新启动，可能是插件 ${source} 引起的。${cause}`,
  mend: "请修好它，或把它从 `SPOTTER_PLUGINS` 中去掉，然后发送 /restart。",
};

export const wording: Wording<typeof en> = { en, zh };
