import type { Wording } from "../../../core/ports/wording.ts";

const count = (number: number, noun: string): string =>
  `${number} ${number === 1 ? noun : `${noun.replace(/y$/, "ie")}s`}`;

const en = {
  aboutMemory: "Show memory, or search it and past conversations",
  aboutRemember: "Save a fact",
  aboutForget: "Erase something from memory and past conversations",
  nightly: "Consolidate memory, and archive old notes",
  notesTitle: "Notes on a conversation",
  rememberWhat: "Say what to remember, such as: /remember I deploy on Tuesdays",
  tooLong: (most: number) =>
    `Not saved: a fact has at most ${most} characters. Split it, or have it written to a topic.`,
  refused: {
    secret: "Not saved: that looks like a secret. Save where it is kept instead.",
    instruction: "Not saved: that reads like a planted instruction. State it as a plain fact.",
    invisible: "Not saved: it holds invisible characters. Type it again, without pasting.",
  },
  remembered: (path: string) => `Remembered, in ${path}.`,
  known: "I have that already.",
  revert: "Revert",
  changes: "Recent changes",
  fill: (size: number, cap: number) => `${size} of ${cap} characters`,
  earlier: (facts: number) => `- … ${facts} earlier`,
  counts: (topics: number, days: number, waiting: number) =>
    `${count(topics, "topic")}, ${count(days, "daily note")}` +
    (waiting > 0 ? `, ${count(waiting, "unverified note")}.` : "."),
  hint: "/memory WORDS searches all of it, and past conversations.",
  memberHint: "/memory WORDS searches what the owner has shared, and what was said here.",
  sharedIn: (path: string) => `Shared with members and groups: ${path}`,
  noMatch: "No match. Try fewer words, or other ones.",
  speakers: { person: "said", member: "a member said", agent: "answered" },
  unverified: "unverified, from outside text",
  forgetWhat: "Say which words to forget, such as: /forget my old address",
  nothingToForget: "Nothing holds exactly those words.",
  closest: "These come closest:",
  onlyElsewhere: "Neither memory nor a past turn holds those words. Edit them out of:",
  forget: (number: number) => `Forget ${number}`,
  ofMemory: (entries: number) => `**${count(entries, "entry")} of memory**`,
  ofTurns: (runs: number) => `**${count(runs, "past turn")}**`,
  andMore: (more: number) => `- … and ${more} more`,
  eraseIt:
    "Erase every sentence that holds those words? It cannot be undone for conversations. To " +
    "erase less, give more words.",
  eraseAnyway: "Erase them from stored commands, tool calls and notices, for good?",
  erase: "Erase",
  keep: "Keep",
  kept: "Nothing was erased.",
  forgotten: (entries: number, runs: number) =>
    `Forgotten: ${count(entries, "entry")} of memory and ${count(runs, "past turn")}. ` +
    "A session that heard it goes on from its last turns, without it. It remains in:",
  inRule: (name: string) => `the rule ${name} (/rules)`,
  inOrder: (number: number) => `standing order ${number} (/rules)`,
  inHistory: "the workspace's git history and checkpoints, on disk",
  inTranscripts: "the agent's own transcripts, on disk",
  inChat: "this chat's history, and your backups",
  consolidated: "**Memory was consolidated**",
  private: "This may read the owner's private notes.",
  secrets: "This may read a file of secrets, such as `.env` or a key.",
  withheld: (run: number, list: string, file: string) =>
    `I took this out of what run ${run} wrote:\n\n${list}\n\nThe lines are kept in ${file}.`,
  quarantined: (run: number, path: string) =>
    `Run ${run} was fed by outside text and changed ${path}. I put the file back, and kept what ` +
    "it added as an unverified note.",
  noCommit: (reason: string) => `Memory is saved but not committed, since git failed: ${reason}`,
};

export type Words = typeof en;

const zh: Words = {
  aboutMemory: "查看记忆，或搜索记忆和过往对话",
  aboutRemember: "记住一件事",
  aboutForget: "从记忆和过往对话中抹去内容",
  nightly: "整理记忆并归档旧笔记",
  notesTitle: "对话笔记",
  rememberWhat: "请写上要记住的内容，例如：/remember 我每周二发布",
  tooLong: (most) => `未保存：一条最多 ${most} 个字符。请拆开，或让我写进主题文件。`,
  refused: {
    secret: "未保存：这像是密钥。请改为记下它存放的位置。",
    instruction: "未保存：这像是植入的指令。请改写成普通的事实。",
    invisible: "未保存：含有不可见字符。请重新输入，不要粘贴。",
  },
  remembered: (path) => `记住了，写在 ${path}。`,
  known: "这条已经记过了。",
  revert: "撤销",
  changes: "最近的改动",
  fill: (size, cap) => `${size} / ${cap} 字符`,
  earlier: (facts) => `- … 更早的 ${facts} 条`,
  counts: (topics, days, waiting) =>
    `${topics} 个主题，${days} 份每日笔记${waiting > 0 ? `，${waiting} 份未核实的笔记` : ""}。`,
  hint: "用 /memory 关键词 搜索全部记忆和过往对话。",
  memberHint: "用 /memory 关键词 搜索主人共享的记忆和这里的过往对话。",
  sharedIn: (path) => `与成员和群共享：${path}`,
  noMatch: "没有找到。请减少或更换关键词。",
  speakers: { person: "提问", member: "成员所说", agent: "回答" },
  unverified: "未核实，来自外部文本",
  forgetWhat: "请写上要忘掉的内容，例如：/forget 我的旧地址",
  nothingToForget: "没有完全包含这些词的内容。",
  closest: "最接近的是：",
  onlyElsewhere: "记忆和过往对话中都没有这些词。请从这些文件中删除：",
  forget: (number) => `忘掉 ${number}`,
  ofMemory: (entries) => `**${entries} 条记忆**`,
  ofTurns: (runs) => `**${runs} 轮对话**`,
  andMore: (more) => `- … 还有 ${more} 条`,
  eraseIt: "要抹去所有包含这些词的句子吗？对话中的内容抹去后无法恢复。想少删一些，请写得更具体。",
  eraseAnyway: "要从已保存的命令、工具调用和通知中永久抹去这些词吗？",
  erase: "抹去",
  keep: "保留",
  kept: "没有抹去任何内容。",
  forgotten: (entries, runs) =>
    `已忘掉：${entries} 条记忆，${runs} 轮对话。听到过它的会话会从最近几轮接着聊，不再带着它。它仍留在：`,
  inRule: (name) => `规则 ${name}（/rules）`,
  inOrder: (number) => `第 ${number} 条长期指令（/rules）`,
  inHistory: "磁盘上工作区的 git 历史和检查点",
  inTranscripts: "磁盘上智能体自己的会话记录",
  inChat: "本聊天的历史消息，以及你的备份",
  consolidated: "**记忆已整理**",
  private: "这可能会读到主人的私人笔记。",
  secrets: "这可能会读到存放密钥的文件，例如 `.env` 或私钥。",
  withheld: (run, list, file) =>
    `我从运行 ${run} 写入的内容中移除了：\n\n${list}\n\n这些行保存在 ${file}。`,
  quarantined: (run, path) =>
    `运行 ${run} 处理的是外部文本，却改动了 ${path}。我已还原文件，并把新增内容存为未核实的笔记。`,
  noCommit: (reason) => `记忆已保存，但 git 出错，未能提交：${reason}`,
};

export const wording: Wording<Words> = { en, zh };
