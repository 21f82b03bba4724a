// One Socket Mode connection. The SDK's own reconnecting is off, because it gives up when the
// network is down. An envelope is acknowledged only once it is stored.
import { SocketModeClient } from "@slack/socket-mode";
import type { AppMentionEvent, MessageEvent } from "@slack/web-api";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { Cursor, Update } from "../catch-up.ts";
import { type Trouble, troubleOf, unreachable } from "../failure.ts";
import type { Line } from "../line.ts";
import { type Account, type Api, clientOptions, failureOf, logger } from "./api.ts";
import {
  type Command,
  type Message,
  type Reader,
  readCommand,
  readMessage,
  readTap,
  type Tap,
} from "./incoming.ts";
import type { Presence } from "./presence.ts";
import { service } from "./settings.ts";

const HELLO_TIMEOUT = 30_000;
/** The SDK's 5 seconds would cut the connection whenever the machine is busy. */
const PONG_TIMEOUT = 30_000;

type Envelope = { ack(): Promise<void> } & (
  | { type: "events_api"; body: { event: MessageEvent | AppMentionEvent } }
  | { type: "interactive"; body: Tap }
  | { type: "slash_commands"; body: Command }
);

function read({ type, body }: Envelope, reader: Reader): Update {
  if (type === "interactive") return { incoming: readTap(body) };
  if (type === "slash_commands") return { incoming: readCommand(body) };
  const { event } = body;
  // A mention also comes as a message with the same key, unless it is what invited the app.
  if (event.type === "app_mention" && event.edited) return {};
  if (event.type !== "message" && event.type !== "app_mention") return {};
  if (event.subtype !== "message_changed")
    return readMessage(event.channel, event as Message, reader);
  const { message, previous_message } = event as { message: Message; previous_message?: Message };
  // A link's preview and a thread's count of replies change a message too.
  if (message.text === previous_message?.text) return {};
  const { incoming } = readMessage(event.channel, message, reader);
  return { incoming: incoming?.kind === "message" ? { ...incoming, edited: true } : undefined };
}

interface Parts {
  account: Account;
  api: Api;
  reader: Reader;
  cursor: Cursor;
  presence: Presence;
  log: Log;
}

export async function hold(
  line: Line,
  { account, api, reader, cursor, presence, log }: Parts,
): Promise<Trouble> {
  const client = new SocketModeClient({
    appToken: account.appToken,
    autoReconnectEnabled: false,
    clientPingTimeout: PONG_TIMEOUT,
    clientOptions: clientOptions(account),
    logger,
  });

  async function receive(envelope: Envelope): Promise<void> {
    const update = read(envelope, reader);
    const received = await cursor.take(line, update);
    if (!received) return;
    await envelope.ack();
    if (envelope.type !== "interactive" || !received.toast || received.accepted) return;
    // Slack has no toast, and a refused tap must not look like one that worked.
    const { channel, user } = envelope.body;
    const place = { channel: channel?.id ?? "", thread_ts: update.incoming?.at?.thread };
    const note = { ...place, user: user.id, text: received.toast };
    await api.call((it) => it.chat.postEphemeral(note));
  }

  let end: (trouble: Trouble) => void = () => undefined;
  let isOver = false;
  let leave: (() => void) | undefined;
  const ended = new Promise<Trouble>((resolve) => {
    end = resolve;
  });
  const cut = (cause: string): void => end(troubleOf(unreachable(service, cause)));
  const stop = (): void => cut("closed");
  const deadline = setTimeout(cut, HELLO_TIMEOUT, "no answer in time");
  line.signal.addEventListener("abort", stop);
  client.on("disconnected", () => cut("the connection was cut"));
  client.on("slack_event", (envelope: Envelope) => {
    if (isOver) return;
    receive(envelope).catch((error) =>
      log.warn("A Slack event was not answered.", { reason: reasonOf(error) }),
    );
  });
  client.on("connected", () => {
    // It may have been stopped while it was still asking for the address.
    if (isOver) return void client.disconnect();
    clearTimeout(deadline);
    leave ??= presence.begin();
    cursor.catchUp(line);
    line.connected();
  });

  async function start(): Promise<void> {
    reader.bot = (await api.call((it) => it.auth.test())).user_id ?? "";
    if (isOver) return;
    await client.start().catch((error) => Promise.reject(failureOf(error, "SLACK_APP_TOKEN")));
  }

  start().catch((failure) => end(troubleOf(failure)));
  const trouble = await ended;
  isOver = true;
  leave?.();
  clearTimeout(deadline);
  line.signal.removeEventListener("abort", stop);
  void client.disconnect();
  return trouble;
}
