import type { Wording } from "../../../core/ports/wording.ts";
import type { RepositoryState } from "./repositories.ts";

type Labels = Record<"changed" | "ahead" | "behind" | "clean" | "unknown", string>;

function repository(labels: Labels): (state: RepositoryState) => string {
  return (state) => {
    if (!state.branch) return `${state.name}: ${labels.unknown}`;
    const counts = (["changed", "ahead", "behind"] as const)
      .filter((key) => state[key] > 0)
      .map((key) => `${state[key]} ${labels[key]}`);
    return `${state.name} (${state.branch}): ${counts.join(", ") || labels.clean}`;
  };
}

const en = {
  about: "To-dos, open questions and failures, at once",
  todo: "To-do",
  questions: "Waiting for an answer",
  failed: "Failed in the last day",
  held: "On hold",
  services: "Services",
  states: { up: "up", down: "down", unknown: "unknown" },
  late: "No answer in time.",
  repositories: "Repositories",
  nothing: "Nothing is due, waiting or broken.",
  backlog: (count: number) => `${count} more in the backlog`,
  more: (count: number) => `… and ${count} more`,
  unknown: (reason: string) => `Unknown: ${reason}`,
  failure: (title: string, cause: string, run: number) => `${title}: ${cause} (/why ${run})`,
  repository: repository({
    changed: "uncommitted",
    ahead: "to push",
    behind: "to pull",
    clean: "clean",
    unknown: "git gave no answer",
  }),
  plan: "Plan my day",
  planPrompt: "What's next?",
};

const zh: typeof en = {
  about: "立即查看待办、待答问题和失败的运行",
  todo: "待办",
  questions: "等待回答",
  failed: "最近一天的失败",
  held: "暂停中",
  services: "服务",
  states: { up: "运行中", down: "已停止", unknown: "未知" },
  late: "没有及时返回。",
  repositories: "仓库",
  nothing: "没有到期、等待或出错的事。",
  backlog: (count) => `另有 ${count} 条以后再做`,
  more: (count) => `… 还有 ${count} 条`,
  unknown: (reason) => `未知：${reason}`,
  failure: (title, cause, run) => `${title}：${cause}（/why ${run}）`,
  repository: repository({
    changed: "处未提交",
    ahead: "个待推送",
    behind: "个待拉取",
    clean: "干净",
    unknown: "git 没有响应",
  }),
  plan: "安排今天",
  planPrompt: "今天做什么？",
};

export const wording: Wording<typeof en> = { en, zh };
