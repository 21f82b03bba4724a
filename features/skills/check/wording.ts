import type { Wording } from "../../../core/ports/wording.ts";
import type { Concern } from "../../changes/index.ts";
import type { Words } from "./finding.ts";
import type { Coverage } from "./statements.ts";

const say = (message: string, fix: string): Words => ({ message, fix });
const usd = (dollars: number): string => `$${dollars.toFixed(2)}`;

const CONCERNS = {
  en: { secret: "a secret", instruction: "a planted instruction", invisible: "invisible text" },
  zh: { secret: "密钥", instruction: "植入的指令", invisible: "不可见字符" },
};

const en = {
  link: (target: string, path: string) =>
    say(`The link to ${target} is dead.`, `Repair the link to ${target} in ${path}.`),
  path: (target: string, path: string) =>
    say(`${target} does not exist.`, `Correct the path ${target} in ${path}.`),
  skill: (name: string, problem: string) =>
    say(`The skill ${name} needs mending. ${problem}`, `Make the skill ${name} valid.`),
  notOnDisk: (name: string, path: string) =>
    say(`The skill ${name} is listed, but not on disk.`, `Take ${name} off the list in ${path}.`),
  unlisted: (name: string, path: string) =>
    say(`The skill ${name} is missing from the list.`, `Add ${name} to the skills in ${path}.`),
  overdue: (title: string, due: string) =>
    say(`"${title}" was due on ${due}.`, `Help me finish or reschedule the to-do "${title}".`),
  stale: (title: string, days: number) =>
    say(`"${title}" has lain for ${days} days.`, `Help me plan or drop the to-do "${title}".`),
  date: (title: string, typed: string) =>
    say(
      `"${title}" has the date "${typed}", which names no single day.`,
      `Write the date of the to-do "${title}" as YYYY-MM-DD.`,
    ),
  schedule: (name: string, actual: string, path: string) =>
    say(
      `The rule ${name} is described with another schedule than its own, ${actual}.`,
      `Make ${path} give the real schedule of the rule ${name}.`,
    ),
  noRule: (name: string, path: string) =>
    say(
      `A schedule is given for the rule ${name}, which does not exist.`,
      `Correct what ${path} says of the rule ${name}.`,
    ),
  rules: (problem: string) => say(problem, "Mend rules.json."),
  failing: (name: string, count: number, run: number, cause: string) =>
    say(
      `The rule ${name} failed its last ${count} runs. Run ${run}: ${cause}`,
      `Find out why the rule ${name} fails, starting from run ${run}.`,
    ),
  futile: (name: string, count: number, cost: number) =>
    say(
      `The last ${count} runs of the rule ${name} said and changed nothing, for ${usd(cost)}.`,
      `Propose how the rule ${name} could run less often, or without a model.`,
    ),
  spike: (day: string, cost: number, usual: number) =>
    say(
      `${day} cost ${usd(cost)}; a usual day costs ${usd(usual)}.`,
      `Find out what made ${day} so costly.`,
    ),
  cap: (path: string, size: number, cap: number) =>
    say(`It has ${size} characters; its cap is ${cap}.`, `Move detail from ${path} into topics.`),
  expired: (path: string) => say("This note has expired.", `Move ${path} to memory/archive/.`),
  unsafe: (kind: Concern["kind"], path: string, line: number) =>
    say(
      `This line seems to hold ${CONCERNS.en[kind]}.`,
      `Remove ${CONCERNS.en[kind]} from line ${line} of ${path}.`,
    ),
  unapproved: (claim: string) =>
    say(`The command that verifies "${claim}" is not approved.`, "Send /evolve to be asked."),
  fact: (claim: string, cause: string, path: string) =>
    say(`"${claim}" does not hold: ${cause}`, `Check and correct "${claim}" in ${path}.`),
  contradicted: (claim: string, evidence: string, found: string, path: string) =>
    say(
      `The note has "${claim}"; ${evidence} has: ${found}`,
      `Correct "${claim}" in ${path}, by ${evidence}.`,
    ),
  port: (project: string, port: string, actual: string, path: string) =>
    say(
      `The note gives ${project} the port ${port}; its files have ${actual}.`,
      `Make ${path} give the real port of ${project}.`,
    ),
  target: (target: string, makefile: string, path: string) =>
    say(
      `The note has "make ${target}"; ${makefile} has no such target.`,
      `Correct "make ${target}" in ${path}.`,
    ),
  coverage: ({ verified, unverified }: Coverage) =>
    verified + unverified === 0
      ? "nothing verified: only the form was checked"
      : `${verified} of the notes' statements verified, ${unverified} not verified`,
  printed: (output: string) => `its command printed "${output}".`,
  exited: (code: number | undefined, said: string) =>
    `its command failed${code ? ` with exit code ${code}` : ""}. ${said}`.trim(),
  timedOut: "its command did not finish in time.",
};

