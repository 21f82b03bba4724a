// Feishu's open platform on loopback, with its limits and error codes. User 7 is `ou_7`, their
// direct chat is `oc_direct7`, and group 9 is `oc_group9`.
import { once } from "node:events";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { buffer } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import type { ChatService, Fault, Said, ServiceCall, Shown, Where } from "./chat-service.ts";
import { blameless, Refused, readScreen, type Upload } from "./feishu-screen.ts";
import { serveSocket } from "./feishu-socket.ts";

const APP_ID = "cli_0123456789abcdef";
const APP_SECRET = "standInSecretOfTheFeishuApp00001";
const BOT_ID = "ou_spotter";
const MEGABYTE = 2 ** 20;
/** How long after a tap its card takes no update. Feishu gives no figure. */
const CARD_LOCK = 300;
const HOUR = 3_600_000;

interface Stored {
  message_id: string;
  chat_id: string;
  msg_type: string;
  create_time: string;
  sender: { id: string; sender_type: string };
  body: { content: string };
  deleted: boolean;
  parent_id?: string;
  root_id?: string;
  thread_id?: string;
  upper_message_id?: string;
  mentions?: { key: string; id: string; name: string }[];
}

export type FeishuShown = Shown & ReturnType<typeof readScreen>;
export type FeishuServer = Awaited<ReturnType<typeof startFeishu>>;

const numberOf = (id: string) => Number(/\d+$/.exec(id)?.[0]);

function faultOf({ status, retryAfter = 1 }: Fault) {
  const [code, message] = {
    400: [230099, "Failed to create card content"],
    401: [99991663, "Invalid access token for authorization."],
    403: [230013, "Bot has NO availability to this user."],
    429: [99991400, "request trigger frequency limit"],
  }[status] ?? [2200, "Internal Error"];
  const refusal = blameless(code, message, Number(status) < 429 ? 400 : Number(status));
  return Object.assign(refusal, status === 429 ? { retryAfter } : {});
}

async function readParams(request: IncomingMessage, url: URL) {
  const [bytes, type = ""] = [await buffer(request), request.headers["content-type"]];
  const params: Record<string, unknown> = Object.fromEntries(url.searchParams);
  if (!type.startsWith("multipart/")) return { ...params, ...JSON.parse(bytes.toString() || "{}") };
  const form = await new Response(bytes, { headers: { "content-type": type } }).formData();
  for (const [name, value] of form) {
    params[name] = typeof value === "string" ? value : Buffer.from(await value.arrayBuffer());
  }
  return params;
}

