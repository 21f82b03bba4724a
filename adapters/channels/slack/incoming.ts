// Slack's payloads in the port's terms. In a channel, only what addresses the bot gets through.
import type { BlockButtonAction, SlashCommand } from "@slack/bolt";
import type { GenericMessageEvent } from "@slack/web-api";
import type { Address } from "../../../core/kernel/index.ts";
import type { Attachment, IncomingMessage, IncomingTap } from "../../../core/ports/channel.ts";
import type { Recent, Update } from "../catch-up.ts";
import { typedText } from "../typed-text.ts";

/** What events and the history have in common, with the fields that Slack's types leave out. */
export interface Message
  extends Partial<Pick<GenericMessageEvent, "user" | "bot_id" | "text" | "thread_ts">> {
  ts?: string;
  subtype?: string;
  parent_user_id?: string;
  files?: { id?: string; name?: string; size?: number; mimetype?: string; subtype?: string }[];
  attachments?: { is_share?: boolean; author_name?: string; text?: string }[];
}

/** Interactions of other kinds have no actions. */
export type Tap = Pick<BlockButtonAction, "user" | "channel" | "message"> &
  Partial<Pick<BlockButtonAction, "actions">>;

export type Command = Pick<SlashCommand, "text" | "user_id" | "channel_id" | "trigger_id">;

export interface Reader {
  /** The bot's user id. */
  bot: string;
  /** By conversation and thread, the first message to the bot in it. */
  threads: Recent;
}

/** Other subtypes are notices: someone joined, a topic was set. */
const WRITTEN = [undefined, "file_share", "thread_broadcast", "me_message"];

/** A message's id is its time, in seconds with six decimals. */
export const positionOf = (ts = "0"): bigint => BigInt(ts.replace(".", ""));

export function addressOf(conversation: string, user: string, thread?: string): Address {
  const chat = conversation.startsWith("D") ? user : conversation;
  return { channel: "slack", chat, ...(thread && { thread }) };
}

/** Slack wraps links and mentions in angle brackets, and escapes three signs. */
export function wordsOf(text = "", bot = ""): string {
  return text
    .replace(/<([^<>|]*)(?:\|([^<>]*))?>/g, (_, target: string, label?: string) => {
      if (target === `@${bot}`) return "";
      if (/^[@#]/.test(target)) return label ? target[0] + label : target;
      if (target.startsWith("!")) return label ?? `@${target.slice(1)}`;
      // Slack makes a link of what looks like an address, such as `setup.py`.
      const isAsTyped = label && [label, `//${label}`].includes(target.replace(/^\w+:/, ""));
      return isAsTyped ? label : label && label !== target ? `[${label}](${target})` : target;
    })
    .replaceAll("&lt;", "<")
    .replaceAll("&gt;", ">")
    .replaceAll("&amp;", "&");
}

export function attachmentsOf({ files = [] }: Message): Attachment[] {
  return files.map(({ id = "", name, size, mimetype, subtype }) => {
    const kind = mimetype?.startsWith("image/") ? "picture" : "file";
    return { kind: subtype === "slack_audio" ? "voice" : kind, reference: id, name, bytes: size };
  });
}

export function readMessage(conversation: string, message: Message, reader: Reader): Update {
  const { ts = "0", user, text, subtype } = message;
  const { bot, threads } = reader;
  const position = positionOf(ts);
  const direct = conversation.startsWith("D");
  const isForBot = direct || text?.includes(`<@${bot}`) || message.parent_user_id === bot;
  const isPersons = user && user !== bot && user !== "USLACKBOT" && !message.bot_id;
  if (!isForBot || !isPersons || !WRITTEN.includes(subtype)) return { position };

  // In the history, a message that has replies names itself as its thread.
  const thread = message.thread_ts === ts ? undefined : message.thread_ts;
  const place = `${conversation} ${thread}`;
  if (thread && !threads.entries.has(place)) threads.set(place, ts);
  const shares = message.attachments?.filter(({ is_share }) => is_share) ?? [];
  const content = {
    attachments: attachmentsOf(message),
    forwarded: shares.map((it) => `${it.author_name}: ${wordsOf(it.text)}`).join("\n") || undefined,
    // Only the first: a later "yes" answers what was asked in the thread, and not its beginning.
    quoted: thread && threads.entries.get(place) === ts ? { id: thread } : undefined,
  };
  const incoming: IncomingMessage = {
    kind: "message",
    key: `${conversation}:${ts}`,
    id: ts,
    from: { id: user, name: "" },
    at: addressOf(conversation, user, thread),
    direct,
    sentAt: Number(position / 1000n),
    ...content,
    ...typedText(wordsOf(text, bot), content),
  };
  return { position, incoming };
}

export function readTap({ user, channel, message, actions }: Tap): IncomingTap | undefined {
  const [action] = actions ?? [];
  if (!channel || !message?.ts || !action?.value) return undefined;
  const thread = message.thread_ts === message.ts ? undefined : message.thread_ts;
  return {
    kind: "tap",
    key: `tap:${user.id}:${action.action_ts}`,
    from: { id: user.id, name: user.username },
    at: addressOf(channel.id, user.id, thread),
    messageId: message.ts,
    data: action.value,
  };
}

/** `/spotter status` is `/status`. It leaves no message in the chat, and so has no id. */
export function readCommand({ text, user_id, channel_id, trigger_id }: Command): IncomingMessage {
  return {
    kind: "message",
    key: `command:${trigger_id}`,
    id: "",
    from: { id: user_id, name: "" },
    at: addressOf(channel_id, user_id),
    direct: channel_id.startsWith("D"),
    sentAt: Date.now(),
    text: `/${wordsOf(text).trim().replace(/^\//, "") || "help"}`,
    attachments: [],
  };
}
