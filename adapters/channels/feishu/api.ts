// Feishu's HTTP API, over the SDK's HTTP library. The SDK's own client is not used: it has no
// timeout, keeps a token that Feishu has refused, and puts the secret in its errors.

import type { Agent } from "node:http";
import { reasonOf } from "../../../core/ports/log.ts";
import { FeishuError, isRefusal, refusalOf } from "./refusal.ts";
import { loadSdk } from "./sdk.ts";
import { because } from "./wording.ts";

export interface App {
  id: string;
  secret: string;
  origin: string;
  proxy: string | undefined;
  liveCalls: number;
}

interface CallOptions {
  query?: Record<string, string | number | undefined>;
  body?: object;
  timeoutMs?: number;
}

/** Where to open the WebSocket, and at what pace, in seconds. */
export interface Endpoint {
  URL: string;
  ClientConfig: { PingInterval: number };
}

export interface Bot {
  open_id: string;
  app_name: string;
  activate_status: number;
}

/** Every method rejects with a FeishuError and nothing else. */
export interface Api {
  /** `route` is the verb and the path after `/open-apis/`. Gives the answer's `data`. */
  call<Data>(route: string, options?: CallOptions): Promise<Data>;
  download(route: string, options: CallOptions): Promise<Buffer>;
  signIn(): Promise<void>;
  bot(): Promise<Bot>;
  endpoint(): Promise<Endpoint>;
}

const TIMEOUT_MS = 15_000;
export const TRANSFER_TIMEOUT_MS = 300_000;
const TOKEN_MARGIN_MS = 300_000;

interface Answer {
  bytes: Buffer;
  json: Record<string, unknown>;
}

function readJson(bytes: Buffer): Record<string, unknown> {
  try {
    return JSON.parse(bytes.toString()) ?? {};
  } catch {
    return {}; // A proxy's error page. With no code in it, it counts as a failure.
  }
}

export function createApi(app: App, agent: Agent | undefined, onCall: () => void): Api {
  const http = loadSdk().defaultHttpInstance.create({
    baseURL: app.origin,
    // The agent alone decides, or `none` would still go through HTTPS_PROXY.
    proxy: false,
    httpAgent: agent,
    httpsAgent: agent,
    responseType: "arraybuffer",
    validateStatus: () => true,
  });
  let token: { value: Promise<string>; expiresAt: number } | undefined;

  async function request(
    route: string,
    { query, body, timeoutMs = TIMEOUT_MS }: CallOptions,
    { bearer, isFile }: { bearer?: string; isFile?: boolean } = {},
  ): Promise<Answer> {
    const [method, url] = route.split(" ");
    const signal = AbortSignal.timeout(timeoutMs);
    const authorization = bearer ? { Authorization: `Bearer ${bearer}` } : {};
    const { status, headers, data } = await http
      .request<Buffer>({ method, url, params: query, data: body, headers: authorization, signal })
      .catch((error: unknown) => {
        const cause = signal.aborted ? `no answer in ${timeoutMs / 1000} s` : reasonOf(error);
        throw new FeishuError(
          because((say) => say.unreachable(cause || "no connection")),
          "wait",
        );
      });
    if (isFile && status === 200) return { bytes: data, json: {} };
    const json = readJson(data);
    if (json.code === 0) return { bytes: data, json };
    const code = typeof json.code === "number" ? json.code : undefined;
    const words = String(json.msg ?? "")
      .replaceAll(app.secret, "[secret]")
      .replaceAll(bearer ?? app.secret, "[secret]");
    const waitMs = Number(headers["x-ogw-ratelimit-reset"] ?? headers["retry-after"]) * 1000;
    throw refusalOf({ status, code, words }, waitMs > 0 ? waitMs : undefined);
  }

  /** Calls that start together share one request for a token. */
  function currentToken(): NonNullable<typeof token> {
    if (token && Date.now() < token.expiresAt) return token;
    const body = { app_id: app.id, app_secret: app.secret };
    const fresh = {
      expiresAt: Number.POSITIVE_INFINITY,
      value: request("POST /open-apis/auth/v3/tenant_access_token/internal", { body }).then(
        ({ json }) => {
          fresh.expiresAt = Date.now() + Number(json.expire) * 1000 - TOKEN_MARGIN_MS;
          return String(json.tenant_access_token);
        },
        (refusal: unknown): never => {
          fresh.expiresAt = 0;
          throw refusal;
        },
      ),
    };
    token = fresh;
    return fresh;
  }

  async function authorized(route: string, options: CallOptions, isFile = false): Promise<Answer> {
    for (let isRetry = false; ; isRetry = true) {
      const used = currentToken();
      const bearer = await used.value;
      onCall();
      try {
        return await request(route.replace(" ", " /open-apis/"), options, { bearer, isFile });
      } catch (error) {
        if (isRetry || !isRefusal(error, "new_token")) throw error;
        used.expiresAt = 0;
      }
    }
  }

  return {
    call: async <Data>(route: string, options: CallOptions = {}) =>
      ((await authorized(route, options)).json.data ?? {}) as Data,
    download: async (route, options) => (await authorized(route, options, true)).bytes,
    async signIn() {
      await currentToken().value;
    },
    bot: async () => (await authorized("GET bot/v3/info", {})).json.bot as Bot,
    async endpoint() {
      const body = { AppID: app.id, AppSecret: app.secret };
      return (await request("POST /callback/ws/endpoint", { body })).json.data as Endpoint;
    },
  };
}
