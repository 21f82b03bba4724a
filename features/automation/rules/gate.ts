// Whether a gate's look is news. A rule's words are written for the case that it watches for, so
// it acts only while that case is true.
import type { RuleSpec } from "./schema.ts";

export interface Look {
  failed: boolean;
  /** A digest. */
  output: string;
}

export interface GateState extends Look {
  /** While it fails, the digest of its last success. */
  good?: string;
}

type Gated = Pick<RuleSpec, "wake" | "notify">;

function lastGood(state: GateState | undefined): string | undefined {
  return state?.failed ? state.good : state?.output;
}

/** The first success is only the baseline, and the same failure again is no news. */
export function opens(
  { wake, notify }: Gated,
  before: GateState | undefined,
  { failed, output }: Look,
  isAsked = false,
): boolean {
  const hasChanged = !failed && (lastGood(before) ?? output) !== output;
  const isOther = before ? before.failed !== failed || before.output !== output : failed;
  if (wake === "any") return isOther || isAsked;
  if (wake === "failure") return failed && (isAsked || !before?.failed);
  // An agent or a command can report on a page as it is. A fixed "it has changed" would be untrue.
  if (wake === "change") return hasChanged || (isAsked && !failed && !notify);
  return hasChanged || (failed && (isAsked || isOther));
}

export function stateAfter(
  { wake }: Gated,
  before: GateState | undefined,
  look: Look,
): GateState | undefined {
  if (wake === "failure") return { failed: look.failed, output: "" };
  if (!look.failed) return look;
  // A page that was down for a moment has not changed.
  return wake === "change" ? before : { ...look, good: lastGood(before) };
}
