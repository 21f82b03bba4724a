// The console's routes. The page's own files hold no data; everything under /api/ needs a token.

import { readFile } from "node:fs/promises";
import type { IncomingMessage, ServerResponse } from "node:http";
import { join } from "node:path";
import { type Base, localCaller, nameOn } from "../../../core/domain/index.ts";
import type { Language } from "../../../core/kernel/index.ts";
import { type ChatUpdate, type ConsoleChat, LARGEST_UPLOAD } from "../../../core/ports/console.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { type History, historyOf } from "./history.ts";
import { asked, HttpError, readBody, readJson, tapped, typed } from "./input.ts";
import { Tokens } from "./tokens.ts";

export interface SiteOptions {
  channel: ConsoleChat;
  /** Undefined while another program has the port. */
  port(): number | undefined;
  /** The one that the settings choose, if they do. */
  language: Language | undefined;
  pageFolder: string;
  outerUrl: string | undefined;
}

export interface CommandHint {
  name: string;
  usage?: string;
  about: Wording<string>;
}

/** One line of /api/stream. `changed` says that what the page has fetched may be out of date. */
export type News =
  | ({ kind: "hello"; language?: Language; timezone: string; commands: CommandHint[] } & History)
  | ChatUpdate
  | { kind: "changed" }
  | { kind: "pulse" };

const PAGE: Record<string, [file: string, type: string]> = {
  "/": ["index.html", "text/html; charset=utf-8"],
  "/main.js": ["main.js", "text/javascript; charset=utf-8"],
  "/style.css": ["style.css", "text/css; charset=utf-8"],
  "/icon.svg": ["icon.svg", "image/svg+xml"],
  "/icon.png": ["icon.png", "image/png"],
  "/manifest.json": ["manifest.json", "application/manifest+json"],
};
const HEADERS = new Map([
  [
    "content-security-policy",
    "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; " +
      "img-src 'self' blob:; media-src blob:; base-uri 'none'; form-action 'none'; " +
      "manifest-src 'self'; frame-ancestors 'none'",
  ],
  ["x-content-type-options", "nosniff"],
  ["referrer-policy", "same-origin"],
  ["cache-control", "no-store"],
]);
const FIRST_SHOWN = 60;
const MOST_SHOWN = 5000;
const CALM_MS = 400;
const PULSE_MS = 3000;
const REFRESH_MS = 20_000;
/** A page this far behind is cut off, and catches up from the ledger. */
const MOST_UNREAD_BYTES = 8 * 1024 * 1024;

const refuse =
  (status: number) =>
  (error: unknown): never => {
    throw new HttpError(status, reasonOf(error));
  };

export class Site {
  readonly #base: Base;
  readonly #options: SiteOptions;
  readonly #tokens: Tokens;
  readonly #streams = new Set<ServerResponse>();

  constructor(base: Base, options: SiteOptions) {
    this.#base = base;
    this.#options = options;
    this.#tokens = new Tokens(base, options.outerUrl);
  }

  /** The token is in the fragment, which a browser sends to no server or proxy. */
  address(reset = false): { url: string } {
    const { outerUrl } = this.#options;
    if (reset) {
      this.#tokens.voidAll();
      this.#cutOffVoided();
    }
    const port = this.#options.port();
    if (!port) throw new Error("The console's port is taken. Set SPOTTER_PORT to a free one.");
    const base = outerUrl ?? `http://127.0.0.1:${port}`;
    return { url: new URL(`/#token=${this.#tokens.issue()}`, base).href };
  }

