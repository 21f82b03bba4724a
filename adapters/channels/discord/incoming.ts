// Discord's events in the port's terms. In a server, only what addresses the bot gets through.
import { extname } from "node:path";
import {
  type APIInteraction,
  type APIMessage,
  type APIUser,
  ApplicationCommandType,
  InteractionType,
  MessageFlags,
  MessageType,
} from "discord-api-types/v10";
import type { Address } from "../../../core/kernel/index.ts";
import type { Attachment, Incoming, IncomingMessage, Sender } from "../../../core/ports/channel.ts";
import { translated } from "../../../core/ports/wording.ts";
import { typedText } from "../typed-text.ts";
import { unreadablePart } from "../wording.ts";
import { wording } from "./wording.ts";

/** The first second of 2015, from which an id counts milliseconds in its upper bits. */
const EPOCH = 1_420_070_400_000;

export const timeOf = (id: bigint): number => Number(id >> 22n) + EPOCH;
export const positionAt = (time: number): bigint => BigInt(time - EPOCH) << 22n;

export interface Reader {
  /** The bot's user id, and those of its roles, which bear its name and are often picked for it. */
  names: Set<string>;
  /** By thread, its channel. */
  parents: Map<string, string>;
}

function addressOf(channel: string, user: string, direct: boolean, { parents }: Reader): Address {
  const parent = parents.get(channel);
  if (parent) return { channel: "discord", chat: `#${parent}`, thread: channel };
  return { channel: "discord", chat: direct ? user : `#${channel}` };
}

function senderOf({ id, global_name, username }: APIUser): Sender {
  return { id, name: global_name ?? username };
}

function wordsOf({ content, mentions }: APIMessage, names?: Set<string>): string {
  return content.replace(/<@[!&]?(\d+)>/g, (mention, id: string) => {
    const user = mentions.find((it) => it.id === id);
    return names?.has(id) ? "" : user ? `@${senderOf(user).name}` : mention;
  });
}

export function filesOf({
  attachments,
  message_snapshots = [],
}: APIMessage): APIMessage["attachments"] {
  return [...attachments, ...message_snapshots.flatMap(({ message }) => message.attachments)];
}

/** A file's link expires, so the reference names its message, which gives a fresh one. */
function attachmentsOf(message: APIMessage): Attachment[] {
  const isVoice = (message.flags ?? 0) & MessageFlags.IsVoiceMessage;
  return filesOf(message).map(({ id, filename, title, size, content_type }) => ({
    kind: isVoice ? "voice" : content_type?.startsWith("image/") ? "picture" : "file",
    reference: `${message.channel_id}/${message.id}/${id}`,
    // Discord takes what is not ASCII out of a file's name, and keeps the real one as its title.
    name: title ? title.replace(extname(filename), "") + extname(filename) : filename,
    bytes: size,
  }));
}

export function readMessage(
  message: APIMessage,
  direct: boolean,
  reader: Reader,
): IncomingMessage | undefined {
  const { id, author, referenced_message: original } = message;
  const { names } = reader;
  // Other types are notices: someone joined, a message was pinned.
  if (author.bot || ![MessageType.Default, MessageType.Reply].includes(message.type)) return;
  const words = wordsOf(message, names);
  const isNamed = words !== wordsOf(message);
  if (!direct && !isNamed && !names.has(original?.author.id ?? "")) return undefined;

  const attachments = attachmentsOf(message);
  const unreadable = [
    ...(message.sticker_items ?? []).map(({ name }) => unreadablePart("sticker", name)),
    ...(message.poll ? [unreadablePart("other", "poll")] : []),
  ];
  if (original && !message.content && attachments.length + unreadable.length === 0) {
    unreadable.push(translated(wording, "hiddenReply"));
  }
  const content = {
    attachments,
    unreadable: unreadable.length > 0 ? unreadable : undefined,
    forwarded: message.message_snapshots?.map((it) => it.message.content).join("\n"),
    quoted: original
      ? { id: original.id, text: wordsOf(original), attachments: attachmentsOf(original) }
      : undefined,
  };
  return {
    kind: "message",
    key: id,
    id,
    from: senderOf(author),
    at: addressOf(message.channel_id, author.id, direct, reader),
    direct,
    sentAt: timeOf(BigInt(id)),
    ...content,
    ...typedText(words, content),
    // The comment on a forward follows as a message of its own.
    ...(message.message_snapshots && { expectsMore: true }),
  };
}

export function readInteraction(interaction: APIInteraction, reader: Reader): Incoming | undefined {
  const { id: key, channel, guild_id, user = interaction.member?.user } = interaction;
  if (!user || !channel) return undefined;
  const [from, direct] = [senderOf(user), !guild_id];
  const at = addressOf(channel.id, user.id, direct, reader);
  if (interaction.type === InteractionType.MessageComponent) {
    const { message, data } = interaction;
    return { kind: "tap", key, from, at, messageId: message.id, data: data.custom_id };
  }
  if (interaction.type !== InteractionType.ApplicationCommand) return undefined;
  const { data } = interaction;
  if (data.type !== ApplicationCommandType.ChatInput) return undefined;
  const values = (data.options ?? []).flatMap((it) => ("value" in it ? it.value : []));
  const text = [`/${data.name}`, ...values].join(" ");
  const sentAt = timeOf(BigInt(key));
  // A command from the menu leaves no message in the chat, and so has no id.
  return { kind: "message", key, id: "", from, at, direct, sentAt, text, attachments: [] };
}
