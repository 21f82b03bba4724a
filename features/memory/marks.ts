// The marks that memory reads. Whoever starts such a run sets its mark.
import { mark } from "../../core/domain/index.ts";

/** One of memory's own uses of a model. It may touch only what that task needs. */
export const memoryTask = mark<"notes" | "consolidate">("memory");
/** It reviews the workspace. Its parent commits its edits, and it is no conversation. */
export const selfReview = mark<{
  reads: string[];
  repairs: boolean;
  /** The evidence in its briefing: `rules`, `services`, `run 12`. */
  briefed?: string[];
  /** The statements that a finding is about, by their ids. */
  flagged?: string[];
}>("evolve");
/** It tries out a skill in a folder of its own, and is no conversation. */
export const skillTrial = mark<{ folder: string }>("workshop");
