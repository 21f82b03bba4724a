import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Where the workspace is, and whether Spotter may tidy it",
  question: (path: string) =>
    `${path} is your own directory, so I have left it as it is. May I look after its \`memory/\`, ` +
    "`todo/` and `skills/`? I would commit each change to git so that you can take it back, keep " +
    "MEMORY.md and USER.md short by moving the overflow to another file, archive old notes, " +
    "and let the daily self-check mend these, CLAUDE.md, AGENTS.md and README.md.",
  allow: "Allow",
  leave: "Leave it as it is",
  own: (path: string) => `The workspace is ${path}. Each change to it is a git commit.`,
  managed: (path: string) => `The workspace is your ${path}. I commit, cap and archive there.`,
  untouched: (path: string) =>
    `The workspace is your ${path}. I commit, cap and archive nothing there.`,
  noHistory: (reason: string) => `The workspace has no history, since git failed: ${reason}`,
  notText: (path: string) =>
    `⚠️ ${path} is not saved as UTF-8, so I cannot read it and will not change it.`,
  convertWhich: (choices: number): string =>
    choices > 0
      ? "Pick the one that reads right, and I will convert the file."
      : "Save it as UTF-8.",
  convert: (encoding: string) => `Convert from ${encoding}`,
  converted: (path: string) => `${path} is saved as UTF-8.`,
  changedSince: "That file has changed since I showed it. Send /workspace convert to look again.",
  allText: "All notes and lists can be read.",
};

const zh: typeof en = {
  about: "工作区的位置，以及是否允许 Spotter 整理",
  question: (path) =>
    `${path} 是你自己的目录，我没有改动它。可以由我来维护其中的 \`memory/\`、\`todo/\` 和 \`skills/\` 吗？` +
    "我会把每次改动提交到 git 以便撤销，把 MEMORY.md 和 USER.md 超出上限的部分移到别的文件，归档旧笔记，" +
    "并让每日自检修复这些内容以及 CLAUDE.md、AGENTS.md 和 README.md。",
  allow: "允许",
  leave: "保持原样",
  own: (path) => `工作区是 ${path}。每次改动都是一个 git 提交。`,
  managed: (path) => `工作区是你的 ${path}。我会在其中提交、限长和归档。`,
  untouched: (path) => `工作区是你的 ${path}。我不会在其中提交、限长或归档。`,
  noHistory: (reason) => `git 出错，工作区没有历史记录：${reason}`,
  notText: (path) => `⚠️ ${path} 不是 UTF-8 编码，我读不了，也不会改动它。`,
  convertWhich: (choices) =>
    choices > 0 ? "选出显示正常的那一种，我来转换。" : "请另存为 UTF-8。",
  convert: (encoding) => `按 ${encoding} 转换`,
  converted: (path) => `${path} 已转为 UTF-8。`,
  changedSince: "这个文件在那之后有改动。发送 /workspace convert 重新查看。",
  allText: "所有笔记和清单都能正常读取。",
};

export const wording: Wording<typeof en> = { en, zh };
