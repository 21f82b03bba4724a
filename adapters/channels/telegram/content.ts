// What a Telegram message holds besides its text. Whatever a person can send becomes an attachment
// or a line of description, or is named as unreadable, so that none of it meets silence.
import type { Message } from "telegraf/types";
import type { Attachment } from "../../../core/ports/channel.ts";
import type { Wording } from "../../../core/ports/wording.ts";
import { unreadablePart } from "../wording.ts";
import { type RichNode, readRich } from "./rich.ts";

type Intersection<Union> = (Union extends unknown ? (it: Union) => void : never) extends (
  it: infer All,
) => void
  ? All
  : never;

/** Any message, with each kind's own fields as optional ones. */
export type AnyMessage = Message.CommonMessage & Partial<Intersection<Message>> & Newer;

/** What telegraf's types predate. */
interface Newer {
  rich_message?: { blocks?: RichNode[] };
  checklist?: { title: string; tasks: { text: string; completion_date?: number }[] };
  voice_note?: Stored;
}

export interface Content {
  /** Everything but the text or caption. */
  description: string;
  attachments: Attachment[];
  unreadable: Wording<string>[];
}

const UNREADABLE =
  "story game invoice paid_media giveaway giveaway_winners gift unique_gift web_app_data users_shared chat_shared".split(
    " ",
  );

interface Stored {
  file_id: string;
  file_size?: number;
  file_name?: string;
}

function attachmentsOf(message: AnyMessage): Attachment[] {
  const { photo, document, audio, video, video_note, animation, sticker } = message;
  const voice = message.voice ?? message.voice_note;
  const one = (kind: Attachment["kind"], file: Stored, name?: string): Attachment[] => [
    { kind, reference: file.file_id, name: file.file_name ?? name, bytes: file.file_size },
  ];
  const largest = photo?.at(-1);
  const film = video ?? video_note ?? animation;
  if (largest) return one("picture", largest);
  if (voice) return one("voice", voice);
  if (film) return one("file", film, "video.mp4");
  if (audio) return one("file", audio, "audio.mp3");
  if (sticker && !sticker.emoji && sticker.thumbnail) return one("picture", sticker.thumbnail);
  if (!document) return [];
  // A screenshot sent "as a file", to keep it sharp, is still a picture.
  const isPicture = /^image\/(png|jpeg|gif|webp)$/.test(document.mime_type ?? "");
  return one(isPicture ? "picture" : "file", document);
}

function describe(message: AnyMessage): string | undefined {
  const { sticker, venue, location, contact, poll, dice, checklist } = message;
  const note = (kind: string, ...facts: unknown[]): string =>
    `[${kind}: ${facts.filter((fact) => fact !== undefined).join(", ")}]`;
  if (sticker) return sticker.emoji ? note("Sticker", sticker.emoji) : "[Sticker]";
  if (location) {
    return note("Location", venue?.title, venue?.address, location.latitude, location.longitude);
  }
  if (contact) return note("Contact", fullName(contact), contact.phone_number);
  if (poll) return note("Poll", poll.question, ...poll.options.map((option) => option.text));
  if (dice) return note("Dice", dice.emoji, dice.value);
  const tasks = checklist?.tasks.map((it) => `- [${it.completion_date ? "x" : " "}] ${it.text}`);
  return tasks && [checklist?.title, ...tasks].join("\n");
}

/** `mention` may replace the words of a mention in a rich message. */
export function contentOf(
  message: AnyMessage,
  mention = (words: string): string => words,
): Content {
  const attachments = attachmentsOf(message);
  const types = new Set(UNREADABLE.filter((it) => it in message));
  if ("live_photo" in message && !message.photo) types.add("live_photo");
  const rich = readRich(message.rich_message?.blocks, {
    mention,
    unreadable: (type) => types.add(type),
    media(block) {
      // A block holds a file or a place under the same name as a message does.
      const files = attachmentsOf(block as unknown as AnyMessage);
      attachments.push(...files);
      return files.length > 0 ? "" : describe(block as unknown as AnyMessage);
    },
  });
  const unreadable = [...types].map((type) => unreadablePart("other", type));
  return { description: describe(message) ?? rich, attachments, unreadable };
}

export function fullName(person: { first_name: string; last_name?: string }): string {
  return [person.first_name, person.last_name].filter(Boolean).join(" ");
}

/** Whose words a forwarded message holds. */
export function authorOf(origin: NonNullable<AnyMessage["forward_origin"]>): string {
  if (origin.type === "user") return fullName(origin.sender_user);
  if (origin.type === "hidden_user") return origin.sender_user_name;
  const chat = origin.type === "chat" ? origin.sender_chat : origin.chat;
  return chat && "title" in chat ? chat.title : "a chat";
}
