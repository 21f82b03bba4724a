// The Web API through Slack's client. It repeats no call by itself, because a message has no
// idempotency key, and every failure is a CallFailure whose words hold no token.
import type { Agent } from "node:http";
import {
  ErrorCode,
  type Logger,
  LogLevel,
  type WebAPICallError,
  WebClient,
  type WebClientOptions,
} from "@slack/web-api";
import { reasonOf } from "../../../core/ports/log.ts";
import { CallFailure, rateLimited, unreachable } from "../failure.ts";
import { TRANSFER_TIMEOUT } from "../request.ts";
import { service } from "./settings.ts";
import { because } from "./wording.ts";

const CALL_TIMEOUT = 20_000;
const BAD_TOKEN = /^(invalid_auth|not_authed|account_inactive|token_\w+|not_allowed_token_type)$/;
const PASSING = /^(internal_error|fatal_error|service_unavailable|request_timeout|rate_?limited)$/;
const FORMATTING = /^(invalid_blocks(_format)?|msg_blocks_too_long)$/;

const quiet = (): void => undefined;
/** The SDK logs whole frames, with people's words in them. Its errors say all that matters. */
export const logger: Logger = {
  ...{ debug: quiet, info: quiet, warn: quiet, error: quiet, setLevel: quiet, setName: quiet },
  getLevel: () => LogLevel.ERROR,
};

export interface Account {
  botToken: string;
  appToken: string;
  root: string;
  agent: Agent | undefined;
}

export interface Api {
  call<Result>(use: (client: WebClient) => Promise<Result>): Promise<Result>;
  /** As `call`, with time for a large file. */
  upload<Result>(use: (client: WebClient) => Promise<Result>): Promise<Result>;
  /** A direct chat's address is its person's id, for which Slack has a conversation id. */
  conversationOf(chat: string): Promise<string>;
}

export function clientOptions({ root, agent }: Account): WebClientOptions {
  const patience = { retryConfig: { retries: 0 }, rejectRateLimitedCalls: true };
  return { slackApiUrl: `${root}/`, agent, logger, timeout: CALL_TIMEOUT, ...patience };
}

export function failureOf(thrown: unknown, token = "SLACK_BOT_TOKEN"): CallFailure {
  const error = thrown as WebAPICallError | undefined;
  if (error?.code === ErrorCode.RateLimitedError) return rateLimited(error.retryAfter * 1000);
  if (error?.code === ErrorCode.HTTPError) return unreachable(service, `${error.statusCode}`);
  if (error?.code === ErrorCode.RequestError) return unreachable(service, reasonOf(error.original));
  if (error?.code !== ErrorCode.PlatformError) return unreachable(service, reasonOf(error));
  const { error: code, needed = "" } = error.data as { error: string; needed?: string };
  // The SDK gives a page that is no JSON, such as a hotel's sign-in, as the error's name.
  if (!/^\w+$/.test(code)) return unreachable(service, "something else answered in its place");
  const reason = because((say) => {
    if (BAD_TOKEN.test(code)) return say.badToken(token, code);
    if (code === "missing_scope") return `${say.lacksScopes(needed)} ${say.addScopes}`;
    return (
      say.answered(code) + (/^(not_in_channel|channel_not_found)$/.test(code) ? say.invite : "")
    );
  });
  if (BAD_TOKEN.test(code)) return new CallFailure(reason, "account", code);
  if (FORMATTING.test(code)) return new CallFailure(reason, "formatting", code);
  return new CallFailure(reason, PASSING.test(code) ? "passing" : "final", code);
}

export function connect(account: Account): Api {
  const through = (timeout: number): Api["call"] => {
    const client = new WebClient(account.botToken, { ...clientOptions(account), timeout });
    return (use) => use(client).catch((error) => Promise.reject(failureOf(error)));
  };
  const call = through(CALL_TIMEOUT);
  const conversations = new Map<string, string>();
  return {
    call,
    upload: through(TRANSFER_TIMEOUT),
    async conversationOf(chat) {
      if (!/^[UW]/.test(chat)) return chat;
      if (!conversations.has(chat)) {
        const { channel } = await call((it) => it.conversations.open({ users: chat }));
        conversations.set(chat, channel?.id ?? chat);
      }
      return conversations.get(chat) ?? chat;
    },
  };
}
