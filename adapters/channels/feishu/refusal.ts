// Every failed call becomes a FeishuError, which keeps only the status, the code and Feishu's words.
// The HTTP library's own errors carry the app secret and the token, and never leave api.ts.
import { type Reason, WordedError } from "../../../core/ports/reason.ts";
import { CARD_LOCK_MS } from "./taps.ts";
import { because, type Words } from "./wording.ts";

/** What can be done about it. */
export type Remedy =
  | "wait"
  | "new_token"
  /** Someone must change a setting or the app; the same call works afterwards. */
  | "setup"
  | "scope"
  | "plain"
  /** The card is locked for a moment, because a tap on it is being answered. */
  | "locked"
  | "mask"
  /** The message or thread that the call names is gone. */
  | "unthread"
  | "outside_chat"
  | "none";

const KNOWN: [codes: number[], remedy: Remedy, fix?: keyof Words["fixes"]][] = [
  [[1, 2200, 11232, 11233, 230020, 230049, 232096, 234019, 99991400, 1000040343], "wait"],
  [[99991661, 99991663, 99991664, 99991665, 99991668], "new_token"],
  [
    [403, 514, 10003, 10012, 10014, 10015, 1000040344, 1000040345, 1000040346],
    "setup",
    "credentials",
  ],
  [[1000040351], "setup", "domain"],
  [[1000040350], "setup", "connections"],
  [[99991401], "setup", "allowlist"],
  [[99991403], "setup", "spent"],
  [[99991662, 99991673], "setup", "disabled"],
  [[230006, 234007], "setup", "bot"],
  [[99991672], "scope", "scope"],
  [[230027], "scope", "scopeOrExternal"],
  [[200570, 230001, 230025, 230054, 230099], "plain"],
  [[230022, 230028], "mask", "content"],
  [[230011, 230019, 230050, 230071, 230072, 230110, 230111, 231003, 99992354], "unthread"],
  [[230002, 232009], "outside_chat", "group"],
  [[230013], "none", "availability"],
  [[230018, 230035], "none", "muted"],
  [[230053], "none", "switchedOff"],
  [[234037], "none", "tooLarge"],
  [[234043], "none", "forwardedFile"],
];

export class FeishuError extends WordedError {
  readonly remedy: Remedy;
  readonly waitMs: number | undefined;

  constructor(reason: Reason, remedy: Remedy, waitMs?: number) {
    super(reason);
    this.remedy = remedy;
    this.waitMs = waitMs;
  }

  /** Whether the same call may work later. */
  get passing(): boolean {
    return ["wait", "locked", "new_token", "setup"].includes(this.remedy);
  }
}

export function isRefusal(error: unknown, ...remedies: Remedy[]): error is FeishuError {
  return error instanceof FeishuError && remedies.includes(error.remedy);
}

/** `code` is missing when something other than Feishu answered, such as a proxy. */
export function refusalOf(
  answer: { status: number; code?: number; words?: string },
  waitMs?: number,
): FeishuError {
  const { status, code, words = "" } = answer;
  if (code === undefined)
    return new FeishuError(
      because((say) => say.notFeishu(status)),
      "wait",
      waitMs,
    );
  const [, known, fix] = KNOWN.find(([codes]) => codes.includes(code)) ?? [];
  const remedy = known ?? (status === 429 || status >= 500 ? "wait" : "none");
  const said = words.trim().replace(/\.$/, "");
  const reason = because((say) => say.refused(code, said, fix ? say.fixes[fix] : ""));
  // It shares its code with faults of formatting.
  if (/card action is lock/i.test(words)) return new FeishuError(reason, "locked", CARD_LOCK_MS);
  return new FeishuError(reason, remedy, waitMs);
}
