// A call that a service refused or did not answer, in the terms that the outbox and the loop need.
import type { Health, Sent } from "../../core/ports/channel.ts";
import { type Reason, reasonFrom, WordedError } from "../../core/ports/reason.ts";
import { because, type Service } from "./wording.ts";

export type Trouble = Extract<Health, { reason: string }>;

export class CallFailure extends WordedError {
  constructor(
    reason: Reason,
    /** `passing`: the network's or the service's fault. `account`: the person must mend the app. */
    readonly kind: "passing" | "account" | "formatting" | "final",
    /** The service's own name or number for the error. */
    readonly code?: string | number,
    readonly waitMs?: number,
  ) {
    super(reason);
  }
}

/** Writes a message, and once more plainly if its formatting is refused. `write` gives its id. */
export async function deliver(write: (isPlain: boolean) => Promise<string>): Promise<Sent> {
  try {
    const id = await write(false).catch((error) => {
      if (error instanceof CallFailure && error.kind === "formatting") return write(true);
      throw error;
    });
    return { ok: true, id };
  } catch (error) {
    const { kind, waitMs } = error as Partial<CallFailure>;
    // A reply is worth keeping until the token has been mended.
    const retry = kind === "passing" || kind === "account";
    return { ok: false, retry, ...reasonFrom(error), waitMs };
  }
}

export function troubleOf(failure: CallFailure): Trouble {
  return { state: failure.kind === "passing" ? "offline" : "refused", ...reasonFrom(failure) };
}

export function unreachable(service: Service, cause: string): CallFailure {
  const proxy = `${service.en.toUpperCase()}_PROXY`;
  const reason = because((say) => say.unreachable(say.nameOf(service), cause, proxy));
  return new CallFailure(reason, "passing");
}

export function rateLimited(waitMs: number): CallFailure {
  const reason = because((say) => say.rateLimit);
  return new CallFailure(reason, "passing", 429, Math.ceil(waitMs));
}
