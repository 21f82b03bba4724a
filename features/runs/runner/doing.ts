// What a turn's progress says of the call that is under way, as plain text in the person's words.
import type { Language } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { excerpt, type Wording } from "../../../core/ports/wording.ts";
import type { Toolbox } from "./toolbox.ts";

const LONGEST = 80;

const en = {
  read: "Reading",
  edit: "Editing",
  command: "Running",
  network: "Looking up",
  plan: "Proposing a plan",
  inert: "Thinking",
  other: "Using",
  spotter: "Using",
  skill: "Following the skill",
  agent: "Handing over",
};

const wording: Wording<typeof en> = {
  en,
  zh: {
    read: "正在读取",
    edit: "正在修改",
    command: "正在运行",
    network: "正在查询",
    plan: "正在提出计划",
    inert: "正在思考",
    other: "正在使用",
    spotter: "正在使用",
    skill: "正在使用技能",
    agent: "正在交给子任务",
  },
};

export function doingOf(
  call: ToolCall,
  toolbox: Pick<Toolbox, "doing">,
  language: Language = "en",
): string {
  const { kind, tool, summary, description } = call;
  const words = wording[language];
  const subject = summary === tool ? "" : excerpt(summary, LONGEST);
  if (description) return excerpt(description, LONGEST);
  if (kind === "plan" || kind === "inert") return words[kind];
  if (kind !== "spotter" && kind !== "other") return `${words[kind]} ${subject || tool}`;
  if (tool === "Skill") return `${words.skill} ${subject}`;
  const own = kind === "spotter" ? toolbox.doing(tool)?.[language] : undefined;
  const name = tool.replace(/^mcp__.+?__/, "").replaceAll("_", " ");
  const what = own ?? (tool === "Agent" ? words.agent : `${words.other} ${name}`);
  return [what, subject].filter(Boolean).join(language === "zh" ? "：" : ": ");
}
