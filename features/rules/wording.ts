import type { Wording } from "../../ports/wording.ts";

const en = {
  about: {
    rules: "List, pause, run or delete automations",
    cron: "List, pause, run or delete schedules and reminders",
  },
  usage: (forms: string) => `Write /rules ${forms}.`,
  none: 'You have made none yet. Just say it: "every weekday at 9, plan my day", or "remind me in 20 minutes".',
  orders: "**Standing orders**",
  heartbeat: "Work through HEARTBEAT.md",
  desk: "Tell of Claude sessions at the desk",
  deskSays: {
    finished: "The session in **{{project}}** has finished. {{message}}",
    waiting: "The session in **{{project}}** needs you. {{message}}",
  },
  pauses: {
    person: "paused",
    failures: "paused after failing",
    done: "done",
    off: "switched off",
  },
  states: {
    queued: "queued",
    running: "running",
    waiting: "waiting for you",
    held: "held",
    done: "done",
    failed: "failed",
    stopped: "stopped",
    interrupted: "interrupted",
  },
  stages: { gate: "gate", delivery: "delivery" },
  run: (id: number) => `run ${id}`,
  next: (times: string, zone: string) => `Next: ${times} (${zone})`,
  over: "no more times",
  lastFailed: "last run failed",
  neverRan: "It has not run yet.",
  notWorking: (problem: string) => `not working: ${problem}`,
  runNow: "Run now",
  pause: "Pause",
  resume: "Resume",
  delete: "Delete",
  undo: "Undo",
  why: "Why",
  allow: "Allow",
  deny: "Deny",
  made: "Saved:",
  started: (name: string, run: number) => `Started ${name} as run ${run}.`,
  queued: (name: string, run: number) =>
    `Queued ${name} as run ${run}. It starts when the rule's earlier work is no longer running or held.`,
  queuedBehind: (name: string, run: number, asking: number) =>
    `Queued ${name} as run ${run}. It cannot act until you answer run ${asking}, which is waiting for you: /inbox`,
  heldUp: (run: number) => `held up until you answer run ${run}: /inbox`,
  gatePassed: (name: string) => `${name} has looked: its check passes, and there is nothing new.`,
  paused: (name: string) => `Paused ${name}.`,
  resumed: (name: string) => `Resumed ${name}.`,
  deleted: (name: string) => `Deleted ${name}.`,
  restored: "Restored:",
  nothingToUndo: (name: string) => `No rule named ${name} was deleted or replaced.`,
  byRun: (run: number) => `(By run ${run}.)`,
  replaces: "It takes the place of the rule that has this name now.",
  builtInStays: (name: string) =>
    `${name} is built in, so it cannot be deleted. Pause it: /rules pause ${name}`,
  noSuchRule: (name: string, names: string) =>
    `There is no rule named "${name}".${names && ` There are: ${names}.`}`,
  nothingToSay: (name: string) => `${name} ran, and had nothing to say.`,
  nothingInIt: "(The event has none of the fields that the rule shows.)",
  more: (count: number) => `…and ${count} more.`,
  wasDue: (time: string) => `(This was due at ${time}.)`,
  badFile: (isVoid: boolean): string =>
    isVoid
      ? "rules.json cannot be used, so none of its rules is in force."
      : "The last edit of rules.json is not in force. The rules from before it go on.",
  goodAgain: "rules.json is valid again, and in force.",
  trouble: (name: string, problem: string) => `The rule ${name} cannot work: ${problem}`,
  worksAgain: (name: string) => `The rule ${name} works again.`,
  profileTrouble: (problem: string) => `Profile ${problem}`,
  pausedItself: (name: string, count: number) =>
    `The rule ${name} has paused itself after ${count === 1 ? "a failure" : `${count} failures in a row`}. Mend it or resume it. The last failure:`,
  cutOff: (hops: number, name: string) =>
    `A chain of events was stopped after ${hops} hops, at the rule ${name}. Rules may be setting each other off.`,
  executedLater: "A rule executes this later, with nobody asked.",
  mayAdd: (run: number, name: string) =>
    `Run ${run} wants to save the rule ${name}, which will act with nobody asked:`,
  mayOrder: (run: number, remove: boolean) =>
    `Run ${run} wants to ${remove ? "remove" : "add"} this standing order:`,
  orderAdded: (order: string) => `Standing order saved: ${order}`,
  orderRemoved: (order: string) => `Standing order removed: ${order}`,
};

