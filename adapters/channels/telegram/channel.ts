// The Telegram channel, put together. Opening it makes no call, so it also opens while offline.

import type { UserFromGetMe } from "telegraf/types";
import type { Channel, CheckOptions } from "../../../core/ports/channel.ts";
import type { Check } from "../../../core/ports/check.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { type Environment, readSettings } from "../../../core/ports/settings.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";
import { type Api, BotApiError, connect } from "./api.ts";
import { download } from "./download.ts";
import { createMenu } from "./menu.ts";
import { followMigrations } from "./migration.ts";
import { type Patience, poll } from "./polling.ts";
import { createSender, isGroup, UPLOAD_BYTES } from "./sending.ts";
import { settings } from "./settings.ts";
import { wording } from "./wording.ts";

/** Both are on Telegram's fixed list of reactions. */
const REACTIONS = { received: "👀", taken: "👌" };

export async function openTelegram(
  environment: Environment,
  log: Log,
  patience?: Patience,
): Promise<Channel> {
  const values = readSettings(settings, environment);
  const proxy = await proxyAgentFor(values.TELEGRAM_API_ROOT, values.TELEGRAM_PROXY, environment);
  const root = values.TELEGRAM_API_ROOT;
  const { api, keepIn } = followMigrations(connect(values.TELEGRAM_BOT_TOKEN ?? "", root, proxy));
  const menu = createMenu();
  let running: { stop: AbortController; ended: Promise<void> } | undefined;
  /** A menu that Telegram has not taken yet, because it could not be reached. */
  let unpublished: object | undefined;

  async function attempt(method: string, payload: object): Promise<BotApiError | undefined> {
    const result = await api.call(method, payload);
    if (!(result instanceof BotApiError)) return undefined;
    log.debug(`Telegram refused ${method}.`, { reason: result.message });
    return result;
  }

  async function publishMenu(payload: object): Promise<void> {
    unpublished = undefined;
    const refusal = await attempt("setMyCommands", payload);
    if (refusal?.transient) unpublished ??= payload;
    else if (refusal) log.warn("Telegram refused the command menu.", { reason: refusal.message });
  }

  return {
    name: "telegram",
    buttons: true,
    uploadBytes: UPLOAD_BYTES,
    ...createSender(api, log),

    start(host) {
      const stop = new AbortController();
      menu.keepIn(host.remembered);
      keepIn(host.remembered);
      const onHeard = (): void => void (unpublished && publishMenu(unpublished));
      const ended = poll({ api, menu, host, log, patience, onHeard, signal: stop.signal }).catch(
        (error) => log.error("Telegram polling ended.", { reason: reasonOf(error) }),
      );
      running = { stop, ended };
    },

    async stop() {
      running?.stop.abort();
      await running?.ended;
    },

    directChat: (user) => ({ channel: "telegram", chat: user }),

    livePause(writes, to) {
      const pause = Math.min(1000 + Math.max(0, writes - 10) * 100, 5000);
      return isGroup(to.chat) ? pause + 4000 : pause;
    },

    async remove(to, id) {
      await attempt("deleteMessage", { chat_id: to.chat, message_id: Number(id) });
    },

    async mark(at, id, stage) {
      const reaction = [{ type: "emoji", emoji: REACTIONS[stage] }];
      const target = { chat_id: at.chat, message_id: Number(id) };
      const refusal = await attempt("setMessageReaction", { ...target, reaction });
      if (refusal?.status !== 400) return;
      // A group can forbid reactions.
      const place = { chat_id: at.chat, message_thread_id: at.thread };
      await attempt("sendChatAction", { ...place, action: "typing" });
    },

    download: (attachment) => download(api, root, attachment),
    setMenu: (entries) => publishMenu({ commands: menu.set(entries) }),
    check: (options) => check(api, options),
  };
}

/** Never polls: that would take messages from a running gateway. */
async function check(api: Api, { language = "en" }: CheckOptions = {}): Promise<Check[]> {
  const words = wording[language];
  const name = "Telegram";
  const me = await api.call<UserFromGetMe>("getMe");
  if (me instanceof BotApiError) return [{ name, state: "failed", detail: reasonIn(me, language) }];
  const privacy = me.can_read_all_group_messages ? "" : words.privacy;
  const bot: Check = { name, state: "ok", detail: words.signedIn(me.username) + privacy };
  const webhook = await api.call<{ url?: string }>("getWebhookInfo");
  if (webhook instanceof BotApiError || !webhook.url) return [bot];
  const { webhook: detail, secondBot: fix } = words;
  return [bot, { name: "Telegram webhook", state: "warning", detail, fix }];
}
