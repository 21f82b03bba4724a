// The report as it reads on a phone.
import type { CommandButton, Language, Message } from "../../../core/kernel/index.ts";
import { code, literal } from "../../../core/ports/wording.ts";
import type { Finding } from "../check/index.ts";
import type { Suggestion } from "./suggestions.ts";
import { wording } from "./wording.ts";

/** One day in the answer to `check.history`. */
export interface Day {
  day: string;
  score: number;
  findings: number;
  fixed: number;
}

export interface Report {
  today: Day;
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

export function renderLine(report: Report, language: Language): Message {
  const words = wording[language];
  return { text: `${headline(report, language)} · ${words.nothingNew(report.findings.length)}` };
}

export function renderReport(report: Report, language: Language): Message {
  const { today, earlier, fixed, findings, lessons, suggestions, commit } = report;
  const words = wording[language];
  const week = [...earlier.slice(-6), today].map(({ score }) => BARS[Math.round(score * 0.7)]);
  const section = (title: string, lines: string[]): string[] =>
    lines.length > 0 ? [`**${title}**\n${lines.join("\n")}`] : [];
  const list = (all: Finding[]): string[] => [
    ...all.slice(0, LISTED).map(({ path, message }) => `- ${code(path)}: ${literal(message)}`),
    ...(all.length > LISTED ? [`- ${words.more(all.length - LISTED)}`] : []),
  ];
  const numbered = suggestions.map(({ text }, at) => `${at + 1}. ${literal(text)}`);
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
    headline(report, language) + (week.length > 2 ? ` ${week.join("")}` : ""),
    ...report.remarks,
    ...section(words.fixed, list(fixed)),
    ...section(words.findings, list(findings)),
    ...(today.findings === 0 ? [words.clean] : []),
    ...section(words.lessons, learned),
    ...section(words.suggestions, numbered),
  ];
  return { text: parts.join("\n\n"), buttons: buttons.length > 0 ? buttons : undefined };
}
