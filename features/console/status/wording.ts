import type { RunState } from "../../../core/kernel/index.ts";
import type { Health } from "../../../core/ports/channel.ts";
import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "What is running, and how Spotter is",
  up: (time: string) => `**Spotter** has been up for ${time}.`,
  idle: "Nothing is running.",
  directory: "Directory",
  agent: "Agent",
  atDesk: "At the desk",
  stop: "Stop",
  more: (count: number) => `… and ${count} more`,
  questions: (count: number) => `❓ Questions waiting: ${count}. /inbox lists them.`,
  states: {
    queued: "queued",
    running: "running",
    waiting: "waiting for an answer",
    held: "held",
  } as Partial<Record<RunState, string>>,
  health: {
    connecting: "connecting",
    connected: "connected",
    offline: "offline",
    refused: "refused",
  } satisfies Record<Health["state"], string>,
};

const zh: typeof en = {
  about: "正在运行的任务和 Spotter 的状态",
  up: (time) => `**Spotter** 已运行 ${time}。`,
  idle: "没有正在运行的任务。",
  directory: "目录",
  agent: "智能体",
  atDesk: "在电脑上继续",
  stop: "停止",
  more: (count) => `…… 还有 ${count} 项`,
  questions: (count) => `❓ 有 ${count} 个问题等待回答。/inbox 可查看。`,
  states: { queued: "排队中", running: "运行中", waiting: "等待回答", held: "已搁置" },
  health: { connecting: "连接中", connected: "已连接", offline: "离线", refused: "被拒绝" },
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
