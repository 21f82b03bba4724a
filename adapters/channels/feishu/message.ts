// Feishu describes a message in one way in events and in another in its history. Both become one
// shape here, so that a message has the same key and address whichever way it came.
import { z } from "zod";
import type { Address } from "../../../core/kernel/index.ts";
import type { IncomingMessage, Sender } from "../../../core/ports/channel.ts";
import { readContent, type Source } from "./content.ts";

export interface FeishuMessage extends Source {
  chat: string;
  /** An open id. Unset for bots and for the system. */
  person: string | undefined;
  time: number;
  thread: string | undefined;
  root: string | undefined;
  parent: string | undefined;
  /** The merged forward that holds it. */
  within?: string | undefined;
}

/** Feishu writes an absent id as a missing field, null or "". */
const optional = z
  .string()
  .nullish()
  .transform((text) => text || undefined);
const openId = z.union([
  z.string(),
  z
    .object({ open_id: optional, app_id: optional })
    .transform((id) => id.open_id ?? id.app_id ?? ""),
]);
const Common = z.object({
  message_id: z.string(),
  chat_id: z.string().catch(""),
  create_time: z.coerce.number(),
  thread_id: optional,
  root_id: optional,
  parent_id: optional,
  mentions: z
    .array(z.object({ key: z.string(), id: openId.catch(""), name: z.string().catch("") }))
    .catch([]),
});

function common(
  message: z.infer<typeof Common>,
): Omit<FeishuMessage, "type" | "content" | "person"> {
  const { message_id: id, chat_id: chat, create_time: time, mentions } = message;
  const { thread_id: thread, root_id: root, parent_id: parent } = message;
  return { id, chat, time, mentions, thread, root, parent };
}

export const MessageEvent = z
  .object({
    sender: z.object({ sender_id: openId.catch(""), sender_type: z.string() }),
    message: Common.extend({
      chat_type: z.string(),
      message_type: z.string(),
      content: z.string(),
    }),
  })
  .transform(({ sender, message }): { message: FeishuMessage; direct: boolean } => ({
    direct: message.chat_type === "p2p",
    message: {
      ...common(message),
      type: message.message_type,
      content: message.content,
      person: sender.sender_type === "user" ? sender.sender_id : undefined,
    },
  }));

const Item = Common.extend({
  msg_type: z.string(),
  deleted: z.boolean().catch(false),
  upper_message_id: optional,
  sender: z.object({ id: optional, sender_type: optional }).optional(),
  body: z.object({ content: z.string() }).catch({ content: "" }),
});

/** The items of a history page or a look-up, without those that were recalled. */
export function readItems(items: unknown[] | undefined): FeishuMessage[] {
  return (items ?? [])
    .map((item) => Item.parse(item))
    .filter((item) => !item.deleted)
    .map((item) => ({
      ...common(item),
      type: item.msg_type,
      content: item.body.content,
      person: item.sender?.sender_type === "user" ? item.sender.id : undefined,
      within: item.upper_message_id,
    }));
}

/** A thread is addressed by its first message, since only a reply can be sent into it. */
export function addressOf(message: FeishuMessage, person: string | undefined): Address {
  const thread = message.thread ? { thread: message.root ?? message.id } : {};
  return { channel: "feishu", chat: person ?? message.chat, ...thread };
}

export function toIncoming(
  message: FeishuMessage,
  facts: { from: Sender; direct: boolean; botIds: string[]; isKnownPlace: boolean },
): IncomingMessage {
  const { id, person, parent, type } = message;
  const isForward = type === "merge_forward";
  const { unreadable, ...content } = isForward
    ? { text: "", attachments: [], unreadable: [] }
    : readContent(message, facts.botIds);
  // Every message in a thread names the first as its parent. That is worth quoting only once.
  const quotes = parent && !(message.thread && parent === message.root && facts.isKnownPlace);
  // Files and forwards have no caption in Feishu: the words about them follow as a message.
  const isBare = !content.text && type !== "audio";
  return {
    kind: "message",
    key: id,
    id,
    from: facts.from,
    at: addressOf(message, facts.direct ? person : undefined),
    direct: facts.direct,
    sentAt: message.time,
    ...content,
    ...(unreadable.length > 0 ? { unreadable } : {}),
    ...(quotes ? { quoted: { id: parent } } : {}),
    ...(isForward ? { forwarded: "[forwarded messages]", detail: { merged: true } } : {}),
    ...(isBare ? { expectsMore: true } : {}),
  };
}
