// Sending and editing. A call is repeated here only after Telegram has refused it, in a humbler form;
// when the outcome is unknown, the outbox decides, because Telegram has no idempotency key.

import type { Channel, Outgoing, Sent } from "../../../core/ports/channel.ts";
import type { Log } from "../../../core/ports/log.ts";
import { reasonFrom } from "../../../core/ports/reason.ts";
import { createPacer } from "../pacing.ts";
import { MEGABYTE, readUpload } from "../upload.ts";
import { because } from "../wording.ts";
import { type Api, BotApiError } from "./api.ts";
import { service } from "./settings.ts";

export const UPLOAD_BYTES = 50 * MEGABYTE;
const PHOTO_BYTES = 10 * MEGABYTE;
const NO_PREVIEW = { is_disabled: true };
const BAD_FORMATTING = /parse|entit|url|too.long|empty/i;
const UPLOADS = { photo: "sendPhoto", voice: "sendVoice", document: "sendDocument" };

export function isGroup(chat: string): boolean {
  return chat.startsWith("-");
}

/** One way to deliver a part. */
interface Attempt {
  chat: string;
  thread?: string;
  plain?: boolean;
  as?: keyof typeof UPLOADS;
}

/** What to try after a refusal, if anything. Each answer gives up something, so the tries end. */
function humbler(attempt: Attempt, refusal: BotApiError): Attempt | undefined {
  if (refusal.status !== 400) return undefined;
  const { description } = refusal;
  if (attempt.thread && /thread|topic/i.test(description)) return { ...attempt, thread: undefined };
  if (!attempt.plain && BAD_FORMATTING.test(description)) return { ...attempt, plain: true };
  // A tall screenshot is no valid photo, and a person may forbid voice messages.
  if (attempt.as && attempt.as !== "document") return { ...attempt, as: "document" };
  return undefined;
}

let loaded: Promise<typeof import("./layout.ts")> | undefined;

/** It brings the Markdown parser, for which the first poll should not wait. */
function layout(): Promise<typeof import("./layout.ts")> {
  loaded ??= import("./layout.ts");
  return loaded;
}

/** A part's text and buttons, as fields of a call. */
type Fields = (field: "text" | "caption", plain?: boolean) => object;

async function fieldsOf(part: Outgoing): Promise<Fields> {
  const { htmlOf, keyboardOf, plainOf } = await layout();
  return (field, plain) => ({
    reply_markup: keyboardOf(part),
    ...(plain ? { [field]: plainOf(part) } : { [field]: htmlOf(part), parse_mode: "HTML" }),
  });
}

type Sender = Required<Pick<Channel, "split" | "send" | "edit">>;

export function createSender(api: Api, log: Log): Sender {
  const pacer = createPacer({
    chat: (chat) => (isGroup(chat) ? { every: 4000, burst: 5 } : { every: 1000, burst: 20 }),
    overall: { every: 34, burst: 30 },
  });

  async function deliver(
    attempt: Attempt,
    call: (attempt: Attempt) => Promise<{ message_id: number } | BotApiError>,
  ): Promise<Sent> {
    const result = await call(attempt);
    if (!(result instanceof BotApiError)) return { ok: true, id: String(result.message_id) };
    const next = humbler(attempt, result);
    if (next) {
      log.warn("Telegram refused a message; trying it another way.", { reason: result.message });
      return deliver(next, call);
    }
    const waitMs = result.status === 429 ? (result.parameters.retry_after ?? 5) * 1000 : undefined;
    if (waitMs) pacer.pause(attempt.chat, waitMs);
    // A reply is worth keeping until the token has been mended.
    return {
      ok: false,
      retry: result.transient || result.badToken,
      ...reasonFrom(result),
      waitMs,
    };
  }

  return {
    split: async (message) => (await layout()).split(message),

    async send(to, part, { replyTo, silent, live }) {
      const words = await fieldsOf(part);
      const { file } = part;
      const source = file && (await readUpload(file, service, UPLOAD_BYTES));
      if (source && "ok" in source) return source;
      const refused = await pacer.turn(to.chat, live);
      if (refused) return refused;
      const reply = Number(replyTo)
        ? { message_id: Number(replyTo), allow_sending_without_reply: true }
        : undefined;
      let as: Attempt["as"] = file && (file.kind === "voice" ? "voice" : "document");
      if (file?.kind === "picture" && source && source.length <= PHOTO_BYTES) as = "photo";

      return deliver({ chat: to.chat, thread: to.thread, as }, ({ chat, thread, plain, as }) => {
        const common = {
          chat_id: chat,
          message_thread_id: thread ? Number(thread) : undefined,
          disable_notification: silent || undefined,
          reply_parameters: reply,
        };
        if (!as || !file || !source) {
          const text = { ...words("text", plain), link_preview_options: NO_PREVIEW };
          return api.call("sendMessage", { ...common, ...text });
        }
        // Servers disagree on how these characters are escaped in a part's header.
        const upload = new File([source], file.name.replace(/["\\\p{Cc}]/gu, "_"));
        const caption = words("caption", plain);
        return api.upload(UPLOADS[as], { ...common, ...caption, [as]: upload });
      });
    },

    async edit(to, id, part, options) {
      if (part.file) return { ok: false, retry: false, ...because((say) => say.editWithFile) };
      const words = await fieldsOf(part);
      const refused = await pacer.turn(to.chat, options?.live);
      if (refused) return refused;
      const same = { message_id: Number(id) };
      return deliver({ chat: to.chat }, async ({ chat, plain }) => {
        const common = { ...same, chat_id: chat };
        const text = { ...words("text", plain), link_preview_options: NO_PREVIEW };
        let result = await api.call("editMessageText", { ...common, ...text });
        if (result instanceof BotApiError && /no text in the message/.test(result.description)) {
          const caption = words("caption", plain);
          result = await api.call("editMessageCaption", { ...common, ...caption });
        }
        return result instanceof BotApiError && !/not modified/.test(result.description)
          ? result
          : same;
      });
    },
  };
}
