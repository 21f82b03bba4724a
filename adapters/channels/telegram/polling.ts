// Long polling. Telegram forgets an update once a poll names a higher offset, so the offset moves
// only past what the host has stored. No failure ends the loop; only the signal does.

import type { Update, UserFromGetMe } from "telegraf/types";
import type { ChannelHost, Health, Incoming } from "../../../core/ports/channel.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { reasonFrom } from "../../../core/ports/reason.ts";
import { backoff, reconnect } from "../reconnect.ts";
import { clip } from "../width.ts";
import { type Api, BotApiError } from "./api.ts";
import { createReader } from "./incoming.ts";
import type { Menu } from "./menu.ts";
import { because } from "./wording.ts";

export interface Patience {
  /** How long Telegram may hold a poll, in seconds. */
  holdSeconds: number;
  /** How much longer than that a connection may be silent before it counts as dead. */
  grace: number;
  /** Two pollers take turns to succeed, so a conflict is over only after this long without one. */
  conflictOver: number;
}

const PATIENCE: Patience = { holdSeconds: 25, grace: 10_000, conflictOver: 90_000 };
const HOUR = 3_600_000;
/** How long Telegram keeps an update that nobody has fetched. */
const RETENTION = 24 * HOUR;

export interface Polling {
  api: Api;
  menu: Menu;
  host: ChannelHost;
  log: Log;
  signal: AbortSignal;
  /** Called after each poll that Telegram has answered. */
  onHeard(): void;
  patience?: Patience;
}

export async function poll(polling: Polling): Promise<void> {
  const { api, menu, host, log, signal, patience = PATIENCE } = polling;
  const read = createReader(api.botId, menu);
  let health: Health | undefined;
  let username: string | undefined;
  let offset: number | undefined;
  let hasFailed = false;
  let conflictAt = Number.NEGATIVE_INFINITY;

  function report(next: Health): void {
    if (signal.aborted || JSON.stringify(next) === JSON.stringify(health)) return;
    health = next;
    host.report(next);
  }

  async function identify(): Promise<string | BotApiError> {
    const me = await api.call<UserFromGetMe>("getMe", {}, { signal });
    if (me instanceof BotApiError) return me;
    if (health?.state === "connecting") report({ state: "connected" });
    username = me.username;
    return username;
  }

  async function fetchUpdates(): Promise<Update[]> {
    // After a failure, a poll that returns at once shows sooner that all is well again.
    const timeout = hasFailed ? 0 : patience.holdSeconds;
    const updates = await api.call<Update[]>(
      "getUpdates",
      { offset, timeout, allowed_updates: ["message", "edited_message", "callback_query"] },
      { signal, timeout: timeout * 1000 + patience.grace },
    );
    if (updates instanceof BotApiError) throw updates;
    // All is confirmed, and after a quiet week Telegram may start again from a lower number.
    if (updates.length === 0) offset = undefined;
    return updates;
  }

  async function noteGap(): Promise<void> {
    const now = Date.now();
    const since = Number(host.remembered.get("heardAt") ?? 0);
    if (since > 0 && now - since > RETENTION) {
      const reason = because((say) => say.keepsOneDay);
      await host.receive({
        kind: "gap",
        key: `gap:${since}`,
        since,
        until: now - RETENTION,
        ...reason,
      });
    }
    if (Math.abs(now - since) > HOUR) host.remembered.set("heardAt", now);
  }

  async function store(updates: Update[]): Promise<void> {
    if (updates.length === 0) return;
    const name = username ?? (await identify());
    if (name instanceof BotApiError) throw name;
    const receipts: Promise<void>[] = [];
    const take = async (incoming: Incoming | undefined, update?: Update): Promise<void> => {
      // An edit is compared with what was stored before it.
      if (update && "edited_message" in update) await Promise.all([...receipts]);
      const { toast } = incoming ? await host.receive(incoming) : { toast: undefined };
      if (update && "callback_query" in update) answerTap(update.callback_query.id, toast);
    };
    for (const [index, it] of read(updates, name).entries())
      receipts.push(take(it, updates[index]));
    const outcomes = await Promise.allSettled(receipts);
    for (const [index, outcome] of outcomes.entries()) {
      if (outcome.status === "rejected") throw outcome.reason;
      offset = (updates[index]?.update_id ?? 0) + 1;
    }
  }

  /** The tap has counted whatever comes of this; one made during downtime is "too old" for it. */
  function answerTap(id: string, toast = ""): void {
    void api.call("answerCallbackQuery", { callback_query_id: id, text: clip(toast, 200) });
  }

  async function diagnose(error: unknown, failures: number): Promise<void> {
    if (!(error instanceof BotApiError)) {
      report({ state: "refused", ...because((say) => say.notStored(reasonOf(error))) });
    } else if (error.status === 409 && /webhook/i.test(error.description)) {
      log.warn("Removing the bot's Telegram webhook, which blocks polling.");
      const removed = await api.call("deleteWebhook", {}, { signal });
      if (removed instanceof BotApiError) await diagnose(removed, failures);
    } else if (!error.transient) {
      if (error.status === 409) conflictAt = performance.now();
      report({ state: "refused", ...reasonFrom(error) });
    } else if (failures > 1) {
      // One cut connection is everyday life for a long poll.
      report({ state: "offline", ...reasonFrom(error) });
    }
  }

  async function keepPolling(working: () => void): Promise<void> {
    while (!signal.aborted) {
      await store(await fetchUpdates());
      await noteGap();
      polling.onHeard();
      hasFailed = false;
      working();
      if (performance.now() - conflictAt > patience.conflictOver) report({ state: "connected" });
    }
  }

  report({ state: "connecting" });
  // Beside the first poll, not before it. If it fails, `store` asks again.
  queueMicrotask(identify);
  await reconnect(signal, {
    connect: (working) => keepPolling(working).catch((error: unknown) => error),
    async ended(error, failures) {
      hasFailed = true;
      log.debug("A Telegram poll failed.", { reason: reasonOf(error), failures });
      await diagnose(error, failures);
      const asked = error instanceof BotApiError ? error.parameters.retry_after : undefined;
      return asked ? asked * 1000 : backoff(failures);
    },
  });
}
