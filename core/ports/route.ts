import type { IncomingMessage, ServerResponse } from "node:http";

/** On the loopback port. The longest fitting prefix wins. A route checks its own callers. */
export interface Route {
  prefix: string;
  handle(request: IncomingMessage, response: ServerResponse, url: URL): void | Promise<void>;
}
