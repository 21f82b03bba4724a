import type { Failure } from "../../../core/kernel/index.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { TurnError } from "./protocol.ts";

export const SIGN_IN = "codex login";

const KINDS: Record<string, Failure["kind"]> = {
  usageLimitExceeded: "usage_limit",
  rateLimitExceeded: "rate_limit",
  429: "rate_limit",
  contextWindowExceeded: "context",
  badRequest: "refused",
  400: "refused",
  413: "refused",
  sessionBudgetExceeded: "budget",
  apiKeySpendLimitExceeded: "billing",
  projectSpendLimitExceeded: "billing",
  organizationSpendLimitExceeded: "billing",
  serverOverloaded: "overload",
  internalServerError: "overload",
  modelNotFound: "model",
  404: "model",
  unauthorized: "sign_in",
  401: "sign_in",
};

/** `resetsAt` is when the allowance that is used up returns. */
export function failureOf(error: TurnError, resetsAt: number | undefined): Failure {
  const [info, message] = [error.codexErrorInfo, literal(error.message)];
  const status = typeof info === "object" && Object.values(info ?? {})[0]?.httpStatusCode;
  const isUnreachable = status === null || (status || 0) >= 500;
  const kind = KINDS[status || String(info)] ?? (isUnreachable ? "overload" : "other");
  if (kind === "usage_limit") return { kind, message, resetsAt };
  if (kind !== "sign_in") return { kind, message };
  const cause = `Codex's sign-in was refused: ${message}`;
  return { kind, message: `${cause}\nOn the computer, run: ${SIGN_IN}` };
}
