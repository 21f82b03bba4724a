import type { Wording } from "../../../core/ports/wording.ts";
import type { Outcome } from "./delivery.ts";

type Headlines = Record<Outcome, (name: string, main: string) => string>;

const en = {
  about: "Check, review, merge and release a branch",
  name: (id: number, what: string, project: string) => `Delivery ${id}, ${what} in ${project}`,
  none: "Nothing has been delivered yet. Begin with `/deliver BRANCH`.",
  begun: (name: string) => `${name} has begun.`,
  status: (count: number) => `Deliveries under way: ${count} (/deliver)`,
  notUnderWay: (id: number) => `Delivery ${id} is not under way.`,
  stopWhich: "Give its number: `/deliver stop N`.",
  noRepository: (directory: string) => `${directory} is not a git repository. Name a project.`,
  noBranch: (repository: string, branch: string) =>
    `${repository} has no branch "${branch}". Commit to one first.`,
  notMain: (main: string) => `Deliveries go to ${main}. Name another branch.`,
  tooLate: "It is being merged or released, and is seen through.",
  stages: {
    queued: "waiting for its turn",
    prepare: "trial merge",
    consent: "waiting for consent to its commands",
    check: "checks",
    review: "review",
    approval: "waiting for approval",
    merge: "merge",
    release: "release",
    unsure: "waiting for word of its release",
    revert: "revert",
    rollback: "rollback",
  },
  outcomes: {
    merged: (name, main) => `✅ ${name} is merged into ${main}.`,
    released: (name, main) => `✅ ${name} is merged into ${main} and released.`,
    unprepared: (name) => `❌ ${name} cannot be delivered.`,
    checkFailed: (name) => `❌ ${name} failed a check, and is not merged.`,
    reviewRefused: (name) => `❌ ${name} was turned down in review, and is not merged.`,
    unreviewed: (name) =>
      `❌ ${name} got no verdict in review, and is not merged. Deliver it again.`,
    rejected: (name) => `🚫 ${name} was rejected, and is not merged.`,
    unmerged: (name) => `❌ ${name} could not be merged. Mend the cause, and deliver it again.`,
    rolledBack: (name, main) =>
      `↩️ ${name} was not released. It is rolled back, and reverted on ${main}.`,
    reverted: (name, main) =>
      `↩️ ${name} was not released, and is reverted on ${main}. The policy has no rollback command, so look at what is running.`,
    broken: (name, main) =>
      `🚨 ${name}: the release failed, and taking it back did not finish. Look at ${main} and at what is running.`,
    stopped: (name) => `⏹ ${name} was stopped, and is not merged.`,
  } satisfies Headlines as Headlines,
  clearing: "removing its checkouts",
  mayBeIn: (main: string) =>
    `An earlier try was cut short, so ${main} may hold it all the same. It was not released.`,
  behind: "The branch has newer commits, which were not part of it.",
  conflict: (main: string, files: string) => `It conflicts with ${main} in: ${files}.`,
  nothingNew: (main: string) => `It holds nothing that ${main} lacks.`,
  pullMoved: "The labelled commit is no longer in the pull request. Label it again.",
  mainMoved: "The main branch keeps moving.",
  consent: (name: string) =>
    `🔐 ${name}\n\nThe project's policy has these commands. May deliveries run them? I ask again when they change.`,
  consentOptions: { accept: "Allow", reject: "Deny" },
  approve: (name: string, main: string) => `📦 ${name}: merge it into ${main}?`,
  thenRelease: (line: string) => `Then it is released with ${line}.`,
  approvalOptions: { accept: "Merge", reject: "Reject" },
  passed: "passed",
  notYetRun: "not run yet. There is no sandbox here, so it runs this code once you agree.",
  caution: "note",
  cautions: {
    rights: "It comes from a run that may not merge on its own.",
    policy: "This changes the delivery policy.",
    sensitive: "It touches files that the policy calls sensitive.",
    scan: "It adds what looks like a secret, an order to an agent, or invisible text.",
  },
  unsure: (name: string, line: string) =>
    `⚠️ ${name} is merged, but its release ${line} was cut short, and may or may not have taken effect. I run nothing until you choose.`,
  unsureOptions: { again: "Release again", out: "It is out", back: "Roll back" },
};

