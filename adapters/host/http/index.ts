// The loopback port. A port that is taken costs the console and the webhooks, never the chat.
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import type { Log } from "../../../core/ports/log.ts";
import type { Route } from "../../../core/ports/route.ts";

export interface Listener {
  /** Unset while it cannot listen. */
  port(): number | undefined;
  close(): void;
}

const RETRY_MS = 10_000;

export async function listen(
  port: number,
  routes: () => Promise<Route[]>,
  log: Log,
): Promise<Listener> {
  async function serve(request: IncomingMessage, response: ServerResponse): Promise<void> {
    const target = `http://localhost${request.url}`;
    if (!URL.canParse(target)) return void response.writeHead(400).end("That is no address.\n");
    const url = new URL(target);
    const [route] = (await routes())
      .filter(({ prefix }) => url.pathname.startsWith(prefix))
      .sort((one, other) => other.prefix.length - one.prefix.length);
    if (route) await route.handle(request, response, url);
    else response.writeHead(404).end("There is nothing here.\n");
  }

  const server = createServer((request, response) => {
    serve(request, response).catch((error) => {
      log.error("A request failed", { path: request.url?.split("?")[0], error });
      if (response.headersSent) response.destroy();
      else response.writeHead(500).end("It failed. See `spotter logs`.\n");
    });
  });
  let retry: NodeJS.Timeout | undefined;
  const open = (): void => void server.listen({ port, host: "127.0.0.1", backlog: 4096 });
  await new Promise<void>((settled) => {
    server.on("listening", settled).on("error", (error) => {
      if (!retry) log.warn("Cannot listen on SPOTTER_PORT", { port, error: error.message });
      retry = setTimeout(open, RETRY_MS).unref();
      settled();
    });
    open();
  });
  return {
    port: () => (server.address() as AddressInfo | null)?.port,
    close(): void {
      clearTimeout(retry);
      server.close().closeAllConnections();
    },
  };
}
