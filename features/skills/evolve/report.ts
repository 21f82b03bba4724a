// The report as it reads on a phone.
import type { CommandButton, Language, Message } from "../../../core/kernel/index.ts";
import { code, literal } from "../../../core/ports/wording.ts";
import { type Coverage, checkWording, type Finding } from "../check/index.ts";
import type { Suggestion } from "./suggestions.ts";
import type { Week } from "./weeks.ts";
import { wording } from "./wording.ts";

/** One day in the answer to `check.history`. Older days have no coverage. */
export interface Day extends Partial<Coverage> {
  day: string;
  score: number;
  findings: number;
  fixed: number;
}

export interface Report {
  today: Day & Coverage;
  weeks: [earlier: Week, latest: Week];
  /** Oldest first. */
  earlier: Day[];
  /** Markdown: why the agent had no part in it, and what else went wrong. */
  remarks: string[];
  fixed: Finding[];
  /** Without the dismissed ones. */
  findings: Finding[];
  lessons: string[];
  suggestions: Suggestion[];
  commit?: string;
}

const LISTED = 5;
const BARS = "▁▂▃▄▅▆▇█";

function headline({ today, earlier }: Report, language: Language): string {
  const last = earlier.at(-1)?.score;
  const change = Math.round((today.score - (last ?? 0)) * 10) / 10;
  const arrow = change === 0 ? "→" : `${change > 0 ? "↑" : "↓"}${Math.abs(change)}`;
  const trend = last === undefined ? "" : ` ${arrow}`;
  return `**${wording[language].title} ${today.day}: ${today.score}/10**${trend}`;
}

function weekLines([earlier, latest]: Report["weeks"], language: Language): string[] {
  const words = wording[language].weeks;
  const figures = ({ jobs, taps, failures, repeated, dollars }: Week): [string, string][] => [
    [words.jobs, String(jobs)],
    [words.taps, jobs > 0 ? (taps / jobs).toFixed(1) : "–"],
    [words.failures, String(failures)],
    [words.repeated, String(repeated)],
    [words.dollars, `$${dollars.toFixed(2)}`],
  ];
  if (earlier.jobs + latest.jobs === 0) return [];
  const before = earlier.jobs > 0 ? figures(earlier) : undefined;
  const lines = figures(latest).map(
    ([name, value], at) =>
      `- ${literal(words.entry(name, before ? `${before[at]?.[1]} → ${value}` : value))}`,
  );
  return [`**${before ? words.title : words.first}**\n${lines.join("\n")}`];
}

export function renderLine(report: Report, language: Language): Message {
  const words = wording[language];
  const coverage = checkWording[language].coverage(report.today);
  return {
    text: [headline(report, language), coverage, words.nothingNew(report.findings.length)].join(
      " · ",
    ),
  };
}

export function renderReport(report: Report, language: Language): Message {
  const { today, earlier, fixed, findings, lessons, commit } = report;
  const words = wording[language];
  const week = [...earlier.slice(-6), today].map(({ score }) => BARS[Math.round(score * 0.7)]);
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`**${title}**\n${lines.join("\n")}`] : [];
  const list = (all: Finding[]): string[] => [
    ...all.slice(0, LISTED).map(({ path, message }) => `- ${code(path)}: ${literal(message)}`),
    ...(all.length > LISTED ? [`- ${words.more(all.length - LISTED)}`] : []),
  ];
  // A finding that has a suggestion is one line, with that suggestion's number.
  const answered = ({ key }: Suggestion): Finding | undefined =>
    findings.find(({ id }) => id === key);
  const answers = report.suggestions.filter(answered);
  const suggestions = [...answers, ...report.suggestions.filter((it) => !answered(it))];
  const numbered = suggestions.map((it, at) => {
    const found = answered(it);
    const text = literal(found?.fix === it.text ? found.message : it.text);
    return `${at + 1}. ${found ? `${code(found.path)}: ` : ""}${text}`;
  });
  const others = findings.filter(({ id }) => !answers.some(({ key }) => key === id));
  const learned = lessons.map((it) => `- ${literal(it)}`);
  const buttons: CommandButton[][] = suggestions.map(({ id }, at) => [
    { label: words.take(at + 1), command: `/evolve do ${id}` },
    { label: words.dismiss(at + 1), command: `/evolve dismiss ${id}` },
  ]);
  if (commit) {
    buttons.push([
      { label: words.show, command: `/changes show ${commit}` },
      { label: words.revert, command: `/changes revert ${commit}` },
    ]);
  }
  const parts = [
    headline(report, language) +
      (week.length > 2 ? ` ${week.join("")}` : "") +
      ` · ${checkWording[language].coverage(today)}`,
    ...report.remarks,
    ...section(words.fixed, list(fixed)),
    ...section(words.findings, [...numbered.slice(0, answers.length), ...list(others)]),
    ...(today.findings === 0 ? [words.clean] : []),
    ...section(words.lessons, learned),
    ...weekLines(report.weeks, language),
    ...section(words.suggestions, numbered.slice(answers.length)),
  ];
  return { text: parts.join("\n\n"), buttons: buttons.length > 0 ? buttons : undefined };
}
