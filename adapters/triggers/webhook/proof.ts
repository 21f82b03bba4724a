// A request counts only if it proves that its sender knows the secret.
import { createHash, createHmac, timingSafeEqual } from "node:crypto";
import type { HookRequest } from "../../../core/ports/trigger.ts";

const SIGNATURE_HEADERS = ["x-hub-signature-256", "x-signature-256", "x-signature"];
const TOLERANCE = 5 * 60_000;

export function header({ headers }: HookRequest, name: string): string | undefined {
  return [headers[name.toLowerCase()]].flat()[0];
}

/** Takes the same time wherever, and however much, the two differ. */
function same(one: string, other: string): boolean {
  const digest = (text: string): Buffer => createHash("sha256").update(text).digest();
  return timingSafeEqual(digest(one), digest(other));
}

/** HMAC-SHA256 of the body, in hex or base64, with or without `sha256=` before it. */
export function isSigned(request: HookRequest, secret: string, ownHeader?: string): boolean {
  const expected = createHmac("sha256", secret).update(request.body).digest();
  return (ownHeader ? [ownHeader] : SIGNATURE_HEADERS).some((name) => {
    const given = header(request, name)?.replace(/^sha256=/i, "") ?? "";
    return (
      same(given.toLowerCase(), expected.toString("hex")) ||
      same(given, expected.toString("base64"))
    );
  });
}

export function hasToken(
  request: HookRequest,
  token: string,
  ownHeader = "authorization",
): boolean {
  const given = [header(request, ownHeader)?.replace(/^Bearer +/i, ""), request.query.get("token")];
  return given.some((it) => same(it ?? "", token));
}

export interface StandardSignature {
  id: string;
  /** It was made more than five minutes from now, so it may be a replay. */
  isStale: boolean;
}

/** A valid signature by standardwebhooks.com's scheme, also under Svix's names for the headers. */
export function standardSignature(
  request: HookRequest,
  secret: string,
  now: number,
): StandardSignature | undefined {
  const [id, seconds, signatures] = ["id", "timestamp", "signature"].map(
    (name) => header(request, `webhook-${name}`) ?? header(request, `svix-${name}`),
  );
  if (!id || !seconds || !signatures) return undefined;
  // The scheme's secrets are base64, and some senders sign with the text as it stands. Text that
  // is no base64 would decode to a short key, or to none.
  const encoded = secret.replace(/^whsec_/, "");
  const decoded = Buffer.from(encoded, "base64");
  const isBase64 = decoded.toString("base64").replaceAll("=", "") === encoded.replaceAll("=", "");
  const isValid = [secret, ...(isBase64 && decoded.length > 0 ? [decoded] : [])].some((key) => {
    const hmac = createHmac("sha256", key).update(`${id}.${seconds}.`).update(request.body);
    const expected = `v1,${hmac.digest("base64")}`;
    return signatures.split(" ").some((given) => same(given, expected));
  });
  return isValid
    ? { id, isStale: !(Math.abs(now - Number(seconds) * 1000) <= TOLERANCE) }
    : undefined;
}
