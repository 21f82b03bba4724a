// The CLI reports most failures as a successful result whose text is the error. Each is told apart
// here by its fields, and by its words only where it has no field.
import type { Failure } from "../../../core/kernel/index.ts";
import { literal } from "../../../core/ports/wording.ts";
import { INSTALL } from "./installation.ts";
import { type Death, isLost } from "./link.ts";
import type { Result } from "./protocol.ts";

export interface Clues {
  /** The `error` of the turn's last assistant message. */
  error?: string;
  /** When the limit that refused the turn ends. */
  resetsAt?: number;
  signIn: string;
}

/** The CLI checks its budget after spending, and so also fails a turn that has said its last word. */
export function hasFailed({ is_error, subtype, stop_reason }: Result): boolean {
  return is_error && !(subtype === "error_max_budget_usd" && stop_reason === "end_turn");
}

export function failureOf(result: Result, { error, resetsAt, signIn }: Clues): Failure {
  const { api_error_status: status, terminal_reason: reason } = result;
  const errors = result.errors?.filter((it) => !it.startsWith("[ede_diagnostic]")).join("\n");
  const message = literal(
    result.result || errors || `Claude Code gave up (${reason ?? result.subtype}).`,
  );
  const failure = (kind: Failure["kind"]): Failure => ({ kind, message });

  if (result.subtype === "error_max_budget_usd") return failure("budget");
  if (error === "rate_limit" && resetsAt) {
    return { kind: "usage_limit", message, resetsAt };
  }
  if (reason === "prompt_too_long" || reason === "blocking_limit") return failure("context");
  if (error === "authentication_failed" || status === 401) {
    const cause =
      !status && /not logged in/i.test(message)
        ? "Claude Code is not signed in."
        : `Claude Code's sign-in was refused: ${message.replace(/Please run \/login( · )?/, "")}`;
    return { kind: "sign_in", message: `${cause}\nOn the computer, run: ${signIn}` };
  }
  if (error === "billing_error") return failure("billing");
  if (error === "rate_limit" || status === 429) return failure("rate_limit");
  if (error === "model_not_found" || status === 404) return failure("model");
  if (error === "server_error" || (status ?? 0) >= 500) return failure("overload");
  return failure([400, 413, 422].includes(status ?? 0) ? "refused" : "other");
}

export function failureOfDeath(death: Death): Failure {
  const { error, code, signal, stderr, cameUp, refusal } = death;
  const lines = (refusal?.errors?.join("\n") ?? stderr).split("\n");
  const words = literal(lines.slice(-5).join("\n"));
  const how = signal ? `was killed (${signal})` : `exited with code ${code}`;
  const message = error ?? `Claude Code ${how}${words ? `: ${words}` : "."}`;
  if (cameUp || signal || code === 143) return { kind: "crash", message };
  if (isLost(death)) return { kind: "session_lost", message: words };
  if (/unknown option/.test(stderr)) {
    return { kind: "unavailable", message: `${message}\nIt is too old. Run: claude update` };
  }
  if (code === 127) return { kind: "unavailable", message: `${message}\nInstall it: ${INSTALL}` };
  return { kind: refusal ? "other" : "unavailable", message };
}