export async function startFeishu({ pingSeconds = 120 } = {}) {
  /** How the app and its organisation are set up. Tests change it as they go. */
  const app = {
    secret: APP_SECRET,
    hasBot: true,
    scopes: new Set([
      "im:message",
      "im:message:send_as_bot",
      "im:message.p2p_msg:readonly",
      "im:message.group_at_msg:readonly",
      "im:message.group_msg",
      "im:resource",
      "application:app_slash_command:read",
      "application:app_slash_command:write",
      "application:application:self_manage",
    ]),
    callbacks: ["card.action.trigger"],
    events: ["im.message.receive_v1"],
    /** Programs besides this bot that are connected as the app. */
    otherConnections: 0,
    commands: [] as { command_id: string; command: string; description: object }[],
    /** A group that takes no cards. */
    cardless: undefined as number | undefined,
    /** The content check refuses messages that match. */
    forbidden: undefined as RegExp | undefined,
    /** What the recogniser hears, given the scope speech_to_text:speech. */
    heard: "",
  };
  const calls: ServiceCall[] = [];
  const violations: ServiceCall[] = [];
  const stored = new Map<string, Stored>();
  const screens = new Map<string, FeishuShown>();
  const uploads = new Map<string, Upload>();
  const uuids = new Map<string, Stored>();
  const writes = new Map<string, number[]>();
  const tappedAt = new Map<string, number>();
  const refusals = new Map<string, Refused[]>();
  const delays = new Map<string, Promise<unknown>>();
  let faults: Fault[] = [];
  let serial = 0;
  let latest = 0;
  let token = "t-standInTenantToken0";

  function store(
    chat_id: string,
    from: string,
    msg_type: string,
    content: string,
    more: Partial<Stored> = {},
  ) {
    latest = Math.max(latest + 1, Date.now());
    const message: Stored = {
      message_id: `om_${++serial}`,
      chat_id,
      msg_type,
      create_time: `${latest}`,
      sender: { id: from, sender_type: from === APP_ID ? "app" : "user" },
      body: { content },
      deleted: false,
      ...more,
    };
    stored.set(message.message_id, message);
    return message;
  }

  const under = (parent?: Stored): Partial<Stored> =>
    parent
      ? {
          parent_id: parent.message_id,
          root_id: parent.root_id ?? parent.message_id,
          thread_id: parent.thread_id,
        }
      : {};

  function keep(data: Uint8Array, type: string, name = "picture") {
    const key = `${type === "message" ? "img" : "file"}_v3_${++serial}`;
    uploads.set(key, { name, data, type });
    return key;
  }

  /** A user's message of any type. `more` replaces fields of its event. */
  function post(
    user: number,
    type: string,
    content: object | string,
    where: Where = {},
    more = {},
  ): Said {
    const chat = where.group ? `oc_group${where.group}` : `oc_direct${user}`;
    const thread_id = where.topic ? `omt_${chat}_${where.topic}` : undefined;
    const root = thread_id
      ? [...stored.values()].find((it) => it.thread_id === thread_id)
      : undefined;
    const text = typeof content === "string" ? content : JSON.stringify(content);
    const message = store(chat, `ou_${user}`, type, text, {
      ...under(where.replyTo ? stored.get(where.replyTo.id) : root),
      ...(thread_id && { thread_id }),
      ...(where.at && { create_time: `${where.at}` }),
      ...(where.mention && { mentions: [{ key: "@_user_1", id: BOT_ID, name: "Spotter" }] }),
    });
    const { message_id, chat_id, create_time, parent_id, root_id, mentions } = message;
    return socket.publish({ id: message_id, chat: numberOf(chat) }, "im.message.receive_v1", {
      sender: { sender_id: { open_id: `ou_${user}` }, sender_type: "user" },
      message: {
        ...{ message_id, chat_id, create_time, parent_id, root_id, thread_id: message.thread_id },
        chat_type: where.group ? "group" : "p2p",
        message_type: type,
        content: text,
        mentions: mentions?.map((it) => ({ ...it, id: { open_id: it.id } })),
        ...more,
      },
    });
  }

  function existing(id: string) {
    const message = stored.get(id);
    if (!message) throw blameless(99992354, "not a valid open_message_id");
    if (message.deleted) throw blameless(230011, "The message is recalled.");
    return message;
  }

  function need(scope: string, code = 99991672) {
    if (!app.scopes.has(scope)) throw blameless(code, `Access denied. Required scope: ${scope}`);
  }

  function accept(target: string, type: string, content: string) {
    const screen = readScreen(type, content, uploads);
    if (app.forbidden?.test(content))
      throw blameless(230028, "The messages do NOT pass the audit.");
    const recent = (writes.get(target) ?? []).filter((time) => Date.now() - time < 1000);
    if (recent.length >= 5)
      throw new Refused(230020, "This operation triggers the frequency limit.");
    writes.set(target, [...recent, Date.now()]);
    return screen;
  }

  function write(chat: string, { msg_type, content, uuid, reply_in_thread }, parent?: Stored) {
    if (uuid?.length > 50) throw new Refused(99992402, "field validation failed: uuid");
    const earlier = uuids.get(uuid);
    if (earlier && Date.now() - Number(earlier.create_time) < HOUR) return earlier;
    if (msg_type === "interactive" && chat === `oc_group${app.cardless}`)
      throw blameless(230054, "This type of message is unavailable in the connection group.");
    const screen = accept(chat, msg_type, content);
    if (parent && reply_in_thread) parent.thread_id ??= `omt_${chat}_${++serial}`;
    const message = store(chat, APP_ID, msg_type, content, under(parent));
    if (uuid) uuids.set(uuid, message);
    screens.set(message.message_id, {
      id: message.message_id,
      chat: numberOf(chat),
      topic: message.thread_id ? numberOf(message.thread_id) : undefined,
      replyTo: parent?.message_id,
      silent: false,
      edits: 0,
      deleted: false,
      ...screen,
    });
    return message;
  }

  function receiveUpload(data: Buffer | undefined, megabytes: number, type: string, name?: string) {
    need("im:resource");
    if (!data?.length) throw new Refused(234010, "File's size can't be 0.");
    if (data.length > megabytes * MEGABYTE)
      throw new Refused(234006, "The file size exceed the max value.");
    return keep(data, type, name);
  }

  /** By the route after /open-apis/: the name in `calls`, and what gives the answer's `data`. */
  const routes = {
    "POST im/v1/messages": function create(params) {
      const pattern = params.receive_id_type === "open_id" ? /^ou_\d+$/ : /^oc_(direct|group)\d+$/;
      if (!pattern.test(params.receive_id)) throw blameless(230034, "The receive_id is invalid.");
      return write(params.receive_id.replace("ou_", "oc_direct"), params);
    },
    "POST im/v1/messages/*/reply": function reply(params, id) {
      return write(existing(id).chat_id, params, existing(id));
    },
    "PATCH im/v1/messages/*": function patch({ content }, id) {
      const [message, shown] = [existing(id), screens.get(id)];
      if (shown?.type !== "interactive") throw blameless(230001, "This message is NOT a card.");
      if (Date.now() - (tappedAt.get(id) ?? 0) < CARD_LOCK)
        throw new Refused(230099, "ErrCode: 11310; ErrMsg: card action is lock");
      if (!JSON.parse(content).config?.update_multi)
        throw new Refused(230099, "update_multi is not set");
      Object.assign(shown, accept(id, "interactive", content), { edits: shown.edits + 1 });
      message.body.content = content;
    },
    "POST im/v1/messages/*/reactions": function react({ reaction_type }, id) {
      existing(id);
      if (!["Get", "OnIt", "Typing", "OK", "DONE"].includes(reaction_type.emoji_type)) {
        throw new Refused(231001, "reaction type is invalid.");
      }
    },
    "GET im/v1/messages/*": function get({ card_msg_content_type }, id) {
      const items = [
        existing(id),
        ...[...stored.values()].filter((it) => it.upper_message_id === id),
      ];
      const stub = {
        content: JSON.stringify({ elements: [[{ tag: "text", text: "请升级客户端" }]] }),
      };
      if (card_msg_content_type === "user_card_content" && items.length > 1)
        throw faultOf({ status: 500 });
      const cardOf = ({ body }: Stored) =>
        card_msg_content_type ? { content: JSON.stringify({ json_card: body.content }) } : stub;
      return {
        items: items.map((it) =>
          it.msg_type === "interactive" ? { ...it, body: cardOf(it) } : it,
        ),
      };
    },
    "GET im/v1/messages": function list({
      container_id: id,
      start_time = 0,
      page_size = 20,
      ...params
    }) {
      if (page_size > 50) throw new Refused(99992402, "field validation failed: page_size");
      if (id.includes("group")) need("im:message.group_msg", 230027);
      const isInside = (it: Stored) =>
        params.container_id_type === "thread"
          ? it.thread_id === id
          : it.chat_id === id &&
            !(it.thread_id && it.root_id) &&
            +it.create_time >= start_time * 1000;
      const order = params.sort_type === "ByCreateTimeDesc" ? -1 : 1;
      const items = [...stored.values()]
        .filter(isInside)
        .sort((a, b) => order * (+a.create_time - +b.create_time));
      const from = Number(params.page_token ?? 0);
      const to = from + Number(page_size);
      return { items: items.slice(from, to), has_more: to < items.length, page_token: `${to}` };
    },
    "GET im/v1/messages/*/resources/*": function download({ type }, id, key) {
      const holders = [
        existing(id),
        ...[...stored.values()].filter((it) => it.upper_message_id === id),
      ];
      const isThere = holders.some((it) => it.body.content.includes(`"${key}"`));
      if (!isThere || (type === "image") !== key.startsWith("img"))
        throw new Refused(234003, "File not in msg.");
      const { data } = uploads.get(key) as Upload;
      if (data.length > 100 * MEGABYTE)
        throw blameless(234037, "Downloaded file size exceeds limit.");
      return data;
    },
    "POST im/v1/images": function uploadImage({ image, image_type }) {
      if (!/^(.PNG|\xff\xd8|GIF8|RIFF)/s.test(image.toString("latin1", 0, 4))) {
        throw blameless(234011, "Can't recognize the image format.");
      }
      return { image_key: receiveUpload(image, 10, image_type) };
    },
    "POST im/v1/files": function uploadFile({ file, file_type, file_name }) {
      return { file_key: receiveUpload(file, 30, file_type, file_name) };
    },
    "POST speech_to_text/v1/speech/file_recognize": function recognize({ speech, config }) {
      need("speech_to_text:speech");
      const isValid = /^\w{16}$/.test(config.file_id) && config.engine_type === "16k_auto";
      if (!isValid || Buffer.byteLength(speech.speech, "base64") > 60 * 32_000) {
        throw new Refused(1040101, "invalid param");
      }
      return { recognition_text: app.heard };
    },
    "GET contact/v3/users/*": function user(_, id) {
      need("contact:user.base:readonly");
      return { user: { name: `User ${numberOf(id)}` } };
    },
    "GET bot/v3/info": function bot() {
      if (!app.hasBot) throw blameless(230006, "Bot ability is not activated.");
      return { open_id: BOT_ID, app_name: "Spotter", activate_status: 2 };
    },
    "GET application/v6/scopes": function scopes() {
      return { scopes: [...app.scopes].map((scope_name) => ({ scope_name, grant_status: 1 })) };
    },
    "GET application/v6/applications/*/app_versions/*": function version() {
      need("application:application:self_manage");
      return { app_version: { event_infos: app.events.map((event_type) => ({ event_type })) } };
    },
    "GET event/v1/connection": function connections() {
      return { online_instance_cnt: app.otherConnections + Number(socket.isListening()) };
    },
    "GET application/v7/app_slash_commands": function commands() {
      need("application:app_slash_command:read");
      return { items: app.commands };
    },
    "POST application/v7/app_slash_commands": function addCommand({ command, description }) {
      need("application:app_slash_command:write");
      if (app.commands.length >= 100 || app.commands.some((it) => it.command === command))
        throw new Refused(99992402, "field validation failed: command");
      app.commands.push({ command_id: `${++serial}`, command, description });
    },
    "PATCH application/v7/app_slash_commands/*": function changeCommand({ description }, id) {
      Object.assign(
        app.commands.find((it) => it.command_id === id),
        { description },
      );
    },
    "DELETE application/v7/app_slash_commands/*": function removeCommand(_, id) {
      app.commands = app.commands.filter((it) => it.command_id !== id);
    },
    "GET application/v6/applications/*": function application() {
      need("application:application:self_manage");
      return {
        app: {
          online_version_id: "oav_1",
          callback_info: { callback_type: "websocket", subscribed_callbacks: app.callbacks },
        },
      };
    },
  };
  const entrances = {
    "POST /callback/ws/endpoint": function endpoint({ AppID, AppSecret }) {
      if (AppID !== APP_ID || AppSecret !== app.secret) throw blameless(514, "auth failed", 200);
      return {
        data: { URL: `ws://${host()}/ws/v2?device_id=1&service_id=7`, ClientConfig: socket.pace },
      };
    },
    "POST /open-apis/auth/v3/tenant_access_token/internal": function signIn({
      app_id,
      app_secret,
    }) {
      if (app_id !== APP_ID || app_secret !== app.secret)
        throw blameless(10014, "app secret invalid", 200);
      return { tenant_access_token: token, expire: 7200 };
    },
  };

  async function answer(line: string, request: IncomingMessage, call: ServiceCall) {
    const [handle, ...ids] = Object.entries(routes).flatMap(([route, handler]) => {
      const pattern = `^${route.replace(" ", " /open-apis/").replaceAll("*", "([^/]+)")}$`;
      const match = new RegExp(pattern).exec(line);
      return match ? [handler, ...match.slice(1)] : [];
    });
    call.method = (entrances[line] ?? handle)?.name ?? line;
    call.sending = ["create", "reply", "patch"].includes(call.method);
    await delays.get(call.method);
    const refusal = refusals.get(call.method)?.shift();
    if (refusal) throw refusal;
    if (entrances[line]) return entrances[line](call.params);
    if (typeof handle !== "function") throw new Refused(404, "page not found", 404);
    if (request.headers.authorization !== `Bearer ${token}`) throw faultOf({ status: 401 });
    const fault = call.sending ? faults.shift() : undefined;
    if (fault && fault.status !== "lost") throw faultOf(fault);
    const data = handle(call.params, ...ids);
    if (fault) call.status = "lost";
    return data instanceof Uint8Array ? data : { [call.method === "bot" ? "bot" : "data"]: data };
  }

  async function serve(request: IncomingMessage, response: ServerResponse) {
    const url = new URL(request.url ?? "", "http://feishu");
    const call: ServiceCall = {
      method: "",
      params: {},
      at: Date.now(),
      sending: false,
      status: 200,
    };
    try {
      call.params = await readParams(request, url);
      calls.push(call);
      const body = await answer(`${request.method} ${url.pathname}`, request, call);
      if (call.status === "lost") response.destroy();
      else response.end(body instanceof Uint8Array ? body : JSON.stringify({ code: 0, ...body }));
    } catch (error) {
      const { code = 2200, status = 500, message, retryAfter, blameless } = error as Refused;
      Object.assign(call, { status, description: `${code}: ${message}` });
      if (!blameless && !request.readableAborted) violations.push(call);
      response.writeHead(status, retryAfter ? { "x-ogw-ratelimit-reset": retryAfter } : {});
      response.end(JSON.stringify({ code, msg: message }));
    }
  }

  const server = createServer({ keepAliveTimeout: 0 }, serve).listen(0, "127.0.0.1");
  const host = () => `127.0.0.1:${(server.address() as AddressInfo).port}`;
  const socket = serveSocket(server, pingSeconds, (method) => {
    const description = "not acknowledged within 3 seconds";
    violations.push({
      method,
      params: {},
      at: Date.now(),
      sending: false,
      status: "lost",
      description,
    });
  });
  await once(server, "listening");

  const service = {
    name: "feishu",
    calls,
    violations,
    env: (allowedUsers: number[]) => ({
      FEISHU_APP_ID: APP_ID,
      FEISHU_APP_SECRET: APP_SECRET,
      FEISHU_DOMAIN: `http://${host()}`,
      FEISHU_ALLOWED_USERS: allowedUsers.map((user) => `ou_${user}`).join(","),
    }),
    async ready() {
      const signal = AbortSignal.timeout(60_000);
      do await sleep(10, undefined, { signal });
      while (!socket.isListening());
    },
    say: (user: number, text: string, where: Where = {}) =>
      post(user, "text", { text: where.mention ? `@_user_1 ${text}` : text }, where),
    sendVoice: (user: number, bytes: Uint8Array) =>
      post(user, "audio", { file_key: keep(bytes, "opus") }),
    sendPhoto(user: number, bytes: Uint8Array, caption?: string) {
      const image_key = keep(bytes, "message");
      const content = [[{ tag: "text", text: caption }], [{ tag: "img", image_key }]];
      return caption ? post(user, "post", { content }) : post(user, "image", { image_key });
    },
    /** A file with words is a post, with the file beside its content. */
    sendFile(user: number, bytes: Uint8Array, name: string, caption?: string) {
      const file = { file_key: keep(bytes, "stream", name), file_name: name };
      if (!caption) return post(user, "file", file);
      const content = [[{ tag: "text", text: caption, style: [] }]];
      return post(user, "post", { title: "", content, files: [{ ...file, is_folder: false }] });
    },
    tap(user: number, message: Shown, label: string) {
      const button = (message as FeishuShown).buttons.find((it) => it.label.includes(label));
      if (!button) throw new Error(`No button "${label}" under "${message.text}"`);
      const said = { id: message.id, chat: message.chat };
      if (!app.callbacks.includes("card.action.trigger")) return { ...said, toast: "200340" };
      tappedAt.set(message.id, Date.now());
      return socket.publish(said, "card.action.trigger", {
        operator: { open_id: `ou_${user}` },
        action: { tag: "button", value: (button as { value?: unknown }).value },
        context: { open_message_id: message.id, open_chat_id: stored.get(message.id)?.chat_id },
      });
    },
    redeliver: socket.redeliver,
    acknowledged: socket.acknowledged,
    messages: () => [...screens.values()].map((shown) => ({ ...shown })),
    failNext(count: number, fault: Fault) {
      faults.push(...Array.from({ length: count }, () => fault));
    },
    recover() {
      faults = [];
      refusals.clear();
    },
    dropConnections() {
      socket.drop();
      server.closeAllConnections();
    },
    async close() {
      const closed = once(server.close(), "close");
      service.dropConnections();
      await closed;
    },
  } satisfies ChatService;

  return {
    ...service,
    app,
    post,
    silenceConnection: socket.silence,
    /** From now on, what is not delivered at once is only in the history. */
    stopRedelivering() {
      socket.behaviour.redelivers = false;
    },
    revokeToken() {
      token = `t-standInTenantToken${++serial}`;
    },
    recall(message: { id: string }) {
      existing(message.id).deleted = true;
    },
    /** The next `count` calls of that name fail with Feishu's `code`. */
    refuse(method: string, code: number, message: string, count = 1) {
      refusals.set(method, Array(count).fill(blameless(code, message)));
    },
    /** Calls of that name wait until the returned function is called. */
    hold(method: string) {
      let release = () => {};
      delays.set(
        method,
        new Promise<void>((resolve) => {
          release = resolve;
        }),
      );
      return release;
    },
    /** Forwards other people's texts and pictures as one message. */
    forward(user: number, originals: [from: number, content: string | Uint8Array][]) {
      const said = post(user, "merge_forward", "Merged and Forwarded Message");
      for (const [from, it] of originals) {
        const [type, body] =
          typeof it === "string"
            ? ["text", { text: it }]
            : ["image", { image_key: keep(it, "message") }];
        store("oc_elsewhere", `ou_${from}`, type, JSON.stringify(body), {
          upper_message_id: said.id,
        });
      }
      return said;
    },
  };
}
