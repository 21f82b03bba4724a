// The Bot API through telegraf. Every call has a deadline, and every failure is a BotApiError whose
// words are free of the token, which telegraf's own errors and every file link contain.

import http from "node:http";
import https from "node:https";
import { Telegram, type TelegramError } from "telegraf";
import { reasonOf } from "../../../core/ports/log.ts";
import { type Reason, WordedError } from "../../../core/ports/reason.ts";
import { request } from "../request.ts";
import { MEGABYTE } from "../upload.ts";
import { because } from "./wording.ts";

export class BotApiError extends WordedError {
  constructor(
    /** Telegram's error code, or 0 if Telegram did not answer. */
    readonly status: number,
    readonly description: string,
    readonly parameters: { retry_after?: number; migrate_to_chat_id?: number } = {},
  ) {
    super(explain(status, description));
  }

  /** The network's or Telegram's fault, which passes. */
  get transient(): boolean {
    return this.status === 0 || this.status === 429 || this.status >= 500;
  }

  /** Telegram answers 404 to a token that is not even well formed. */
  get badToken(): boolean {
    return this.status === 401 || this.status === 404;
  }
}

function explain(status: number, description: string): Reason {
  return because((say) => {
    if (status === 0) return say.unreachable(description);
    if (status === 401 || status === 404) return say.badToken(status);
    if (status === 409) return say.conflict;
    const unwelcome = status === 403 || /chat not found/i.test(description);
    return say.answered(status, description) + (unwelcome ? say.pressStart : "");
  });
}

export interface CallOptions {
  timeout?: number;
  signal?: AbortSignal;
}

export interface Api {
  readonly botId: number;
  call<Result>(
    method: string,
    payload?: object,
    options?: CallOptions,
  ): Promise<Result | BotApiError>;
  /** As `call`, where one of the fields is a file. */
  upload<Result>(method: string, fields: object): Promise<Result | BotApiError>;
  fetchFile(path: string, maxBytes: number): Promise<Uint8Array | BotApiError>;
}

const CALL_TIMEOUT = 20_000;

function formOf(fields: object): Response {
  const form = new FormData();
  for (const [name, value] of Object.entries(fields)) {
    if (value === undefined) continue;
    form.set(
      name,
      value instanceof File || typeof value === "string" ? value : JSON.stringify(value),
    );
  }
  return new Response(form);
}

export function connect(token: string, root: string, proxy: http.Agent | undefined): Api {
  const transport = root.toLowerCase().startsWith("https:") ? https : http;
  // An idle socket is let go before a router can forget it without a word.
  const agent = proxy ?? new transport.Agent({ keepAlive: true, timeout: 30_000 });
  const client = new Telegram(token, { apiRoot: `${root}/` });
  // Set afterwards, because the constructor discards the agent of an http:// root.
  client.options.agent = agent;
  const [botId = "", secret = token] = token.split(":");

  function refusalOf(error: unknown): BotApiError {
    const hide = (text: string): string => text.replaceAll(secret, "…");
    const { error_code, description, parameters } = (error as TelegramError).response ?? {};
    if (error_code) return new BotApiError(error_code, hide(String(description)), parameters);
    // What killed this connection has probably killed the idle ones too.
    for (const socket of Object.values(agent.freeSockets).flat()) socket?.destroy();
    const { name, type, code } = error as { name?: string; type?: string; code?: string };
    if (name === "AbortError") return new BotApiError(0, "no answer in time");
    if (type === "invalid-json" || name === "SyntaxError") {
      return new BotApiError(0, "something else answered in its place");
    }
    return new BotApiError(0, code ?? hide(reasonOf(error)));
  }

  return {
    botId: Number(botId),

    async call<Result>(method: string, payload = {}, options: CallOptions = {}) {
      const deadline = new AbortController();
      const abort = (): void => deadline.abort();
      const timer = setTimeout(abort, options.timeout ?? CALL_TIMEOUT);
      options.signal?.addEventListener("abort", abort);
      try {
        // telegraf's types predate several parameters, and name a shim of AbortSignal.
        const signal = deadline.signal as never;
        return (await client.callApi(method as never, payload as never, { signal })) as Result;
      } catch (error) {
        return refusalOf(error);
      } finally {
        clearTimeout(timer);
        options.signal?.removeEventListener("abort", abort);
      }
    },

    // Not through telegraf, whose multipart stream stalls after its first chunk on Node 26.
    async upload(method, fields) {
      try {
        const form = formOf(fields);
        const { body } = await request(`${root}/bot${token}/${method}`, {
          agent,
          maxBytes: MEGABYTE,
          headers: Object.fromEntries(form.headers),
          body: new Uint8Array(await form.arrayBuffer()),
        });
        const response = JSON.parse(body.toString());
        return response.ok ? response.result : refusalOf({ response });
      } catch (error) {
        return refusalOf(error);
      }
    },

    async fetchFile(path, maxBytes) {
      try {
        const { status, body } = await request(`${root}/file/bot${token}/${path}`, {
          agent,
          maxBytes,
        });
        if (status === 200) return body;
        return new BotApiError(status >= 500 ? 500 : 400, `the file is not available (${status})`);
      } catch (error) {
        return refusalOf(error);
      }
    },
  };
}
