// A Bot API server on loopback that refuses what Telegram refuses. An update stays until a poll names
// a higher offset, and a second poll ends the first with a 409.
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import type { ChatService, Fault, Said, ServiceCall, Shown, Where } from "./chat-service.ts";
import { autoLinks, readHtml } from "./telegram-html.ts";

const MB = 1024 * 1024;
const SUPERGROUPS = -1_000_000_000_000;
const WRITES = /^(send(Message|Document|Photo|Voice)|editMessage\w+)$/;
const REACTIONS = ["👀", "👌", "👍", "👎", "🔥", "🤔", "✍", "⚡"];

export interface TelegramOptions {
  /** Answers 429 past 20 messages a minute in a group, or 1 a second after a burst elsewhere. */
  rates?: boolean;
  /** For a chat that has a past. */
  lastMessageId?: number;
  /** Sees each call as it arrives, before it is answered. */
  onCall?(call: ServiceCall): void;
  /** It is self-hosted, and serves no files. With a folder, it runs with `--local`. */
  selfHosted?: { folder?: string };
}

export interface TelegramShown extends Shown {
  buttons: { label: string; data: string; row: number }[];
  /** The text as it was sent, with its markup. */
  raw: string;
  links: string[];
  preview: boolean;
  /** `photo`, `voice` or `document`. */
  sentAs?: string;
}

export type TelegramServer = Awaited<ReturnType<typeof startTelegram>>;

class Answer extends Error {
  status: number;
  /** A correct bot meets it too. */
  blameless = false;
  retryAfter?: number;
  movedTo?: number;
  constructor(status: number, description: string, more = {}) {
    super(description);
    this.status = status;
    Object.assign(this, more);
  }
}

function bad(description: string, blameless = false): never {
  throw new Answer(400, `Bad Request: ${description}`, { blameless });
}

function answerFor({ status, retryAfter = 1 }: Fault): Answer {
  const words = {
    400: "Bad Request: can't parse entities: Unsupported start tag",
    401: "Unauthorized",
    403: "Forbidden: bot was blocked by the user",
    429: `Too Many Requests: retry after ${retryAfter}`,
  };
  const more = { blameless: true, retryAfter: status === 429 ? retryAfter : undefined };
  return new Answer(Number(status), words[status] ?? "Bad Gateway", more);
}

async function readParams(request: IncomingMessage) {
  const body = await buffer(request);
  const type = request.headers["content-type"] ?? "";
  if (!type.startsWith("multipart/")) return body.length > 0 ? JSON.parse(String(body)) : {};
  const params = {};
  const form = await new Response(body, { headers: { "content-type": type } }).formData();
  for (const [name, value] of form) {
    if (typeof value !== "string") {
      params[name] = { name: value.name, data: Buffer.from(await value.arrayBuffer()) };
    } else params[name] = /^reply_|^disable_/.test(name) ? JSON.parse(value) : value;
  }
  return params;
}

function readWords(params, field: "text" | "caption") {
  const raw = String(params[field] ?? "");
  if (!raw.isWellFormed()) bad("text must be encoded in UTF-8");
  let words = { text: raw, links: autoLinks(raw) };
  try {
    if (params.parse_mode === "HTML") words = readHtml(raw);
  } catch (error) {
    bad(error.message);
  }
  const text = words.text.trim();
  if (field === "text" && text === "") bad("message text is empty");
  if (field === "text" && text.length > 4096) bad("message is too long");
  if (field === "caption" && text.length > 1024) bad("message caption is too long");
  const buttons = (params.reply_markup?.inline_keyboard ?? []).flatMap((keys, row) =>
    keys.map((key) => ({ label: key.text, data: key.callback_data, row })),
  );
  if (buttons.length > 100) bad("reply markup is too long");
  for (const { label, data } of buttons) {
    if (!label || !data || Buffer.byteLength(data) > 64) bad("BUTTON_DATA_INVALID");
  }
  const preview =
    field === "text" && words.links.length > 0 && !params.link_preview_options?.is_disabled;
  return { raw, text, links: words.links, buttons, preview };
}

