import { isAbsolute, normalize } from "node:path";
import { z } from "zod";
import type { Address, Language } from "../../../core/kernel/index.ts";
import type { Item, Origin } from "../steps/index.ts";
import type { Outputs } from "./outputs.ts";

const text = z.string().regex(/\S/, "it is empty").max(20_000);

export const briefSchema = z.strictObject({
  goal: text.describe("What to do, complete in itself: its agent has not seen this conversation."),
  title: text.optional().describe("A few words for lists."),
  acceptance: text.optional().describe("What must be true in the end."),
  artifact: text
    .refine(
      (it) => !isAbsolute(it) && normalize(it).split("/")[0] !== "..",
      "name a path inside the project",
    )
    .optional()
    .describe("A file or folder that it must produce, from the project's directory."),
  verify: text
    .max(2000)
    .optional()
    .describe("A shell line that succeeds only when it is done. With it, it gets a git worktree."),
  profile: text.optional().describe("The agent profile that does it. Default: yours."),
  deliver: z.boolean().optional().describe("Once verified, its branch goes to code delivery."),
});

/** Kept in an event's payload, where texts can be erased. */
export type Brief = z.output<typeof briefSchema> & {
  /** A guest's words. */
  feedback?: string;
};

export type Stage =
  "consent" | "waiting" | "open" | "work" | "save" | "verify" | "stuck" | "delivery" | "reply";

export type Outcome = "done" | "failed" | "dropped" | "blocked" | "denied";

export interface Task extends Item {
  /** The event that holds its brief. */
  brief: number;
  /** The tasks that were added with it, itself among them. They are reported together. */
  plan: number[];
  after: number[];
  origin: Origin;
  /** Where to tell the guest whose feedback it is. */
  guest?: { at: Address; language: Language };
  project: string;
  stage: Stage;
  /** Where its agent works, once that is ready. */
  directory?: string;
  checkout?: { repository: string; main?: string; path: string; branch: string; base: string };
  /** Files in which the work of the tasks before it disagrees. */
  conflicts?: string[];
  /** What was last saved, if that differs from where it began. */
  commit?: string;
  /** What no commit held at that time, and where it is put when the task ends. */
  outputs?: Outputs;
  tries: number;
  /** It asks once it has tried this often. */
  limit: number;
  /** Its agent's last run. */
  worked?: number;
  /** The run whose failure ended the last try. */
  setback?: number;
  delivery?: number;
  outcome?: Outcome;
  /** The task that was added to try this failed or blocked one again. */
  successor?: number;
}

export function canTryAgain({ outcome, stage, guest, successor }: Task): boolean {
  return outcome ? outcome === "failed" && !guest && !successor : stage === "stuck";
}
