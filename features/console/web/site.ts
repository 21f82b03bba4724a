// The console's routes. The page's own files hold no data; everything under /api/ needs a token.

import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { type Actions, nameOn } from "../../../core/domain/index.ts";
import type { Language } from "../../../core/kernel/index.ts";
import { type ChatUpdate, type ConsoleChat, LARGEST_UPLOAD } from "../../../core/ports/console.ts";
import type { ChatCommand } from "../../../core/ports/feature.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { type History, type HistoryNeeds, historyOf } from "./history.ts";
import { asked, Refusal, readBody, readJson, tapped, typed } from "./input.ts";
import { Tokens, type TokensNeeds } from "./tokens.ts";

export interface ConsoleNeeds extends TokensNeeds, HistoryNeeds {
  chat: ConsoleChat;
  actions: Actions;
  language: Language | undefined;
  timezone: string;
  pageFolder: string;
  request(name: string, input?: unknown): Promise<unknown>;
}

export type CommandHint = Pick<ChatCommand, "name" | "usage" | "about">;

/** One line of /api/stream. `changed` says that what the page has fetched may be out of date. */
export type News =
  | ({ kind: "hello"; language?: Language; timezone: string; commands: CommandHint[] } & History)
  | ChatUpdate
  | { kind: "changed" };

const PAGE: Record<string, [file: string, type: string]> = {
  "/": ["index.html", "text/html; charset=utf-8"],
  "/main.js": ["main.js", "text/javascript; charset=utf-8"],
  "/style.css": ["style.css", "text/css; charset=utf-8"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
};
const HEADERS = new Map([
  [
    "content-security-policy",
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
      "img-src 'self' blob:; media-src blob:; base-uri 'none'; form-action 'none'; " +
      "frame-ancestors 'none'",
  ],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "same-origin"],
  ["cache-control", "no-store"],
]);
const FIRST_SHOWN = 60;
const MOST_SHOWN = 5000;
const CALM_MS = 400;
const PULSE_MS = 20_000;
/** A page this far behind is cut off, and catches up from the ledger. */
const MOST_UNREAD_BYTES = 8 * 1024 * 1024;

const refuse =
  (status: number) =>
  (error: unknown): never => {
    throw new Refusal(status, reasonOf(error));
  };

export class Site {
  readonly #needs: ConsoleNeeds;
  readonly #tokens: Tokens;
  readonly #streams = new Set<ServerResponse>();

  constructor(needs: ConsoleNeeds) {
    this.#needs = needs;
    this.#tokens = new Tokens(needs);
  }

  /** The token is in the fragment, which a browser sends to no server or proxy. */
  async address(input: unknown): Promise<{ url: string }> {
    const { request, outerUrl } = this.#needs;
    if ((input as { reset?: boolean } | undefined)?.reset) {
      this.#tokens.voidAll();
      this.#cutOffVoided();
    }
    const { port } = (await request("status")) as { port?: number };
    if (!port) throw new Error("The console's port is taken. Set SPOTTER_PORT to a free one.");
    const base = outerUrl ?? `http://127.0.0.1:${port}`;
    return { url: new URL(`/#token=${this.#tokens.issue()}`, base).href };
  }

  async serve(request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> {
    for (const [name, value] of HEADERS) response.setHeader(name, value);
    try {
      const objection = this.#tokens.objection(request.headers);
      if (objection) throw new Refusal(403, objection);
      if (url.pathname.startsWith("/api/")) return await this.#api(request, response, url);
      const [file, type] = PAGE[url.pathname] ?? [];
      if (!file) throw new Refusal(404, "There is nothing here.");
      const content = await readFile(join(this.#needs.pageFolder, file));
      response.writeHead(200, { "content-type": type }).end(content);
    } catch (error) {
      if (response.headersSent) throw error;
      const status = error instanceof Refusal ? error.status : 500;
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8" });
      response.end(`${this.#needs.mask(reasonOf(error))}\n`);
    }
  }

  async #api(request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> {
    if (!this.#tokens.admits(request.headers)) {
      throw new Refusal(401, "It needs a token. `spotter console` prints an address with one.");
    }
    const { chat } = this.#needs;
    const query = (name: string): string => url.searchParams.get(name) ?? "";
    const limit = Math.min(
      Math.max(Number.parseInt(query("limit"), 10) || FIRST_SHOWN, 1),
      MOST_SHOWN,
    );
    const answer = (value: unknown): void => {
      const body = JSON.stringify(value ?? {});
      response.writeHead(200, { "content-type": "application/json" }).end(body);
    };
    switch (`${request.method} ${url.pathname}`) {
      case "GET /api/stream":
        return this.#stream(response, limit);
      case "POST /api/say":
        return answer(await chat.say(await readJson(request, typed)));
      case "POST /api/tap":
        return answer(await chat.tap(await readJson(request, tapped)));
      case "POST /api/ask": {
        const { name, input } = await readJson(request, asked);
        return answer(await this.#needs.request(name, input).catch(refuse(400)));
      }
      case "POST /api/leave":
        this.#tokens.void(request.headers);
        return answer(this.#cutOffVoided());
      case "POST /api/file":
        return answer({ reference: await chat.upload(await readBody(request, LARGEST_UPLOAD)) });
      case "GET /api/file": {
        const bytes = await chat.download({ reference: query("reference") }).catch(refuse(404));
        response.writeHead(200, { "content-type": "application/octet-stream" }).end(bytes);
        return;
      }
      default:
        throw new Refusal(404, "There is nothing here.");
    }
  }

  #cutOffVoided(): void {
    for (const stream of this.#streams)
      if (!this.#tokens.admits(stream.req.headers)) stream.destroy();
  }

  /** History and subscription come about in one tick, so that no message falls between them. */
  #stream(response: ServerResponse, limit: number): void {
    const { kernel, chat, actions, language, timezone, mask } = this.#needs;
    const tell = (news: News): void => {
      if (response.writableLength > MOST_UNREAD_BYTES) response.destroy();
      else response.write(`${JSON.stringify(news)}\n`);
    };
    const history = historyOf(this.#needs, limit);
    const commands = actions.on("chat").map((it) => ({
      name: nameOn("chat", it),
      usage: it.chat.usage,
      about: it.about ?? { en: "", zh: "" },
    }));
    response.writeHead(200, { "content-type": "application/x-ndjson" });
    tell({ kind: "hello", language, timezone, commands, ...history });
    const stopWatching = chat.watch((update) => {
      if (update.kind === "removed" || !update.bubble.mine) return tell(update);
      tell({ ...update, bubble: { ...update.bubble, text: mask(update.bubble.text) } });
    });
    let calm: NodeJS.Timeout | undefined;
    const stopListening = kernel.listen(() => {
      calm ??= setTimeout(() => {
        calm = undefined;
        tell({ kind: "changed" });
      }, CALM_MS);
    });
    // Files and health change without the ledger, and the page takes silence for a lost connection.
    const pulse = setInterval(() => tell({ kind: "changed" }), PULSE_MS);
    this.#streams.add(response);
    response.on("close", () => {
      this.#streams.delete(response);
      stopWatching();
      stopListening();
      clearTimeout(calm);
      clearInterval(pulse);
    });
  }
}
