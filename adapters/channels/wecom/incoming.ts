// WeCom's robot messages in the port's terms. A direct chat is named by its user, and a group is
// `group:` and its chat id. WeCom passes on only the group messages that name the robot.

import type { BaseMessage, FileContent, QuoteContent } from "@wecom/aibot-node-sdk";
import type { Address } from "../../../core/kernel/index.ts";
import type { Attachment, IncomingMessage } from "../../../core/ports/channel.ts";
import { unreadablePart } from "../wording.ts";
import type { RobotName } from "./mention.ts";

export const GROUP = "group:";
const KNOWN = ["text", "image", "file", "video", "voice"];

type Content = Omit<QuoteContent, "msgtype"> & { video?: FileContent };

/** Takes a file's link and key, and gives a reference that is safe to store. */
type Keep = (link: FileContent) => string;

function wordsOf(content: Content): string {
  const pieces = content.mixed?.msg_item ?? [content];
  return pieces.flatMap((piece) => piece.text?.content ?? []).join("\n");
}

function attachmentsOf(content: Content, keep: Keep): Attachment[] {
  const { mixed, image, file, video, voice } = content;
  if (mixed) return mixed.msg_item.flatMap((item) => attachmentsOf(item, keep));
  if (image) return [{ kind: "picture", reference: keep(image) }];
  if (file) return [{ kind: "file", reference: keep(file) }];
  if (video) return [{ kind: "file", reference: keep(video), name: "video.mp4" }];
  // WeCom gives the words of a voice message, and never its sound.
  return voice ? [{ kind: "voice", reference: "", transcript: voice.content }] : [];
}

/** The types of the pieces that hold nothing that is read here. */
function unknownIn(message: BaseMessage): string[] {
  const pieces = (message.mixed?.msg_item ?? [message]) as BaseMessage[];
  return pieces.flatMap((piece) => (KNOWN.some((it) => piece[it]) ? [] : piece.msgtype));
}

export function addressOf(
  message: Partial<Pick<BaseMessage, "chatid" | "chattype">> & Pick<BaseMessage, "from">,
): Address {
  const { chatid, chattype = chatid ? "group" : "single", from } = message;
  return { channel: "wecom", chat: chattype === "group" ? GROUP + chatid : from.userid };
}

export function readMessage(message: BaseMessage, keep: Keep, name: RobotName): IncomingMessage {
  const direct = message.chattype !== "group";
  const user = message.from.userid;
  const written = wordsOf(message as Content).trim();
  const text = direct ? written : name.remove(written);
  const attachments = attachmentsOf(message as Content, keep);
  const { quote } = message;
  const quoted = quote && {
    id: "",
    text: quote.voice?.content ?? wordsOf(quote),
    attachments: quote.voice ? [] : attachmentsOf(quote, keep),
  };
  const unreadable = unknownIn(message).map((type) => unreadablePart("other", type));
  const empty = !text && !quoted && attachments.length + unreadable.length === 0;
  return {
    kind: "message",
    key: message.msgid,
    id: message.msgid,
    from: { id: user, name: user },
    at: addressOf(message),
    direct,
    sentAt: message.create_time ? message.create_time * 1000 : Date.now(),
    text: empty ? "/help" : text,
    quoted,
    attachments,
    unreadable: unreadable.length > 0 ? unreadable : undefined,
    expectsMore: !text && attachments.some(({ kind }) => kind !== "voice"),
    detail: [...attachments, ...(quoted?.attachments ?? [])].some(isUnnamed) || undefined,
  };
}

/** A file's name comes only with its download. */
export function isUnnamed({ kind, name }: Attachment): boolean {
  return kind === "file" && !name;
}
