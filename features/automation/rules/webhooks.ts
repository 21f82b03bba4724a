// `POST /hooks/NAME`, handed to each rule that serves that name.

import type { IncomingMessage } from "node:http";
import type { Route } from "../../../core/ports/route.ts";
import type { HookRequest, HookResponse } from "../../../core/ports/trigger.ts";
import { readUpTo } from "../../../core/system/body.ts";

type Handler = (request: HookRequest) => Promise<HookResponse>;

const PREFIX = "/hooks/";
/** The most that GitHub sends. */
const LARGEST_BODY = 25 * 1024 * 1024;

export class Webhooks {
  readonly #served = new Set<{ name: string; handler: Handler }>();

  readonly route: Route = {
    prefix: PREFIX,
    handle: async (request, response, url) => {
      const { status, text, retryAfterSeconds } = await this.#answer(request, url);
      const retry = retryAfterSeconds ? { "retry-after": String(retryAfterSeconds) } : {};
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8", ...retry });
      response.end(`${text}\n`);
    },
  };

  /** Gives the way to stop. */
  serve(name: string, handler: Handler): () => void {
    const entry = { name, handler };
    this.#served.add(entry);
    return () => this.#served.delete(entry);
  }

  async #answer(request: IncomingMessage, url: URL): Promise<HookResponse> {
    const name = url.pathname.slice(PREFIX.length).replace(/\/$/, "");
    const handlers = [...this.#served].filter((entry) => entry.name === name);
    if (handlers.length === 0) return { status: 404, text: "No rule has a webhook of this name." };
    if (request.method !== "POST") return { status: 405, text: "Use POST." };
    const body = await readUpTo(request, LARGEST_BODY);
    if (!body) return { status: 413, text: "The body is over 25 MB." };
    const call = { headers: request.headers, query: url.searchParams, body };
    const answers = await Promise.all(handlers.map(({ handler }) => handler(call)));
    // If one rule could not take it, the sender must try again. The others know the repeat.
    const rank = ({ status }: HookResponse): number => (status === 401 ? 0 : status);
    return answers.sort((one, other) => rank(other) - rank(one))[0] as HookResponse;
  }
}
