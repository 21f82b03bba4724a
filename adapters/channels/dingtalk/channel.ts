// The DingTalk channel. Replies go through the robot API, not a message's own webhook, which expires
// before a long run ends. Buttons and edits would need card templates, so there are none.

import { extname } from "node:path";
import type { AttachedFile } from "../../../core/kernel/index.ts";
import type { Channel, Outgoing, Sent } from "../../../core/ports/channel.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { reasonIn, WordedError } from "../../../core/ports/reason.ts";
import { type Environment, readSettings } from "../../../core/ports/settings.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";
import type { Listener } from "../line.ts";
import { plainWords, portableMarkdown, splitPortable } from "../markdown/index.ts";
import { requireSdk } from "../optional-sdk.ts";
import { createPacer } from "../pacing.ts";
import { listen } from "../push.ts";
import { fetchAttachment } from "../request.ts";
import { MEGABYTE, readUpload } from "../upload.ts";
import { clip } from "../width.ts";
import { because as sharedReason } from "../wording.ts";
import { type Account, type Api, connect, DingTalkError } from "./api.ts";
import { GROUP, readMessage } from "./incoming.ts";
import { service, settings } from "./settings.ts";
import { DEAF_FOR, holdStream, type Sdk, type Stream } from "./stream.ts";
import { because, wording } from "./wording.ts";

/** A message's parameters may take 15,000 bytes. */
const TEXT_BYTES = 14_000;
/** Longer texts are reported to arrive cut short, with no error. */
const TEXT_LENGTH = 3800;
const UPLOAD_BYTES = 20 * MEGABYTE;
const RATE_PAUSE = 30_000;
const MARKS = { received: "👀", taken: "👌" };

interface Receipt {
  processQueryKey: string;
  invalidStaffIdList?: string[];
  filteredStaffIdList?: string[];
  flowControlledStaffIdList?: string[];
}

export function openDingTalk(environment: Environment, log: Log): Channel {
  const values = readSettings(settings, environment);
  const account: Account = {
    clientId: values.DINGTALK_CLIENT_ID ?? "",
    clientSecret: values.DINGTALK_CLIENT_SECRET ?? "",
    root: values.DINGTALK_API_ROOT,
    agentFor: (url) => proxyAgentFor(url, values.DINGTALK_PROXY, environment),
  };
  const sdk = requireSdk<Sdk>("dingtalk-stream");
  const api = connect(account);
  const pacer = createPacer({
    chat: (chat) =>
      chat.startsWith(GROUP) ? { every: 4000, burst: 5 } : { every: 1000, burst: 10 },
    overall: { every: 100, burst: 10 },
  });
  /** DingTalk's own id of each chat that has written, which a reaction needs. */
  const conversations = new Map<string, string>();
  let listener: Listener | undefined;

  const take: Stream["take"] = async (raw, line) => {
    const message = readMessage(raw);
    if (!message) return true;
    conversations.set(message.at.chat, raw.conversationId);
    return (await line.store(message)) !== undefined;
  };

  return {
    name: "dingtalk",
    buttons: false,
    language: "zh",
    uploadBytes: UPLOAD_BYTES,
    start(host) {
      listener = listen(
        service,
        host,
        (line) => holdStream({ sdk, api, account, log, take }, line),
        DEAF_FOR,
      );
    },
    stop: async () => listener?.stop(),
    directChat: (user) => ({ channel: "dingtalk", chat: user }),
    split: (message) => splitPortable(message, TEXT_BYTES, TEXT_LENGTH),

    async send({ chat }, part, { live }) {
      const bytes = part.file && (await readUpload(part.file, service, UPLOAD_BYTES));
      if (bytes && "ok" in bytes) return bytes;
      const refused = await pacer.turn(chat, live);
      if (refused) return refused;
      const result = await (part.file && bytes
        ? sendFile(api, chat, part.file, bytes)
        : sendWords(api, chat, part));
      if (!(result instanceof DingTalkError)) return { ok: true, id: result };
      if (result.tooFast) pacer.pause(chat, RATE_PAUSE);
      return failure(result);
    },

    async mark({ chat }, id, stage) {
      const openConversationId = conversations.get(chat);
      if (!openConversationId) return;
      const words = { emotionName: MARKS[stage], text: MARKS[stage] };
      const textEmotion = { ...words, emotionId: "2659900", backgroundId: "im_bg_1" };
      const reaction = { emotionType: 2, emotionName: MARKS[stage], textEmotion };
      const result = await api.robot("emotion/reply", {
        openConversationId,
        openMsgId: id,
        ...reaction,
      });
      if (result instanceof DingTalkError) log.debug("No reaction.", { reason: reasonOf(result) });
    },

    async download({ reference: downloadCode }) {
      const link = await api.robot<{ downloadUrl: string }>("messageFiles/download", {
        downloadCode,
      });
      if (link instanceof DingTalkError) {
        throw new WordedError(
          sharedReason((say, language) => say.sendAgain(reasonIn(link, language))),
        );
      }
      return (await fetchAttachment(link.downloadUrl, await account.agentFor(link.downloadUrl)))
        .body;
    },

    async check({ language = "en" } = {}) {
      const token = await api.token();
      return token instanceof DingTalkError
        ? [{ name: "DingTalk", state: "failed", detail: reasonIn(token, language) }]
        : [{ name: "DingTalk", state: "ok", detail: wording[language].accepted }];
    },
  };
}

