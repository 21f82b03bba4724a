// What the gateway's events set going. An interaction is answered only once it is stored.
import {
  type APIInteraction,
  type APIInteractionResponse,
  GatewayDispatchEvents as Events,
  type GatewayDispatchPayload,
  InteractionResponseType,
  MessageFlags,
  Routes,
} from "discord-api-types/v10";
import type { Cursor } from "../catch-up.ts";
import type { Line } from "../line.ts";
import { clip } from "../width.ts";
import type { Api } from "./api.ts";
import { noteThread } from "./history.ts";
import { type Reader, readInteraction, readMessage } from "./incoming.ts";

interface Parts {
  api: Api;
  reader: Reader;
  cursor: Cursor;
  line: Line;
}

/** It does not wait for the history: Discord calls it failed after three seconds. */
async function interact(interaction: APIInteraction, { api, reader, line }: Parts): Promise<void> {
  const incoming = readInteraction(interaction, reader);
  const received = incoming && (await line.store(incoming));
  if (!received) return;
  // A command is echoed without its words, which may be a secret.
  const note = incoming.kind === "message" ? incoming.text.split(" ", 1)[0] : received.toast;
  const body: APIInteractionResponse =
    note && !received.accepted
      ? {
          type: InteractionResponseType.ChannelMessageWithSource,
          data: {
            content: clip(note, 2000),
            flags: MessageFlags.Ephemeral,
            allowed_mentions: { parse: [] },
          },
        }
      : { type: InteractionResponseType.DeferredMessageUpdate };
  const route = Routes.interactionCallback(interaction.id, interaction.token);
  await api.call("post", route, { body, auth: false });
}

export async function handle(
  { t: type, d: data }: GatewayDispatchPayload,
  parts: Parts,
): Promise<unknown> {
  const { api, reader, cursor, line } = parts;
  switch (type) {
    case Events.Ready:
      reader.names.add(data.user.id);
      cursor.catchUp(line);
      return line.connected();
    case Events.GuildCreate:
      // A server that is out of service comes with neither.
      for (const thread of data.threads ?? []) noteThread(thread, reader);
      for (const { id, tags } of data.roles ?? []) {
        if (reader.names.has(tags?.bot_id ?? "")) reader.names.add(id);
      }
      return;
    case Events.ThreadListSync:
      for (const thread of data.threads) noteThread(thread, reader);
      return;
    case Events.ThreadCreate:
    case Events.ThreadUpdate:
      return noteThread(data, reader);
    case Events.MessageCreate: {
      const incoming = readMessage(data, !data.guild_id, reader);
      if (incoming?.direct) api.directChats.set(data.author.id, data.channel_id);
      return cursor.take(line, { position: BigInt(data.id), incoming });
    }
    case Events.MessageUpdate: {
      // A link's preview and a pin update a message too.
      const incoming = data.edited_timestamp && readMessage(data, !data.guild_id, reader);
      return incoming && cursor.take(line, { incoming: { ...incoming, edited: true } });
    }
    case Events.InteractionCreate:
      return interact(data, parts);
  }
}
