// Reads a checklist as people type it. A to-do's id comes from its words, not from its place, so a
// button keeps meaning the same to-do however the file changes around it.
import { join } from "node:path";
import { sha256 } from "../../../core/system/hash.ts";
import { linesOf, readText, unreadableFiles } from "../workspace/index.ts";
import { ANY_DATE, CHINESE_DATE, FULL_DATE, parseDay, RELATIVE_DATE } from "./dates.ts";

export const LISTS = ["todo/inbox.md", "todo/backlog.md"] as const;

export interface Todo {
  id: string;
  /** Relative to the workspace. */
  path: string;
  /** From 1. */
  line: number;
  /** Its words, without the marks that became fields. */
  title: string;
  done: boolean;
  /** How many to-dos it is nested in. */
  depth: number;
  due?: string;
  /** It is out of sight before this day. */
  snoozed?: string;
  added?: string;
  /** 1 is the highest, 3 the lowest. */
  priority?: number;
  minutes?: number;
  /** A date, as typed, that names no single day. */
  problem?: string;
}

/** Indent, bullet or number with the opening bracket, the mark in the box, and the words. */
export const ITEM =
  /^([\s>]*)(?!\s)((?:[-*+•–—－＊]|[\d０-９]+[.)、．）])?\s*[[［【])(\s*|\s?[xX✓✔√ｘＸ/-]\s?)[\]］】](?![(:[])(.*)$/s;

const EDGE = "(?<![\\p{Script=Latin}\\p{N}/_-])";
const TIME = "(?:[T ]\\d{1,2}:\\d\\d(?::\\d\\d)?Z?)?";

/** `due:DATE`, `(due DATE)`, `@due(DATE)` and the like. After a colon, anything is meant as one. */
function dateMark(names: string): RegExp {
  const value = `(?:\\s*(?:[:=(]+\\s*)?(${ANY_DATE})${TIME}|:(\\S+)|:\\s+(\\d\\S*))`;
  return new RegExp(`[(\\[]?${EDGE}@?(?:${names})${value}[)\\]]?`, "diu");
}

export const DUE = dateMark("due(?: date| on| by)?|deadline|截止(?:日期|时间)?|到期|📅");
export const SNOOZED = dateMark("snoozed?|推迟到?|⏳");
const ADDED = dateMark("added|created|➕");
const FINISHED = dateMark("done|✅");
/** Dates with no mark. They stay in the title, since they are part of its sentence. */
const IN_PASSING = new RegExp(
  `(?:\\bby |\\bbefore |[(@])(${FULL_DATE})|(${CHINESE_DATE})|(${FULL_DATE})\\s*(?:之?前|$)`,
  "iu",
);
/** These mean another day each time that the list is read. */
const DRIFTING = new RegExp(`^(?:${RELATIVE_DATE}|\\+?\\d+(?:[dw]|天后?|周后?))$`, "iu");
const LEVELS = { 1: /^(p[01]|a|high|urgent|高|紧急|!+|⏫|🔺)$/iu, 2: /^(p2|b|medium|中|🔼)$/iu };
const PRIORITY = new RegExp(
  "(?<=^|\\s)[(\\[#!]?(p[0-3]|!{2,3}|⏫|🔺|🔼|🔽)[)\\]]?(?=\\s|$)|^\\s*\\(([abc])\\)|" +
    "[(\\[]?(?:priority:\\s*|优先级:?\\s*|(?<=^|\\s)!)(high|urgent|medium|low|高|中|低)[)\\]]?|[(\\[【](紧急)[)\\]】]",
  "diu",
);
const SPAN = "(?:\\d+(?:[.,]\\d+)? ?(?:hours?|hrs?|h|minutes?|mins?|m|个?小时|分钟) ?){1,2}";
const ESTIMATE = new RegExp(
  `(?:~|\\best(?:imate)?:? ?|预计:? ?|⏱ ?)(${SPAN})(?![a-z])|\\(~?(${SPAN})\\)`,
  "diu",
);

/** Full-width letters, digits and signs as their ASCII twins. Every character keeps its place. */
export function narrow(text: string): string {
  return text
    .replace(/[！-～]/g, (sign) => String.fromCharCode(sign.charCodeAt(0) - 0xfee0))
    .replace(/[\u3000\u00a0\u202f]/g, " ");
}

function minutesOf(span: string): number {
  const parts = [...span.matchAll(/(\d+(?:[.,]\d+)?) ?(\D)/g)];
  const minutes = parts.map(
    ([, amount = "", unit = ""]) =>
      Number(amount.replace(",", ".")) * (/[h个小]/i.test(unit) ? 60 : 1),
  );
  return Math.round(minutes.reduce((sum, part) => sum + part, 0));
}

type Fields = Omit<Todo, "id" | "path" | "line" | "done" | "depth">;

function parseFields(words: string, today: string): Fields {
  let title = words;
  let problem: string | undefined;
  const take = (pattern: RegExp): string | undefined => {
    const match = pattern.exec(narrow(title));
    if (!match) return undefined;
    title = `${title.slice(0, match.index)} ${title.slice(match.index + match[0].length)}`;
    return match.slice(1).find(Boolean);
  };
  const day = (typed: string | undefined, from: string): string | undefined => {
    const parsed = typed && parseDay(typed, from);
    if (typed && !parsed) problem ??= typed;
    return parsed;
  };
  take(FINISHED);
  const added = day(take(ADDED), today);
  const drifts = (typed = ""): boolean => {
    const moves = !added && DRIFTING.test(typed);
    if (moves) problem ??= typed;
    return moves;
  };
  const asleep = take(SNOOZED);
  // `snooze:tomorrow` would hide it for ever.
  const snoozed = drifts(asleep) ? undefined : day(asleep, added ?? today);
  const level = take(PRIORITY);
  const span = take(ESTIMATE);
  const typed = take(DUE) ?? IN_PASSING.exec(narrow(title).trim())?.slice(1).find(Boolean);
  drifts(typed);
  return {
    title: title.replace(/\s+/g, " ").trim() || words.trim(),
    // "Friday" was said on the day that it was added.
    due: day(typed, added ?? today),
    snoozed,
    added,
    priority: level ? (LEVELS[1].test(level) ? 1 : LEVELS[2].test(level) ? 2 : 3) : undefined,
    minutes: span ? minutesOf(span) : undefined,
    problem,
  };
}

/** Examples in code fences and comments are blank, so that every line keeps its number. */
function meantLines(text: string): string[] {
  let closer: string | undefined;
  return linesOf(text).map((line) => {
    if (closer) {
      if (line.includes(closer)) closer = undefined;
      return "";
    }
    closer = /^\s*(`{3,}|~{3,})[^`]*$/.exec(line)?.[1];
    if (/^\s*<!--(?!.*-->)/.test(line)) closer = "-->";
    return line;
  });
}

/** Every to-do in a list, in its order. */
export function parseTodos(text: string, today: string, path: string = LISTS[0]): Todo[] {
  const todos: Todo[] = [];
  const seen = new Map<string, number>();
  let parents: { indent: number; title: string }[] = [];
  for (const [index, line] of meantLines(text).entries()) {
    if (/^\s*#/.test(line)) parents = [];
    const [, space = "", , mark = "", words = ""] = ITEM.exec(line) ?? [];
    if (!words.trim()) continue;
    const indent = space.replace("\ufeff", "").replace(/[\t\u3000]/g, "    ").length;
    parents = parents.filter((parent) => parent.indent < indent);
    const fields = parseFields(words.replace(/<!--(?:(?!<!--).)*?-->/g, ""), today);
    const name = [path, ...parents.map(({ title }) => title), fields.title, fields.due].join("\n");
    seen.set(name, (seen.get(name) ?? 0) + 1);
    const done = !["", "/"].includes(mark.trim());
    const id = `t${sha256(`${name}\n${seen.get(name)}`, 7)}`;
    todos.push({ id, path, line: index + 1, done, depth: parents.length, ...fields });
    parents.push({ indent, title: fields.title });
  }
  return todos;
}

/** A list that is not text has no to-dos: `describeUnlisted` names it. */
function readList(workspace: string, path: string): string {
  if (unreadableFiles(workspace, [path]).length > 0) return "";
  return readText(join(workspace, path)) ?? "";
}

/** The to-dos of both lists, done ones included. */
export function readTodos(workspace: string, today: string): Todo[] {
  return LISTS.flatMap((path) => parseTodos(readList(workspace, path), today, path));
}

/** `PATH:LINE` of each item that may be meant as a to-do, but has no box and heads no to-dos. */
export function boxlessItems(workspace: string): string[] {
  return LISTS.flatMap((path) =>
    meantLines(readList(workspace, path)).flatMap((line, at, lines) => {
      const isItem = /^\ufeff?(?:[-*+•] |\d+[.)] |\d+、).*[\p{L}\p{N}]/u.test(line);
      const isGroup = ITEM.exec(lines[at + 1] ?? "")?.[1];
      return isItem && !ITEM.test(line) && !isGroup ? `${path}:${at + 1}` : [];
    }),
  );
}