function failure(refusal: DingTalkError): Sent {
  // A reply is worth keeping until the credentials or the permission have been mended.
  const retry = refusal.transient || refusal.status === 401 || refusal.status === 403;
  const lacksScope = /PermissionDenied/.test(refusal.code);
  const reason = because(
    (say, language) => reasonIn(refusal, language) + (lacksScope ? say.grant : ""),
  );
  return { ok: false, retry, ...reason, waitMs: refusal.tooFast ? RATE_PAUSE : undefined };
}

async function post(
  api: Api,
  chat: string,
  msgKey: string,
  param: object,
): Promise<string | DingTalkError> {
  const message = { msgKey, msgParam: JSON.stringify(param) };
  const openConversationId = chat.slice(GROUP.length);
  const receipt = await (chat.startsWith(GROUP)
    ? api.robot<Receipt>("groupMessages/send", { ...message, openConversationId })
    : api.robot<Receipt>("oToMessages/batchSend", { ...message, userIds: [chat] }));
  if (receipt instanceof DingTalkError) return receipt;
  // A recipient who was left out is named inside a success.
  if (receipt.flowControlledStaffIdList?.length)
    return new DingTalkError(429, "", (say) => say.tooMany);
  if (receipt.invalidStaffIdList?.length || receipt.filteredStaffIdList?.length) {
    return new DingTalkError(404, "", (say) => say.unknownUser(chat));
  }
  return receipt.processQueryKey;
}

async function sendWords(api: Api, chat: string, part: Outgoing): Promise<string | DingTalkError> {
  const content = plainWords(part);
  // The title is what the notification and the chat list show.
  const title = clip(content.replace(/\s+/g, " "), 60);
  const result = await post(api, chat, "sampleMarkdown", { title, text: portableMarkdown(part) });
  const disliked = result instanceof DingTalkError && result.status === 400 && !result.transient;
  return disliked ? post(api, chat, "sampleText", { content }) : result;
}

async function sendFile(
  api: Api,
  chat: string,
  { kind, name }: AttachedFile,
  bytes: Buffer,
): Promise<string | DingTalkError> {
  const picture = kind === "picture" && /\.(png|jpe?g|gif|bmp)$/i.test(name);
  const stored = await api.upload(picture ? "image" : "file", name, bytes);
  if (stored instanceof DingTalkError) return stored;
  if (picture) return post(api, chat, "sampleImageMsg", { photoURL: stored.media_id });
  const file = {
    mediaId: stored.media_id,
    fileName: name,
    fileType: extname(name).slice(1) || "file",
  };
  return post(api, chat, "sampleFile", file);
}