  async serve(request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> {
    for (const [name, value] of HEADERS) response.setHeader(name, value);
    try {
      const objection = this.#tokens.objection(request.headers);
      if (objection) throw new HttpError(403, objection);
      if (url.pathname.startsWith("/api/")) return await this.#api(request, response, url);
      const [file, type] = PAGE[url.pathname] ?? [];
      if (!file) throw new HttpError(404, "There is nothing here.");
      const content = await readFile(join(this.#options.pageFolder, file));
      response.writeHead(200, { "content-type": type }).end(content);
    } catch (error) {
      if (response.headersSent) throw error;
      const status = error instanceof HttpError ? error.status : 500;
      response.writeHead(status, { "content-type": "text/plain; charset=utf-8" });
      response.end(`${this.#base.secrets.mask(reasonOf(error))}\n`);
    }
  }

  async #api(request: IncomingMessage, response: ServerResponse, url: URL): Promise<void> {
    if (!this.#tokens.admits(request.headers)) {
      throw new HttpError(401, "It needs a token. `spotter console` prints an address with one.");
    }
    const { channel } = this.#options;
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
      case "GET /api/token":
        return answer({});
      case "POST /api/say":
        return answer(await channel.say(await readJson(request, typed)));
      case "POST /api/tap":
        return answer(await channel.tap(await readJson(request, tapped)));
      case "POST /api/ask":
        return answer(await this.#ask(await readJson(request, asked)).catch(refuse(400)));
      case "POST /api/leave":
        this.#tokens.void(request.headers);
        return answer(this.#cutOffVoided());
      case "POST /api/file":
        return answer({ reference: await channel.upload(await readBody(request, LARGEST_UPLOAD)) });
      case "GET /api/file": {
        const bytes = await channel.download({ reference: query("reference") }).catch(refuse(404));
        response.writeHead(200, { "content-type": "application/octet-stream" }).end(bytes);
        return;
      }
      default:
        throw new HttpError(404, "There is nothing here.");
    }
  }

  async #ask({ name, input }: { name: string; input?: unknown }): Promise<unknown> {
    const { actions, secrets } = this.#base;
    const action = actions.find("console", name);
    if (!action) throw new Error(`The console has no action named "${name}".`);
    const json = JSON.stringify((await actions.call(action, input, localCaller())) ?? {});
    return JSON.parse(json, (_, it) => (typeof it === "string" ? secrets.mask(it) : it));
  }

  #cutOffVoided(): void {
    for (const stream of this.#streams)
      if (!this.#tokens.admits(stream.req.headers)) stream.destroy();
  }

  /** History and subscription come about in one tick, so that no message falls between them. */
  #stream(response: ServerResponse, limit: number): void {
    const { kernel, actions, timezone, secrets } = this.#base;
    const { channel, language } = this.#options;
    const tell = (news: News): void => {
      if (response.writableLength > MOST_UNREAD_BYTES) response.destroy();
      else response.write(`${JSON.stringify(news)}\n`);
    };
    const history = historyOf(this.#base, limit);
    const commands = actions
      .on("chat")
      .sort((one, other) => Number(!one.chat.first) - Number(!other.chat.first))
      .map((it) => ({
        name: nameOn("chat", it),
        usage: it.chat.usage,
        about: it.about ?? { en: "", zh: "" },
      }));
    response.writeHead(200, { "content-type": "application/x-ndjson" });
    tell({ kind: "hello", language, timezone, commands, ...history });
    const stopWatching = channel.watch((update) => {
      if (update.kind === "removed" || !update.bubble.mine) return tell(update);
      tell({ ...update, bubble: { ...update.bubble, text: secrets.mask(update.bubble.text) } });
    });
    let calm: NodeJS.Timeout | undefined;
    const stopListening = kernel.listen(() => {
      calm ??= setTimeout(() => {
        calm = undefined;
        tell({ kind: "changed" });
      }, CALM_MS);
    });
    // Files and health change without the ledger.
    const refresh = setInterval(() => tell({ kind: "changed" }), REFRESH_MS);
    // The page takes silence for a gateway that hangs.
    const pulse = setInterval(() => tell({ kind: "pulse" }), PULSE_MS);
    this.#streams.add(response);
    response.on("close", () => {
      this.#streams.delete(response);
      stopWatching();
      stopListening();
      clearTimeout(calm);
      clearInterval(pulse);
      clearInterval(refresh);
    });
  }
}
