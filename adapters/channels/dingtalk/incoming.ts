// DingTalk's robot messages in the port's terms. A direct chat is named by its user, because that is
// what sending needs; a group is `group:` and its conversation id.
import type { IncomingMessage } from "../../../core/ports/channel.ts";
import { type Content, type Quote, readContent } from "./content.ts";

export const GROUP = "group:";

export interface RobotMessage {
  msgId: string;
  msgtype: string;
  createAt: number;
  conversationId: string;
  /** "1" is a direct chat. */
  conversationType: string;
  isInAtList?: boolean;
  senderId: string;
  senderNick: string;
  senderStaffId?: string;
  senderCorpId?: string;
  chatbotCorpId?: string;
  /** What sending gave for the robot's message that this one quotes. `repliedMsg` has another id. */
  originalProcessQueryKey?: string;
  originalMsgId?: string;
  text?: { content: string; isReplyMsg?: boolean; repliedMsg?: Quote };
  content?: Content;
}

function quoteOf(message: RobotMessage): IncomingMessage["quoted"] {
  const quote = message.text?.repliedMsg ?? message.content?.repliedMsg;
  const id = message.originalProcessQueryKey || quote?.msgId || message.originalMsgId;
  if (!quote && !id && !message.text?.isReplyMsg) return undefined;
  const { text, attachments } = readContent(quote?.msgType ?? "text", quote?.content);
  return { id: id ?? "", text: text.trim(), attachments };
}

export function readMessage(message: RobotMessage): IncomingMessage | undefined {
  const direct = message.conversationType === "1";
  if (!direct && message.isInAtList === false) return undefined;
  // Each organisation chooses its own user ids, so a visitor's could equal an owner's.
  const colleague = message.senderCorpId === message.chatbotCorpId;
  const user = (colleague && message.senderStaffId) || message.senderId;
  const parts = readContent(message.msgtype, message.text?.content ?? message.content);
  const { attachments, unreadable } = parts;
  const isForward = message.msgtype === "chatRecord";
  const written = isForward ? "" : parts.text.trim();
  // DingTalk takes the robot's name out of plain text, and leaves it in rich text.
  const text = direct || message.text ? written : written.replace(/^@\S+\s*/, "");
  const quoted = quoteOf(message);
  const hasMore = isForward || quoted || attachments.length + unreadable.length > 0;
  return {
    kind: "message",
    key: message.msgId,
    id: message.msgId,
    from: { id: user, name: message.senderNick },
    at: { channel: "dingtalk", chat: direct ? user : GROUP + message.conversationId },
    direct,
    sentAt: message.createAt,
    text: text || (hasMore ? "" : "/help"),
    quoted,
    forwarded: (isForward && parts.text) || undefined,
    attachments,
    unreadable: unreadable.length > 0 ? unreadable : undefined,
    expectsMore: isForward || (!text && attachments.some(({ kind }) => kind !== "voice")),
  };
}
