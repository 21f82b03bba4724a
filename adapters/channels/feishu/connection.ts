// One WebSocket at a time, for ever. Each connection gets a WSClient of its own, because the
// client's own retries wait two minutes and end for good on "system busy".

import type { Agent } from "node:http";
import type { HttpInstance } from "@larksuiteoapi/node-sdk";
import type { Health } from "../../../core/ports/channel.ts";
import type { Log } from "../../../core/ports/log.ts";
import { reasonFrom, WordedError } from "../../../core/ports/reason.ts";
import { backoff, reconnect } from "../reconnect.ts";
import type { Api, App } from "./api.ts";
import { isRefusal } from "./refusal.ts";
import { loadSdk } from "./sdk.ts";
import { because } from "./wording.ts";

export interface Listener {
  app: App;
  api: Api;
  log: Log;
  agentFor(url: string): Promise<Agent | undefined>;
  /** By event type. Feishu is told that an event arrived when, and only if, its handler resolves. */
  handlers: Record<string, (event: unknown) => Promise<unknown>>;
  /** Called before the connection's first event. */
  onConnected(): void;
  report(health: Health): void;
}

const LONGEST_PAUSE_MS = 30_000;
const PONG_SECONDS = 15;
const HANDSHAKE_MS = 10_000;

/** Resolves when the connection has ended, and rejects if it could not be made. */
async function connectOnce(listener: Listener, signal: AbortSignal): Promise<void> {
  const { app, api, log } = listener;
  const { WSClient, EventDispatcher, LoggerLevel } = loadSdk();
  const { URL, ClientConfig } = await api.endpoint();
  const agent = await listener.agentFor(URL);
  if (signal.aborted) return;
  // With these, a failed handshake ends in `onError` at once.
  const pace = { ...ClientConfig, ReconnectCount: 0, ReconnectNonce: 0 };
  const answer = { code: 0, data: { URL, ClientConfig: pace } };
  // The lower levels hold the socket's address, which is a credential.
  const note = (...words: unknown[]): void => log.debug("Feishu SDK", { words: words.join(" ") });
  const logger = { error: note, warn: note, info: note, debug: note, trace: note };
  const logging = { logger, loggerLevel: LoggerLevel.warn };

  let end: (failure?: Error) => void = () => {};
  const ended = new Promise<Error | undefined>((resolve) => {
    end = resolve;
  });
  const onEnd = (): void => end();
  const client = new WSClient({
    appId: app.id,
    appSecret: app.secret,
    ...logging,
    agent,
    // The client's only request is the one for the endpoint, which is answered already.
    httpInstance: { request: async () => answer } as unknown as HttpInstance,
    handshakeTimeoutMs: HANDSHAKE_MS,
    // Each ping restarts this timer, so one longer than their interval would never fire.
    wsConfig: { pingTimeout: Math.min(PONG_SECONDS, ClientConfig.PingInterval * 0.8) },
    onReady() {
      listener.onConnected();
      listener.report({ state: "connected" });
    },
    onReconnecting: onEnd,
    onError: () => end(new WordedError(because((say) => say.noSocket))),
  });
  signal.addEventListener("abort", onEnd);
  try {
    const eventDispatcher = new EventDispatcher(logging).register(listener.handlers);
    await client.start({ eventDispatcher });
    const failure = await ended;
    if (failure) throw failure;
  } finally {
    signal.removeEventListener("abort", onEnd);
    client.close({ force: true });
  }
}

/** Ends when `signal` aborts. Never rejects. */
export function stayConnected(listener: Listener, signal: AbortSignal): Promise<void> {
  listener.report({ state: "connecting" });
  return reconnect(signal, {
    connect: () =>
      connectOnce(listener, signal).then(
        (): Health => ({ state: "offline", ...because((say) => say.lost) }),
        (error: unknown): Health => ({
          state: isRefusal(error, "setup", "scope", "none") ? "refused" : "offline",
          ...reasonFrom(error),
        }),
      ),
    ended(health, failures) {
      listener.report(health);
      return backoff(failures, LONGEST_PAUSE_MS);
    },
  });
}
