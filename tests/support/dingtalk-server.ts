// DingTalk on loopback: Stream mode with one-time tickets, and the robot API with its limits.
// A robot's message is pushed once, whether or not it is acknowledged.
import { buffer } from "node:stream/consumers";
import type { ChatService, Said, Where } from "./chat-service.ts";
import { Refused, startPushService } from "./push-service.ts";

const APP = { id: "dingstandin0001", secret: "dingtalk-stand-in-secret-for-loopback" };
const TOPIC = "/v1.0/im/bot/messages/get";

function refuse(code: string, more = {}): never {
  throw new Refused(code, code, more);
}

const faultOf = (status: number) =>
  ({
    400: new Refused("invalidParameter.msgParam.invalid", "msgParam is invalid"),
    403: new Refused("Forbidden.AccessDenied.AccessTokenPermissionDenied", "denied", { status }),
    429: new Refused("send.too.fast", "too fast"),
  })[status] ?? new Refused("system.error", "system error", { status });

export async function startDingTalk() {
  const known = new Set<number>();
  const tickets = new Set<string>();
  const files = new Map<string, { name?: string; data: Uint8Array }>();
  const words = new Map<string, string>();
  const acknowledged = new Set<string>();
  const reactions = new Map<string, string>();
  let token = "";
  let serial = 0;

  function signIn(id: string, secret: string) {
    if (id !== APP.id || secret !== APP.secret) {
      refuse("authFailed", { status: 401, blameless: true });
    }
  }

  function keep(data: Uint8Array, name?: string) {
    files.set(`@media${++serial}`, { data, name });
    return `@media${serial}`;
  }

  function show(chat: number, { msgKey, msgParam }) {
    if (Buffer.byteLength(msgParam) > 15_000) refuse("invalidParameter.msgParam.tooLong");
    const { title, text, content, photoURL, mediaId, fileName, fileType } = JSON.parse(msgParam);
    if ((text ?? content)?.length > 3800) refuse("text.wouldBeCut");
    const file = files.get(photoURL ?? mediaId);
    if (msgKey === "sampleMarkdown" && title && text) return far.show(chat, text);
    if (msgKey === "sampleText" && content) return far.show(chat, content, { text: content });
    if (msgKey === "sampleImageMsg" && file) return far.show(chat, "", { file });
    if (msgKey !== "sampleFile" || !file || !fileType) refuse("invalidParameter.msgParam.invalid");
    return far.show(chat, "", { file: { ...file, name: fileName } });
  }

  const routes = {
    "/v1.0/gateway/connections/open"({ clientId, clientSecret, subscriptions }) {
      signIn(clientId, clientSecret);
      if (!subscriptions.some((it) => it.type === "CALLBACK" && it.topic === TOPIC)) {
        refuse("invalidParameter.subscriptions");
      }
      tickets.add(`ticket-${++serial}`);
      return { endpoint: `ws://${far.host}/connect`, ticket: `ticket-${serial}` };
    },
    "/v1.0/oauth2/accessToken"({ appKey, appSecret }) {
      signIn(appKey, appSecret);
      token ||= `access-token-${++serial}`;
      return { accessToken: token, expireIn: 7200 };
    },
    "/v1.0/robot/oToMessages/batchSend"(params) {
      const user = Number(/^staff(\d+)$/.exec(params.userIds[0])?.[1]);
      if (!known.has(user)) return { processQueryKey: "none", invalidStaffIdList: params.userIds };
      return { processQueryKey: show(user, params), invalidStaffIdList: [] };
    },
    "/v1.0/robot/groupMessages/send"(params) {
      const group = Number(/^cid(\d+)==$/.exec(params.openConversationId)?.[1]);
      if (!known.has(group)) refuse("invalid.openConversationId");
      if (far.exceeds(group, 20)) refuse("send.too.fast");
      return { processQueryKey: show(group, params) };
    },
    "/v1.0/robot/emotion/reply"({ openMsgId, openConversationId, textEmotion }) {
      if (!openConversationId) refuse("miss.openConversationId");
      reactions.set(openMsgId, textEmotion.text);
    },
    "/v1.0/robot/messageFiles/download"({ downloadCode }) {
      if (!files.has(downloadCode)) refuse("invalidParameter.downloadCode", { blameless: true });
      return { downloadUrl: `http://${far.host}/files/${downloadCode}` };
    },
    async "/media/upload"({ media }) {
      if (media.size > 20 * 1024 * 1024) refuse("40006");
      return { errcode: 0, media_id: keep(Buffer.from(await media.arrayBuffer()), media.name) };
    },
  };

  const far = await startPushService(async (request, response) => {
    const { pathname: path, searchParams } = new URL(request.url, "http://dingtalk.test");
    if (path.startsWith("/files/")) return response.end(files.get(path.slice(7)).data);
    // A bot that is killed in the middle of a call has made no call.
    const bytes = await buffer(request).catch(() => undefined);
    if (!bytes) return;
    const body = new Response(bytes, {
      headers: { "content-type": request.headers["content-type"] },
    });
    const isUpload = path === "/media/upload";
    const params = isUpload ? Object.fromEntries(await body.formData()) : await body.json();
    const given = request.headers["x-acs-dingtalk-access-token"];
    const act = () => {
      if (isUpload && searchParams.get("access_token") !== token) return { errcode: 40014 };
      if (path.includes("/robot/")) {
        if (given !== token) refuse("InvalidAuthentication", { blameless: true });
        if (params.robotCode !== APP.id) refuse("invalidParameter.robotCode.invalid");
      }
      return routes[path](params);
    };
    const result = await far.handle(path, params, /send$/i.test(path), act, faultOf);
    if (!result) return response.destroy();
    const failed = result instanceof Refused;
    response.writeHead(failed ? result.status : 200, { "content-type": "application/json" });
    response.end(JSON.stringify(failed ? { code: result.code, message: result.message } : result));
  });

  far.sockets.on("connection", (socket, request) => {
    if (!tickets.delete(request.url.split("ticket=")[1])) return socket.terminate();
    socket.on("ping", () => far.isSilent(socket) || socket.pong());
    socket.on("message", (data) => {
      const { code, headers } = JSON.parse(String(data));
      if (code === 200) acknowledged.add(headers.messageId);
    });
    far.adopt(socket);
  });

  const frameOf = (type: string, topic: string, messageId: string, data: object) => ({
    specVersion: "1.0",
    type,
    headers: { topic, messageId, contentType: "application/json" },
    data: JSON.stringify(data),
  });

  /** Sends any message: `fields` are DingTalk's own. */
  function post(user: number, fields, { group, mention, at = Date.now() }: Where = {}): Said {
    const said = { id: `msg${++serial}==`, chat: group ?? user };
    known.add(said.chat);
    if (group && !mention) return said;
    const message = {
      msgId: said.id,
      createAt: at,
      conversationId: `cid${said.chat}==`,
      conversationType: group ? "2" : "1",
      isInAtList: group && true,
      senderId: `$:LWCP_v1:$${user}`,
      senderStaffId: `staff${user}`,
      senderNick: `User ${user}`,
      senderCorpId: "dingcorp",
      chatbotCorpId: "dingcorp",
      ...fields,
    };
    return far.publish(said, frameOf("CALLBACK", TOPIC, said.id, message));
  }

  const service = {
    ...far.user,
    name: "dingtalk",
    env(allowedUsers: number[]) {
      for (const user of allowedUsers) known.add(user);
      return {
        DINGTALK_CLIENT_ID: APP.id,
        DINGTALK_CLIENT_SECRET: APP.secret,
        DINGTALK_API_ROOT: `http://${far.host}`,
        DINGTALK_ALLOWED_USERS: allowedUsers.map((user) => `staff${user}`).join(","),
      };
    },
    say(user: number, text: string, where: Where = {}) {
      const id = where.replyTo?.id;
      const own = far.user.messages().find((it) => it.id === id);
      // The robot's own message has another id here than the one that sending gave.
      const repliedMsg = own
        ? { msgId: `quoted${++serial}==`, msgType: "interactiveCard" }
        : id && { msgId: id, msgType: "text", content: { text: words.get(id) } };
      const content = where.group ? ` ${text}` : text;
      const fields = { text: { content, repliedMsg }, originalProcessQueryKey: own?.id };
      const said = post(user, { msgtype: "text", ...fields }, where);
      words.set(said.id, text);
      return said;
    },
    sendVoice: (user: number, bytes: Uint8Array, recognition?: string) =>
      post(user, { msgtype: "audio", content: { downloadCode: keep(bytes), recognition } }),
    sendPhoto(user: number, bytes: Uint8Array, text?: string) {
      const picture = { downloadCode: keep(bytes) };
      if (!text) return post(user, { msgtype: "picture", content: picture });
      const richText = [{ text }, { type: "picture", ...picture }];
      return post(user, { msgtype: "richText", content: { richText } });
    },
    sendFile: (user: number, bytes: Uint8Array, fileName: string) =>
      post(user, { msgtype: "file", content: { downloadCode: keep(bytes), fileName } }),
    acknowledged: (said: Said) => acknowledged.has(said.id),
  } satisfies ChatService;

  return {
    ...service,
    post,
    reactionTo: (said: Said) => reactions.get(said.id),
    expireToken() {
      token = `access-token-${++serial}`;
    },
    /** Sends a frame of the protocol's own, such as `ping` or `disconnect`. */
    announce(topic: string) {
      far.push(frameOf("SYSTEM", topic, topic, {}));
      return { id: topic, chat: 0 };
    },
  };
}
