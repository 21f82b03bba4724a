import type { Wording } from "../../../core/ports/wording.ts";

const en = {
  about: "Show, start and stop services",
  none: "No services yet. A service is a Makefile's targets `NAME-start`, `-stop`, `-restart`, `-status` and `-logs`, in the workspace or a project. Ask me to set one up.",
  unknown: (name: string) => `There is no service "${name}". /services lists them.`,
  several: (names: string) => `Which one? ${names}`,
  noTarget: (target: string, directory: string) =>
    `The Makefile in ${directory} has no target ${target}. Add it, or ask me to.`,
  noStatus: "no status target",
  late: "its status gave no answer in time",
  noLogs: "The logs are empty.",
  refresh: "Refresh",
  underWay: (target: string) => `${target} is still under way.`,
  states: { up: "up", down: "down", unknown: "unknown" },
  verbs: { start: "Start", stop: "Stop", restart: "Restart", status: "Status", logs: "Logs" },
  done: (target: string) => `✓ ${target} is done.`,
  failed: (target: string) => `❌ ${target} failed.`,
  despite: {
    up: (target: string) => `⚠️ ${target} ran, but the service is still up.`,
    down: (target: string) => `⚠️ ${target} ran, but the service is down. Its logs may say why.`,
    unknown: (target: string) => `${target} ran. I cannot see whether it worked.`,
  },
};

const zh: typeof en = {
  about: "查看、启动和停止服务",
  none: "还没有服务。服务是工作区或项目的 Makefile 中的 `NAME-start`、`-stop`、`-restart`、`-status` 和 `-logs` 目标。可以让我来配置。",
  unknown: (name) => `没有名为“${name}”的服务。用 /services 查看列表。`,
  several: (names) => `是哪一个？${names}`,
  noTarget: (target, directory) =>
    `${directory} 的 Makefile 没有目标 ${target}。请添加，或让我来加。`,
  noStatus: "没有 status 目标",
  late: "status 未及时返回",
  noLogs: "日志为空。",
  refresh: "刷新",
  underWay: (target) => `${target} 仍在执行。`,
  states: { up: "运行中", down: "已停止", unknown: "未知" },
  verbs: { start: "启动", stop: "停止", restart: "重启", status: "状态", logs: "日志" },
  done: (target) => `✓ ${target} 已完成。`,
  failed: (target) => `❌ ${target} 失败。`,
  despite: {
    up: (target) => `⚠️ ${target} 已执行，但服务仍在运行。`,
    down: (target) => `⚠️ ${target} 已执行，但服务没有运行。日志里可能有原因。`,
    unknown: (target) => `${target} 已执行，但无法确认是否生效。`,
  },
};

export const wording: Wording<typeof en> = { en, zh };
