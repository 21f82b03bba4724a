// The WeCom channel. Everything travels over one connection, and WeCom allows a robot only one, so
// nothing here opens a second while a gateway may be listening.

import { randomUUID } from "node:crypto";
import type { Agent } from "node:http";
import type { WSClient, WsFrame } from "@wecom/aibot-node-sdk";
import type { AttachedFile } from "../../../core/kernel/index.ts";
import type { Attachment, Channel, Sent } from "../../../core/ports/channel.ts";
import type { Log } from "../../../core/ports/log.ts";
import { reasonIn, WordedError } from "../../../core/ports/reason.ts";
import { type Environment, readSettings } from "../../../core/ports/settings.ts";
import { createLock } from "../../../core/system/lock.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";
import type { Trouble } from "../failure.ts";
import type { Line, Listener } from "../line.ts";
import { literal, plainWords, portableMarkdown, splitPortable } from "../markdown/index.ts";
import { requireSdk } from "../optional-sdk.ts";
import { createPacer } from "../pacing.ts";
import { listen } from "../push.ts";
import { MEGABYTE, readUpload } from "../upload.ts";
import { buttonCard, cardPart, noticeCard, readTap, taskOf } from "./card.ts";
import { DEAF_FOR, dial, type Sdk } from "./connection.ts";
import { createFiles } from "./files.ts";
import { GROUP, isUnnamed, readMessage } from "./incoming.ts";
import { RobotName } from "./mention.ts";
import { service, settings } from "./settings.ts";
import { because, wording } from "./wording.ts";

/** A message may take 20,480 bytes. */
const TEXT_BYTES = 20_000;
const UPLOAD_BYTES = 20 * MEGABYTE;
const PICTURE_BYTES = 10 * MEGABYTE;
const TOO_FAST = [45009, 846607];
const UNKNOWN_CHAT = 93006;
const REPLIES_ONLY = 600039;
const RATE_PAUSE = 30_000;
const SMALLEST_UPLOAD = 5;

type Work = (client: WSClient) => Promise<WsFrame>;
/** Gives a message's body, after uploading whatever it refers to. */
type Compose = (client: WSClient) => Promise<object>;

