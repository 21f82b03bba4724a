// How a tool is listed in each request to a model, which pays for every character of it. The
// agents' own loading on demand works with one provider only, so a tool that has a `brief` is
// listed by that, and tells the rest when it is called with `{ "help": true }`.
import type { Action } from "../../../core/domain/index.ts";
import type { ToolDescription } from "../../../core/ports/agent.ts";

interface Schema {
  type?: string;
  description?: string;
  enum?: unknown[];
  items?: Schema;
  properties?: Record<string, Schema>;
  required?: string[];
}

/** Without the limits, which the call's own check states when one is passed. */
function shortened({ type, description, enum: values, items }: Schema): Schema {
  return { type, enum: values, items: items && { type: items.type }, description };
}

export function listingOf(
  whole: ToolDescription,
  { brief, fields = [] }: NonNullable<Action["tool"]>,
): ToolDescription {
  if (!brief) return whole;
  const { properties = {}, required = [] } = whole.inputSchema as Schema;
  const listed = Object.entries(properties).filter(([name]) => fields.includes(name));
  const needed = required.filter((name) => fields.includes(name));
  const hasMore = listed.length < Object.keys(properties).length;
  return {
    name: whole.name,
    description: hasMore ? `${brief} [help]` : brief,
    inputSchema: {
      type: "object",
      properties: Object.fromEntries(listed.map(([name, field]) => [name, shortened(field)])),
      required: needed.length > 0 ? needed : undefined,
    },
  };
}

export function asksForHelp(input: unknown, { inputSchema }: ToolDescription): boolean {
  const isOwnField = "help" in ((inputSchema as Schema).properties ?? {});
  return !isOwnField && String(Object(input).help) === "true";
}

export function helpFor({ description, inputSchema }: ToolDescription): string {
  return `${description}\n\nIts input: ${JSON.stringify(inputSchema)}`;
}

/** A model that was not shown a field's type may send a list or a number as its JSON text. */
export function withTypes(input: unknown, { inputSchema }: ToolDescription): unknown {
  const { properties = {} } = inputSchema as Schema;
  const typed = Object.entries(input ?? {}).map(([name, value]) => {
    if (typeof value !== "string" || (properties[name]?.type ?? "string") === "string")
      return [name, value];
    try {
      return [name, JSON.parse(value)];
    } catch {
      return [name, value]; // The tool's own check names the field.
    }
  });
  return Object.fromEntries(typed);
}
