import type { Step } from "../../core/ports/releases.ts";
import type { Wording } from "../../core/ports/wording.ts";

const en = {
  aboutRestart: "Restart Spotter, on its changed source if that passes the checks",
  aboutRollback: "Go back to the release before this one",
  aboutUpdate: "Bring in the newest version, keeping local changes",
  usage: (line: string) => `Write ${line}.`,
  steps: {
    packages: "packages",
    types: "type check",
    lint: "linter",
    build: "build",
    tests: "quick tests",
    nearest: "nearest tests",
    boot: "trial start",
    data: "data migration",
  } satisfies Record<Step, string>,
  job: "Check Spotter's changed source",
  approve: "**Restart Spotter with this change?**",
  approveMore: "None of it has run yet. It is tested first, and taken back if it does not work.",
  inexact: "The running build is older than its source was at start, so this may not be all of it.",
  typesPassed: "passed",
  allow: "Allow",
  deny: "Deny",
  awaitsApproval: "The change waits for the owner's approval in the chat.",
  denied: "Not restarted. The change is still in the checkout.",
  checking: "Checking the change. I keep answering meanwhile.",
  passed: "The change passed every check.",
  restarting: "Restarting…",
  rollingBack: "Going back…",
  refused: (step: string) =>
    `**Not restarted:** the change failed at the ${step}. Nothing changed.`,
  badSettings: (faults: string) =>
    `**Not restarted:** .env was changed, and I could not answer here with it. The settings from before stay in force until it is mended.\n\n${faults}`,
  cancelled: "The restart was called off. Nothing changed.",
  replaced: "A later restart took this one's place.",
  draining: (work: string) =>
    `I restart when this has finished. New messages are kept until then.\n${work}`,
  waitsFor: (work: string) => `It waits for this work, unless you repeat it with --now:\n${work}`,
  stillWaiting: (time: string, work: string) => `The restart has waited ${time} for:\n${work}`,
  wait: "Keep waiting",
  now: "Restart now",
  cancel: "Call it off",
  nothingPending: "No restart is under way.",
  restarted: "Restarted, with no change to the code.",
  running: "**Restarted with the change.** It answers messages.",
  confirm: (time: string) =>
    `**Restarted with the change.** It touches how messages come in, so tap Keep or write anything. If I hear nothing within ${time}, I take it back.`,
  tested: {
    passed: (count: number) =>
      count > 0
        ? `Test files near the change that passed: ${count}.`
        : "No test near the change has confirmed it.",
    late: (files: string) => `Left out, for lack of time: ${files}`,
    failing: (files: string) => `Left out, since they fail without the change too: ${files}`,
  },
  keep: "Keep",
  kept: "That arrived, so messages still come in.",
  undo: "Roll back",
  rolledBack: (release: string) => `I rolled back to the release of ${release}.`,
  failed: (release: string) =>
    `**The new release failed, so I rolled back** to that of ${release}. Nothing stored was lost.`,
  /** What a release on probation failed to do. */
  faults: {
    deaf: (channel: string, time: string) =>
      `Nothing came in from ${channel} within ${time}. ` +
      "Whatever was sent meanwhile may have been dropped, so send it again. " +
      "If nothing was, the change may be sound, and /restart offers it again.",
    agentFailed: (cause: string) => `It could not run the agent: ${cause}`,
    answerLost: "It lost the agent's answer.",
    agentNotStarted: "It did not start the agent.",
    notConnected: (channel: string, cause?: string) =>
      `It did not connect to ${channel}${cause ? `: ${cause}` : "."}`,
    notSent: (channel: string, cause = "the message never left.") =>
      `It could not send to ${channel}: ${cause}`,
    earlierReached: (channel: string, time: string) =>
      `The release before it reached ${channel} twice, ${time} apart.`,
  },
  notCommitted: (reason: string) => `The change is live, but git could not commit it: ${reason}`,
  sourceKept: "The change is still in the checkout.",
  repairing: "The agent is looking into it.",
  gaveUp: (tries: number) => `That was try ${tries}, so the agent stops here. Write to go on.`,
  noEarlier: "There is no earlier release to go back to.",
  otherRelease: "That button was for a release that is no longer running.",
  unsupervised: "This gateway has no supervisor to restart it. Start it with `spotter start`.",
  upToDate: "The checkout already has the newest version.",
  stages: {
    approval: "A restart waits for approval.",
    building: "A restart is checking the changed source.",
    draining: "A restart waits for running work. /restart now, or /restart cancel.",
    swapping: "A restart is under way.",
  },
  probation: "This release is new, and on probation. /rollback goes back.",
};

