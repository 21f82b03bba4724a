// One Stream connection through DingTalk's SDK. A message is acknowledged only once it is stored.
// The SDK's own `connect` knows one host and no proxy, hides every failure and leaks its heartbeat
// timer, so it is handed an address and watched from here.

import { once } from "node:events";
import type { Agent } from "node:http";
import type { DWClientDownStream } from "dingtalk-stream";
import type WebSocket from "ws";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { reasonFrom } from "../../../core/ports/reason.ts";
import type { Trouble } from "../failure.ts";
import type { Line } from "../line.ts";
import { type Account, type Api, DingTalkError } from "./api.ts";
import type { RobotMessage } from "./incoming.ts";
import { because } from "./wording.ts";

export type Sdk = typeof import("dingtalk-stream");

const PING_EVERY = 15_000;
export const DEAF_FOR = 2 * PING_EVERY;

/** Fields that the SDK's types call private. */
interface Internals {
  dw_url: string;
  sslopts: { agent?: Agent; handshakeTimeout: number };
  socket: WebSocket;
  isAlive: boolean;
}

export interface Stream {
  sdk: Sdk;
  api: Api;
  account: Account;
  log: Log;
  /** True once the message may be acknowledged. */
  take(message: RobotMessage, line: Line): Promise<boolean>;
}

export async function holdStream(stream: Stream, line: Line): Promise<Trouble> {
  const { sdk, api, account, log } = stream;
  const url = await api.openStream(sdk.TOPIC_ROBOT, line.signal);
  if (url instanceof DingTalkError) {
    return { state: url.transient ? "offline" : "refused", ...reasonFrom(url) };
  }
  const sslopts = { agent: await account.agentFor(url), handshakeTimeout: 15_000 };
  line.signal.throwIfAborted();
  const unreadable = (error: unknown): void =>
    log.warn("A frame from DingTalk could not be handled.", { reason: reasonOf(error) });

  class Client extends sdk.DWClient {
    override onDownStream(data: string): void {
      try {
        super.onDownStream(data);
      } catch (error) {
        unreadable(error);
      }
    }

    override onSystem(frame: DWClientDownStream): void {
      // DingTalk is moving the connection, and sends nothing more down this one.
      if (frame.headers.topic === "disconnect") hangUp();
      else super.onSystem(frame);
    }
  }

  const client = new Client({ clientId: account.clientId, clientSecret: account.clientSecret });
  const internals: Internals = Object.assign(client as unknown as Internals, {
    dw_url: url,
    sslopts,
  });
  const hangUp = (): void => internals.socket.terminate();
  client.config.autoReconnect = false;
  client.registerCallbackListener(sdk.TOPIC_ROBOT, ({ data, headers }) => {
    stream
      .take(JSON.parse(data), line)
      .then((stored) => stored && client.socketCallBackResponse(headers.messageId, null))
      .catch(unreadable);
  });

  internals.isAlive = true;
  const heartbeat = setInterval(() => {
    if (!internals.isAlive) return hangUp();
    internals.isAlive = false;
    if (client.connected) internals.socket.ping();
  }, PING_EVERY);
  line.signal.addEventListener("abort", hangUp);
  try {
    await client._connect();
    line.connected();
    await once(internals.socket, "close");
    return { state: "offline", ...because((say) => say.cut) };
  } finally {
    clearInterval(heartbeat);
    line.signal.removeEventListener("abort", hangUp);
  }
}