const zh: typeof en = {
  about: "检查、评审、合并并发布一个分支",
  name: (id, what, project) => `交付 ${id}（${project} 的 ${what}）`,
  none: "还没有交付过。用 `/deliver 分支` 开始。",
  begun: (name) => `${name}已开始。`,
  status: (count) => `进行中的交付：${count}（/deliver）`,
  notUnderWay: (id) => `交付 ${id} 不在进行中。`,
  stopWhich: "请写明编号：`/deliver stop 编号`。",
  noRepository: (directory) => `${directory} 不是 git 仓库。请指定一个项目。`,
  noBranch: (repository, branch) => `${repository} 没有分支“${branch}”。请先提交到一个分支。`,
  notMain: (main) => `交付的目标就是 ${main}。请指定别的分支。`,
  tooLate: "它正在合并或发布，会进行到底。",
  stages: {
    queued: "排队中",
    prepare: "试合并",
    consent: "等待同意其命令",
    check: "检查",
    review: "评审",
    approval: "等待批准",
    merge: "合并",
    release: "发布",
    unsure: "等待确认发布结果",
    revert: "撤销合并",
    rollback: "回滚",
  },
  outcomes: {
    merged: (name, main) => `✅ ${name}已合并到 ${main}。`,
    released: (name, main) => `✅ ${name}已合并到 ${main} 并发布。`,
    unprepared: (name) => `❌ ${name}无法交付。`,
    checkFailed: (name) => `❌ ${name}未通过检查，没有合并。`,
    reviewRefused: (name) => `❌ ${name}未通过评审，没有合并。`,
    unreviewed: (name) => `❌ ${name}的评审没有给出结论，没有合并。请重新交付。`,
    rejected: (name) => `🚫 ${name}已被拒绝，没有合并。`,
    unmerged: (name) => `❌ ${name}无法合并。请排除原因后重新交付。`,
    rolledBack: (name, main) => `↩️ ${name}未能发布，已回滚，并已在 ${main} 上撤销。`,
    reverted: (name, main) =>
      `↩️ ${name}未能发布，已在 ${main} 上撤销。策略里没有回滚命令，请查看正在运行的版本。`,
    broken: (name, main) => `🚨 ${name}发布失败，回滚也没有完成。请查看 ${main} 和正在运行的版本。`,
    stopped: (name) => `⏹ ${name}已停止，没有合并。`,
  },
  clearing: "清理检出目录",
  mayBeIn: (main) => `之前的一次尝试被中断，${main} 可能已经包含它。它没有发布。`,
  behind: "该分支还有更新的提交，不在这次交付之内。",
  conflict: (main, files) => `与 ${main} 冲突的文件：${files}。`,
  nothingNew: (main) => `它的内容 ${main} 都已经有了。`,
  pullMoved: "打标签时的提交已不在拉取请求中。请重新打标签。",
  mainMoved: "主分支一直在变动。",
  consent: (name) =>
    `🔐 ${name}\n\n项目的交付策略里有这些命令。允许交付时运行吗？命令变了我会再问。`,
  consentOptions: { accept: "允许", reject: "拒绝" },
  approve: (name, main) => `📦 ${name}：合并到 ${main} 吗？`,
  thenRelease: (line) => `随后用 ${line} 发布。`,
  approvalOptions: { accept: "合并", reject: "拒绝" },
  passed: "通过",
  notYetRun: "尚未运行。这里没有沙箱，你同意后它会直接运行这份代码。",
  caution: "注意",
  cautions: {
    rights: "发起它的运行无权自行合并。",
    policy: "这会修改交付策略。",
    sensitive: "它改动了策略中列为敏感的文件。",
    scan: "它加入了疑似密钥、给智能体的指令或不可见字符。",
  },
  unsure: (name, line) =>
    `⚠️ ${name}已合并，但发布命令 ${line} 被中断，不确定是否已生效。你选择之前我不会运行任何东西。`,
  unsureOptions: { again: "重新发布", out: "已经发布了", back: "回滚" },
};

export const wording: Wording<typeof en> = { en, zh };
