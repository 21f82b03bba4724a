// Discord's HTTP API through @discordjs/rest, which tracks the rate limits. It neither waits nor
// repeats a call, and every failure is a CallFailure whose words hold no token.
import type { Agent } from "node:http";
import {
  DiscordAPIError,
  HTTPError,
  RateLimitError,
  REST,
  type RESTOptions,
  type RequestData,
  type RouteLike,
} from "@discordjs/rest";
import { type APIDMChannel, RESTJSONErrorCodes as Codes, Routes } from "discord-api-types/v10";
import type { Address } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { Recent } from "../catch-up.ts";
import { CallFailure, rateLimited, unreachable } from "../failure.ts";
import { request, TRANSFER_TIMEOUT } from "../request.ts";
import { MEGABYTE } from "../upload.ts";
import { service } from "./settings.ts";
import { because } from "./wording.ts";

const CALL_TIMEOUT = 20_000;
const MOST_DIRECT_CHATS = 100;
/** The second says that no server is shared. */
const UNWELCOME: unknown[] = [Codes.CannotSendMessagesToThisUser, 50278];

type Method = "get" | "post" | "put" | "patch" | "delete";

export interface Api {
  /** By person, the channel of their direct chat. Discord does not list these for a bot. */
  readonly directChats: Recent;
  call<Result>(method: Method, route: RouteLike, data?: RequestData): Promise<Result>;
  /** A direct chat's address is its person's id, and a channel's is `#` and its id. */
  channelOf(at: Address): Promise<string>;
}

function failureOf(error: unknown): CallFailure {
  if (error instanceof RateLimitError) return rateLimited(error.retryAfter);
  if (error instanceof HTTPError) return unreachable(service, String(error.status));
  if (!(error instanceof DiscordAPIError)) return unreachable(service, reasonOf(error));
  const { status, code, message } = error;
  const reason = because((say) => {
    if (status === 401) return say.badToken;
    const answer = say.answered(String(code ?? status), message);
    if (UNWELCOME.includes(code)) return answer + say.shareServer;
    return answer + (status === 403 ? say.allowChannel : "");
  });
  if (status === 401) return new CallFailure(reason, "account", code);
  const isFormatting = code === Codes.InvalidFormBodyOrContentType;
  return new CallFailure(reason, isFormatting ? "formatting" : "final", code);
}

/** The SDK's own transport takes no proxy agent. */
function transport(agent: Agent | undefined): RESTOptions["makeRequest"] {
  return async (url, { method, headers, body, signal }) => {
    const encoded = new Response(body as string | FormData | null);
    const reply = await request(url, {
      agent,
      method,
      headers: { ...Object.fromEntries(encoded.headers), ...(headers as Record<string, string>) },
      body: body ? new Uint8Array(await encoded.arrayBuffer()) : undefined,
      signal: signal as AbortSignal,
      timeout: body instanceof FormData ? TRANSFER_TIMEOUT : CALL_TIMEOUT,
      maxBytes: 20 * MEGABYTE,
    });
    const head = { status: reply.status, headers: reply.headers as Record<string, string> };
    return new Response(reply.body.length > 0 ? reply.body : null, head);
  };
}

export function connect(token: string, root: string, agent: Agent | undefined): Api {
  const rest = new REST({
    api: root,
    makeRequest: transport(agent),
    retries: 0,
    rejectOnRateLimit: () => true,
    timeout: TRANSFER_TIMEOUT,
  });
  const api: Api = {
    directChats: new Recent("direct chats", MOST_DIRECT_CHATS),

    async call<Result>(method: Method, route: RouteLike, data?: RequestData) {
      try {
        // The SDK forgets its token after one 401.
        return (await rest.setToken(token)[method](route, data)) as Result;
      } catch (error) {
        throw failureOf(error);
      }
    },

    async channelOf({ chat, thread }) {
      if (chat.startsWith("#")) return thread ?? chat.slice(1);
      const known = api.directChats.entries.get(chat);
      if (known) return known;
      const body = { recipient_id: chat };
      const { id } = await api.call<APIDMChannel>("post", Routes.userChannels(), { body });
      api.directChats.set(chat, id);
      return id;
    },
  };
  return api;
}
