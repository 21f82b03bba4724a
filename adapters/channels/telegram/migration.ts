// A group that becomes a supergroup gets a new id for good. Spotter goes on knowing it by the first
// one, so that its conversation, rules and buttons stay; ids are changed here, on the way in and out.
import type { Update } from "telegraf/types";
import type { ChannelHost } from "../../../core/ports/channel.ts";
import { type Api, BotApiError } from "./api.ts";
import type { AnyMessage } from "./content.ts";

/** A supergroup numbers its messages anew. This is added to keep them apart from the old group's. */
const SHIFT = 2 ** 32;

interface Payload {
  chat_id?: string;
  message_id?: number;
  reply_parameters?: { message_id: number };
}

export interface Migrations {
  api: Api;
  keepIn(remembered: ChannelHost["remembered"]): void;
}

export function followMigrations(api: Api): Migrations {
  /** Each new id, by the old one. */
  const moved = new Map<number, number>();
  let store: ChannelHost["remembered"] | undefined;
  let isSaved = true;

  function learn(from: number, to: number): void {
    if (moved.get(from) !== to) isSaved = false;
    moved.set(from, to);
  }

  function restore(message: AnyMessage | undefined): void {
    if (!message) return;
    const { chat, migrate_to_chat_id: to, migrate_from_chat_id: from } = message;
    if (to || from) learn(from ?? chat.id, to ?? chat.id);
    const first = [...moved].find(([, id]) => id === chat?.id)?.[0];
    if (first === undefined) return;
    chat.id = first;
    message.message_id += SHIFT;
    if (message.reply_to_message) message.reply_to_message.message_id += SHIFT;
  }

  async function exchange<Result>(
    payload: Payload,
    call: (payload: object) => Promise<Result | BotApiError>,
  ): Promise<Result | BotApiError> {
    const { chat_id: chat, message_id: id, reply_parameters: reply } = payload;
    const to = moved.get(Number(chat));
    if (to === undefined) {
      const result = await call(payload);
      const next = result instanceof BotApiError && result.parameters.migrate_to_chat_id;
      if (!next || !chat) return result;
      learn(Number(chat), next);
      return exchange(payload, call);
    }
    if (id !== undefined && id < SHIFT)
      return new BotApiError(400, "that message is in the old group");
    const isThere = reply && reply.message_id > SHIFT;
    const result = await call({
      ...payload,
      chat_id: String(to),
      message_id: id && id - SHIFT,
      reply_parameters: isThere ? { ...reply, message_id: reply.message_id - SHIFT } : undefined,
    });
    if (typeof result === "object" && !(result instanceof BotApiError))
      restore(result as unknown as AnyMessage);
    return result;
  }

  function restoreUpdates(updates: Update[]): void {
    type Holder = Record<"message" | "edited_message", AnyMessage | undefined>;
    for (const update of updates as unknown as (Holder & { callback_query?: Holder })[]) {
      restore(update.message ?? update.edited_message ?? update.callback_query?.message);
    }
    // If this fails, so does the poll, and the updates come again.
    if (!isSaved) store?.set("moved", [...moved]);
    isSaved = true;
  }

  return {
    api: {
      ...api,
      async call<Result>(...[method, payload = {}, options]: Parameters<Api["call"]>) {
        const result = await exchange(payload, (it) => api.call<Result>(method, it, options));
        if (method === "getUpdates" && Array.isArray(result)) restoreUpdates(result);
        return result;
      },
      upload: (method, fields) => exchange(fields, (it) => api.upload(method, it)),
    },
    keepIn(remembered) {
      store = remembered;
      const known = (remembered.get("moved") ?? []) as [number, number][];
      for (const [from, to] of known) moved.set(from, to);
    },
  };
}
