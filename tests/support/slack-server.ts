// Slack on loopback: the Web API and Socket Mode, type-checked against Slack's own packages.
// Sources: "types" is the documentation in @slack/types; a method's name is its page on
// docs.slack.dev/reference/methods, as kept in github.com/slack-ruby/slack-api-ref.
import { buffer } from "node:stream/consumers";
import type { BlockButtonAction, SlashCommand } from "@slack/bolt";
import type * as Slack from "@slack/web-api";
import { manifest } from "../../adapters/channels/slack/manifest.ts";
import type { Said, Shown, Where } from "./chat-service.ts";
import { Refused, startPushService } from "./push-service.ts";

export const BOT = "U0BOT";
const TEAM = { id: "T0GYM", domain: "gym" };
const TOKENS = { bot: "xoxb-1-loopback-bot", app: "xapp-1-loopback-app" };

type Params = Record<string, string>;
type File = Pick<
  NonNullable<Slack.FilesInfoResponse["file"]>,
  "id" | "name" | "size" | "mimetype" | "subtype" | "url_private_download"
>;
type Kept = NonNullable<Slack.ConversationsRepliesResponse["messages"]>[number] & { ts: string };

const idOf = (kind: string, number: number) => kind + String(number).padStart(8, "0");
const numberOf = (id = "") => Number(id.slice(1));
const threadOf = (topic?: number) => (topic ? `${topic}.000000` : undefined);
const escaped = (text: string) =>
  text.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

function demand(condition: unknown, error: string, blameless = false): asserts condition {
  if (!condition) throw new Refused(error, error, { status: 200, blameless });
}

/** What the blocks show, within their limits. */
function displayed(params: Params) {
  const { text = "", blocks: json = "[]" } = params;
  const blocks: Slack.KnownBlock[] = JSON.parse(json);
  // slackapi/bolt-js#2509 measured this one, and seratch/ChatGPT-in-Slack#102 the next.
  demand(json.length < 13_000, "msg_blocks_too_long");
  demand(text.length <= 4000, "msg_too_long");
  // chat.postMessage: `<!channel>` and `<@U…>` in the text notify, and so do names with link_names.
  demand(!/<[!@]/.test(text) && params.link_names !== "true", "someone_was_pinged");
  // docs.slack.dev/reference/block-kit/blocks gives 50 for a message, and a maintainer names the
  // error in slackapi/bolt-python#914.
  demand(blocks.length <= 50, "invalid_blocks");
  const buttons: { label: string; value?: string }[] = [];
  const words = blocks.flatMap((block) => {
    if (block.type === "actions") {
      const row = block.elements as Slack.Button[];
      // types: ActionsBlock has 25 elements, and a Button 75 characters and an id of its own.
      demand(row.length <= 25 && row.every((it) => it.text.text.length <= 75), "invalid_blocks");
      demand(new Set(row.map((it) => it.action_id)).size === row.length, "invalid_blocks");
      buttons.push(...row.map(({ text, value }) => ({ label: text.text, value })));
      return [];
    }
    if (block.type === "rich_text") {
      return block.elements.map(({ elements }) => {
        const spans = elements as (Slack.RichTextText | Slack.RichTextLink)[];
        demand(spans.length > 0 && spans.every((it) => it.text), "invalid_blocks");
        demand(
          spans.every((it) => /^(text|link)$/.test(it.type)),
          "someone_was_pinged",
        );
        return spans.map((it) => it.text).join("");
      });
    }
    const [plain] = block.type === "context" ? block.elements : ["text" in block && block.text];
    const { type, text } = plain as Slack.PlainTextElement;
    // types: PlainTextElement has from 1 to 3,000 characters.
    demand(type === "plain_text" && text && text.length <= 3000, "invalid_blocks");
    return text;
  });
  return { text: words.join("\n"), buttons };
}

