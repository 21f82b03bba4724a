// Telegram's updates in the port's terms. In a group, only what addresses the bot gets through.
import type { CallbackQuery, MessageEntity, Update, User } from "telegraf/types";
import type { Address } from "../../../core/kernel/index.ts";
import type { Incoming, IncomingMessage, Sender } from "../../../core/ports/channel.ts";
import { type AnyMessage, authorOf, contentOf, fullName } from "./content.ts";
import { toMarkdown } from "./entities.ts";
import type { Menu } from "./menu.ts";

/** Apps cut a long paste at a line or word before 4,096 characters. */
const NEAR_THE_LIMIT = 3500;
/** Only Telegram's own part, the menu's name and the bot's. The chat reads whatever follows. */
const COMMAND = /^\/(\w+)(?:@(\w+))?(?![\w@/\\-]|\.\w)/;

/** Gives one entry for each update: nothing where the update is not for the bot. */
export type Reader = (updates: Update[], username: string) => (Incoming | undefined)[];

export function createReader(botId: number, menu: Menu): Reader {
  /** When the albums and cut pastes that named the bot were sent: their other parts do not name it. */
  const unfinished = new Map<string, number>();
  const seriesOf = (message: AnyMessage): string =>
    message.media_group_id ?? `${message.chat.id}:${message.from?.id}`;

  function isForBot(message: AnyMessage, username: string): boolean {
    if (message.chat.type === "private") return true;
    const named = addresses(message, { id: botId, username }, menu);
    const since = message.date - (unfinished.get(seriesOf(message)) ?? Number.NaN);
    const follows = message.media_group_id ? !Number.isNaN(since) : since >= 0 && since <= 2;
    if ((named || follows) && isPart(message)) unfinished.set(seriesOf(message), message.date);
    return named || follows;
  }

  return (updates, username) => {
    const messages = updates.map((it) =>
      "message" in it ? (it.message as AnyMessage) : editIn(it),
    );
    // What was corrected before it was fetched is read as it stands now.
    const latest = new Map(messages.flatMap((it) => (it ? [[placeOf(it), it]] : [])));
    // An album's caption may come with any of its parts.
    for (const message of messages) if (message?.media_group_id) isForBot(message, username);
    const incoming = updates.map((update, index) => {
      if ("callback_query" in update) return readTap(update.callback_query);
      const sent = messages[index];
      const message = sent && latest.get(placeOf(sent));
      if (!message || !isForBot(message, username)) return undefined;
      const read = readMessage(message, { id: botId, username }, menu);
      return read && editIn(update) ? { ...read, edited: true } : read;
    });
    for (const series of [...unfinished.keys()].slice(0, -100)) unfinished.delete(series);
    return incoming;
  };
}

interface Bot {
  id: number;
  username: string;
}

const placeOf = ({ chat, message_id }: AnyMessage): string => `${chat.id}:${message_id}`;

/** A live location is edited with every step. */
function editIn(update: Update): AnyMessage | undefined {
  const message = "edited_message" in update ? (update.edited_message as AnyMessage) : undefined;
  return message?.location ? undefined : message;
}

function isPart(message: AnyMessage): boolean {
  return Boolean(message.media_group_id) || (message.text?.length ?? 0) >= NEAR_THE_LIMIT;
}

function isHandle(words: string, bot?: Bot): boolean {
  return bot !== undefined && words.toLowerCase() === `@${bot.username.toLowerCase()}`;
}

function namesBot(entity: MessageEntity, words: string, bot: Bot): boolean {
  if (entity.type === "text_mention") return entity.user.id === bot.id;
  return entity.type === "mention" && isHandle(words, bot);
}

function addresses(message: AnyMessage, bot: Bot, menu: Menu): boolean {
  const repliesToBot = repliedTo(message)?.from?.id === bot.id;
  if (message.forward_origin) return repliesToBot;
  const text = message.text ?? message.caption ?? "";
  const [, command, target] = COMMAND.exec(text) ?? [];
  if (target) return target.toLowerCase() === bot.username.toLowerCase();
  if (repliesToBot || (command && menu.nameOf(command))) return true;
  if (message.rich_message) return wordsOf(message) !== wordsOf(message, bot);
  return (message.entities ?? message.caption_entities ?? []).some((entity) =>
    namesBot(entity, text.slice(entity.offset, entity.offset + entity.length), bot),
  );
}