export async function startTelegram(options: TelegramOptions = {}) {
  const bot = { id: 8100000001, is_bot: true, first_name: "Spotter", username: "spotter_bot" };
  const token = `${bot.id}:AAE-stand-in_token_for_loopback_tests`;
  const calls: ServiceCall[] = [];
  const violations: ServiceCall[] = [];
  const knownChats = new Set<number>();
  const moved = new Map<number, number>();
  const stored = new Map(); // Both sides' messages in Telegram's form, by id.
  const screen = new Map<number, TelegramShown>();
  const files = new Map<string, Uint8Array>();
  const updates = new Map<Said, { update_id: number }>();
  const unconfirmed = new Set<Said>();
  const repeats = new Set<Said>();
  const taps = new Map<string, { said: Said; at: number }>();
  const reactions = new Map<string, string>();
  const writes = new Map<number, number[]>();
  let waiting: { end(error?: Answer): void } | undefined;
  let listeners: (() => void)[] = [];
  let faults: Fault[] = [];
  let outage: "silent" | "page" | Fault | undefined;
  let wanted = ["message", "edited_message", "callback_query"];
  let webhook = "";
  let menu: { command: string; description: string }[] = [];
  let serial = options.lastMessageId ?? 100;

  const chatIdOf = (chat: number) =>
    knownChats.has(SUPERGROUPS - chat) ? SUPERGROUPS - chat : chat;
  const person = (id: number) => ({ id, is_bot: false, first_name: `User ${id}` });

  function store(from, chatId: number, topic: number | undefined, fields) {
    const kind = chatId < 0 ? { type: "supergroup", title: "Group" } : { type: "private" };
    const message = {
      message_id: ++serial,
      from,
      chat: { id: chatId, ...kind },
      date: Math.floor(Date.now() / 1000),
      ...(topic && { message_thread_id: topic, is_topic_message: true }),
      ...fields,
    };
    stored.set(message.message_id, message);
    return message;
  }

  function publish(said: Said, body): Said {
    updates.set(said, { update_id: ++serial, ...body });
    unconfirmed.add(said);
    waiting?.end();
    return said;
  }

  /** Sends any message: `fields` are Telegram's own. */
  function post(user: number, fields, { group, topic, replyTo, at }: Where = {}): Said {
    const chatId = group === undefined ? user : SUPERGROUPS - group;
    knownChats.add(chatId);
    const opening = topic && {
      message_id: topic,
      from: bot,
      forum_topic_created: { name: "Topic" },
    };
    const original = replyTo ? structuredClone(stored.get(Number(replyTo.id))) : opening;
    const message = store(person(user), chatId, topic, {
      ...(original && { reply_to_message: original }),
      ...(replyTo && group && !topic && { message_thread_id: Number(replyTo.id) }),
      ...(at && { date: Math.floor(at / 1000) }),
      ...fields,
    });
    return publish({ id: String(message.message_id), chat: group ?? user }, { message });
  }

  function upload(data: Uint8Array) {
    const file_id = `file-${++serial}`;
    files.set(file_id, data);
    return { file_id, file_unique_id: file_id, file_size: data.length };
  }

  function chatOf(params): number {
    const id = Number(params.chat_id);
    if (moved.has(id)) {
      const words = "Bad Request: group chat was upgraded to a supergroup chat";
      throw new Answer(400, words, { blameless: true, movedTo: moved.get(id) });
    }
    return knownChats.has(id) ? id : bad("chat not found");
  }

  function messageOf(params, purpose: string, id = params.message_id) {
    const message = stored.get(Number(id));
    return message?.chat.id === chatOf(params)
      ? message
      : bad(`message to ${purpose} not found`, true);
  }

  function limitRate(chatId: number) {
    const now = Date.now();
    const times = [...(writes.get(chatId) ?? []), now];
    const tooMany = (at: number, index: number) =>
      chatId < 0
        ? now - at < 60_000 && times.length - index > 20
        : times.length - index > 21 + (now - at) / 1000;
    if (times.some(tooMany)) {
      throw new Answer(429, "Too Many Requests: retry after 1", { retryAfter: 1 });
    }
    writes.set(chatId, times);
  }

  function send(params, sentAs?: string, limit = 50 * MB) {
    const chatId = chatOf(params);
    const file = sentAs && (params[sentAs] ?? bad(`there is no ${sentAs} in the request`));
    if (file?.data.length === 0) bad("file must be non-empty");
    if (file?.data.length > limit) throw new Answer(413, "Request Entity Too Large");
    if (
      sentAs === "photo" &&
      !/PNG|JFIF|Exif|GIF8|WEBP|^ÿØ/.test(file.data.toString("latin1", 0, 16))
    ) {
      bad("IMAGE_PROCESS_FAILED", true);
    }
    const words = readWords(params, sentAs ? "caption" : "text");
    const reply = params.reply_parameters;
    if (reply && !reply.allow_sending_without_reply)
      messageOf(params, "be replied", reply.message_id);
    const topic = Number(params.message_thread_id) || undefined;
    const inTopic = (it) => it.is_topic_message && it.message_thread_id === topic;
    if (topic && ![...stored.values()].some(inTopic)) bad("message thread not found", true);
    const media = file && { ...upload(file.data), file_name: file.name };
    const fields = sentAs
      ? { caption: words.text, [sentAs]: sentAs === "photo" ? [media] : media }
      : { text: words.text };
    const message = store(bot, chatId, topic, fields);
    screen.set(message.message_id, {
      ...words,
      id: String(message.message_id),
      chat: chatId < 0 ? SUPERGROUPS - chatId : chatId,
      topic,
      file,
      sentAs,
      silent: params.disable_notification === true,
      replyTo: stored.has(reply?.message_id) ? String(reply.message_id) : undefined,
      edits: 0,
      deleted: false,
    });
    return message;
  }

  function edit(params, field: "text" | "caption") {
    const message = messageOf(params, "edit");
    const shown = screen.get(message.message_id) ?? bad("message can't be edited");
    if (!(field in message)) bad(`there is no ${field} in the message to edit`, true);
    const words = readWords(params, field);
    const look = ({ raw, buttons }) => JSON.stringify([raw, buttons]);
    if (look(words) === look(shown)) bad("message is not modified", true);
    Object.assign(shown, words, { edits: shown.edits + 1 });
    return Object.assign(message, { [field]: words.text });
  }

  async function getUpdates(
    { offset = 0, timeout = 0, allowed_updates },
    response: ServerResponse,
  ) {
    wanted = allowed_updates ?? wanted;
    const conflict = (why: string) => new Answer(409, `Conflict: ${why}`, { blameless: true });
    if (webhook) throw conflict("can't use getUpdates method while webhook is active");
    waiting?.end(conflict("terminated by other getUpdates request"));
    for (const said of unconfirmed) {
      if (!repeats.has(said) && updates.get(said).update_id < offset) unconfirmed.delete(said);
    }
    for (const listener of listeners) listener();
    listeners = [];
    if (unconfirmed.size === 0 && timeout > 0) {
      await new Promise<void>((resolve, reject) => {
        const timer = setTimeout(() => poll.end(), timeout * 1000);
        const poll = {
          end(error?: Answer) {
            clearTimeout(timer);
            if (waiting === poll) waiting = undefined;
            error ? reject(error) : resolve();
          },
        };
        waiting = poll;
        response.once("close", () => poll.end());
      });
    }
    if (!response.destroyed && !outage) repeats.clear();
    const pending = [...unconfirmed].map((said) => updates.get(said));
    return pending.sort((a, b) => a.update_id - b.update_id).slice(0, 100);
  }

  const methods = {
    getUpdates,
    getMe: () => ({ ...bot, can_read_all_group_messages: true }),
    getWebhookInfo: () => ({ url: webhook }),
    deleteWebhook() {
      webhook = "";
    },
    sendMessage: (params) => send(params),
    sendDocument: (params) => send(params, "document"),
    sendPhoto: (params) => send(params, "photo", 10 * MB),
    sendVoice: (params) => send(params, "voice"),
    editMessageText: (params) => edit(params, "text"),
    editMessageCaption: (params) => edit(params, "caption"),
    sendChatAction: (params) => void chatOf(params),
    deleteMessage(params) {
      const id = messageOf(params, "delete").message_id;
      stored.delete(id);
      Object.assign(screen.get(id) ?? {}, { deleted: true });
    },
    setMessageReaction(params) {
      const [{ emoji }] = params.reaction;
      if (!REACTIONS.includes(emoji)) bad("REACTION_INVALID");
      reactions.set(String(messageOf(params, "react").message_id), emoji);
    },
    answerCallbackQuery({ callback_query_id: id, text = "" }) {
      const tap = taps.get(id);
      if (!tap || Date.now() - tap.at > 15_000) bad("query is too old", true);
      if (text.length > 200) bad("MESSAGE_TOO_LONG");
      tap.said.toast = text;
    },
    setMyCommands({ commands }) {
      if (commands.length > 100) bad("BOT_COMMANDS_TOO_MUCH");
      if (!commands.every((it) => /^[a-z0-9_]{1,32}$/.test(it.command))) bad("BOT_COMMAND_INVALID");
      if (!commands.every((it) => /^.{1,256}$/su.test(it.description))) {
        bad("BOT_COMMAND_DESCRIPTION_INVALID");
      }
      menu = commands;
    },
    getFile({ file_id }) {
      const data = files.get(file_id) ?? bad("invalid file_id");
      const folder = options.selfHosted?.folder;
      if (folder) {
        writeFileSync(`${folder}/${file_id}`, data);
        return { file_id, file_size: data.length, file_path: `${folder}/${file_id}` };
      }
      if (data.length > 20 * MB) bad("file is too big", true);
      return { file_id, file_size: data.length, file_path: `files/${file_id}` };
    },
  };

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const [, download, given, name] = /^\/(file\/)?bot([^/]*)\/(.*)$/.exec(request.url) ?? [];
    const method = download ? "download" : name;
    const sending = WRITES.test(method);
    const call: ServiceCall = { method, params: {}, at: Date.now(), sending, status: 200 };
    const json = (body) => {
      if (outage === "silent") return;
      response.writeHead(Number(call.status), { "content-type": "application/json" });
      response.end(JSON.stringify(body));
    };
    try {
      // A bot that is killed in the middle of a call has made no call.
      call.params = await readParams(request).catch(() =>
        bad("unreadable body", request.destroyed),
      );
      calls.push(call);
      options.onCall?.(call);
      if (outage === "silent") return;
      if (outage === "page") return response.writeHead(403).end("<html>Blocked</html>");
      if (outage) throw answerFor(outage);
      if (given !== token) throw answerFor({ status: 401 });
      if (download && options.selfHosted) throw new Answer(404, "Not Found", { blameless: true });
      if (download) return response.end(files.get(name.replace("files/", "")) ?? bad("no file"));
      if (!Object.hasOwn(methods, method)) throw new Answer(404, "Not Found");
      const fault = sending ? faults.shift() : undefined;
      if (fault && fault.status !== "lost") throw answerFor(fault);
      if (sending && options.rates) limitRate(chatOf(call.params));
      const result = (await methods[method](call.params, response)) ?? true;
      if (!fault) return json({ ok: true, result });
      call.status = "lost";
      response.destroy();
    } catch (error) {
      const { status = 500, message: description, retryAfter, movedTo, blameless } = error;
      Object.assign(call, { status, description });
      if (!blameless) violations.push(call);
      const parameters = { retry_after: retryAfter, migrate_to_chat_id: movedTo };
      json({ ok: false, error_code: status, description, parameters });
    }
  }

  const server = createServer({ keepAliveTimeout: 0 }, serve).listen(0, "127.0.0.1");
  await once(server, "listening");
  const root = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

  const service = {
    name: "telegram",
    calls,
    violations,
    env(allowedUsers: number[]) {
      for (const user of allowedUsers) knownChats.add(user);
      return {
        TELEGRAM_BOT_TOKEN: token,
        TELEGRAM_API_ROOT: root,
        TELEGRAM_ALLOWED_USERS: allowedUsers.join(","),
      };
    },
    async ready() {
      // Lets the connection of a bot that has just died be seen to close.
      await new Promise((resolve) => setTimeout(resolve, 10));
      if (!waiting) await new Promise<void>((resolve) => listeners.push(resolve));
    },
    say(user: number, words: string, where: Where = {}) {
      const handle = `@${bot.username}`;
      const named = /^\/\w+(\s|$)/.test(words)
        ? words.replace(/^\/\w+/, `$&${handle}`)
        : `${handle} ${words}`;
      const text = (where.mention ? named : words).trim();
      const entities = [...text.matchAll(/(?<!\S)(\/\w+(@\w+)?|@\w+)/g)].map((match) => ({
        type: match[0].startsWith("/") ? "bot_command" : "mention",
        offset: match.index,
        length: match[0].length,
      }));
      return post(user, { text, entities }, where);
    },
    sendVoice: (user: number, bytes: Uint8Array) =>
      post(user, { voice: { ...upload(bytes), duration: 3, mime_type: "audio/ogg" } }),
    sendPhoto: (user: number, bytes: Uint8Array, caption?: string) =>
      post(user, { photo: [upload(bytes.subarray(0, 8)), upload(bytes)], caption }),
    sendFile: (user: number, bytes: Uint8Array, name: string, caption?: string) =>
      post(user, { document: { ...upload(bytes), file_name: name }, caption }),
    /** `at` backdates the tap, so that it is too old to be answered. */
    tap(user: number, message: Shown, label: string, at = Date.now()) {
      const { buttons } = message as TelegramShown;
      const button =
        buttons.find((it) => it.label === label) ?? buttons.find((it) => it.label.includes(label));
      if (!button) throw new Error(`No "${label}" among: ${buttons.map((it) => it.label)}`);
      const gone = {
        message_id: Number(message.id),
        chat: { id: chatIdOf(message.chat) },
        date: 0,
      };
      const holder = structuredClone(stored.get(Number(message.id)) ?? gone);
      const query = { id: `q${++serial}`, from: person(user), message: holder, data: button.data };
      const said = { id: message.id, chat: message.chat };
      taps.set(query.id, { said, at });
      return publish(said, { callback_query: query });
    },
    redeliver(said: Said) {
      unconfirmed.add(said);
      repeats.add(said);
      waiting?.end();
    },
    acknowledged: (said: Said) => !unconfirmed.has(said),
    messages: (): TelegramShown[] => [...screen.values()].map((shown) => ({ ...shown })),
    failNext(count: number, fault: Fault) {
      faults.push(...Array(count).fill(fault));
    },
    recover() {
      faults = [];
      outage = undefined;
    },
    dropConnections: () => server.closeAllConnections(),
    async close() {
      server.close().closeAllConnections();
      await once(server, "close");
    },
  } satisfies ChatService;

  return {
    ...service,
    post,
    upload,
    menu: () => menu,
    /** The user edits their message. */
    edit(said: Said, fields) {
      const edited_message = structuredClone(Object.assign(stored.get(Number(said.id)), fields));
      return wanted.includes("edited_message") ? publish({ ...said }, { edited_message }) : said;
    },
    /** The group becomes a supergroup, with the number `to`. */
    migrate(user: number, group: number, to: number, { isAnnounced = true } = {}) {
      moved.set(SUPERGROUPS - group, SUPERGROUPS - to);
      knownChats.add(SUPERGROUPS - to);
      if (isAnnounced) post(user, { migrate_from_chat_id: SUPERGROUPS - group }, { group: to });
    },
    reactionTo: (said: Said) => reactions.get(said.id),
    /** The user deletes their message. */
    recall: (said: Said) => void stored.delete(Number(said.id)),
    setWebhook(url: string) {
      webhook = url;
    },
    /** Until `recover`, every call gets no answer, a proxy's HTML page, or this fault. */
    breakDown(how: "silent" | "page" | Fault) {
      outage = how;
      if (how !== "silent") server.closeAllConnections();
    },
  };
}
