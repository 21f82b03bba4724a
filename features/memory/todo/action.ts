// /todo and the to-do tool. Neither needs a model.
import { object, string } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import type { CommandButton, Language, Message } from "../../../core/kernel/index.ts";
import { excerpt, literal, translated } from "../../../core/ports/wording.ts";
import { scan, shortId } from "../../changes/index.ts";
import type { Committer } from "../notes/committer.ts";
import { today } from "../notes/notes.ts";
import { offerToConvert, unreadableFiles } from "../workspace/index.ts";
import { addDays } from "./dates.ts";
import { addTodo, dueOn, editTodos, snoozedUntil, ticked, withNested } from "./edit.ts";
import { LISTS, readTodos, type Todo } from "./parse.ts";
import { pick } from "./picking.ts";
import { describeTodo, describeUnlisted, isAwake, withWeekday } from "./show.ts";
import { readVerb, splitDay } from "./verbs.ts";
import { wording } from "./wording.ts";

interface Asker {
  key: string;
  language: Language;
  run?: number;
}

const TOOL_USAGE =
  "`list`, `all`, `add TEXT [due:YYYY-MM-DD] [p1] [~30m]`, `done|reopen|remove WORDS` or " +
  "`due|snooze WORDS YYYY-MM-DD`.";
const LISTED = 30;
const BUTTONS = 8;

