// The marks that the inbox reads.
import { mark } from "../../core/domain/index.ts";

/** The run makes up for one that was due while the computer slept. Such results come as one digest. */
export const catchUp = mark("catchUp");
/** The task or delivery that the run is a step of, such as `task 3`. That one reports a failure. */
export const stepMark = mark<string>("step");
