// Writes and edits messages. Each form that Feishu refuses gives way to a plainer one, and every
// try carries the same uuid, so a part arrives once however often it is sent within an hour.

import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "../../../core/kernel/index.ts";
import type { Channel, Outgoing, SendOptions, Sent } from "../../../core/ports/channel.ts";
import { reasonFrom } from "../../../core/ports/reason.ts";
import { createPacer } from "../pacing.ts";
import { shared } from "../wording.ts";
import type { Api } from "./api.ts";
import { plainCard, plainMessage, richCard } from "./card.ts";
import { masked } from "./mask.ts";
import { isDirect, type Memory } from "./memory.ts";
import { FeishuError, isRefusal } from "./refusal.ts";
import { CARD_LOCK_MS, type Taps } from "./taps.ts";
import { type Payload, upload } from "./upload.ts";
import { because } from "./wording.ts";

type Form = (part: Outgoing) => Payload;

const CARDS: Form[] = [
  (part) => ({ msg_type: "interactive", content: richCard(part) }),
  (part) => ({ msg_type: "interactive", content: plainCard(part) }),
];
const TEXT: Form = (part) => ({ msg_type: "text", content: plainMessage(part) });

/** Within five a second for a chat, and 1,000 a minute for the app. */
const LIMITS = { chat: () => ({ every: 400, burst: 3 }), overall: { every: 65, burst: 30 } };

interface Created {
  message_id: string;
  chat_id?: string;
  create_time?: string;
}

async function inSomeForm(
  part: Outgoing,
  [form = TEXT, ...plainer]: Form[],
  write: (payload: Payload) => Promise<string>,
): Promise<string> {
  try {
    return await write(form(part));
  } catch (error) {
    if (isRefusal(error, "plain") && plainer.length > 0) return inSomeForm(part, plainer, write);
    const tamer = isRefusal(error, "mask") && masked(part);
    if (tamer) return inSomeForm(tamer, [form, ...plainer], write);
    throw error;
  }
}

export function createSending(
  api: Api,
  memory: Memory,
  taps: Taps,
  liveCalls: number,
): Required<Pick<Channel, "send" | "edit">> {
  const pacer = createPacer(LIMITS);

  async function paced(
    to: Address,
    live: boolean | undefined,
    write: () => Promise<string>,
  ): Promise<Sent> {
    if (live && memory.calls >= liveCalls) {
      return { ok: false, retry: false, ...because((say) => say.noProgress(liveCalls)) };
    }
    const refused = await pacer.turn(to.chat, live);
    if (refused) return refused;
    try {
      return { ok: true, id: await write() };
    } catch (error) {
      if (!(error instanceof FeishuError)) return { ok: false, retry: false, ...reasonFrom(error) };
      const { passing: retry, waitMs } = error;
      if (waitMs) pacer.pause(to.chat, waitMs);
      return { ok: false, retry, ...reasonFrom(error), ...(waitMs ? { waitMs } : {}) };
    }
  }

  /** As a reply if it can be, else in the thread, else in the chat. */
  async function create(to: Address, payload: Payload, options: SendOptions): Promise<Created> {
    const body = { ...payload, uuid: options.key };
    for (const parent of new Set([options.replyTo, to.thread])) {
      if (!parent) continue;
      try {
        return await api.call<Created>(`POST im/v1/messages/${parent}/reply`, {
          body: { ...body, reply_in_thread: Boolean(to.thread) },
        });
      } catch (error) {
        if (!isRefusal(error, "unthread", "none")) throw error;
      }
    }
    return api.call<Created>("POST im/v1/messages", {
      query: { receive_id_type: isDirect(to) ? "open_id" : "chat_id" },
      body: { ...body, receive_id: to.chat },
    });
  }

  return {
    send: (to, part, options) =>
      paced(to, options.live, async () => {
        async function write(payload: Payload): Promise<string> {
          const { message_id, chat_id, create_time } = await create(to, payload, options);
          if (isDirect(to) && chat_id)
            memory.wroteTo(to.chat, chat_id, Number(create_time) || Date.now());
          return message_id;
        }
        if (part.file) return write(await upload(api, part.file));
        // A text message cannot be edited into a card, so progress is never one.
        return inSomeForm(part, options.live ? CARDS : [...CARDS, TEXT], write);
      }),
    async edit(to, id, part, options) {
      if (part.file)
        return {
          ok: false,
          retry: false,
          ...because((_, language) => shared[language].editWithFile),
        };
      await taps.unlocked(id);
      return paced(to, options?.live, () =>
        inSomeForm(part, CARDS, async ({ content }) => {
          const patch = (): Promise<unknown> =>
            api.call(`PATCH im/v1/messages/${id}`, { body: { content } });
          await patch().catch((error) => {
            if (!isRefusal(error, "locked")) throw error;
            return sleep(CARD_LOCK_MS).then(patch);
          });
          return id;
        }),
      );
    },
  };
}
