// Puts the channel together. A direct chat's address is the person's open id, and a group's is
// Feishu's id of the chat. An idle channel makes no API call.

import type { Channel, MenuEntry } from "../../../core/ports/channel.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { createLock } from "../../../core/system/lock.ts";
import { proxyAgentFor } from "../../host/proxy/index.ts";
import { noteConnection, notePulse, PULSE_MS } from "./absence.ts";
import { type App, createApi, TRANSFER_TIMEOUT_MS } from "./api.ts";
import { split } from "./card.ts";
import { checkApp } from "./check.ts";
import { type Listener, stayConnected } from "./connection.ts";
import { expand } from "./expand.ts";
import { createInbox } from "./inbox.ts";
import { Memory } from "./memory.ts";
import { publishMenu } from "./menu.ts";
import { createNaming } from "./names.ts";
import { isRefusal } from "./refusal.ts";
import { MESSAGE_EVENT, TAP_CALLBACK } from "./requirements.ts";
import { createSending } from "./sending.ts";
import { transcribe } from "./speech.ts";
import { Taps } from "./taps.ts";
import { UPLOAD_BYTES } from "./upload.ts";

const REACTIONS = { received: "Get", taken: "OnIt" };

/** 1.5 s, growing by half each time to two minutes: an hour's run costs about 40 calls. */
function livePause(writes: number): number {
  return Math.min(120_000, Math.round(1000 * 1.5 ** Math.max(1, writes)));
}

export async function openFeishu(app: App, environment: Environment, log: Log): Promise<Channel> {
  const agentFor: Listener["agentFor"] = (url) => proxyAgentFor(url, app.proxy, environment);
  const memory = new Memory(app.id, log);
  const api = createApi(app, await agentFor(app.origin), () => memory.countCalls(1));
  const named = createNaming(api, memory);
  const taps = new Taps();
  let stopReceiving: (() => Promise<unknown>) | undefined;
  /** A menu that Feishu has not taken yet. It is offered again at the next connection. */
  let unpublished: MenuEntry[] | undefined;
  const publishing = createLock();

  async function publishLatestMenu(): Promise<void> {
    const entries = unpublished;
    unpublished = undefined;
    if (!entries) return;
    await publishMenu(api, memory, entries).catch((error) => {
      if (isRefusal(error, "wait", "setup")) unpublished ??= entries;
      log.info("Feishu's command menu was not set", { reason: reasonOf(error) });
    });
  }

  function setMenu(entries = unpublished): Promise<void> {
    unpublished = entries;
    return publishing(publishLatestMenu);
  }

  return {
    name: "feishu",
    buttons: true,
    language: /lark/i.test(new URL(app.origin).hostname) ? "en" : "zh",
    uploadBytes: UPLOAD_BYTES,
    start(host) {
      memory.attach(host.remembered);
      const stopping = new AbortController();
      const { signal } = stopping;
      const inbox = createInbox({ api, memory, taps, host, log, signal });
      let isConnected = false;
      const pulse = setInterval(() => isConnected && notePulse(memory), PULSE_MS).unref();
      const listener: Listener = {
        app,
        api,
        log,
        agentFor,
        handlers: { [MESSAGE_EVENT]: inbox.onMessage, [TAP_CALLBACK]: inbox.onTap },
        onConnected() {
          noteConnection(memory, host).catch((error) =>
            log.warn("An absence from Feishu was not reported", { reason: reasonOf(error) }),
          );
          inbox.catchUp();
          void setMenu();
        },
        report(health) {
          isConnected = health.state === "connected";
          host.report(health);
        },
      };
      void stayConnected(listener, signal);
      stopReceiving = () => {
        clearInterval(pulse);
        stopping.abort();
        return inbox.drained();
      };
    },
    async stop() {
      await stopReceiving?.();
      memory.save();
    },
    directChat: (user) => ({ channel: "feishu", chat: user }),
    split,
    ...createSending(api, memory, taps, app.liveCalls),
    livePause,
    async mark(_at, id, stage) {
      const body = { reaction_type: { emoji_type: REACTIONS[stage] } };
      await api
        .call(`POST im/v1/messages/${id}/reactions`, { body })
        .catch((error) => log.debug("No reaction was added", { reason: reasonOf(error) }));
    },
    async expand(message) {
      const [whole, from] = await Promise.all([expand(api, message), named(message.from.id)]);
      return { ...whole, from };
    },
    download({ kind, reference }) {
      const [message, key] = reference.split("/").map(encodeURIComponent);
      return api.download(`GET im/v1/messages/${message}/resources/${key}`, {
        query: { type: kind === "picture" ? "image" : "file" },
        timeoutMs: TRANSFER_TIMEOUT_MS,
      });
    },
    transcribe: (pcm) => transcribe(api, pcm),
    setMenu,
    check: (options) => checkApp(api, app, options),
  };
}
