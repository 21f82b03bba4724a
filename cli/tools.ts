// The gateway's tools as subcommands. Their arguments and help come from each tool's schema.
import type { Command } from "commander";
import type { ToolDescription } from "../core/ports/agent.ts";
import { isObject } from "../core/system/json.ts";
import { type Context, UsageError } from "./context.ts";
import { addFlags, asUsage, dashed, type Field, parseValue, takesText } from "./fields.ts";

/**
 * Required text may be given in order, without its flag; where nothing is required, so may a text
 * that comes first. `-` reads a value from stdin.
 */
export function addTool(parent: Command, tool: ToolDescription, context: Context): void {
  const schema = tool.inputSchema as { properties?: Record<string, Field>; required?: string[] };
  const { properties = {}, required = [] } = schema;
  const leading = required.length > 0 ? required : Object.keys(properties).slice(0, 1);
  const positional = leading.filter((name) => takesText(properties[name] ?? {}));
  const command = parent.command(dashed(tool.name)).description(tool.description);
  if (dashed(tool.name) !== tool.name) command.alias(tool.name);
  command.allowExcessArguments(); // They are refused below, with the likely cause.
  for (const name of positional) command.argument(`[${dashed(name)}]`, `as --${dashed(name)}`);
  const { given, loose } = addFlags(command, properties, required);
  command.option("--input-json <object>", "All fields as one JSON object.").action(async () => {
    const words = [...command.args, ...loose];
    const open = positional.filter((name) => !(name in given));
    if (words.length > open.length) {
      throw new UsageError(`"${words[open.length]}" is one argument too many. Quote each text.`);
    }
    for (const [index, word] of words.entries()) given[open[index] ?? ""] = word;
    for (const [name, value] of Object.entries(given)) {
      if (value === "-") given[name] = (await context.stdin()).replace(/\r?\n$/, "");
    }
    const input = { ...(await readObject(command.opts().inputJson, context)), ...given };
    const call = { name: tool.name, input };
    context.print(await context.request<string>("tools.call", call).catch(asUsage));
  });
}

async function readObject(text: string | undefined, { stdin }: Context): Promise<object> {
  const value = parseValue(text === "-" ? await stdin() : (text ?? "{}"), {});
  if (isObject(value)) return value;
  throw new UsageError('--input-json takes a JSON object, such as {"text": "Done."}');
}