export async function openWeCom(environment: Environment, log: Log): Promise<Channel> {
  const values = readSettings(settings, environment);
  const agentFor = (url: string): Promise<Agent | undefined> =>
    proxyAgentFor(url, values.WECOM_PROXY, environment);
  const sdk = requireSdk<Sdk>("@wecom/aibot-node-sdk");
  const account = {
    botId: values.WECOM_BOT_ID ?? "",
    secret: values.WECOM_SECRET ?? "",
    wsUrl: values.WECOM_URL,
    agent: await agentFor(values.WECOM_URL),
  };
  const files = createFiles(sdk, agentFor);
  // 30 messages a minute in a chat, and 1,000 an hour.
  const pacer = createPacer({
    chat: () => ({ every: 3700, burst: 12 }),
    overall: { every: 50, burst: 20 },
  });
  /** The last frame from each chat, which can be replied to for a day. */
  const latest = new Map<string, Pick<WsFrame, "headers">>();
  const robotName = new RobotName();
  let listener: Listener | undefined;
  let open: WSClient | undefined;
  const lastCalls = createLock();

  async function hold(line: Line): Promise<Trouble> {
    const { client, ready, ended, close } = dial(sdk, account);
    line.signal.addEventListener("abort", close);
    client.on("message", ({ headers, body }) => {
      if (!body) return;
      const message = readMessage(body, files.keep, robotName);
      latest.set(message.at.chat, { headers });
      void line.store(message);
    });
    client.on("event.template_card_event", async (frame) => {
      const tap = frame.body && readTap(frame.body);
      const toast = tap && (await line.store(tap))?.toast;
      if (!tap || !toast) return;
      // Only for whoever tapped: in a group, the question may be someone else's to answer.
      await client
        .updateTemplateCard(frame, noticeCard(tap.messageId, toast), [tap.from.id])
        .catch((error) => log.debug("A tapped card keeps its buttons.", { code: error?.errcode }));
    });
    const refusal = await Promise.race([ready, ended]);
    if (!refusal) {
      open = client;
      line.connected();
    }
    const trouble = await ended;
    open = undefined;
    line.signal.removeEventListener("abort", close);
    return trouble;
  }

  async function callBriefly(work: Work): Promise<WsFrame> {
    const { client, ready, ended, close } = dial(sdk, account);
    const trouble = await Promise.race([ready, ended]);
    if (trouble) throw new WordedError(trouble);
    return work(client).finally(close);
  }

  function call(work: Work): Promise<WsFrame> {
    if (open) return work(open);
    if (listener) return Promise.reject(new WordedError(because((say) => say.down)));
    // After `stop`, each last word has a connection of its own, one at a time.
    return lastCalls(() => callBriefly(work));
  }

  async function post(client: WSClient, chat: string, body: object): Promise<WsFrame> {
    const group = chat.startsWith(GROUP);
    // Without `chat_type`, WeCom guesses whether an id is a group's or a user's.
    const typed = { ...body, chat_type: group ? 2 : 1 } as never;
    try {
      return await client.sendMessage(group ? chat.slice(GROUP.length) : chat, typed);
    } catch (error) {
      const asked = latest.get(chat);
      if ((error as WsFrame).errcode !== REPLIES_ONLY || !asked) throw error;
      return client.reply(asked, body);
    }
  }

  async function deliver(chat: string, compose: Compose, live?: boolean): Promise<Sent> {
    const refused = await pacer.turn(chat, live);
    if (refused) return refused;
    try {
      await call(async (client) => post(client, chat, await compose(client)));
      return { ok: true, id: randomUUID() };
    } catch (error) {
      // The SDK rejects with WeCom's answer, or with an Error if there was none.
      const { errcode = -1, errmsg = "" } = error as WsFrame;
      const waitMs = TOO_FAST.includes(errcode) ? RATE_PAUSE : undefined;
      if (waitMs) pacer.pause(chat, waitMs);
      const retry = errcode === -1 || waitMs !== undefined;
      const cause = errmsg && `${errcode}, ${errmsg.replace(/,? hint:.*/s, "")}`;
      const unasked = errcode === UNKNOWN_CHAT || errcode === REPLIES_ONLY;
      const reason = because(
        (say, language) =>
          say.notTaken(cause || reasonIn(error, language)) + (unasked ? say.writeFirst : ""),
      );
      return { ok: false, retry, waitMs, ...reason };
    }
  }

  async function named(attachment: Attachment): Promise<Attachment> {
    if (!isUnnamed(attachment)) return attachment;
    // If it fails here, `download` tries again and tells the sender.
    const file = await files.fetch(attachment.reference).catch(() => undefined);
    return { ...attachment, name: file?.name, bytes: file?.bytes.length };
  }

  return {
    name: "wecom",
    buttons: false,
    fewButtons: true,
    language: "zh",
    uploadBytes: UPLOAD_BYTES,
    start(host) {
      robotName.keepIn(host.remembered);
      listener = listen(service, host, hold, DEAF_FOR);
    },
    async stop() {
      await listener?.stop();
      listener = undefined;
    },
    directChat: (user) => ({ channel: "wecom", chat: user }),
    split: (message) => [...splitPortable(message, TEXT_BYTES), ...cardPart(message)],
    // WeCom has no menu. The names tell a command from the robot's own name.
    setMenu: async (entries) => robotName.knowCommands(entries),

    async send({ chat }, part, { key, live }) {
      if (part.buttons?.length) {
        const id = taskOf(key);
        const body = { msgtype: "template_card", template_card: buttonCard(part, id) };
        // The numbered options have arrived, so the message is whole without its card, and nothing
        // behind it waits for one.
        const sent = await deliver(chat, async () => body, true);
        if (!sent.ok) log.info("A WeCom message goes without its card.", { reason: sent.reason });
        return { ok: true, id };
      }
      if (part.file) {
        const bytes = await readUpload(part.file, service, UPLOAD_BYTES);
        if ("ok" in bytes) return bytes;
        if (bytes.length < SMALLEST_UPLOAD) {
          const { name } = part.file;
          return {
            ok: false,
            retry: false,
            ...because((say) => say.tooSmall(name, SMALLEST_UPLOAD)),
          };
        }
        return deliver(chat, fileBody(part.file, bytes), live);
      }
      const sent = await deliver(chat, wordsBody(portableMarkdown(part)), live);
      if (sent.ok || sent.retry) return sent;
      log.warn("WeCom refused a message; trying it plainly.", { reason: sent.reason });
      return deliver(chat, wordsBody(literal(plainWords(part))), live);
    },

    /** WeCom has no reactions, and a long run would otherwise show no sign of life. */
    async mark({ chat }, _id, stage) {
      await deliver(chat, wordsBody(stage === "received" ? "👀" : "👌"), true);
    },

    async expand(message) {
      const all = (list: Attachment[] = []): Promise<Attachment[]> => Promise.all(list.map(named));
      const { quoted } = message;
      return {
        ...message,
        attachments: await all(message.attachments),
        quoted: quoted && { ...quoted, attachments: await all(quoted.attachments) },
      };
    },

    download: async ({ reference }) => (await files.fetch(reference)).bytes,

    async check({ language = "en" } = {}) {
      const words = wording[language];
      if (open) return [{ name: "WeCom", state: "ok", detail: words.connected }];
      return [{ name: "WeCom", state: "warning", detail: words.notTried, fix: words.seeStatus }];
    },
  };
}

function wordsBody(content: string): Compose {
  return async () => ({ msgtype: "markdown", markdown: { content } });
}

function fileBody({ kind, name }: AttachedFile, bytes: Buffer): Compose {
  const picture =
    kind === "picture" && /\.(png|jpe?g)$/i.test(name) && bytes.length <= PICTURE_BYTES;
  const type = picture ? "image" : "file";
  return async (client) => {
    const { media_id } = await client.uploadMedia(bytes, { type, filename: name });
    return { msgtype: type, [type]: { media_id } };
  };
}
