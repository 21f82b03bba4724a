// One long connection through WeCom's SDK, which would give up after ten failures or one takeover.
// Its own reconnecting is therefore off, and each attempt has a client of its own.

import type { Agent } from "node:http";
import type { WSClient } from "@wecom/aibot-node-sdk";
import type { Trouble } from "../failure.ts";
import { because as sharedReason } from "../wording.ts";
import { service } from "./settings.ts";
import { because } from "./wording.ts";

export type Sdk = typeof import("@wecom/aibot-node-sdk");

export interface Account {
  botId: string;
  secret: string;
  wsUrl: string;
  agent: Agent | undefined;
}

export interface Connection {
  client: WSClient;
  /** Resolves once WeCom has accepted the credentials; never, if the connection ends first. */
  ready: Promise<undefined>;
  ended: Promise<Trouble>;
  close(): void;
}

const SIGN_IN_TIMEOUT = 15_000;
/** The SDK pings every 30 seconds, and gives up after two without an answer. */
export const DEAF_FOR = 90_000;

export function dial(sdk: Sdk, { agent, ...account }: Account): Connection {
  // The SDK logs whole frames, with people's words in them. Its events say all that matters.
  const quiet = (): void => undefined;
  const client = new sdk.WSClient({
    ...account,
    wsOptions: { agent },
    maxReconnectAttempts: 0,
    maxAuthFailureAttempts: 0,
    logger: { debug: quiet, info: quiet, warn: quiet, error: quiet },
  });
  let end: (trouble: Trouble) => void = quiet;
  const offline = (cause: string): void => {
    const reason = sharedReason((say) =>
      say.unreachable(say.nameOf(service), cause, "WECOM_PROXY"),
    );
    end({ state: "offline", ...reason });
  };
  const deadline = setTimeout(offline, SIGN_IN_TIMEOUT, "no answer in time");
  const ended = new Promise<Trouble>((resolve) => {
    end = resolve;
  }).finally(() => {
    clearTimeout(deadline);
    client.disconnect();
  });
  const ready = new Promise<undefined>((resolve) => {
    client.once("authenticated", () => {
      clearTimeout(deadline);
      resolve(undefined);
    });
  });
  client.on("event.disconnected_event", () =>
    end({ state: "refused", ...because((say) => say.takenOver) }),
  );
  client.on("disconnected", () => offline("the connection was cut"));
  client.on("error", ({ message }) => {
    const code = /^Authentication failed.*\(code: (\d+)\)$/s.exec(message)?.[1];
    if (!code) return offline(message.replaceAll(account.secret, "…"));
    end({ state: "refused", ...because((say) => say.credentials(code)) });
  });
  client.connect();
  return { client, ready, ended, close: () => offline("closed") };
}
