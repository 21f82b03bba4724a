// To-dos that are late, forgotten, or carry a date that cannot be read.
import { statSync } from "node:fs";
import { join } from "node:path";
import { excerpt } from "../../../core/ports/wording.ts";
import { git } from "../../../core/system/git.ts";
import { daysBetween, LISTS, readTodos, type Todo } from "../../memory/index.ts";
import { type Finding, finding } from "./finding.ts";
import type { Phrases } from "./wording.ts";

const STALE_DAYS = { inbox: 30, backlog: 180 };

/** The day on which each line last changed. */
async function daysOfLines(workspace: string, path: string): Promise<(line: number) => string> {
  // Where git does not know the file, a line is at least as old as the file's last change.
  const blame = await git(workspace, ["blame", "--line-porcelain", "--", path]).catch(() => "");
  const times = [...blame.matchAll(/^author-time (\d+)$/gm)].map((it) => Number(it[1]) * 1000);
  const { mtimeMs } = statSync(join(workspace, path));
  return (line) =>
    new Date(Math.min(times[line - 1] ?? mtimeMs, mtimeMs)).toISOString().slice(0, 10);
}

export async function findTodoFaults(
  workspace: string,
  today: string,
  words: Phrases,
): Promise<Finding[]> {
  const changed = new Map<string, (line: number) => string>();
  async function since({ added, snoozed, path, line }: Todo): Promise<string> {
    if (snoozed ?? added) return snoozed ?? added ?? today;
    const dayOf = changed.get(path) ?? (await daysOfLines(workspace, path));
    changed.set(path, dayOf);
    return dayOf(line);
  }

  const findings: Finding[] = [];
  for (const todo of readTodos(workspace, today)) {
    const { id, due, problem } = todo;
    const title = excerpt(todo.title, 80);
    if (todo.done || (todo.snoozed ?? "") > today) continue;
    if (problem) findings.push(finding("todo-date", todo, id, words.date(title, problem)));
    else if (due) {
      if (due < today) findings.push(finding("todo-overdue", todo, id, words.overdue(title, due)));
    } else {
      const age = daysBetween(await since(todo), today);
      if (age <= (todo.path === LISTS[0] ? STALE_DAYS.inbox : STALE_DAYS.backlog)) continue;
      findings.push(finding("todo-stale", todo, id, words.stale(title, age)));
    }
  }
  return findings;
}
