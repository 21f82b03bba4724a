import { mark } from "../../core/domain/index.ts";

/** The run makes up for one that was due while the computer slept. Such results come as one digest. */
export const catchUp = mark("catchUp");