export type Phrases = typeof en;

const zh: Phrases = {
  link: (target, path) =>
    say(`指向 ${target} 的链接已失效。`, `修复 ${path} 中指向 ${target} 的链接。`),
  path: (target, path) => say(`${target} 不存在。`, `更正 ${path} 中的路径 ${target}。`),
  skill: (name, problem) => say(`技能 ${name} 需要修复。${problem}`, `修复技能 ${name} 的格式。`),
  notOnDisk: (name, path) =>
    say(`列表里有技能 ${name}，磁盘上没有。`, `从 ${path} 的列表中去掉 ${name}。`),
  unlisted: (name, path) => say(`列表里缺少技能 ${name}。`, `把 ${name} 加入 ${path} 的技能列表。`),
  overdue: (title, due) =>
    say(`“${title}”已于 ${due} 到期。`, `帮我完成待办“${title}”，或为它改期。`),
  stale: (title, days) => say(`“${title}”已搁置 ${days} 天。`, `帮我安排或放弃待办“${title}”。`),
  date: (title, typed) =>
    say(`“${title}”的日期“${typed}”无法确定是哪一天。`, `把待办“${title}”的日期写成 YYYY-MM-DD。`),
  schedule: (name, actual, path) =>
    say(
      `对规则 ${name} 的时间描述与实际（${actual}）不符。`,
      `按规则 ${name} 的实际时间更正 ${path}。`,
    ),
  noRule: (name, path) =>
    say(
      `写有规则 ${name} 的运行时间，但该规则不存在。`,
      `更正 ${path} 中关于规则 ${name} 的说法。`,
    ),
  rules: (problem) => say(problem, "修复 rules.json。"),
  failing: (name, count, run, cause) =>
    say(
      `规则 ${name} 最近 ${count} 次都失败了。运行 ${run}：${cause}`,
      `从运行 ${run} 入手，查明规则 ${name} 失败的原因。`,
    ),
  futile: (name, count, cost) =>
    say(
      `规则 ${name} 最近 ${count} 次既无输出也无改动，花费 ${usd(cost)}。`,
      `建议如何让规则 ${name} 少运行几次，或不再使用模型。`,
    ),
  spike: (day, cost, usual) =>
    say(`${day} 花费 ${usd(cost)}，平时每天约 ${usd(usual)}。`, `查明 ${day} 花费偏高的原因。`),
  cap: (path, size, cap) =>
    say(`共 ${size} 个字符，上限为 ${cap}。`, `把 ${path} 的细节移到主题文件。`),
  expired: (path) => say("这份笔记已过期。", `把 ${path} 移到 memory/archive/。`),
  unsafe: (kind, path, line) =>
    say(
      `这一行疑似含有${CONCERNS.zh[kind]}。`,
      `删除 ${path} 第 ${line} 行的${CONCERNS.zh[kind]}。`,
    ),
  unapproved: (claim) => say(`用于核实“${claim}”的命令尚未批准。`, "发送 /evolve 即可审批。"),
  fact: (claim, cause, path) =>
    say(`“${claim}”与实际不符：${cause}`, `核实并更正 ${path} 中的“${claim}”。`),
  contradicted: (claim, evidence, found, path) =>
    say(
      `笔记写的是“${claim}”；${evidence} 里是：${found}`,
      `按 ${evidence} 更正 ${path} 中的“${claim}”。`,
    ),
  port: (project, port, actual, path) =>
    say(
      `笔记说 ${project} 的端口是 ${port}；项目文件里是 ${actual}。`,
      `按 ${project} 的实际端口更正 ${path}。`,
    ),
  target: (target, makefile, path) =>
    say(
      `笔记写的是“make ${target}”；${makefile} 里没有这个目标。`,
      `更正 ${path} 中的“make ${target}”。`,
    ),
  coverage: ({ verified, unverified }) =>
    verified + unverified === 0
      ? "未核实任何内容，只检查了格式"
      : `笔记已核实 ${verified} 条，未核实 ${unverified} 条`,
  printed: (output) => `命令输出“${output}”。`,
  exited: (code, said) => `命令失败${code ? `，退出码 ${code}` : ""}。${said}`,
  timedOut: "命令超时。",
};

export const wording: Wording<Phrases> = { en, zh };
