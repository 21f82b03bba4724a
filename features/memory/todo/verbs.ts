// Reads what follows /todo: the verb, what it is for, and a day at the end.
import { addDays, parseDay } from "./dates.ts";
import type { Todo } from "./parse.ts";
import { numbersIn, titled } from "./picking.ts";
import type { Words } from "./wording.ts";

const VERBS = {
  add: "add|添加|新增",
  done: "done|完成",
  reopen: "reopen|恢复",
  snooze: "snooze|推迟",
  due: "due|reschedule|改期",
  remove: "remove|delete|del|rm|删除|删掉",
};
const ALONE = {
  list: /^(?:list|ls|列表)?$/i,
  all: /^(?:all|全部)$/i,
  // These are slips of the hand, and would make poor to-dos.
  help: /^(?:help|帮助|[?？]|(?:edit|undo|取消|修改)?[\s\d,、]*)$/i,
};

/** In words, as in "until the day after tomorrow". */
const LONGEST_DAY = 5;

type Verb = keyof typeof VERBS | keyof typeof ALONE;

/** With no verb, all of it is `rest`. */
export function readVerb(typed: string, todos: Todo[]): { verb?: Verb; rest: string } {
  const args = typed.trim();
  for (const [verb, pattern] of Object.entries(ALONE)) {
    if (pattern.test(args.replace(/[.。!！]$/, ""))) return { verb: verb as Verb, rest: "" };
  }
  for (const [verb, names] of Object.entries(VERBS)) {
    const [opening, gap] =
      new RegExp(`^(?:${names})(?!(?<=[a-z])[a-z_-])([\\s:：,，]*)`, "i").exec(args) ?? [];
    if (opening === undefined) continue;
    const rest = args.slice(opening.length);
    // 完成报告 is a to-do of its own, unless there is one called 报告.
    const isVerb =
      gap || verb === "add" || /^(?:$|第?[\d０-９#])/.test(rest) || titled(rest, todos)[0];
    if (isVerb) return { verb: verb as Verb, rest };
  }
  return { rest: args };
}

/** The day is the longest ending that reads as one. A `later` day is not today. */
export function splitDay(
  args: string,
  today: string,
  words: Words,
  which: "later" | "any",
): { named: string; day?: string } {
  const parts = args
    .replace(/[.。!！]$/, "")
    .replace(/^(第?\d+[条项]?)(?=[到至])/, "$1 ")
    .split(/\s+/);
  for (let at = Math.max(1, parts.length - LONGEST_DAY); at < parts.length; at += 1) {
    const typed = parts
      .slice(at)
      .join(" ")
      .replace(/^(?:(?:until|till|to|for|on|by) |[到至])/i, "");
    let day = parseDay(typed, today, "ahead");
    if (!day) continue;
    // Said on a Friday, "friday" is the next one, as it would be in two days.
    const nextWeek = addDays(today, 7);
    if (day === today && parseDay(typed, addDays(day, 2)) === nextWeek) day = nextWeek;
    if (which === "later" && day <= today) throw new Error(words.notAhead(day));
    return { named: parts.slice(0, at).join(" "), day };
  }
  if (parts.length > 1 && numbersIn(parts[0] ?? "")) {
    throw new Error(words.noDay(`"${parts.slice(1).join(" ")}"`));
  }
  return { named: args };
}
