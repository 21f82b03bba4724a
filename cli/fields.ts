// The fields of a JSON Schema as a command's flags and arguments, for tools and actions alike.
import { type Command, InvalidArgumentError } from "commander";
import { UsageError } from "./context.ts";

export interface Field {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: Field;
  anyOf?: Field[];
}

const EXPECTED: Record<string, string> = { number: "a number", integer: "a whole number" };

/** `send_file` and `sendFile` are typed as `send-file`. */
export const dashed = (name: string): string =>
  name.replace(/(?<=[a-z])[A-Z]/g, (capital) => `-${capital.toLowerCase()}`).replaceAll("_", "-");

export const takesText = ({ type, anyOf = [] }: Field): boolean =>
  type === "string" || anyOf.some(takesText);

export function parseValue(text: string, field: Field): unknown {
  const { type } = field;
  // Where text is one of several types, 404 and true are still text.
  if (type === "string" || (takesText(field) && !/^\s*[[{]/.test(text))) return text;
  try {
    // Runs are shown as #12.
    return JSON.parse(type === "integer" ? text.replace(/^#/, "") : text);
  } catch {
    if (type === undefined) return text; // The field takes several types, and this is text.
    throw new InvalidArgumentError(`Give ${EXPECTED[type] ?? "JSON"}.`);
  }
}

export function parseField(text: string, field: Field, earlier: unknown): unknown {
  if (field.type !== "array") return parseValue(text, field);
  const item = field.items ?? {};
  const isList = item.type !== "string" && text.trimStart().startsWith("[");
  const items = isList ? (parseValue(text, field) as unknown[]) : [parseValue(text, item)];
  return [...((earlier ?? []) as unknown[]), ...items];
}

export function helpOf(field: Field, isRequired = false): string {
  const about = [
    field.description,
    field.enum && `One of ${field.enum.join(", ")}.`,
    field.type === "array" && "Give one for each item.",
    isRequired && "Required.",
  ];
  return about.filter(Boolean).join(" ");
}

/** What is filled in as the command line is read. `loose` has words that no flag was meant to take. */
export function addFlags(
  command: Command,
  fields: Record<string, Field>,
  required: string[],
): { given: Record<string, unknown>; loose: string[] } {
  const given: Record<string, unknown> = {};
  const loose: string[] = [];
  for (const [name, field] of Object.entries(fields)) {
    const flag = dashed(name);
    const value = field.type === "boolean" ? "[true|false]" : `<${field.type ?? "value"}>`;
    command.option(`--${flag} ${value}`, helpOf(field, required.includes(name)));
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
  return { given, loose };
}

/** Input that the gateway refuses was typed wrongly. */
export function asUsage(error: Error): never {
  throw error.message.startsWith("Bad input") ? new UsageError(error.message) : error;
}
