import type { Wording } from "../../core/ports/wording.ts";

const en = {
  about: "List, show or revert changes to memory and skills",
  accept: "Accept",
  reject: "Reject",
  noDifference: "No difference.",
  binary: "binary",
  states: { added: "new, ", removed: "deleted, ", changed: "" },
  shortened: (files: number) =>
    `Shortened. The attached patch has it all (${files} ${files === 1 ? "file" : "files"}).`,
  line: (line: number) => `line ${line}`,
  uncommitted: "Not committed until the secret is taken out:",
  concerns: {
    secret: "looks like a secret",
    instruction: "looks like a planted instruction",
    invisible: "holds an invisible character",
  },
  none: "Spotter has committed no changes in the workspace yet.",
  heading: "**Recent changes**",
  run: (run: number) => `run ${run}`,
  show: (id: string) => `Show ${id}`,
  revert: "Revert",
  undo: "Put it back",
  unknown: (id: string) => `There is no change ${id}. /changes lists them.`,
  already: "That change was already reverted.",
  conflict: (files: string) =>
    `Not reverted: the same lines of ${files} have changed since. Nothing was touched. ` +
    "Revert the later change first, or tell me what the text should be.",
  reverted: (subject: string) => `Reverted: ${subject}`,
};

const zh: typeof en = {
  about: "查看或撤销对记忆和技能的改动",
  accept: "接受",
  reject: "拒绝",
  noDifference: "没有差异。",
  binary: "二进制",
  states: { added: "新增，", removed: "删除，", changed: "" },
  shortened: (files) => `内容有删节，完整补丁见附件（${files} 个文件）。`,
  line: (line) => `第 ${line} 行`,
  uncommitted: "移除密钥之前不会提交：",
  concerns: { secret: "疑似密钥", instruction: "疑似植入的指令", invisible: "含有不可见字符" },
  none: "Spotter 还没有在工作区提交过改动。",
  heading: "**最近的改动**",
  run: (run) => `运行 ${run}`,
  show: (id) => `查看 ${id}`,
  revert: "撤销",
  undo: "恢复",
  unknown: (id) => `没有改动 ${id}。用 /changes 查看列表。`,
  already: "这项改动已经撤销过了。",
  conflict: (files) =>
    `未撤销：${files} 的相同位置后来又改过。文件没有变动。请先撤销较新的改动，或告诉我应该改成什么。`,
  reverted: (subject) => `已撤销：${subject}`,
};

export const wording: Wording<typeof en> = { en, zh };
