// Discord on loopback: the HTTP API and the gateway, type-checked against discord-api-types.
// Sources are pages of Discord's documentation, as kept in github.com/discord/discord-api-docs.
import { buffer } from "node:stream/consumers";
import * as D from "discord-api-types/v10";
import type { Said, Shown, Where } from "./chat-service.ts";
import { Refused, rendered, startPushService } from "./push-service.ts";

export const BOT = "900";
export const ROLE = "901";
const SERVER = "800";
const TOKEN = "OTAw.loop.back-token";
/** A direct chat's channel has an id of its own: here, this much over its person's. */
const DIRECT = 1_000_000;
const { RESTJSONErrorCodes: Codes, GatewayDispatchEvents: Events } = D;

type Body = D.RESTPostAPIChannelMessageJSONBody;
type Upload = { name: string; data: Uint8Array };
type Call = { ids: string[]; body: Body; query: URLSearchParams; file?: Upload };

function demand(condition: unknown, code: number, words: string, more = {}): asserts condition {
  if (!condition) throw new Refused(code, words, more);
}

const valid = (condition: unknown, what: string) =>
  demand(condition, Codes.InvalidFormBodyOrContentType, `Invalid Form Body: ${what}`);

function userOf(id: string): D.APIUser {
  return {
    id,
    username: `user${id}`,
    global_name: null,
    discriminator: "0",
    avatar: null,
    bot: id === BOT,
  };
}

