// /todo and the to-do tool. Neither needs a model.
import { object, string } from "zod";
import type { CommandButton, Language, Message } from "../../../core/kernel/index.ts";
import { type Feature, tool } from "../../../core/ports/feature.ts";
import { excerpt, literal } from "../../../core/ports/wording.ts";
import { scan, shortId } from "../../changes/index.ts";
import type { Keeper } from "../notes/index.ts";
import { offerToConvert, unreadableFiles } from "../workspace/index.ts";
import { addDays } from "./dates.ts";
import { addTodo, dueOn, editTodos, snoozedUntil, ticked, withNested } from "./edit.ts";
import { LISTS, readTodos, type Todo } from "./parse.ts";
import { pick } from "./picking.ts";
import { describeTodo, describeUnlisted, isAwake, withWeekday } from "./show.ts";
import { readVerb, splitDay } from "./verbs.ts";
import { wording } from "./wording.ts";

export interface TodoNeeds {
  workspace: string;
  keeper: Pick<Keeper, "change">;
  today(): string;
  mask(text: string): string;
}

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

export function createTodo({ workspace, keeper, today, mask }: TodoNeeds): Feature {
  const shown = new Map<string, string[]>();

  function list({ key, language }: Asker, all: boolean): Message {
    const words = wording[language];
    const open = readTodos(workspace, today()).filter(({ done }) => !done);
    const todos = all ? open : open.filter((todo) => isAwake(todo, today())).slice(0, LISTED);
    const ids = todos.map(({ id }) => id);
    shown.set(key, ids);
    const unlisted = describeUnlisted(workspace, language);
    if (open.length === 0) return { text: unlisted[0] ?? words.empty };
    const sections = LISTS.flatMap((path, at) => {
      const lines = todos
        .filter((todo) => todo.path === path)
        .map((todo) => {
          const text = mask(describeTodo(todo, today(), language));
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
    const { result, commit } = await keeper.change(() => {
      const todos = readTodos(workspace, today());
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
    const { result } = await keeper.change(() => {
      const added = lines.flatMap((line) => addTodo(workspace, line, today()) ?? []);
      return { result: added, paths: [LISTS[0]], subject: `Add: ${excerpt(text)}` };
    }, run);
    if (result.length === 0) throw new Error(words.unreadable(LISTS[0]));
    const told = result.map((todo) => words.added(describeTodo(todo, today(), language)));
    return { text: told.join("\n") };
  }

  async function snooze(args: string, asker: Asker): Promise<Message> {
    const words = wording[asker.language];
    const { named, day = addDays(today(), 1) } = splitDay(args, today(), words, "later");
    const { titles } = await edit(asker, "Snooze", named, (line) => snoozedUntil(line, day));
    return { text: words.snoozed(titles, withWeekday(day, asker.language)) };
  }

  async function reschedule(args: string, asker: Asker): Promise<Message> {
    const words = wording[asker.language];
    const undated = /^(.*\S)\s+(?:none|never|无|没有)$/i.exec(args)?.[1];
    const { named, day } = undated
      ? { named: undated, day: undefined }
      : splitDay(args, today(), words, "any");
    if (!undated && !day) throw new Error(words.whichDay);
    const { titles } = await edit(asker, "Reschedule", named, (line) => dueOn(line, day));
    return {
      text: day ? words.moved(titles, withWeekday(day, asker.language)) : words.undated(titles),
    };
  }

  async function command(typed: string, asker: Asker, strict = false): Promise<Message> {
    const words = wording[asker.language];
    const { verb, rest } = readVerb(typed, readTodos(workspace, today()));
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

  return {
    name: "todo",
    commands: [
      {
        name: "todo",
        usage: "[add TEXT | done N | due N DAY | snooze N DAY | remove N | all]",
        about: { en: wording.en.about, zh: wording.zh.about },
        run(args, { conversation, language }) {
          const [unreadable] = unreadableFiles(workspace, LISTS);
          if (unreadable) return offerToConvert(unreadable, language);
          return command(args, { key: conversation.account, language });
        },
      },
    ],
    tools: [
      tool({
        name: "todo",
        description: "List or change the owner's to-dos.",
        input: object({
          command: string().default("list").describe(TOOL_USAGE),
        }),
        async call(input, run) {
          if (run && run.trust !== "owner") throw new Error("The to-do lists are the owner's.");
          const asker = { key: `agent ${run?.lane}`, language: "en" as const, run: run?.id };
          return (await command(input.command, asker, true)).text;
        },
      }),
    ],
  };
}
