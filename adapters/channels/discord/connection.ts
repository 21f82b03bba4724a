// One connection to Discord's gateway. The SDK's shard would reconnect twice a second for ever, so
// each has one life, and the history makes up for what a resumed session would have replayed.
import type { Agent } from "node:http";
import {
  DefaultWebSocketManagerOptions,
  WebSocketShardEvents as Events,
  type SessionInfo,
  WebSocketShard,
} from "@discordjs/ws";
import {
  type APIApplication,
  type APIGatewayBotInfo,
  ApplicationFlags,
  type GatewayDispatchPayload,
  GatewayIntentBits as Intents,
  Routes,
} from "discord-api-types/v10";
import type { WebSocket } from "ws";
import { reasonOf } from "../../../core/ports/log.ts";
import { type Trouble, troubleOf, unreachable } from "../failure.ts";
import { pause } from "../reconnect.ts";
import type { Api } from "./api.ts";
import { service } from "./settings.ts";
import { openTunnel } from "./tunnel.ts";

const INTENTS = Intents.Guilds | Intents.GuildMessages | Intents.DirectMessages;
const CONTENT =
  ApplicationFlags.GatewayMessageContent | ApplicationFlags.GatewayMessageContentLimited;

export const readsContent = ({ flags }: APIApplication): boolean => (flags & CONTENT) !== 0;

/** Discord resets the token of a bot that uses up the day's starts, so the last half is spread out. */
export function pauseBeforeStart({ session_start_limit: limit }: APIGatewayBotInfo): number {
  return limit.remaining > limit.total / 2 ? 0 : limit.reset_after / Math.max(limit.remaining, 1);
}

export interface Dialling {
  token: string;
  api: Api;
  agent: Agent | undefined;
  signal: AbortSignal;
  onEvent(event: GatewayDispatchPayload): void;
}

export async function hold({ token, api, agent, signal, onEvent }: Dialling): Promise<Trouble> {
  const cutBy = (cause: string): Trouble => troubleOf(unreachable(service, cause));
  const [information, application] = await Promise.all([
    api.call<APIGatewayBotInfo>("get", Routes.gatewayBot(), { signal: AbortSignal.any([signal]) }),
    api.call<APIApplication>("get", Routes.currentApplication(), {
      signal: AbortSignal.any([signal]),
    }),
  ]);
  await pause(pauseBeforeStart(information), signal);
  const tunnel = agent && (await openTunnel(information.url, agent));
  let session: SessionInfo | null = null;
  let isOver = false;
  const shard = new WebSocketShard(
    {
      options: {
        ...DefaultWebSocketManagerOptions,
        token,
        // Asking for an intent that the app was not given would close the connection.
        intents: INTENTS | (readsContent(application) ? Intents.MessageContent : 0),
        gatewayInformation: { ...information, url: tunnel?.url ?? information.url },
        shardCount: 1,
      },
      // The shard asks for this before it dials, so no answer is the end of its life.
      retrieveSessionInfo: () => (isOver ? new Promise(() => undefined) : session),
      updateSessionInfo(_, next) {
        session = next;
      },
      waitForIdentify: async () => undefined,
    },
    0,
  );

  let stop = (): void => undefined;
  const trouble = await new Promise<Trouble>((end) => {
    stop = () => end(cutBy("closed"));
    if (signal.aborted) return stop();
    signal.addEventListener("abort", stop);
    shard.on(Events.Dispatch, onEvent);
    shard.on(Events.Closed, (code) => end(cutBy(`the connection was closed with ${code}`)));
    shard.on(Events.SocketError, (error) => end(cutBy(reasonOf(error))));
    shard.on(Events.Error, (error) => end(cutBy(reasonOf(error))));
    shard.connect().catch((error) => end(cutBy(reasonOf(error))));
  });
  isOver = true;
  signal.removeEventListener("abort", stop);
  // `destroy` leaves a socket that is still dialling open, and with nobody to hear its error.
  const { connection } = shard as unknown as { connection: WebSocket | null };
  connection?.on("error", () => undefined).terminate();
  await shard.destroy();
  tunnel?.close();
  return trouble;
}