/** Every message in a topic "replies" to the notice that the topic was created. */
function repliedTo(message: AnyMessage): AnyMessage | undefined {
  const original = message.reply_to_message as AnyMessage | undefined;
  return original?.forum_topic_created ? undefined : original;
}

/** A reply outside any topic has a `message_thread_id` too, which names no place. */
function addressOf(message: AnyMessage): Address {
  const chat = { channel: "telegram", chat: String(message.chat.id) };
  const thread = message.is_topic_message ? message.message_thread_id : undefined;
  return thread ? { ...chat, thread: String(thread) } : chat;
}

function senderOf(user: User): Sender {
  const sender = { id: String(user.id), name: fullName(user) };
  if (!user.language_code) return sender;
  return { ...sender, language: user.language_code.startsWith("zh") ? "zh" : "en" };
}

function readTap(query: CallbackQuery): Incoming | undefined {
  if (!query.message || !("data" in query)) return undefined;
  return {
    kind: "tap",
    key: `tap:${query.id}`,
    from: senderOf(query.from),
    at: addressOf(query.message as AnyMessage),
    messageId: String(query.message.message_id),
    data: query.data,
  };
}

function wordsOf(message: AnyMessage, bot?: Bot): string {
  const text = toMarkdown(
    message.text ?? message.caption ?? "",
    message.entities ?? message.caption_entities,
    (entity, words) => (bot && namesBot(entity, words, bot) ? "" : words),
  );
  const { description } = contentOf(message, (words) => (isHandle(words, bot) ? "" : words));
  return [description.trim(), text.trim()].filter(Boolean).join("\n");
}

function withRealCommand(text: string, menu: Menu): string {
  const [typed, command = ""] = COMMAND.exec(text) ?? [];
  if (!typed) return text;
  const name = menu.nameOf(command);
  // Telegram's Start button. What follows it comes from a link that anyone can have made.
  if (!name && /^\/start(?:@\w+)?(?:\s|$)/.test(text)) return "/help";
  return `/${name ?? command}${text.slice(typed.length)}`;
}

function quoteOf(message: AnyMessage): IncomingMessage["quoted"] {
  const original = repliedTo(message);
  const selected = message.quote?.text;
  if (!original) {
    // Of a message in another chat, Telegram gives the files, and only the words that were quoted.
    const elsewhere =
      message.external_reply && contentOf(message.external_reply as unknown as AnyMessage);
    if (!elsewhere && !selected && !("reply_to_story" in message)) return undefined;
    const text = [elsewhere?.description, selected].filter(Boolean).join("\n");
    return { id: "", text, attachments: elsewhere?.attachments };
  }
  const words = selected ? { text: selected, selected: true } : { text: wordsOf(original) };
  return {
    id: String(original.message_id),
    ...words,
    attachments: contentOf(original).attachments,
  };
}

function readMessage(message: AnyMessage, bot: Bot, menu: Menu): IncomingMessage | undefined {
  const { from, sender_chat: mask, forward_origin: origin } = message;
  if (!from || message.is_automatic_forward || (from.is_bot && !mask)) return undefined;
  const { attachments, unreadable } = contentOf(message);
  const hasParts = attachments.length + unreadable.length > 0;
  const written = wordsOf(message);
  // A notice: someone joined, a message was pinned.
  if (!written && !hasParts) return undefined;
  const quoted = quoteOf(message);
  const own = origin ? "" : withRealCommand(wordsOf(message, bot), menu);
  const calledOnly = !origin && !own && !quoted && !hasParts;
  const bareFile = !own && attachments.some(({ kind }) => kind !== "voice");
  return {
    kind: "message",
    // Each bot numbers a chat's messages from 1.
    key: `${bot.id}:${placeOf(message)}`,
    id: String(message.message_id),
    isCounted: true,
    // Anonymous admins of all groups share one user id, which must never be admitted.
    from: mask ? { id: String(mask.id), name: "title" in mask ? mask.title : "" } : senderOf(from),
    at: addressOf(message),
    direct: message.chat.type === "private",
    sentAt: message.date * 1000,
    text: calledOnly ? "/help" : own,
    quoted,
    forwarded: origin && `${authorOf(origin)}: ${written}`.trim(),
    attachments,
    unreadable: unreadable.length > 0 ? unreadable : undefined,
    expectsMore: isPart(message) || bareFile || Boolean(origin),
  };
}
