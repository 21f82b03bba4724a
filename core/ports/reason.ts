// A failure is worded where it happens, before anyone knows who will read it. So it carries both
// languages, and whoever shows it chooses. Logs keep the English.
import type { Language } from "../kernel/index.ts";
import { reasonOf } from "./log.ts";
import type { Wording } from "./wording.ts";

export interface Reason {
  reason: string;
  /** Without it, the English is shown. */
  reasonZh?: string;
}

/** An error whose words are for a person. */
export class WordedError extends Error implements Reason {
  readonly reason: string;
  readonly reasonZh: string | undefined;

  constructor({ reason, reasonZh }: Reason) {
    super(reason);
    this.reason = reason;
    this.reasonZh = reasonZh;
  }
}

/** The words of a Reason, or of anything that was thrown. */
export function reasonIn(failure: unknown, language: Language): string {
  const { reason, reasonZh } = (failure ?? {}) as Partial<Reason>;
  if (failure instanceof Error && !(failure instanceof WordedError)) return failure.message;
  return (language === "zh" ? reasonZh : undefined) ?? reason ?? reasonOf(failure);
}

/** Only the words of a failure, fit to be spread into a result. */
export function reasonFrom(failure: unknown): Reason {
  return { reason: reasonIn(failure, "en"), reasonZh: reasonIn(failure, "zh") };
}

/** Several reasons as one, each on its own line. */
export function joinReasons(reasons: Reason[]): Reason {
  const lines = (language: Language): string =>
    reasons.map((it) => reasonIn(it, language)).join("\n");
  return { reason: lines("en"), reasonZh: lines("zh") };
}

/** Gives the function that makes a Reason from a folder's words. */
export function reasonsFrom<Words>(
  wording: Wording<Words>,
): (say: (words: Words, language: Language) => string) => Reason {
  return (say) => ({ reason: say(wording.en, "en"), reasonZh: say(wording.zh, "zh") });
}
