// The protocol has a code for sign-in alone. Agents pass on their model's status, or only its words.
import type { RequestError } from "@agentclientprotocol/sdk";
import type { Failure } from "../../../core/kernel/index.ts";
import { literal } from "../../../core/ports/wording.ts";

const KINDS: [Failure["kind"], RegExp][] = [
  ["sign_in", /^(-32000|401) |authentication required|api key not valid/i],
  ["usage_limit", /usage limit|quota/i],
  ["rate_limit", /^429 |rate.?limit/i],
  ["context", /context (window|length)|too long/i],
  ["model", /^404 |model.{0,200} not found/i],
  ["overload", /^5\d\d |overloaded/i],
];

export function failureOf({ code, message, data }: RequestError, name: string): Failure {
  const { details = "" } = Object(data);
  const cause = [inner(message), details].filter(Boolean).join(": ");
  const kind = KINDS.find(([, sign]) => sign.test(`${code} ${cause}`))?.[0] ?? "other";
  const fix = kind === "sign_in" ? "\nOn the computer, start that agent once and sign in." : "";
  return { kind, message: `${name}: ${literal(cause)}${fix}` };
}

function inner(message: string): string {
  try {
    return JSON.parse(message).error.message ?? message;
  } catch {
    return message; // Not a model service's JSON error, so it is words already.
  }
}