/** What a message shows, within its limits. */
function displayed({ content = "", components = [], allowed_mentions }: Body) {
  // resources/message: 2,000 characters. Without allowed_mentions, every mention in them pings.
  valid(content.length <= 2000, "content");
  valid(allowed_mentions?.parse?.length === 0, "someone may be pinged");
  const rows = components as D.APIActionRowComponent<D.APIButtonComponentWithCustomId>[];
  const all = rows.flatMap((row) => row.components);
  // components/reference: 5 rows of 5 buttons, labels of 80 characters, and unique ids of 100.
  valid(rows.length <= 5 && rows.every((row) => row.components.length <= 5), "components");
  valid(
    all.every((it) => it.label && it.label.length <= 80 && it.custom_id.length <= 100),
    "button",
  );
  valid(new Set(all.map((it) => it.custom_id)).size === all.length, "custom_id");
  // Unlike in CommonMark, a line break is kept, and `-#` begins small text.
  const markdown = content
    .replace(/^-# /gm, "")
    .replace(/```.*?```|\n/gs, (it) => (it === "\n" ? "  \n" : it));
  const buttons = all.map(({ label, custom_id }) => ({ label, custom_id }));
  return { raw: content, text: rendered(markdown), buttons };
}

export async function startDiscord() {
  const history = new Map<string, D.APIMessage[]>();
  const parents = new Map<string, string>();
  const archived = new Map<string, { at: string; isPrivate: boolean }>();
  const files = new Map<string, Uint8Array>();
  const nonces = new Map<unknown, D.APIMessage>();
  const answers: D.APIInteractionResponse[] = [];
  const app = {
    flags: D.ApplicationFlags.GatewayMessageContentLimited as number,
    servers: [{ id: SERVER }],
    commands: [] as D.RESTPutAPIApplicationCommandsJSONBody,
    startsLeft: 1000,
    isHistoryDown: false,
  };
  let last = 0n;
  let sequence = 0;

  /** reference, "Snowflakes": milliseconds since 2015, above 22 other bits. */
  function nextId(): string {
    const now = BigInt(Date.now() - 1_420_070_400_000) << 22n;
    last = (now > last ? now : last) + 1n;
    return String(last);
  }

  const dispatch = (t: D.GatewayDispatchEvents, d: object) => ({
    op: D.GatewayOpcodes.Dispatch,
    t,
    s: ++sequence,
    d,
  });
  const guildOf = (channel: string) => (Number(channel) > DIRECT ? undefined : SERVER);
  const find = (channel = "", id = "") => history.get(channel)?.find((it) => it.id === id);

  function keep(
    channel_id: string,
    author: string,
    content: string,
    more: Partial<D.APIMessage> = {},
  ) {
    const message: D.APIMessage = {
      ...{ id: nextId(), channel_id, content, author: userOf(author), type: D.MessageType.Default },
      ...{ timestamp: new Date().toISOString(), edited_timestamp: null, tts: false, pinned: false },
      ...{ mention_everyone: false, mentions: [], mention_roles: [], attachments: [], embeds: [] },
      ...more,
    };
    history.set(channel_id, [...(history.get(channel_id) ?? []), message]);
    return message;
  }

  function channelOf(id: string) {
    const common = { id, name: id, last_message_id: history.get(id)?.at(-1)?.id };
    const parent_id = parents.get(id);
    if (!parent_id)
      return { ...common, type: D.ChannelType.GuildText } satisfies Partial<D.APITextChannel>;
    const thread_metadata = {
      archived: archived.has(id),
      locked: false,
      auto_archive_duration: 60,
      archive_timestamp: archived.get(id)?.at ?? "",
    };
    return {
      ...common,
      type: D.ChannelType.PublicThread,
      parent_id,
      thread_metadata,
    } satisfies Partial<D.APIThreadChannel>;
  }

  const active = () => [...parents.keys()].filter((id) => !archived.has(id)).map(channelOf);

  /** resources/channel, "List Public Archived Threads" and "List Joined Private Archived Threads". */
  function archiveOf({ ids: [channel], query }: Call, isPrivate: boolean) {
    const order = (id: string) => (isPrivate ? id : (archived.get(id)?.at ?? ""));
    const all = [...archived.keys()]
      .filter((id) => parents.get(id) === channel && archived.get(id)?.isPrivate === isPrivate)
      .filter((id) => order(id) < (query.get("before") ?? "~"))
      .sort((one, other) => order(other).localeCompare(order(one)));
    return { threads: all.slice(0, 1).map(channelOf), members: [], has_more: all.length > 1 };
  }

  function known([channel, id]: string[]): D.APIMessage {
    const message = find(channel, id);
    demand(message, Codes.UnknownMessage, "Unknown Message", { status: 404, blameless: true });
    return message;
  }

  const routes: Record<string, (call: Call) => unknown> = {
    "GET /gateway/bot": (): D.APIGatewayBotInfo => ({
      url: `ws://${base.host}`,
      shards: 1,
      session_start_limit: {
        total: 1000,
        remaining: app.startsLeft,
        reset_after: 3_600_000,
        max_concurrency: 1,
      },
    }),
    "GET /applications/@me": (): Partial<D.APIApplication> => ({
      id: BOT,
      name: "Spotter",
      flags: app.flags,
    }),
    "GET /users/@me/guilds": () => app.servers,
    "GET /guilds/:id/channels": () =>
      [...history.keys()].filter((id) => guildOf(id) && !parents.has(id)).map(channelOf),
    "GET /guilds/:id/threads/active": () => ({
      threads: active(),
      members: [],
    }),
    "GET /channels/:id/threads/archived/public": (call) => archiveOf(call, false),
    "GET /channels/:id/users/@me/threads/archived/private": (call) => archiveOf(call, true),
    "POST /users/@me/channels": ({ body }): Partial<D.APIDMChannel> => {
      const { recipient_id } = body as D.RESTPostAPICurrentUserCreateDMChannelJSONBody;
      return { id: String(DIRECT + Number(recipient_id)), type: D.ChannelType.DM };
    },
    "PUT /applications/:id/commands": ({ body }) => {
      const commands = body as D.RESTPostAPIChatInputApplicationCommandsJSONBody[];
      // interactions/application-commands: 100 commands, their names, and 100 characters about each.
      valid(commands.length <= 100, "commands");
      for (const { name, description } of commands) {
        valid(/^[-_\p{L}\p{N}]{1,32}$/u.test(name) && name === name.toLowerCase(), "name");
        valid(description && description.length <= 100, "description");
      }
      app.commands = commands;
    },
    // resources/message: at most 100, newest first.
    "GET /channels/:id/messages": ({ ids: [channel = ""], query }) => {
      demand(!app.isHistoryDown, 0, "Bad Gateway", { status: 502, blameless: true });
      valid(Number(query.get("limit")) <= 100, "limit");
      const later = history
        .get(channel)
        ?.filter(({ id }) => BigInt(id) > BigInt(query.get("after") ?? 0));
      return (later ?? []).slice(0, Number(query.get("limit"))).reverse();
    },
    "GET /channels/:id/messages/:id": ({ ids }) => known(ids),
    "POST /channels/:id/messages": ({ ids: [channel = ""], body, file }) => {
      const isKnown = !guildOf(channel) || history.has(channel);
      demand(isKnown, Codes.UnknownChannel, "Unknown Channel", { status: 404 });
      // resources/message: a nonce has 25 characters, and with enforce_nonce a repeat gives the first.
      valid(String(body.nonce).length <= 25, "nonce");
      valid(body.content || file, "an empty message");
      if (body.enforce_nonce && nonces.has(body.nonce)) return nonces.get(body.nonce);
      // reference, "Uploading Files": 10 MiB.
      demand(!file || file.data.length <= 10 * 2 ** 20, Codes.RequestEntityTooLarge, "Too large");
      const replyTo = body.message_reference?.message_id;
      valid(replyTo === undefined || /^\d+$/.test(replyTo), "message_reference");
      const shown = displayed(body);
      const message = keep(channel, BOT, body.content ?? "");
      nonces.set(body.nonce, message);
      const parent = parents.get(channel);
      const silent = Boolean((body.flags ?? 0) & D.MessageFlags.SuppressNotifications);
      const more = { id: message.id, topic: parent && Number(channel), file, replyTo, silent };
      base.show(Number(parent ?? channel) % DIRECT, "", { ...shown, ...more });
      base.push(dispatch(Events.MessageCreate, { ...message, guild_id: guildOf(channel) }));
      return message;
    },
    "PATCH /channels/:id/messages/:id": ({ ids, body }) => {
      base.change(known(ids).id, displayed(body));
      return known(ids);
    },
    "DELETE /channels/:id/messages/:id": ({ ids }) =>
      void base.change(known(ids).id, { deleted: true }),
    "PUT /channels/:id/messages/:id/reactions": ({ ids }) => void known(ids),
    "POST /interactions/:id/token/callback": ({ body }) =>
      void answers.push(body as D.APIInteractionResponse),
  };

  const base = await startPushService(async (request, response) => {
    const { pathname, searchParams: query } = new URL(request.url ?? "", "http://loopback");
    if (files.has(pathname)) return void response.end(files.get(pathname));
    const path = decodeURIComponent(pathname)
      .replace("/api/v10", "")
      .replace(/(?<=reactions).*/, "");
    const route = `${request.method} ${path.replace(/\d+/g, ":id")}`;
    const call: Call = { ids: path.match(/\d+/g) ?? [], query, body: {} };
    const type = request.headers["content-type"] ?? "";
    const sent = new Response(await buffer(request), { headers: { "content-type": type } });
    if (type.startsWith("application/json")) call.body = (await sent.json()) as Body;
    if (type.startsWith("multipart")) {
      const form = await sent.formData();
      const file = form.get("files[0]") as File;
      call.body = JSON.parse(String(form.get("payload_json")));
      call.file = { name: file.name, data: new Uint8Array(await file.arrayBuffer()) };
    }
    const act = () => {
      const isAllowed =
        route.includes("callback") || request.headers.authorization === `Bot ${TOKEN}`;
      demand(isAllowed, 0, "401: Unauthorized", { status: 401, blameless: true });
      demand(routes[route], 0, `No route ${route}`, { status: 404 });
      return routes[route](call);
    };
    const refusalFor = (status: number) =>
      new Refused(status === 400 ? Codes.InvalidFormBodyOrContentType : 0, "Refused", { status });
    const isSending = /^(POST|PATCH) .channels/.test(route);
    const result = await base.handle(route, { ...call.body }, isSending, act, refusalFor);
    if (!result) return void response.destroy();
    const refusal = result instanceof Refused ? result : undefined;
    // topics/rate-limits: Retry-After is in seconds.
    const limit = refusal?.status === 429 && { "retry-after": "1", "x-ratelimit-scope": "user" };
    response.writeHead(refusal?.status ?? 200, { "content-type": "application/json", ...limit });
    response.end(
      JSON.stringify(refusal ? { code: refusal.code, message: refusal.message } : result),
    );
  });

  // events/gateway: Hello, Identify, Ready. An intent that the app was not given closes with 4014.
  base.sockets.on("connection", (socket) => {
    const send = (frame: object) => socket.send(JSON.stringify(frame));
    send({
      op: D.GatewayOpcodes.Hello,
      d: { heartbeat_interval: 41_250 },
      s: null,
      t: null,
    } satisfies D.GatewayHello);
    socket.on("message", (data) => {
      const frame: D.GatewaySendPayload = JSON.parse(String(data));
      if (frame.op === D.GatewayOpcodes.Heartbeat) send({ op: D.GatewayOpcodes.HeartbeatAck });
      if (frame.op !== D.GatewayOpcodes.Identify) return;
      if (frame.d.token !== TOKEN) return socket.close(D.GatewayCloseCodes.AuthenticationFailed);
      if (frame.d.intents & D.GatewayIntentBits.MessageContent && !app.flags) {
        return socket.close(D.GatewayCloseCodes.DisallowedIntents);
      }
      const ready = {
        user: userOf(BOT),
        session_id: nextId(),
        resume_gateway_url: `ws://${base.host}`,
      };
      send(dispatch(Events.Ready, ready satisfies Partial<D.GatewayReadyDispatchData>));
      const role: Partial<D.APIRole> = { id: ROLE, tags: { bot_id: BOT } };
      send(
        dispatch(Events.GuildCreate, {
          id: SERVER,
          roles: [role],
          threads: active(),
        }),
      );
      base.adopt(socket);
    });
  });

  function say(
    user: number,
    text: string,
    where: Where = {},
    more: Partial<D.APIMessage> = {},
  ): Said {
    const { group, topic, mention, replyTo } = where;
    const channel = String(topic ?? group ?? DIRECT + user);
    if (topic && !parents.has(channel)) {
      parents.set(channel, String(group));
      base.push(dispatch(Events.ThreadCreate, channelOf(channel)));
    }
    const message = keep(channel, String(user), (mention ? `<@${BOT}> ` : "") + text, {
      mentions: mention ? [userOf(BOT)] : [],
      ...(replyTo && { type: D.MessageType.Reply, referenced_message: find(channel, replyTo.id) }),
      ...more,
    });
    const data: D.GatewayMessageCreateDispatchData = { ...message, guild_id: guildOf(channel) };
    return base.publish(
      { id: message.id, chat: group ?? user },
      dispatch(Events.MessageCreate, data),
    );
  }

  function attach(
    user: number,
    data: Uint8Array,
    caption: string,
    name: string,
    type: string,
    flags?: D.MessageFlags,
  ) {
    const id = nextId();
    files.set(`/attachments/${id}`, data);
    const url = `http://${base.host}/attachments/${id}`;
    // The name loses what is not ASCII, and the title then has it, without the extension.
    const filename = name.replace(/[^ -~]+/g, "").replace(/^\./, "file.");
    const title = filename === name ? undefined : name.replace(/\.\w+$/, "");
    const file: D.APIAttachment = {
      id,
      filename,
      title,
      url,
      proxy_url: url,
      size: data.length,
      content_type: type,
    };
    return say(user, caption, {}, { attachments: [file], flags });
  }

  function interact(user: number, channel: string, said: Said, rest: object): Said {
    const [guild_id, person] = [guildOf(channel), userOf(String(user))];
    const who = guild_id ? { guild_id, member: { user: person } } : { user: person };
    const data = { id: nextId(), token: "token", channel: { id: channel }, ...who, ...rest };
    return base.publish(said, dispatch(Events.InteractionCreate, data));
  }

  return {
    ...base.user,
    name: "discord",
    app,
    answers,
    env: (users: number[]) => ({
      DISCORD_BOT_TOKEN: TOKEN,
      DISCORD_API_ROOT: `http://${base.host}/api`,
      DISCORD_ALLOWED_USERS: users.join(),
    }),
    say,
    archive(topic: number, isPrivate = false) {
      const at = new Date(Date.now() + archived.size).toISOString();
      archived.set(String(topic), { at, isPrivate });
    },
    sendFile: (user: number, data: Uint8Array, name: string, caption = "") =>
      attach(user, data, caption, name, "application/octet-stream"),
    sendPhoto: (user: number, data: Uint8Array, caption = "") =>
      attach(user, data, caption, "photo.jpg", "image/jpeg"),
    sendVoice: (user: number, data: Uint8Array) =>
      attach(user, data, "", "voice-message.ogg", "audio/ogg", D.MessageFlags.IsVoiceMessage),
    edit(user: number, { id }: Said, before: string, content: string) {
      const edited_timestamp = content === before ? null : new Date().toISOString();
      const message = known([String(DIRECT + user), id]);
      base.push(
        dispatch(Events.MessageUpdate, {
          ...message,
          content,
          edited_timestamp,
        } satisfies D.GatewayMessageUpdateDispatchData),
      );
    },
    command(user: number, text: string) {
      const [name = "", value] = text.split(/ (.*)/s);
      const options = value
        ? [{ type: D.ApplicationCommandOptionType.String, name: "text", value } as const]
        : [];
      const data: D.APIChatInputApplicationCommandInteractionData = {
        id: "1",
        type: D.ApplicationCommandType.ChatInput,
        name,
        options,
      };
      return interact(
        user,
        String(DIRECT + user),
        { id: "", chat: user },
        { type: D.InteractionType.ApplicationCommand, data },
      );
    },
    tap(user: number, { id, chat, buttons }: Shown, label: string) {
      const button: { label: string; custom_id?: string } | undefined = buttons.find((it) =>
        it.label.includes(label),
      );
      const message = [...history.values()].flat().find((it) => it.id === id);
      const data: D.APIMessageButtonInteractionData = {
        component_type: D.ComponentType.Button,
        custom_id: button?.custom_id ?? "",
      };
      return interact(
        user,
        message?.channel_id ?? "",
        { id, chat },
        { type: D.InteractionType.MessageComponent, message, data },
      );
    },
  };
}
