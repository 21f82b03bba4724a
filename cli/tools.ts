// The gateway's tools as subcommands. Their arguments and help come from each tool's schema.
import { type Command, InvalidArgumentError } from "commander";
import type { ToolDescription } from "../core/ports/agent.ts";
import { type Context, UsageError } from "./context.ts";

interface Field {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: Field;
}

/** `send_file` and `sendFile` are typed as `send-file`. */
export const dashed = (name: string): string =>
  name.replace(/(?<=[a-z])[A-Z]/g, (capital) => `-${capital.toLowerCase()}`).replaceAll("_", "-");

function parseValue(text: string, { type }: Field): unknown {
  if (type === "string") return text;
  try {
    return JSON.parse(text);
  } catch {
    if (type === undefined) return text; // The field takes several types, and this is text.
    throw new InvalidArgumentError(/number|integer/.test(type) ? "Give a number." : "Give JSON.");
  }
}

function parseField(text: string, field: Field, earlier: unknown): unknown {
  if (field.type !== "array") return parseValue(text, field);
  const item = field.items ?? {};
  const isList = item.type !== "string" && text.trimStart().startsWith("[");
  const items = isList ? (parseValue(text, field) as unknown[]) : [parseValue(text, item)];
  return [...((earlier ?? []) as unknown[]), ...items];
}

/** Required text may be given in order, without its flag. `-` reads a value from stdin. */
export function addTool(parent: Command, tool: ToolDescription, context: Context): void {
  const schema = tool.inputSchema as { properties?: Record<string, Field>; required?: string[] };
  const { properties = {}, required = [] } = schema;
  const positional = required.filter((name) => properties[name]?.type === "string");
  const command = parent.command(dashed(tool.name)).description(tool.description);
  if (dashed(tool.name) !== tool.name) command.alias(tool.name);
  command.allowExcessArguments(); // They are refused below, with the likely cause.
  const given: Record<string, unknown> = {};

  for (const name of positional) command.argument(`[${dashed(name)}]`, `as --${dashed(name)}`);
  for (const [name, field] of Object.entries(properties)) {
    const flag = dashed(name);
    const about = [
      field.description,
      field.enum && `One of ${field.enum.join(", ")}.`,
      field.type === "array" && "Repeat it for each item.",
      required.includes(name) && "Required.",
    ];
    const value = field.type === "boolean" ? "[true|false]" : `<${field.type ?? "value"}>`;
    command.option(`--${flag} ${value}`, about.filter(Boolean).join(" "));
    command.on(`option:${flag}`, (text: string | null) => {
      if (field.type === "boolean" && text !== null && !/^(true|false)$/.test(text)) {
        // `--urgent "Disk full"`: the word after the flag was not meant for it.
        loose.push(text);
        text = null;
      }
      try {
        given[name] = text === null ? true : parseField(text, field, given[name]);
      } catch (error) {
        throw new UsageError(`--${flag} is "${text}". ${(error as Error).message}`);
      }
    });
  }
  const loose: string[] = [];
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
    try {
      context.print(await context.request<string>("tools.call", { name: tool.name, input }));
    } catch (error) {
      const { message } = error as Error;
      throw message.startsWith("Bad input") ? new UsageError(message) : error;
    }
  });
}

async function readObject(text: string | undefined, { stdin }: Context): Promise<object> {
  const value = parseValue(text === "-" ? await stdin() : (text ?? "{}"), {});
  if (typeof value === "object" && value !== null && !Array.isArray(value)) return value;
  throw new UsageError('--input-json takes a JSON object, such as {"text": "Done."}');
}
