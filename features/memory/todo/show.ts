// How a to-do reads in a chat, and which comes first.
import type { Language } from "../../../core/kernel/index.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import { unreadableFiles } from "../workspace/index.ts";
import { daysBetween } from "./dates.ts";
import { boxlessItems, LISTS, type Todo } from "./parse.ts";
import { wording } from "./wording.ts";

export function isAwake({ done, snoozed }: Todo, today: string): boolean {
  return !done && (snoozed === undefined || snoozed <= today);
}

/** What is due by today, then priority, then the nearer date. Ties keep the list's order. */
export function byUrgency(today: string): (one: Todo, other: Todo) => number {
  const key = ({ due = "9999", priority = 2.5 }: Todo): string =>
    `${Number(due > today)} ${priority * 2} ${due}`;
  return (one, other) => key(one).localeCompare(key(other));
}

/** So that a day which was misunderstood is noticed. */
export function withWeekday(day: string, language: Language): string {
  const weekday = new Date(day).toLocaleDateString(language, { weekday: "short", timeZone: "UTC" });
  return `${day} ${weekday}`;
}

/** One line of Markdown. */
export function describeTodo(todo: Todo, today: string, language: Language): string {
  const words = wording[language];
  const { title, due, priority, minutes, snoozed, problem } = todo;
  return [
    literal(excerpt(title, 160)),
    due && words.due(withWeekday(due, language), daysBetween(today, due)),
    priority && `P${priority}`,
    minutes && words.takes(minutes),
    snoozed && snoozed > today && words.sleeps(snoozed),
    problem && words.unclear(code(problem)),
  ]
    .filter(Boolean)
    .join(" · ");
}

/** Lines of Markdown on items that no list shows, if there are any. */
export function describeUnlisted(workspace: string, language: Language): string[] {
  const words = wording[language];
  const lists = unreadableFiles(workspace, LISTS).map(({ path }) => words.notText(code(path)));
  const [first, ...more] = boxlessItems(workspace);
  return first ? [...lists, words.boxless(code(first), more.length)] : lists;
}