export function addTodos(base: Base, committer: Committer): void {
  const { workspace } = base.home;
  const { mask } = base.secrets;
  const shown = new Map<string, string[]>();

  function list({ key, language }: Asker, all: boolean): Message {
    const words = wording[language];
    const open = readTodos(workspace, today(base)).filter(({ done }) => !done);
    const todos = all ? open : open.filter((todo) => isAwake(todo, today(base))).slice(0, LISTED);
    const ids = todos.map(({ id }) => id);
    shown.set(key, ids);
    const unlisted = describeUnlisted(workspace, language);
    if (open.length === 0) return { text: unlisted[0] ?? words.empty };
    const sections = LISTS.flatMap((path, at) => {
      const lines = todos
        .filter((todo) => todo.path === path)
        .map((todo) => {
          const text = mask(describeTodo(todo, today(base), language));
          return `${ids.indexOf(todo.id) + 1}. ${"↳ ".repeat(todo.depth)}${text}`;
        });
      return lines.length > 0 ? [`**${words.lists[at]}**`, lines.join("\n")] : [];
    });
    const ticks = ids
      .slice(0, BUTTONS)
      .map((id, at) => ({ label: `✓ ${at + 1}`, command: `/todo done ${id}` }));
    const hidden = open.length - todos.length;
    return {
      text: [...sections, ...unlisted, hidden > 0 ? words.hidden(hidden) : ""].join("\n\n").trim(),
      footer: words.usage,
      buttons: [ticks.slice(0, 4), ticks.slice(4)].filter((row) => row.length > 0),
    };
  }

  async function edit(
    { key, language, run }: Asker,
    verb: "Complete" | "Reopen" | "Snooze" | "Reschedule" | "Remove",
    named: string,
    change: (line: string) => string,
  ): Promise<{ ids: string[]; titles: string; commit?: string }> {
    const { result, commit } = await committer.change(() => {
      const todos = readTodos(workspace, today(base));
      const fits = ({ done }: Todo): boolean => verb === "Remove" || done === (verb === "Reopen");
      const picked = pick(named, { todos, shown: shown.get(key) ?? [], fits }, wording[language]);
      const meant = verb === "Remove" ? withNested(picked, todos) : picked;
      editTodos(workspace, meant, change);
      const titles = mask(meant.map(({ title }) => title).join(", "));
      return {
        result: { ids: meant.map(({ id }) => id), titles: literal(titles) },
        paths: meant.map(({ path }) => path),
        subject: `${verb}: ${excerpt(titles)}`,
      };
    }, run);
    return { ...result, commit: commit && shortId(commit) };
  }

  async function add(text: string, { language, run }: Asker): Promise<Message> {
    const words = wording[language];
    const lines = text.split(/\r?\n/).filter((line) => line.trim());
    if (lines.length === 0) throw new Error(words.addWhat);
    if (scan(text).length > 0 || mask(text) !== text) throw new Error(words.refused);
    const { result } = await committer.change(() => {
      const added = lines.flatMap((line) => addTodo(workspace, line, today(base)) ?? []);
      return { result: added, paths: [LISTS[0]], subject: `Add: ${excerpt(text)}` };
    }, run);
    if (result.length === 0) throw new Error(words.unreadable(LISTS[0]));
    const told = result.map((todo) => words.added(describeTodo(todo, today(base), language)));
    return { text: told.join("\n") };
  }

  async function snooze(args: string, asker: Asker): Promise<Message> {
    const words = wording[asker.language];
    const { named, day = addDays(today(base), 1) } = splitDay(args, today(base), words, "later");
    const { titles } = await edit(asker, "Snooze", named, (line) => snoozedUntil(line, day));
    return { text: words.snoozed(titles, withWeekday(day, asker.language)) };
  }

  async function reschedule(args: string, asker: Asker): Promise<Message> {
    const words = wording[asker.language];
    const undated = /^(.*\S)\s+(?:none|never|无|没有)$/i.exec(args)?.[1];
    const { named, day } = undated
      ? { named: undated, day: undefined }
      : splitDay(args, today(base), words, "any");
    if (!undated && !day) throw new Error(words.whichDay);
    const { titles } = await edit(asker, "Reschedule", named, (line) => dueOn(line, day));
    return {
      text: day ? words.moved(titles, withWeekday(day, asker.language)) : words.undated(titles),
    };
  }

  async function command(typed: string, asker: Asker, strict = false): Promise<Message> {
    const words = wording[asker.language];
    const { verb, rest } = readVerb(typed, readTodos(workspace, today(base)));
    const undoneBy = (command: string): CommandButton[][] => [[{ label: words.undo, command }]];
    switch (verb) {
      case "list":
      case "all":
        return list(asker, verb === "all");
      case "help":
        return { text: words.usage };
      case "snooze":
        return snooze(rest, asker);
      case "due":
        return reschedule(rest, asker);
      case "done": {
        const { ids, titles } = await edit(asker, "Complete", rest, (line) => ticked(line, true));
        return { text: words.done(titles), buttons: undoneBy(`/todo reopen ${ids.join(" ")}`) };
      }
      case "reopen": {
        const { titles } = await edit(asker, "Reopen", rest, (line) => ticked(line, false));
        return { text: words.reopened(titles) };
      }
      case "remove": {
        const { titles, commit } = await edit(asker, "Remove", rest, () => "");
        const buttons = commit ? undoneBy(`/changes revert ${commit}`) : undefined;
        return { text: words.removed(titles), buttons };
      }
      default:
        if (strict && !verb) throw new Error(`Nothing was done. Begin with a verb: ${TOOL_USAGE}`);
        return add(rest, asker);
    }
  }

  base.actions.add({
    name: "todo",
    about: translated(wording, "about"),
    input: object({ command: string().default("list").describe(TOOL_USAGE) }),
    who: ["owner", "owner's run"],
    chat: {
      usage: "[add TEXT | done N | due N DAY | snooze N DAY | remove N | all]",
      section: "day",
      read: (command) => ({ command }),
    },
    tool: {
      description: "List or change the owner's to-dos.",
      brief: "The owner's to-dos.",
      fields: ["command"],
      doing: { en: "Working on your to-dos", zh: "正在处理待办" },
    },
    run(input, { chat, run, language }) {
      if (!chat)
        return command(input.command, { key: `agent ${run?.lane}`, language, run: run?.id }, true);
      const [unreadable] = unreadableFiles(workspace, LISTS);
      if (unreadable) return offerToConvert(unreadable, language);
      return command(input.command, { key: chat.conversation.account, language });
    },
  });
}
