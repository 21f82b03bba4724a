// Hands each chat's messages to the host in order: after a connection is made, first what its
// history holds, then what arrives live. A cursor never moves past a message that is not stored.

import { setTimeout as sleep } from "node:timers/promises";
import { z } from "zod";
import type { ChannelHost } from "../../../core/ports/channel.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { type Reason, reasonFrom } from "../../../core/ports/reason.ts";
import { createLocks } from "../../../core/system/lock.ts";
import type { Api } from "./api.ts";
import { MOST_MESSAGES, readHistory } from "./history.ts";
import { isDirect, type Memory, type Place } from "./memory.ts";
import { addressOf, type FeishuMessage, MessageEvent, toIncoming } from "./message.ts";
import { FeishuError, isRefusal } from "./refusal.ts";
import type { Taps } from "./taps.ts";
import { because } from "./wording.ts";

const TapEvent = z.object({
  event_id: z.string(),
  operator: z.object({ open_id: z.string() }),
  action: z.object({ value: z.object({ data: z.string() }) }),
  context: z.object({ open_message_id: z.string(), open_chat_id: z.string() }),
});

/** Between tries at a history that cannot be read just now. After the last, it is a gap. */
const RETRY_PAUSES_MS = [1000, 5000, 30_000, 120_000];

export interface Inbox {
  onMessage(event: unknown): Promise<void>;
  onTap(event: unknown): Promise<object>;
  /** Fetches what every known chat may have missed. */
  catchUp(): void;
  /** Resolves when nothing is on its way to the host. */
  drained(): Promise<unknown>;
}

export function createInbox(parts: {
  api: Api;
  memory: Memory;
  taps: Taps;
  host: ChannelHost;
  log: Log;
  signal: AbortSignal;
}): Inbox {
  const { api, memory, taps, host, log, signal } = parts;
  const inTurn = createLocks();
  /** Chats that may have a hole after their cursors, each with the catch-up that will fill it. */
  const behind = new Map<string, symbol>();

  /** `@_all` is not among the mentions of the bot, so it addresses nobody. */
  async function take(given: FeishuMessage, direct: boolean): Promise<void> {
    signal.throwIfAborted();
    // A reply in a topic may name only its root. So does any quote, hence only a known thread counts.
    const message = { ...given, thread: given.thread ?? memory.threadFrom(given.chat, given.root) };
    const { person, chat, thread, time, mentions } = message;
    if (!person || message.type === "system") return;
    if (mentions.length > 0) memory.botId ??= (await api.bot()).open_id;
    const { botIds } = memory;
    if (!direct && !mentions.some(({ id }) => botIds.includes(id))) return;
    const isKnownPlace = memory.find(message) !== undefined;
    const at = addressOf(message, direct ? person : undefined);
    // Noted first, so that the history is read even if storing this message fails.
    const places: Place[] = [
      { chat, at: { ...at, thread: undefined }, cursor: time - 1, usedAt: time },
    ];
    if (thread) places.push({ chat, thread, at, cursor: time - 1, usedAt: time });
    const note = (facts: Partial<Place>): void => {
      for (const place of places) memory.use({ ...(memory.find(place) ?? place), ...facts });
    };
    note({ usedAt: time });
    const { stranger } = await host.receive(
      toIncoming(message, { from: memory.sender(person), direct, botIds, isKnownPlace }),
    );
    if (!stranger) note({ admitted: true });
  }

  function advance(where: Pick<Place, "chat" | "thread">, time: number): void {
    const place = memory.find(where);
    if (place && time > place.cursor) memory.use({ ...place, cursor: time });
  }

  async function reportGap(place: Place, until: number, reason: Reason): Promise<void> {
    const { at, cursor: since } = place;
    const key = `gap/${place.thread ?? place.chat}/${since}`;
    await host.receive({ kind: "gap", key, at, since, until, ...reason });
  }

  /** Reports what cannot be read. Rejects if a later try may do better. */
  async function missedIn(place: Place, isLastTry: boolean): Promise<FeishuMessage[]> {
    try {
      const { messages, complete } = await readHistory(api, place);
      if (place.warned) memory.use({ ...place, warned: undefined });
      const reason = because((say) => say.onlyNewest(MOST_MESSAGES));
      if (!complete) await reportGap(place, messages.at(-1)?.time ?? Date.now(), reason);
      return messages;
    } catch (error) {
      if (!isLastTry && (!(error instanceof FeishuError) || error.passing)) throw error;
      if (isRefusal(error, "outside_chat", "unthread")) {
        memory.forget(place);
      } else if (!isRefusal(error, "scope")) {
        await reportGap(place, Date.now(), reasonFrom(error));
      } else if (!place.thread && !place.warned) {
        // Many organisations withhold this scope on purpose, so it is said once for each chat.
        const scope = isDirect(place.at) ? "im:message" : "im:message.group_msg";
        await reportGap(
          place,
          Date.now(),
          because((say) => say.noHistory(scope)),
        );
        memory.use({ ...place, warned: true });
      }
      return [];
    }
  }

  async function fill(chat: string, isLastTry: boolean): Promise<void> {
    const places = memory.places.filter((place) => place.chat === chat);
    const missed = await Promise.all(places.map((place) => missedIn(place, isLastTry)));
    const unique = new Map(missed.flat().map((message) => [message.id, message]));
    const direct = places.some(({ at }) => isDirect(at));
    for (const message of [...unique.values()].sort((a, b) => a.time - b.time)) {
      await take(message, direct);
    }
    for (const [index, place] of places.entries()) advance(place, missed[index]?.[0]?.time ?? 0);
  }

  async function catchUp(chat: string, firstPauseMs?: number): Promise<void> {
    const mine = Symbol(chat);
    behind.set(chat, mine);
    const pauses = [firstPauseMs, ...RETRY_PAUSES_MS];
    for (const [attempt, pause] of pauses.entries()) {
      if (pause) await sleep(pause, undefined, { signal }).catch(() => {}); // Seen just below.
      if (signal.aborted || behind.get(chat) !== mine) return;
      try {
        return await inTurn(chat, async () => {
          await fill(chat, attempt === pauses.length - 1);
          if (behind.get(chat) === mine) behind.delete(chat);
        });
      } catch (error) {
        if (!signal.aborted)
          log.warn("Feishu's history was not read", { chat, reason: reasonOf(error) });
      }
    }
  }

  return {
    async onMessage(event) {
      const { message, direct } = MessageEvent.parse(event);
      const { chat } = message;
      // If the history takes over 3 seconds, Feishu sends this again, which does no harm.
      await inTurn(chat, async () => {
        try {
          await take(message, direct);
        } catch (error) {
          log.warn("A Feishu message was not stored", { chat, reason: reasonOf(error) });
          // Feishu's next try may be hours away.
          if (!behind.has(chat)) void catchUp(chat, RETRY_PAUSES_MS[0]);
          throw error;
        }
        if (behind.has(chat)) return;
        for (const place of [{ chat }, message]) advance(place, message.time);
      });
    },
    async onTap(event) {
      const { event_id, operator, action, context } = TapEvent.parse(event);
      const { toast } = await taps.during(context.open_message_id, () =>
        host.receive({
          kind: "tap",
          key: `tap/${event_id}`,
          from: memory.sender(operator.open_id),
          at: memory.addressOf(context.open_chat_id),
          messageId: context.open_message_id,
          data: action.value.data,
        }),
      );
      return toast ? { toast: { type: "info", content: toast } } : {};
    },
    catchUp() {
      for (const chat of new Set(memory.places.map((place) => place.chat))) void catchUp(chat);
    },
    drained: inTurn.settled,
  };
}