export async function startSlack() {
  const history = new Map<string, Kept[]>();
  const files = new Map<string, File & { data?: Uint8Array }>();
  const envelopes = new Map<Said, string>();
  const acknowledged = new Set<string>();
  const ephemeral: string[] = [];
  const app = { scopes: [...manifest.oauth_config.scopes.bot] as string[], historyError: "" };
  let clock = 0;

  function stamp(): string {
    clock = Math.max(clock + 1, Date.now() * 1000 + 1);
    return String(clock).replace(/\d{6}$/, ".$&");
  }

  function keep(channel: string, message: Kept): void {
    const kept = history.get(channel) ?? [];
    history.set(channel, [...kept, message]);
    const parent = kept.find(({ ts }) => ts === message.thread_ts);
    if (parent) Object.assign(parent, { thread_ts: parent.ts, latest_reply: message.ts });
  }

  /** conversations.history and conversations.replies: pages follow `next_cursor`. */
  function page(messages: Kept[], { cursor = "0", limit = "100" }: Params) {
    demand(!app.historyError, app.historyError, true);
    const end = Number(cursor) + Number(limit);
    const response_metadata = { next_cursor: end < messages.length ? String(end) : "" };
    const slice = messages.slice(Number(cursor), end);
    return {
      ok: true,
      messages: slice,
      response_metadata,
    } satisfies Slack.ConversationsRepliesResponse;
  }

  /** Only chat.postMessage would take a user's id here (slackapi/bolt-js#2115). */
  function placeOf(channel = "", thread?: string) {
    demand(/^[CGDZ][A-Z0-9]{8,}$/.test(channel), "channel_not_found");
    return { chat: numberOf(channel), topic: thread ? Number(thread) : undefined };
  }

  const shownAs = (ts?: string) => base.user.messages().find((it) => it.id === ts && !it.deleted);

  const methods: Record<string, (params: Params) => Slack.WebAPICallResult> = {
    "auth.test": (): Slack.AuthTestResponse => ({
      ok: true,
      user_id: BOT,
      user: "spotter",
      team: "Gym",
    }),
    "apps.connections.open": (): Slack.AppsConnectionsOpenResponse => ({
      ok: true,
      url: `ws://${base.host}/link`,
    }),
    "users.info": ({ user }): Slack.UsersInfoResponse => ({
      ok: true,
      user: { id: user, real_name: `User ${numberOf(user)}` },
    }),
    "users.conversations": (): Slack.UsersConversationsResponse => ({
      ok: true,
      channels: [...history.keys()].map((id) => ({
        id,
        user: id.startsWith("D") ? idOf("U", numberOf(id)) : undefined,
      })),
    }),
    "conversations.open": ({ users }): Slack.ConversationsOpenResponse => ({
      ok: true,
      channel: { id: idOf("D", numberOf(users)) },
    }),
    // Newest first, and without the replies in threads.
    "conversations.history": (params) => {
      const kept = history.get(params.channel ?? "") ?? [];
      return page(kept.filter((it) => (it.thread_ts ?? it.ts) === it.ts).reverse(), params);
    },
    "conversations.replies": (params) => {
      const { channel = "", ts, oldest = "0" } = params;
      const thread = (history.get(channel) ?? []).filter((it) => (it.thread_ts ?? it.ts) === ts);
      demand(thread.length > 0, "thread_not_found", true);
      return page(
        thread.filter((it) => it.ts === ts || Number(it.ts) > Number(oldest)),
        params,
      );
    },
    "chat.postMessage": (params): Slack.ChatPostMessageResponse => {
      const { channel = "", thread_ts, text } = params;
      const [place, ts] = [placeOf(channel, thread_ts), stamp()];
      base.show(place.chat, "", { id: ts, ...place, ...displayed(params) });
      keep(channel, { ts, thread_ts, text, user: BOT, bot_id: "B0BOT" });
      return { ok: true, ts, channel };
    },
    "chat.update": (params): Slack.ChatUpdateResponse => {
      placeOf(params.channel);
      const shown = shownAs(params.ts);
      demand(shown, "message_not_found", true);
      base.change(shown.id, { ...displayed(params), edits: shown.edits + 1 });
      return { ok: true, ts: shown.id };
    },
    "chat.delete": ({ ts = "" }): Slack.ChatDeleteResponse => {
      demand(shownAs(ts), "message_not_found", true);
      base.change(ts, { deleted: true });
      return { ok: true };
    },
    "chat.postEphemeral": ({ text = "" }) => ({ ok: ephemeral.push(text) > 0 }),
    "reactions.add": ({ channel, timestamp }): Slack.ReactionsAddResponse => {
      placeOf(channel);
      demand(timestamp, "no_item_specified");
      return { ok: true };
    },
    "files.info": ({ file = "" }): Slack.FilesInfoResponse => {
      const { data, ...known } = files.get(file) ?? {};
      demand(data, "file_not_found", true);
      return { ok: true, file: known };
    },
    "files.getUploadURLExternal": ({ filename }): Slack.FilesGetUploadURLExternalResponse => {
      const id = idOf("F", files.size);
      files.set(id, { id, name: filename });
      return { ok: true, file_id: id, upload_url: `http://${base.host}/files/${id}` };
    },
    "files.completeUploadExternal": (params): Slack.FilesCompleteUploadExternalResponse => {
      const [{ id }] = JSON.parse(params.files ?? "");
      const { name, data } = files.get(id) ?? {};
      const place = placeOf(params.channel_id, params.thread_ts);
      base.show(place.chat, "", { ...place, file: { name, data } });
      return { ok: true, files: [{ id }] };
    },
  };

  const base = await startPushService(async (request, response) => {
    const [, folder, name = ""] = request.url?.split("/") ?? [];
    const body = await buffer(request);
    const token = request.headers.authorization?.replace("Bearer ", "");
    const file = folder === "files" ? files.get(name) : undefined;
    if (file && request.method === "GET") {
      return void response.writeHead(token === TOKENS.bot ? 200 : 302).end(file.data);
    }
    if (file) {
      const headers = { "content-type": request.headers["content-type"] ?? "" };
      const form = await new Response(body, { headers }).formData();
      file.data = new Uint8Array(await (form.get("body") as Blob).arrayBuffer());
      return void response.end("OK");
    }
    const params = Object.fromEntries(new URLSearchParams(String(body)));
    const act = () => {
      demand(token === TOKENS[name.startsWith("apps.") ? "app" : "bot"], "invalid_auth", true);
      demand(methods[name], "unknown_method");
      return methods[name](params);
    };
    // Most errors come with status 200. A rate limit is a 429 with Retry-After, in seconds.
    const refusalFor = (status: number) =>
      status === 400
        ? new Refused("invalid_blocks", "", { status: 200 })
        : new Refused("ratelimited", "", { status });
    const result = await base.handle(name, params, /^chat.(postM|upd)/.test(name), act, refusalFor);
    if (!result) return void response.destroy();
    const refusal = result instanceof Refused ? result : undefined;
    const headers = {
      "x-oauth-scopes": app.scopes.join(),
      ...(refusal?.status === 429 && { "retry-after": "1" }),
    };
    response.writeHead(refusal?.status ?? 200, headers);
    response.end(JSON.stringify(refusal ? { ok: false, error: refusal.code } : result));
  });

  // The frames are those of api.slack.com/apis/connections/socket-implement.
  base.sockets.on("connection", (socket) => {
    socket.on("ping", (data) => socket.pong(data));
    socket.on("message", (data) => acknowledged.add(JSON.parse(String(data)).envelope_id));
    socket.send(JSON.stringify({ type: "hello", num_connections: 1 }));
    base.adopt(socket);
  });

  function publish(said: Said, type: string, payload: object): Said {
    const envelope_id = `envelope-${envelopes.size}`;
    envelopes.set(said, envelope_id);
    return base.publish(said, { envelope_id, type, payload });
  }

  const interaction = () => ({
    token: "unused",
    api_app_id: "A0SPOTTER",
    trigger_id: stamp(),
    response_url: `http://${base.host}/response`,
  });

  function write(user: number, words: string, where: Where = {}, file?: File): Said {
    const channel = where.group ? idOf("C", where.group) : idOf("D", user);
    const ts = stamp();
    const thread_ts = where.replyTo?.id ?? threadOf(where.topic);
    const message = {
      ts,
      thread_ts,
      user: idOf("U", user),
      text: (where.mention ? `<@${BOT}> ` : "") + words,
      parent_user_id: history.get(channel)?.find((it) => it.ts === thread_ts)?.user,
    };
    const channel_type = where.group ? "channel" : "im";
    const plain = {
      type: "message",
      subtype: undefined,
      event_ts: ts,
      channel,
      channel_type,
    } as const;
    const shared = file && { subtype: "file_share", files: [file] };
    keep(channel, { ...message, ...shared });
    const event = { ...({ ...plain, ...message } satisfies Slack.GenericMessageEvent), ...shared };
    return publish({ id: ts, chat: numberOf(channel) }, "events_api", { event });
  }

  function share(user: number, data: Uint8Array, caption: string, about: File): Said {
    const id = idOf("F", files.size);
    const file = {
      id,
      size: data.length,
      url_private_download: `http://${base.host}/files/${id}`,
      ...about,
    };
    files.set(id, { ...file, data });
    return write(user, caption, {}, file);
  }

  return {
    ...base.user,
    name: "slack",
    app,
    ephemeral,
    env: (users: number[]) => ({
      SLACK_BOT_TOKEN: TOKENS.bot,
      SLACK_APP_TOKEN: TOKENS.app,
      SLACK_API_ROOT: `http://${base.host}/api`,
      SLACK_ALLOWED_USERS: users.map((user) => idOf("U", user)).join(),
    }),
    say: (user: number, text: string, where?: Where) => write(user, escaped(text), where),
    /** With Slack's own markup in it. */
    sayRaw: write,
    /** Adds what others wrote to a channel's history, with no events. */
    fill(group: number, count: number) {
      const more = Array.from({ length: count }, () => ({
        ts: stamp(),
        user: "U0ELSE",
        text: "hi",
      }));
      history.get(idOf("C", group))?.push(...more);
    },
    share,
    sendFile: (user: number, data: Uint8Array, name: string, caption = "") =>
      share(user, data, caption, { name, mimetype: "application/octet-stream" }),
    sendPhoto: (user: number, data: Uint8Array, caption = "") =>
      share(user, data, caption, { name: "photo.jpg", mimetype: "image/jpeg" }),
    sendVoice: (user: number, data: Uint8Array) =>
      share(user, data, "", {
        name: "audio_message.m4a",
        mimetype: "audio/mp4",
        subtype: "slack_audio",
      }),
    edit(user: number, { id: ts, chat }: Said, before: string, text: string) {
      const place = {
        channel: idOf("D", chat),
        channel_type: "im",
        event_ts: stamp(),
        type: "message",
      } as const;
      const message = { ...place, subtype: undefined, ts, user: idOf("U", user), text };
      const previous_message = { ...message, text: before };
      const event: Slack.MessageChangedEvent = {
        ...place,
        subtype: "message_changed",
        hidden: true,
        ts: stamp(),
        message,
        previous_message,
      };
      return publish({ id: ts, chat }, "events_api", { event });
    },
    command(user: number, text: string) {
      return publish({ id: "", chat: user }, "slash_commands", {
        ...interaction(),
        command: "/spotter",
        text,
        user_id: idOf("U", user),
        user_name: `user${user}`,
        team_id: TEAM.id,
        team_domain: TEAM.domain,
        channel_id: idOf("D", user),
        channel_name: "directmessage",
      } satisfies SlashCommand);
    },
    tap(user: number, { id, chat, topic, buttons }: Shown, label: string) {
      const button: { label: string; value?: string } | undefined = buttons.find((it) =>
        it.label.includes(label),
      );
      const channel = { id: idOf(history.has(idOf("C", chat)) ? "C" : "D", chat), name: "gym" };
      const text = { type: "plain_text", text: label } as const;
      const ids = { block_id: "row", action_id: "button-0", action_ts: stamp() };
      return publish({ id, chat }, "interactive", {
        ...interaction(),
        type: "block_actions",
        team: TEAM,
        user: { id: idOf("U", user), username: `user${user}` },
        channel,
        container: { type: "message", message_ts: id, channel_id: channel.id },
        message: { type: "message", ts: id, thread_ts: threadOf(topic) },
        actions: [{ type: "button", text, value: button?.value, ...ids }],
      } satisfies BlockButtonAction);
    },
    acknowledged: (said: Said) => acknowledged.has(envelopes.get(said) ?? ""),
  };
}
