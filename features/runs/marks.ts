// The marks that the runner reads.
import { mark } from "../../core/domain/index.ts";

/** The agent began this turn itself, after its last one had ended. Nobody waits for it. */
export const unprompted = mark("unprompted");
/** Its questions and reports ring the phone, also during quiet hours. */
export const urgent = mark("urgent");
/** It is never handed to a turn that is under way, since it needs to be prepared. */
export const ownTurn = mark("ownTurn");
/** An owner has let it start although the day's budget is spent. */
export const overBudget = mark("overBudget");
/** The dollars that it had spent when a person last let it go on. */
export const budgetFrom = mark<number>("budgetFrom");
