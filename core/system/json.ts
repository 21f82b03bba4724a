// JSON from outside. Whatever walks a value recurses, so its depth is bounded where it comes in.

export const DEEPEST_JSON = 64;
/** Below this depth a value stays on one line, so that indents cannot outgrow the data. */
const INDENTED = 6;

const isNested = (value: unknown): value is object => typeof value === "object" && value !== null;

export function isObject(value: unknown): value is Record<string, unknown> {
  return isNested(value) && !Array.isArray(value);
}

export function isTooDeep(value: unknown): boolean {
  let level = [value].filter(isNested);
  for (let depth = 0; level.length > 0; depth++) {
    if (depth === DEEPEST_JSON) return true;
    level = level.flatMap((it) => Object.values(it).filter(isNested));
  }
  return false;
}

/** Nothing if the text is no JSON, or is nested too deep. The caller then takes it as text. */
export function readJson(text: string): unknown {
  try {
    const value: unknown = JSON.parse(text.replace(/^\uFEFF/, ""));
    return isTooDeep(value) ? undefined : value;
  } catch {
    return undefined; // It is something else, then.
  }
}

/** A value from `JSON.parse`, in lines that an agent can read a page at a time. */
export function writeJson(value: unknown, depth = 0): string {
  const entries = isNested(value) && depth < INDENTED ? Object.entries(value) : [];
  const isList = Array.isArray(value);
  if (entries.length === 0) return JSON.stringify(value);
  const indent = `\n${" ".repeat(depth)}`;
  const lines = entries
    .filter(([, it]) => it !== undefined)
    .map(([key, it]) => (isList ? "" : `${JSON.stringify(key)}: `) + writeJson(it, depth + 1));
  const body = `${indent} ${lines.join(`,${indent} `)}${indent}`;
  return isList ? `[${body}]` : `{${body}}`;
}
