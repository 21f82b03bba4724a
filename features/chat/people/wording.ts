import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  pair: (id: string) =>
    `This Spotter has no owner yet. If it is yours, send the code that \`spotter status\` shows on its computer.\n\nYour id is ${id}.`,
  wrongCode: "That is not the code. `spotter status` shows it. After five tries, wait an hour.",
  asked: "This assistant is private. Its owner has been asked whether to let you in.",
  knocks: (name: string, account: string) =>
    `🚪 **${name}** (${account}) wrote to me. Let them in?\n\nA member has conversations of their own, in which you approve the tools. A guest can only leave feedback.`,
  choices: { member: "As a member", guest: "As a guest", mine: "That is me", ignored: "Ignore" },
  roles: { owner: "owner", member: "member", guest: "guest" },
  permissions: {
    read: "I only read, and ask for all else",
    ask: "I ask before each edit and command",
    edits: "I edit files there unasked, and ask before a command outside a sandbox",
    full: "I run everything unasked",
  },
  welcome: (directory: string, mode: string, meaning: string) =>
    `👋 **Spotter is ready.** I work in ${directory}, in the mode ${mode}: ${meaning}.\n\nTry:\n- What's next?\n- Remind me in 20 minutes to stretch\n- Work in ~/code/shop, and tell me what is unfinished\n\nTo bring in a project, name its folder like that, or send \`/project add ~/code/shop\`. /help has the common commands.`,
  welcomeMember:
    "👋 **You are in.** Send your message again. An owner approves what I change or run for you. /help lists the commands.",
  welcomeGuest: "👋 You can leave feedback here, and will hear what comes of it.",
  aboutPeople: "Who may write, and in what role",
  aboutLink: "Join your accounts in two apps",
  aboutLanguage: "The language of Spotter's own words",
  remove: (name: string) => `Remove ${name}`,
  removed: (name: string) => `${name} is a stranger again.`,
  nobody: "Nobody is admitted on a chat service yet. `spotter setup` connects one.",
  listed: "That account is on an allow-list. Take it off there, in .env.",
  yourself: "You cannot remove yourself.",
  unknown: "No such account. /people lists them.",
  linkCode: (line: string) =>
    `Within ten minutes, send this to me from your other account:\n\n${line}`,
  linked: "✓ The accounts are one person now: one conversation, and each question in both.",
  notLinked:
    "That code is wrong, used or too old. Send /link from your main account for a new one.",
  language: "Spotter speaks English. For Chinese: /language zh",
  probe: "👆 Tap the button, so that I know that taps reach me.",
  probeButton: "It works",
};

const zh: typeof en = {
  pair: (id) =>
    `这个 Spotter 还没有所有者。如果它是你的，请发送电脑上 \`spotter status\` 显示的配对码。\n\n你的 ID 是 ${id}。`,
  wrongCode: "配对码不对。`spotter status` 会显示它。试错五次后需等待一小时。",
  asked: "这是私人助手。已询问所有者是否让你加入。",
  knocks: (name, account) =>
    `🚪 **${name}**（${account}）给我发了消息。要让对方加入吗？\n\n成员有自己的对话，其中的工具调用由你批准。访客只能留下反馈。`,
  choices: { member: "作为成员", guest: "作为访客", mine: "这是我本人", ignored: "忽略" },
  roles: { owner: "所有者", member: "成员", guest: "访客" },
  permissions: {
    read: "只读，其余操作都会先问你",
    ask: "每次修改和命令都会先问你",
    edits: "可直接修改其中的文件，沙箱之外的命令会先问你",
    full: "所有操作都不再询问",
  },
  welcome: (directory, mode, meaning) =>
    `👋 **Spotter 已就绪。** 工作目录是 ${directory}，权限模式 ${mode}：${meaning}。\n\n试试：\n- 今天做什么？\n- 20 分钟后提醒我拉伸\n- 去 ~/code/shop 看看还有什么没做完\n\n要加入一个项目，像这样说出它的目录，或发送 \`/project add ~/code/shop\`。/help 列出常用命令。`,
  welcomeMember:
    "👋 **你已加入。** 请重新发送你的消息。我为你做的修改和命令需由所有者批准。/help 列出常用命令。",
  welcomeGuest: "👋 你可以在这里留下反馈，有结果时会通知你。",
  aboutPeople: "谁可以发消息，各是什么角色",
  aboutLink: "关联你在两个应用中的账号",
  aboutLanguage: "Spotter 自己说话用的语言",
  remove: (name) => `移除 ${name}`,
  removed: (name) => `已移除 ${name}。`,
  nobody: "还没有人通过聊天服务加入。用 `spotter setup` 连接一个。",
  listed: "这个账号在允许名单上。请在 .env 中把它去掉。",
  yourself: "不能移除你自己。",
  unknown: "没有这个账号。/people 会列出全部账号。",
  linkCode: (line) => `请在十分钟内用另一个账号把这行发给我：\n\n${line}`,
  linked: "✓ 两个账号已关联：共用一个对话，问题会同时出现在两边。",
  notLinked: "关联码有误、已用过或已过期。请用主账号发送 /link 获取新的。",
  language: "Spotter 现在说中文。换成英文：/language en",
  probe: "👆 请点一下按钮，确认我能收到点击。",
  probeButton: "能用",
};

export const wording: Wording<typeof en> = { en, zh };
