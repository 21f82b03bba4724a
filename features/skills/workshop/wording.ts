import type { Wording } from "../../../core/ports/wording.ts";
import type { Proposal } from "./proposals.ts";

const en = {
  about: "Proposed changes to skills",
  title: (name: string, id: number, run?: number) =>
    `**Skill ${name}**: proposal ${id}${run ? `, from run ${run}` : ""}.`,
  notLive: "It is not live until you accept it.",
  refused: "It was refused, and the skill is as it was.",
  accepted: (name: string) => `The change to the skill ${name} is live.`,
  automatic: "It passed every check, and is live.",
  outdated: (name: string) =>
    `Not applied: the skill ${name} has changed since this was proposed. Ask for the change again.`,
  uncommitted: (cause: string) => `It could not be committed: ${cause}`,
  secretIn: (place: string) => `${place} looks like a secret.`,
  unclaimed: (names: string) =>
    `Changed outside any run, and live: the skill ${names}. If that was not you, look at it.`,
  unwatched: (name: string, cause: string) =>
    `The workshop cannot watch ${name}, so a change to it may be live unreviewed: ${cause}`,
  elsewhere: "This changes a skill or command that the workshop cannot review. It is live at once.",
  undone: (name: string) => `The skill ${name} was rolled back.`,
  notUndone: (id: string) => `Proposal ${id} is not live, so there is nothing to roll back.`,
  movedOn: (name: string) =>
    `The skill ${name} has changed since, so nothing was touched. Roll back the later change first.`,
  unknown: (id: string) => `There is no proposal ${id}. /workshop lists them.`,
  notRetried: (id: string) => `Proposal ${id} cannot be checked again. Ask for the change anew.`,
  retried: (id: string) => `Checking proposal ${id} again.`,
  heading: (mode: string) => `**Workshop**: ${mode}`,
  none: "No change to a skill has been proposed.",
  waiting: (count: number) => `Skill proposals open: ${count}. See /workshop.`,
  show: (id: number) => `Show ${id}`,
  undo: "Roll back",
  retry: "Check again",
  states: {
    draft: "being written",
    checking: "being checked",
    asked: "waits for you",
    accepted: "accepted",
    rejected: "rejected",
    refused: "refused",
    outdated: "outdated",
    replaced: "replaced",
    undone: "rolled back",
  } satisfies Record<Proposal["state"], string>,
  deletion: { name: "Deletion", detail: "it removes the whole skill" },
  cases: {
    name: "Cases",
    score: (passed: number, all: number, before?: number) =>
      `${passed} of ${all} pass${before === undefined ? "" : `, ${before} before`}.`,
    dropped: (count: number) => `It changes or removes ${count} of the old cases.`,
    worse: (name: string) => `it does worse: ${name} passes on the old version and fails on this.`,
    unrun: (cause: string) => `they could not be run: ${cause}`,
  },
  review: {
    name: "Review",
    language: "English",
    accept: "",
    reject: "advises against it.",
    unclear: "gave no verdict.",
    unrun: (cause: string) => `it could not be run: ${cause}`,
  },
};

const zh: typeof en = {
  about: "待定的技能修改",
  title: (name, id, run) => `**技能 ${name}**：提案 ${id}${run ? `，来自运行 ${run}` : ""}。`,
  notLive: "你接受后才会生效。",
  refused: "未通过检查，技能保持原样。",
  accepted: (name) => `技能 ${name} 的修改已生效。`,
  automatic: "已通过全部检查并生效。",
  outdated: (name) => `未应用：提案之后技能 ${name} 又有改动。请重新提出修改。`,
  uncommitted: (cause) => `未能提交到 git：${cause}`,
  secretIn: (place) => `${place} 像是密钥。`,
  unclaimed: (names) => `技能 ${names} 在运行之外被改动，已经生效。如果不是你改的，请查看。`,
  unwatched: (name, cause) => `技能工坊无法监视 ${name}，对它的改动可能未经审查就生效：${cause}`,
  elsewhere: "这会改动技能工坊无法审查的技能或命令，并立即生效。",
  undone: (name) => `技能 ${name} 已回滚。`,
  notUndone: (id) => `提案 ${id} 没有生效，无需回滚。`,
  movedOn: (name) => `技能 ${name} 后来又有改动，因此没有回滚。请先回滚较新的修改。`,
  unknown: (id) => `没有提案 ${id}。用 /workshop 查看列表。`,
  notRetried: (id) => `提案 ${id} 无法重新检查。请重新提出修改。`,
  retried: (id) => `正在重新检查提案 ${id}。`,
  heading: (mode) => `**技能工坊**：${mode}`,
  none: "还没有技能修改提案。",
  waiting: (count) => `有 ${count} 个技能提案待定，见 /workshop。`,
  show: (id) => `查看 ${id}`,
  undo: "回滚",
  retry: "重新检查",
  states: {
    draft: "编写中",
    checking: "检查中",
    asked: "等你决定",
    accepted: "已接受",
    rejected: "已拒绝",
    refused: "未通过",
    outdated: "已过时",
    replaced: "已被取代",
    undone: "已回滚",
  },
  deletion: { name: "删除", detail: "将删除整个技能" },
  cases: {
    name: "用例",
    score: (passed, all, before) =>
      `${all} 个通过 ${passed} 个${before === undefined ? "" : `，原来通过 ${before} 个`}。`,
    dropped: (count) => `修改或删除了 ${count} 个原有用例。`,
    worse: (name) => `效果变差：${name} 在旧版通过，在新版不通过。`,
    unrun: (cause) => `无法运行：${cause}`,
  },
  review: {
    name: "审查",
    language: "Chinese",
    accept: "",
    reject: "不建议接受。",
    unclear: "没有给出结论。",
    unrun: (cause) => `无法运行：${cause}`,
  },
};

export const wording: Wording<typeof en> = { en, zh };
