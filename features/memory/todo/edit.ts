// Each edit changes one line of a list, and leaves every other character as it was.
import { join } from "node:path";
import { linesOf, readText, writeWhole } from "../workspace/index.ts";
import { parseDay } from "./dates.ts";
import { DUE, ITEM, LISTS, narrow, parseTodos, SNOOZED, type Todo } from "./parse.ts";
import { spokenDay } from "./spoken.ts";

/** Writes the date out in full, since "tomorrow" would mean another day tomorrow. */
function pinDate(words: string, today: string): string {
  const marked = DUE.exec(narrow(words));
  if (!marked) {
    const spoken = spokenDay(words, narrow(words), today);
    return spoken ? `${spoken.rest} due:${spoken.day}` : words;
  }
  const day = parseDay(marked.slice(1).find(Boolean) ?? "", today, "ahead");
  const time = /\d{1,2}:\d\d/.exec(marked[0])?.[0] ?? "";
  const [before, after] = [
    words.slice(0, marked.index),
    words.slice(marked.index + marked[0].length),
  ];
  const rest = `${before} ${time} ${after}`.replace(/ +/g, " ").trim();
  return day && rest ? `${rest} due:${day}` : words;
}

/** Appends to the list, in its own style of bullet and line ending. */
export function withAdded(text: string, words: string, today: string): string {
  const ending = /\r\n?|\n/.exec(text)?.[0] ?? "\n";
  const bullet = /^([-*+]) \[/m.exec(text)?.[1] ?? "-";
  const line = (ITEM.exec(words)?.[4] ?? words.replace(/^\s*[-*+] /, "")).replace(/\s+/g, " ");
  const gap = text === "" || /[\r\n]$/.test(text) ? "" : ending;
  return `${text}${gap}${bullet} [ ] ${pinDate(line.trim(), today)}${ending}`;
}

export function ticked(line: string, done: boolean): string {
  const [, indent = "", opening = "", mark = ""] = ITEM.exec(line) ?? [];
  const start = indent.length + opening.length;
  return line.slice(0, start) + (done ? "x" : " ") + line.slice(start + mark.length);
}

/** Replaces the mark that `pattern` finds, or adds one. */
function withMark(line: string, pattern: RegExp, mark: string): string {
  const old = pattern.exec(narrow(line));
  const start = old?.index ?? line.trimEnd().length;
  const rest = line.slice(start + (old?.[0].length ?? 0));
  const head = line.slice(0, start);
  return mark ? `${head}${old ? "" : " "}${mark}${rest}` : head.trimEnd() + rest;
}

export function snoozedUntil(line: string, day: string): string {
  return withMark(line, SNOOZED, `snooze:${day}`);
}

/** With no day, the to-do has none. */
export function dueOn(line: string, day: string | undefined): string {
  return withMark(line, DUE, day ? `due:${day}` : "");
}

/** Call it in the same turn of the event loop that read `todos`, so that their lines are right. */
export function editTodos(
  workspace: string,
  todos: Todo[],
  change: (line: string) => string,
): void {
  for (const list of new Set(todos.map(({ path }) => path))) {
    const path = join(workspace, list);
    const meant = new Set(todos.filter((it) => it.path === list).map(({ line }) => line - 1));
    const lines = linesOf(readText(path) ?? "");
    writeWhole(path, lines.map((line, at) => (meant.has(at) ? change(line) : line)).join(""));
  }
}

/** The to-dos and those nested in them, which would otherwise fall under a neighbour. */
export function withNested(picked: Todo[], all: Todo[]): Todo[] {
  const ids = new Set(picked.map(({ id }) => id));
  let below = Number.POSITIVE_INFINITY;
  return all.filter(({ id, depth }) => {
    if (depth > below) return true;
    below = ids.has(id) ? depth : Number.POSITIVE_INFINITY;
    return ids.has(id);
  });
}

/** Gives nothing, and writes nothing, if the list would not show it. */
export function addTodo(workspace: string, words: string, today: string): Todo | undefined {
  const path = join(workspace, LISTS[0]);
  const text = withAdded(readText(path) ?? "", words, today);
  const added = parseTodos(text, today).find(({ line }) => line === linesOf(text).length);
  if (added) writeWhole(path, text);
  return added;
}
