// WeCom's smart robot on loopback: one connection at a time, encrypted downloads, uploads in chunks,
// and its limits. It takes no acknowledgements, and writes only where someone has written first.
import { createCipheriv, createHash, randomBytes } from "node:crypto";
import type { ChatService, Said, Where } from "./chat-service.ts";
import { Refused, startPushService } from "./push-service.ts";

const ROBOT = { id: "aib-stand-in", secret: "wecom-stand-in-secret-for-loopback" };
const MB = 1024 * 1024;
const HINT = ", hint: [1776], from ip: 203.0.113.7, more info at https://wecom.test";

function refuse(code: number, words: string, blameless = false): never {
  throw new Refused(code, words, { blameless });
}

const faultOf = (status: number) =>
  ({
    400: new Refused(40058, "invalid param"),
    429: new Refused(846607, "aibot send msg frequency limit exceeded"),
  })[status] ?? new Refused(-1, "system busy");

/** `repliesOnly`: as some organisations find, a group takes nothing but replies (600039). */
export async function startWeCom({ repliesOnly = false, name = "Spotter" } = {}) {
  const known = new Map<string, { chat: number; type: number }>();
  const callbacks = new Map<string, number>();
  const downloads = new Map<string, { name: string; sealed: Buffer }>();
  const uploads = new Map();
  const words = new Map<string, string>();
  const tasks = new Set<string>();
  const taps = new Map<string, Said>();
  let serial = 0;

  const far = await startPushService((request, response) => {
    const file = downloads.get(request.url);
    if (!file) return response.writeHead(403).end();
    const disposition = `attachment; filename="${encodeURIComponent(file.name)}"`;
    response.writeHead(200, { "content-disposition": disposition }).end(file.sealed);
  });

  /** AES-256-CBC, padded to blocks of 32 bytes. */
  function seal(bytes: Uint8Array, name: string) {
    const key = randomBytes(32);
    const padding = 32 - (bytes.length % 32);
    const cipher = createCipheriv("aes-256-cbc", key, key.subarray(0, 16)).setAutoPadding(false);
    const sealed = cipher.update(Buffer.concat([bytes, Buffer.alloc(padding, padding)]));
    downloads.set(`/files/${++serial}`, { name, sealed });
    return { url: `http://${far.host}/files/${serial}`, aeskey: key.toString("base64") };
  }

  function show(chat: number, body) {
    if (far.exceeds(chat, 30)) refuse(846607, "aibot send msg frequency limit exceeded");
    if (body.msgtype === "markdown") {
      const size = Buffer.byteLength(body.markdown.content);
      if (size === 0 || size > 20_480) refuse(40058, "invalid content length");
      return void far.show(chat, body.markdown.content);
    }
    if (body.msgtype === "template_card") {
      const { task_id: id, main_title, button_list } = body.template_card;
      if (!/^[\w@-]{1,128}$/.test(id)) refuse(42014, "invalid task_id");
      if (tasks.has(id)) refuse(42014, "taskid has existed", true);
      if (!main_title.title || button_list.length > 6) refuse(40058, "invalid template_card");
      tasks.add(id);
      const buttons = button_list.map(({ text, key }) => ({ label: text, key }));
      return void far.show(chat, "", { id, text: main_title.title, buttons });
    }
    const upload = uploads.get(body[body.msgtype]?.media_id);
    if (!upload?.data || upload.type !== body.msgtype) refuse(40007, "invalid media_id");
    far.show(chat, "", { file: { name: upload.filename, data: upload.data } });
  }

  const commands = {
    ping() {},
    aibot_subscribe({ bot_id, secret }, _id, socket) {
      if (bot_id !== ROBOT.id || secret !== ROBOT.secret) refuse(853000, "invalid secret", true);
      if (far.listener()) takeOver();
      far.adopt(socket);
    },
    aibot_send_msg(body) {
      const place = known.get(body.chatid);
      if (!place || place.type !== body.chat_type) refuse(93006, "invalid chatid", !place);
      if (repliesOnly && place.type === 2) refuse(600039, "device type not support", true);
      show(place.chat, body);
    },
    aibot_respond_msg: (body, id) =>
      show(callbacks.get(id) ?? refuse(846605, "invalid req_id"), body),
    aibot_respond_update_msg({ template_card: card }, id) {
      const tap = taps.get(id);
      if (tap?.id !== card.task_id) refuse(846605, "invalid req_id");
      tap.toast = card.main_title.title;
      far.change(tap.id, { text: tap.toast, buttons: [] });
    },
    aibot_upload_media_init(body) {
      const limit = body.type === "image" ? 10 * MB : 20 * MB;
      if (body.total_size < 5 || body.total_size > limit) refuse(40006, "invalid size");
      uploads.set(`upload${++serial}`, { ...body, chunks: [] });
      return { upload_id: `upload${serial}` };
    },
    aibot_upload_media_chunk({ upload_id, chunk_index, base64_data }) {
      uploads.get(upload_id).chunks[chunk_index] = Buffer.from(base64_data, "base64");
    },
    aibot_upload_media_finish({ upload_id }) {
      const upload = uploads.get(upload_id);
      const data = Buffer.concat(upload.chunks);
      if (createHash("md5").update(data).digest("hex") !== upload.md5) refuse(40058, "wrong md5");
      upload.data = data;
      return { media_id: upload_id };
    },
  };

  far.sockets.on("connection", (socket) => {
    let signedIn = false;
    socket.on("message", async (data) => {
      if (far.isSilent(socket)) return;
      const { cmd, headers, body } = JSON.parse(String(data));
      const act = () => {
        if (!signedIn && cmd !== "aibot_subscribe") refuse(846609, "not subscribed");
        const result = commands[cmd](body, headers.req_id, socket);
        signedIn = true;
        return result;
      };
      const result = await far.handle(cmd, body, cmd.endsWith("_msg"), act, faultOf);
      if (!result) return socket.terminate();
      const answer =
        result instanceof Refused
          ? { errcode: result.code, errmsg: result.message + HINT }
          : { errcode: 0, errmsg: "ok", body: result };
      socket.send(JSON.stringify({ headers, ...answer }));
    });
  });

  /** Another program connects as this robot. */
  function takeOver() {
    const body = { msgtype: "event", event: { eventtype: "disconnected_event" } };
    far.push({ cmd: "aibot_event_callback", headers: { req_id: `event${++serial}` }, body });
    far.listener().close();
  }

  /** Sends any message: `fields` are WeCom's own. */
  function post(user: number, fields, { group, mention, at = Date.now() }: Where = {}): Said {
    const said = { id: `msg${++serial}`, chat: group ?? user };
    if (group && !mention) return said;
    known.set(group ? `wr${group}` : `user${user}`, { chat: said.chat, type: group ? 2 : 1 });
    callbacks.set(`callback${serial}`, said.chat);
    const body = {
      msgid: said.id,
      aibotid: ROBOT.id,
      chatid: group && `wr${group}`,
      chattype: group ? "group" : "single",
      from: { userid: `user${user}` },
      create_time: Math.floor(at / 1000),
      ...fields,
    };
    const headers = { req_id: `callback${serial}` };
    return far.publish(said, { cmd: "aibot_msg_callback", headers, body });
  }

  const textOf = (content: string) => ({ msgtype: "text", text: { content } });

  const service = {
    ...far.user,
    name: "wecom",
    env(allowedUsers: number[]) {
      for (const user of allowedUsers) known.set(`user${user}`, { chat: user, type: 1 });
      return {
        WECOM_BOT_ID: ROBOT.id,
        WECOM_SECRET: ROBOT.secret,
        WECOM_URL: `ws://${far.host}`,
        WECOM_ALLOWED_USERS: allowedUsers.map((user) => `user${user}`).join(","),
      };
    },
    say(user: number, text: string, where: Where = {}) {
      const shown = far.user.messages().find(({ id }) => id === where.replyTo?.id);
      const quote = where.replyTo && textOf(words.get(where.replyTo.id) ?? shown?.text);
      const said = post(
        user,
        { ...textOf(where.mention ? `@${name} ${text}` : text), quote },
        where,
      );
      words.set(said.id, text);
      return said;
    },
    tap(user: number, { id, chat, buttons }, label: string) {
      const said: Said = { id, chat };
      const event_key = buttons.find((it) => it.label.includes(label)).key;
      const template_card_event = { card_type: "button_interaction", event_key, task_id: id };
      const body = {
        msgid: `event${++serial}`,
        ...(chat === user ? { chattype: "single" } : { chattype: "group", chatid: `wr${chat}` }),
        from: { userid: `user${user}` },
        msgtype: "event",
        event: { eventtype: "template_card_event", template_card_event },
      };
      taps.set(body.msgid, said);
      return far.publish(said, {
        cmd: "aibot_event_callback",
        headers: { req_id: body.msgid },
        body,
      });
    },
    sendPhoto(user: number, bytes: Uint8Array, caption?: string) {
      const picture = { msgtype: "image", image: seal(bytes, "picture.png") };
      if (!caption) return post(user, picture);
      return post(user, { msgtype: "mixed", mixed: { msg_item: [textOf(caption), picture] } });
    },
    sendFile: (user: number, bytes: Uint8Array, name: string) =>
      post(user, { msgtype: "file", file: seal(bytes, name) }),
  } satisfies Omit<ChatService, "sendVoice" | "acknowledged">;

  return { ...service, post, takeOver, expireLinks: () => downloads.clear() };
}
