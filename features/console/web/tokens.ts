// Who gets in. Only a token's digest is kept, so no file or backup that an agent can read opens the
// console. A token travels in a header: a cookie would also go to every other port of this host.
import { randomBytes } from "node:crypto";
import type { IncomingHttpHeaders } from "node:http";
import type { Base } from "../../../core/domain/index.ts";
import { isStorageError } from "../../../core/kernel/index.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { LOOPBACK } from "../loopback.ts";

/** A bare number is when the token was issued, and does not tell whether it was used. */
type Stored = number | { lapsesAt: number };

const HOUR = 3_600_000;
const UNUSED_MS = 24 * HOUR;
const IDLE_MS = 30 * 24 * HOUR;

const lapseOf = (stored: Stored): number =>
  typeof stored === "number" ? stored + IDLE_MS : stored.lapsesAt;

const tokenIn = ({ authorization = "" }: IncomingHttpHeaders): string =>
  /^Bearer (\S+)$/.exec(authorization)?.[1] ?? "";

export class Tokens {
  readonly #base: Base;
  readonly #outerUrl: string | undefined;
  readonly #digests;
  readonly #masked = new Set<string>();

  constructor(base: Base, outerUrl?: string) {
    this.#base = base;
    this.#outerUrl = outerUrl;
    this.#digests = base.kernel.records<Stored>("console.tokens");
  }

  issue(): string {
    const token = randomBytes(24).toString("base64url");
    const now = this.#base.kernel.now();
    this.#base.kernel.transaction(() => {
      for (const [digest, stored] of this.#digests.entries())
        if (lapseOf(stored) <= now) this.#digests.delete(digest);
      this.#digests.set(sha256(token), { lapsesAt: now + UNUSED_MS });
    });
    this.#mask(token);
    return token;
  }

  voidAll(): void {
    this.#base.kernel.transaction(() => {
      for (const [digest] of this.#digests.entries()) this.#digests.delete(digest);
    });
  }

  void(headers: IncomingHttpHeaders): void {
    this.#digests.delete(sha256(tokenIn(headers)));
  }

  admits(headers: IncomingHttpHeaders): boolean {
    const token = tokenIn(headers);
    const stored = token ? this.#digests.get(sha256(token)) : undefined;
    const now = this.#base.kernel.now();
    if (stored === undefined || lapseOf(stored) <= now) return false;
    // Noted once an hour, so that reading the console does not fill the ledger.
    if (now + IDLE_MS - lapseOf(stored) > HOUR) this.#prolong(token, now + IDLE_MS);
    this.#mask(token);
    return true;
  }

  /** Why a request is not meant for this console, if it is not. */
  objection({ host = "", origin }: IncomingHttpHeaders): string | undefined {
    const outer = this.#outerUrl ? new URL(this.#outerUrl) : undefined;
    const name = host.toLowerCase();
    if (!LOOPBACK.test(name) && name !== outer?.host) {
      return "The console is not served under this name. If it is yours, set SPOTTER_CONSOLE_URL.";
    }
    const own = [undefined, outer?.origin, LOOPBACK.test(name) ? `http://${name}` : undefined];
    return own.includes(origin) ? undefined : "Only the console's own page may call it.";
  }

  #prolong(token: string, lapsesAt: number): void {
    try {
      this.#digests.set(sha256(token), { lapsesAt });
    } catch (error) {
      // The console must open when the disk is full.
      if (!isStorageError(error)) throw error;
    }
  }

  #mask(token: string): void {
    if (!this.#masked.has(token)) this.#base.secrets.add(token);
    this.#masked.add(token);
  }
}
