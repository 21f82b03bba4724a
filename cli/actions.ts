// The gateway's actions as subcommands. described.ts lists them, so that help needs no gateway.
import type { Command } from "commander";
import { expandPath } from "../adapters/host/home/index.ts";
import type { CommandDescription, CommandOutput } from "../features/console/index.ts";
import { type Context, UsageError } from "./context.ts";
import { addFlags, asUsage, dashed, type Field, helpOf, parseField } from "./fields.ts";
import { table } from "./table.ts";

const childOf = (parent: Command | undefined, name = ""): Command | undefined =>
  parent?.commands.find((it) => it.name() === name);

/** A command that is there already stays. */
export function addActions(program: Command, all: CommandDescription[], context: Context): void {
  for (const description of all) {
    const [first = "", second] = description.command.split(" ");
    if (second && !childOf(program, first)) {
      const verbs = all.flatMap((it) => it.command.split(`${first} `)[1] ?? []);
      const last = verbs.pop();
      program
        .command(first)
        .description(`${verbs.length ? `${verbs.join(", ")} and ` : ""}${last} ${first}`);
    }
    const parent = (second && childOf(program, first)) || program;
    if (childOf(parent, second ?? first)) continue;
    define(parent.command(second ?? first, { isDefault: second === "list" }), description, context);
  }
}

/** The gateway may run a newer release than this program, so it is asked about unknown words. */
export async function addNewActions(
  program: Command,
  context: Context,
  words: string[],
): Promise<void> {
  const [first, second] = words[0] === "help" ? words.slice(1) : words;
  const group = childOf(program, first);
  const name = group ? group.commands.length > 0 && !childOf(group, second) && second : first;
  if (!name || name.startsWith("-")) return;
  // Without an answer the word stays unknown, and is reported as that.
  const all = await context.request<CommandDescription[]>("cli.list").catch(() => []);
  addActions(program, all, context);
}

function define(command: Command, description: CommandDescription, context: Context): void {
  const { about, required, flags, paths = [] } = description;
  const positional: [string, Field][] = Object.entries(description.arguments);
  for (const [name, field] of positional) {
    const word = dashed(name) + (field.type === "array" ? "..." : "");
    command.argument(
      required.includes(name) ? `<${word}>` : `[${word}]`,
      helpOf(field),
      (text, earlier) => parseField(text, field, earlier),
    );
  }
  const { given, loose } = addFlags(command, flags, required);
  command.description(about).option("--json", "print JSON");
  command.action(async () => {
    if (loose.length > 0) throw new UsageError(`Put "${loose[0]}" before the flags.`);
    for (const [index, [name]] of positional.entries()) given[name] = command.processedArgs[index];
    for (const name of paths) given[name] &&= expandPath(String(given[name]), process.env);
    const { json } = command.opts();
    const call = { command: description.command, given, json };
    const output = await context.request<CommandOutput>("cli.call", call).catch(asUsage);
    const text = await textOf(output, context);
    if (json || text) context.show({ json }, output.result, text);
    if (output.warning) context.warn(output.warning);
  });
}

async function textOf(
  { markdown, printed = "" }: CommandOutput,
  { paint }: Context,
): Promise<string> {
  if (markdown) return (await import("./markdown.ts")).renderMarkdown(markdown, paint);
  return typeof printed === "string" ? printed : table(printed, process.stdout.columns);
}
