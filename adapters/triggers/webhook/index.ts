// `POST /hooks/NAME`. The sender hears of success only once the event is on disk, and a refused
// request stores nothing and uses up none of the allowance.
import { z } from "zod";
import { fitsPattern, type HookResponse, madeUpKey, trigger } from "../../../core/ports/trigger.ts";
import { secret, words } from "../fields.ts";
import { readBody } from "./body.ts";
import { hasToken, header, isSigned, standardSignature } from "./proof.ts";

const ID_HEADERS = ["x-github-delivery", "idempotency-key", "webhook-id", "svix-id"];

const schema = z
  .strictObject({
    webhook: z
      .string()
      .regex(/^[\w-]+$/, "use letters, digits, - and _")
      .describe("The NAME in POST /hooks/NAME."),
    secret: secret.optional().describe("The key of the body's HMAC-SHA256."),
    token: secret.optional().describe("Sent as Authorization: Bearer, or as ?token=."),
    header: z.string().optional().describe("Another header that holds the signature or token."),
    events: words.optional().describe("Only these values of X-GitHub-Event."),
    perMinute: z.int().positive().default(3000).describe("Further requests get 429."),
  })
  .refine((on) => on.secret ?? on.token, 'a webhook needs "secret": "$NAME" or "token": "$NAME"');

const answer = (status: number, text: string): HookResponse => ({ status, text });

export const webhook = trigger({
  name: "webhook",
  schema,
  declines({ events }, { type }) {
    const wanted = events?.some((name) => fitsPattern(`webhook.${name}`, type)) ?? true;
    return wanted ? undefined : `it takes only ${events?.join(", ")}`;
  },
  watch(on, host) {
    let allowance = on.perMinute;
    let filledAt = host.now();
    function admits(): boolean {
      const earned = (Math.max(0, host.now() - filledAt) / 60_000) * on.perMinute;
      [allowance, filledAt] = [Math.min(on.perMinute, allowance + earned), host.now()];
      if (allowance < 1) return false;
      allowance -= 1;
      return true;
    }

    host.serve(on.webhook, async (request) => {
      const standard = on.secret ? standardSignature(request, on.secret, host.now()) : undefined;
      const isProven =
        (standard && !standard.isStale) ||
        (on.secret && isSigned(request, on.secret, on.header)) ||
        (on.token && hasToken(request, on.token, on.header));
      if (!isProven && standard) {
        return answer(401, "The signature's timestamp is over 5 minutes off. Check both clocks.");
      }
      if (!isProven) return answer(401, "The signature or token is missing or wrong.");
      if (!admits()) {
        const retryAfterSeconds = Math.ceil(60 / on.perMinute);
        return {
          ...answer(429, `More than ${on.perMinute} requests a minute.`),
          retryAfterSeconds,
        };
      }
      const kind = header(request, "x-github-event")?.replace(/\W/g, "").slice(0, 60);
      if (kind === "ping") return answer(200, "pong");
      // The parser's own words name no cause.
      const content = await readBody(request).catch(() => undefined);
      if (!content) return answer(400, "The form cannot be read. Check its Content-Type.");
      // The signed id comes first: whoever repeats a request can add any other header.
      const ids = [standard?.id, ...ID_HEADERS.map((name) => header(request, name))];
      const key = ids.find(Boolean) ?? madeUpKey();
      const type = kind ? `webhook.${kind}` : "webhook";
      const { id, duplicate } = await host.emit({ key, type, ...content });
      return duplicate
        ? answer(200, `Already stored as event ${id}.`)
        : answer(202, `Event ${id}.`);
    });
    return { stop() {} };
  },
});
