import type { Call, RunState } from "../../../core/kernel/index.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { reasonIn } from "./reasons.ts";

const en = {
  about: "Explain a run; also as a reply to any message",
  unknown:
    "There is no such run or event. Reply to a message with /why, or give its run's number. A rule's runs that said nothing expire after a week.",
  own: "That message is Spotter's own, not a run's: a command's reply or a notice.",
  run: (id: number) => `Run #${id}`,
  event: (id: number) => `Event e${id}`,
  chain: "What led here",
  steps: "What it did",
  from: (who: string) => `from ${who}`,
  rule: (name: string, version: string) => `rule ${name}, version ${version}`,
  moreEvents: (count: number) => `… and ${count} more events`,
  earlierSteps: (count: number) => `… ${count} earlier steps`,
  started: (runs: string) => `It led to ${runs}.`,
  startedNothing: (reason: string) => `It started nothing: ${reason}.`,
  reason: (stored: string) => stored,
  unread: "it is still being read",
  answered: (answer: string, who: string) => `${answer}, by ${who}`,
  open: "not answered yet",
  withdrawn: "withdrawn",
  joined: (run: number) => `It was taken into run #${run}.`,
  continued: (run: number) => `It goes on in run #${run}.`,
  attempts: (count: number) => `${count} attempts`,
  undelivered: (reason: string) => `A message of it has not been delivered: ${reason}`,
  states: {
    queued: "queued",
    running: "running",
    waiting: "waiting for an answer",
    held: "held",
    done: "done",
    failed: "failed",
    stopped: "stopped",
    interrupted: "interrupted",
  } satisfies Record<RunState, string>,
  calls: {
    started: "outcome unknown",
    asked: "not run",
    refused: "not run",
    done: "done",
    failed: "failed",
  } satisfies Record<Call["state"], string>,
};

const zh: typeof en = {
  about: "解释一次运行；也可回复任意消息使用",
  unknown:
    "没有这个运行或事件。请用 /why 回复一条消息，或给出运行编号。规则中没有发过消息的运行会在一周后过期。",
  own: "这条消息来自 Spotter 自己（命令的回复或通知），不属于任何运行。",
  run: (id) => `运行 #${id}`,
  event: (id) => `事件 e${id}`,
  chain: "起因",
  steps: "经过",
  from: (who) => `来自 ${who}`,
  rule: (name, version) => `规则 ${name}，版本 ${version}`,
  moreEvents: (count) => `…… 还有 ${count} 个事件`,
  earlierSteps: (count) => `…… 更早的 ${count} 步`,
  started: (runs) => `它引发了 ${runs}。`,
  startedNothing: (reason) => `它没有引发运行：${reason}。`,
  reason: (stored) => reasonIn(stored, "zh"),
  unread: "仍在读取",
  answered: (answer, who) => `${who}：${answer}`,
  open: "尚未回答",
  withdrawn: "已撤回",
  joined: (run) => `已并入运行 #${run}。`,
  continued: (run) => `在运行 #${run} 中继续。`,
  attempts: (count) => `尝试 ${count} 次`,
  undelivered: (reason) => `有一条消息尚未送达：${reason}`,
  states: {
    queued: "排队中",
    running: "运行中",
    waiting: "等待回答",
    held: "已搁置",
    done: "完成",
    failed: "失败",
    stopped: "已停止",
    interrupted: "已中断",
  },
  calls: { started: "结果未知", asked: "未运行", refused: "未运行", done: "完成", failed: "失败" },
};

export const wording: Wording<typeof en> = { en, zh };
export type Words = typeof en;
