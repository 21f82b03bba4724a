import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "List the skills",
  heading: (count: number) => `**Skills** (${count})`,
  none: "There are no skills yet.",
  hint: "Send /NAME to use one. /learn makes a new one, and /workshop shows proposed changes.",
  problems: {
    noFile: "It has no SKILL.md. The file must have exactly that name.",
    noFrontMatter:
      "The agent is not told when to use it: begin SKILL.md with name and description between two --- lines.",
    yaml: (file: string, cause: string) =>
      `${file} has invalid YAML (${cause}). Put quotes around a value that holds a colon, and use plain spaces.`,
    description: "It needs a description that says when to use it.",
    encoding: "The agent cannot read SKILL.md as it is encoded. Save it as UTF-8.",
    noBody: "SKILL.md has no instructions under its front matter.",
    caseList: (most: number) => `cases.yaml must be a list of at most ${most} cases.`,
    casePrompt: (number: number) => `Case ${number} needs a prompt.`,
    caseKey: (number: number, key: string) =>
      `Case ${number} has "${key}". Use contains, lacks or matches: a case runs no command.`,
    caseChecks: (number: number) => `Case ${number} needs text under contains, lacks or matches.`,
    casePattern: (number: number, pattern: string) =>
      `Case ${number}: "${pattern}" is not a regular expression.`,
  },
  checks: {
    format: "Format",
    valid: "valid",
    links: (paths: string) => `A skill may hold no links: ${paths}. Copy the files in.`,
    scan: "Scan",
    clean: "nothing found",
    mentions: (places: string) => `Seems to be only a sample or a warning: ${places}.`,
    powers: "Can run code or grant tools",
  },
};

const zh: typeof en = {
  about: "列出技能",
  heading: (count) => `**技能**（${count}）`,
  none: "还没有技能。",
  hint: "发送 /名称 即可使用。/learn 生成新技能，/workshop 查看待定的修改。",
  problems: {
    noFile: "缺少 SKILL.md。文件名必须完全一致。",
    noFrontMatter:
      "智能体不知道何时该用它：请在 SKILL.md 开头的两行 --- 之间写明 name 和 description。",
    yaml: (file, cause) => `${file} 的 YAML 有误（${cause}）。含冒号的值请加引号，并使用普通空格。`,
    description: "需要一段 description，说明何时使用。",
    encoding: "智能体无法读取 SKILL.md 的编码。请另存为 UTF-8。",
    noBody: "SKILL.md 没有正文。",
    caseList: (most) => `cases.yaml 必须是一个列表，最多 ${most} 个用例。`,
    casePrompt: (number) => `用例 ${number} 缺少 prompt。`,
    caseKey: (number, key) =>
      `用例 ${number} 含有“${key}”。请用 contains、lacks 或 matches：用例不执行命令。`,
    caseChecks: (number) => `用例 ${number} 需要在 contains、lacks 或 matches 下写文本。`,
    casePattern: (number, pattern) => `用例 ${number}：“${pattern}”不是正则表达式。`,
  },
  checks: {
    format: "格式",
    valid: "有效",
    links: (paths) => `技能里不能有链接：${paths}。请把文件复制进来。`,
    scan: "扫描",
    clean: "未发现问题",
    mentions: (places) => `看起来只是示例或警示：${places}。`,
    powers: "可执行代码或授予工具",
  },
};

export const wording: Wording<typeof en> = { en, zh };