const zh: typeof en = {
  aboutRestart: "重启 Spotter；源码有改动时，通过检查后启用",
  aboutRollback: "回到上一个版本",
  aboutUpdate: "更新到最新版本，并保留本地改动",
  usage: (line) => `用法：${line}`,
  steps: {
    packages: "依赖准备",
    types: "类型检查",
    lint: "代码检查",
    build: "构建",
    tests: "快速测试",
    nearest: "相关测试",
    boot: "试启动",
    data: "数据迁移",
  },
  job: "检查 Spotter 的源码改动",
  approve: "**带着这项改动重启 Spotter 吗？**",
  approveMore: "改动尚未运行。会先测试，不能正常工作就自动撤回。",
  inexact: "正在运行的构建比启动时的源码旧，这里显示的可能不是全部改动。",
  typesPassed: "通过",
  allow: "允许",
  deny: "拒绝",
  awaitsApproval: "改动正在聊天中等待主人批准。",
  denied: "没有重启。改动仍留在源码目录里。",
  checking: "正在检查改动，期间照常回复。",
  passed: "改动通过了全部检查。",
  restarting: "正在重启…",
  rollingBack: "正在回滚…",
  refused: (step) => `**没有重启：**改动未通过${step}。一切保持原样。`,
  badSettings: (faults) =>
    `**没有重启：**.env 改动之后，我将无法在这里回复。修好之前，仍使用原来的设置。\n\n${faults}`,
  cancelled: "重启已取消，一切保持原样。",
  replaced: "这次重启已被后来的一次取代。",
  draining: (work) => `下面的工作结束后就重启，新消息会保留到那时。\n${work}`,
  waitsFor: (work) => `正在等待下面的工作；加上 --now 再运行一次即可不等：\n${work}`,
  stillWaiting: (time, work) => `重启已经等了 ${time}，还在等：\n${work}`,
  wait: "继续等",
  now: "立即重启",
  cancel: "取消重启",
  nothingPending: "当前没有进行中的重启。",
  restarted: "已重启，代码没有变化。",
  running: "**已带着改动重启，**可以正常回复消息。",
  confirm: (time) =>
    `**已带着改动重启。**改动涉及消息接收，请点“保留”或随便发条消息。${time} 内没有收到，我就撤回改动。`,
  tested: {
    passed: (count) =>
      count > 0 ? `与改动相关的测试文件通过了 ${count} 个。` : "这项改动没有经过相关测试的验证。",
    late: (files) => `时间不够，未运行：${files}`,
    failing: (files) => `未计入，因为没有这项改动也不通过：${files}`,
  },
  keep: "保留",
  kept: "已收到，消息接收正常。",
  undo: "回滚",
  rolledBack: (release) => `已回滚到 ${release} 的版本。`,
  failed: (release) => `**新版本出了问题，已回滚**到 ${release} 的版本。已保存的数据没有丢失。`,
  faults: {
    deaf: (channel, time) =>
      `${time} 内没有收到来自 ${channel} 的消息。这期间发的消息可能丢了，请重发。` +
      "如果你没有发过，改动也许没有问题，可用 /restart 再试。",
    agentFailed: (cause) => `新版本无法运行智能体：${cause}`,
    answerLost: "新版本弄丢了智能体的回答。",
    agentNotStarted: "新版本没能启动智能体。",
    notConnected: (channel, cause) => `新版本没能连上 ${channel}${cause ? `：${cause}` : "。"}`,
    notSent: (channel, cause = "消息一直没有发出。") => `新版本无法向 ${channel} 发消息：${cause}`,
    earlierReached: (channel, time) => `上一个版本两次都连上了 ${channel}，间隔 ${time}。`,
  },
  notCommitted: (reason) => `修改已生效，但 git 未能提交：${reason}`,
  sourceKept: "改动仍留在源码目录里。",
  repairing: "智能体正在排查。",
  gaveUp: (tries) => `这已是第 ${tries} 次尝试，智能体到此为止。想继续请发消息。`,
  noEarlier: "没有更早的版本可以回滚。",
  otherRelease: "这个按钮对应的版本已经不在运行了。",
  unsupervised: "这个网关没有守护进程，无法重启。请用 `spotter start` 启动。",
  upToDate: "源码目录已经是最新版本。",
  stages: {
    approval: "有一次重启在等待批准。",
    building: "正在为重启检查源码改动。",
    draining: "重启在等待进行中的工作。可用 /restart now 或 /restart cancel。",
    swapping: "正在重启。",
  },
  probation: "当前是新版本，仍在观察期。/rollback 可以回滚。",
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
