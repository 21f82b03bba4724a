// The marks that the runner and retention read.
import { mark } from "../../core/domain/index.ts";
import type { Address, Permissions } from "../../core/kernel/index.ts";

/** The agent began this turn itself, after its last one had ended. Nobody waits for it. */
export const unprompted = mark("unprompted");
/** Its questions and reports ring the phone, also during quiet hours. */
export const urgent = mark("urgent");
/** It is never handed to a turn that is under way, since it needs to be prepared. */
export const ownTurn = mark("ownTurn");
/** A person's turn that is given outside text as context. */
export const givenOutsideText = mark("givenOutsideText");
/** An owner has let it start although the day's budget is spent. */
export const overBudget = mark("overBudget");
/** The dollars that it had spent when a person last let it go on. */
export const budgetFrom = mark<number>("budgetFrom");

export interface RuleStep {
  stage: "gate" | "action" | "delivery" | "reply";
  /** A person said "run it now". */
  asked?: boolean;
  /** Its rule has an `env`, without which its shell line must not run. */
  needsEnv?: boolean;
  /** The chat that `"to": "origin"` means. */
  origin?: Address;
  /** A gate hands on the rights of the agent that emitted its event. */
  ceiling?: Permissions;
  /** The run whose result is delivered, or replied to. */
  of?: number;
}

/** Its place in a rule's work. */
export const ruleStep = mark<RuleStep>("rules");