const zh: typeof en = {
  about: {
    rules: "查看、暂停、运行或删除自动化规则",
    cron: "查看、暂停、运行或删除定时任务和提醒",
  },
  usage: (forms) => `用法：/rules ${forms}。`,
  none: "你还没有建立规则。直接说就行：“每个工作日 9 点帮我安排今天”，或“20 分钟后提醒我”。",
  orders: "**长期指令**",
  heartbeat: "逐项处理 HEARTBEAT.md",
  desk: "通知电脑上 Claude 会话的状态",
  deskSays: {
    finished: "**{{project}}** 中的会话已完成。{{message}}",
    waiting: "**{{project}}** 中的会话在等你。{{message}}",
  },
  pauses: { person: "已暂停", failures: "因连续失败而暂停", done: "已完成", off: "已关闭" },
  states: {
    queued: "排队中",
    running: "运行中",
    waiting: "等你回答",
    held: "已搁置",
    done: "完成",
    failed: "失败",
    stopped: "已停止",
    interrupted: "被中断",
  },
  stages: { gate: "前置检查", delivery: "投递" },
  run: (id) => `运行 ${id}`,
  next: (times, zone) => `下次：${times}（${zone}）`,
  over: "没有下一次了",
  lastFailed: "上次运行失败",
  neverRan: "还没有运行过。",
  notWorking: (problem) => `无法工作：${problem}`,
  runNow: "立即运行",
  pause: "暂停",
  resume: "恢复",
  delete: "删除",
  undo: "撤销",
  why: "原因",
  allow: "允许",
  deny: "拒绝",
  made: "已保存：",
  started: (name, run) => `已启动 ${name}（运行 ${run}）。`,
  queued: (name, run) =>
    `${name} 已排队（运行 ${run}），等这条规则之前的工作结束或解除搁置后开始。`,
  queuedBehind: (name, run, asking) =>
    `${name} 已排队（运行 ${run}）。运行 ${asking} 还在等你回答，回答之后它才能执行：/inbox`,
  heldUp: (run) => `运行 ${run} 在等你回答，之后才会继续：/inbox`,
  gatePassed: (name) => `${name} 已检查：一切正常，没有新情况。`,
  paused: (name) => `已暂停 ${name}。`,
  resumed: (name) => `已恢复 ${name}。`,
  deleted: (name) => `已删除 ${name}。`,
  restored: "已还原：",
  nothingToUndo: (name) => `没有被删除或替换过的规则 ${name}。`,
  byRun: (run) => `（由运行 ${run} 执行。）`,
  replaces: "它会替换现有的同名规则。",
  builtInStays: (name) => `${name} 是内置规则，不能删除。可以暂停：/rules pause ${name}`,
  noSuchRule: (name, names) => `没有名为“${name}”的规则。${names && `现有：${names}。`}`,
  nothingToSay: (name) => `${name} 已运行，没有需要汇报的内容。`,
  nothingInIt: "（事件中没有规则要显示的字段。）",
  more: (count) => `……还有 ${count} 条。`,
  wasDue: (time) => `（原定时间为 ${time}。）`,
  badFile: (isVoid) =>
    isVoid
      ? "rules.json 无法使用，其中的规则都没有生效。"
      : "rules.json 最近的修改没有生效，之前的规则继续运行。",
  goodAgain: "rules.json 已恢复正常并生效。",
  trouble: (name, problem) => `规则 ${name} 无法工作：${problem}`,
  worksAgain: (name) => `规则 ${name} 已恢复工作。`,
  profileTrouble: (problem) => `配置 ${problem}`,
  pausedItself: (name, count) =>
    `规则 ${name} 连续失败 ${count} 次，已自动暂停。请修正或恢复它。最后一次失败：`,
  cutOff: (hops, name) =>
    `一条事件链在 ${hops} 跳之后被截停，止于规则 ${name}。可能有规则在互相触发。`,
  executedLater: "有规则会在之后执行它，届时不再询问。",
  mayAdd: (run, name) => `运行 ${run} 想保存规则 ${name}，它以后执行时不再询问：`,
  mayOrder: (run, remove) => `运行 ${run} 想${remove ? "删除" : "添加"}这条长期指令：`,
  orderAdded: (order) => `已保存长期指令：${order}`,
  orderRemoved: (order) => `已删除长期指令：${order}`,
};

export const wording: Wording<typeof en> = { en, zh };
