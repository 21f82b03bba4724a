// A rule's `if` and `unless`, against an event's payload.
import { fitsPattern } from "../../../core/ports/trigger.ts";
import type { RuleSpec } from "./schema.ts";

/** The values at a path such as `commits.author.name`. A list stands for each of its items. */
export function valuesAt(payload: unknown, path: string): unknown[] {
  const start = typeof payload === "string" ? { text: payload } : payload;
  const step = (values: unknown[], key: string): unknown[] =>
    values.flatMap((value) => {
      if (typeof value !== "object" || value === null) return [];
      if (Array.isArray(value) && !/^\d+$/.test(key)) return step(value, key);
      return Object.hasOwn(value, key) ? [(value as Record<string, unknown>)[key]] : [];
    });
  return path.split(".").reduce(step, [start]).flat();
}

function fits(payload: unknown, [path, wanted]: [string, unknown]): boolean {
  const values = valuesAt(payload, path).filter((value) => value != null);
  return [wanted].flat().some((pattern) => {
    if (pattern === null) return values.length === 0;
    const textOf = (value: unknown): string =>
      typeof value === "object" ? JSON.stringify(value) : String(value);
    return values.some((value) => fitsPattern(String(pattern), textOf(value)));
  });
}

/** Why the payload is not for this rule, if so. It names the rule's words, never the payload's. */
export function filteredOut(rule: RuleSpec, payload: unknown): string | undefined {
  const missed = Object.entries(rule.if ?? {}).find((field) => !fits(payload, field));
  if (missed) return `${missed[0]} is not ${JSON.stringify(missed[1])}`;
  const excluded = Object.entries(rule.unless ?? {}).find((field) => fits(payload, field));
  return excluded && `${excluded[0]} is ${JSON.stringify(excluded[1])}, which it leaves out`;
}
