// What the servers that push down a WebSocket share: one port for HTTP and WebSockets, a screen that
// renders Markdown as their apps do, and faults.
import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import type { AddressInfo } from "node:net";
import MarkdownIt from "markdown-it";
import { type WebSocket, WebSocketServer } from "ws";
import type { Fault, Said, ServiceCall, Shown } from "./chat-service.ts";

const ENTITIES: Record<string, string> = { amp: "&", lt: "<", gt: ">", quot: '"', "#39": "'" };

/** As in the apps, a tag is not shown and a single line break is a space. */
export function rendered(markdown: string): string {
  return new MarkdownIt({ html: true })
    .render(markdown)
    .replace(/<p>.*?<\/p>/gs, (paragraph) => paragraph.replaceAll("\n", " "))
    .replace(/<br> ?/g, "\n")
    .replace(/<[^>]*>/g, "")
    .replace(/&(amp|lt|gt|quot|#39);/g, (_, name) => ENTITIES[name] ?? "")
    .replaceAll("\u200b", "")
    .trim();
}

export class Refused extends Error {
  code: string | number;
  status: number;
  /** A correct bot meets it too. */
  blameless = false;
  constructor(code: string | number, words: string, more = {}) {
    super(words);
    this.code = code;
    this.status = 400;
    Object.assign(this, more);
  }
}

export async function startPushService(serve: RequestListener) {
  const server = createServer(serve).listen(0, "127.0.0.1");
  await once(server, "listening");
  // Pings are answered by hand, so that a connection can fall silent.
  const sockets = new WebSocketServer({ server, autoPong: false });
  const calls: ServiceCall[] = [];
  const violations: ServiceCall[] = [];
  const screen: (Shown & { raw: string })[] = [];
  const frames = new Map<Said, object>();
  const silenced = new WeakSet<WebSocket>();
  const writes = new Map<number, number[]>();
  let faults: Fault[] = [];
  let listening: WebSocket | undefined;
  let waiting: (() => void)[] = [];

  const push = (frame?: object) => {
    if (listening && !silenced.has(listening)) listening.send(JSON.stringify(frame));
  };

  return {
    host: `127.0.0.1:${(server.address() as AddressInfo).port}`,
    sockets,
    push,
    isSilent: (socket: WebSocket) => silenced.has(socket),
    listener: () => listening,
    adopt(socket: WebSocket) {
      listening = socket;
      socket.on("close", () => {
        if (listening === socket) listening = undefined;
      });
      for (const wake of waiting) wake();
      waiting = [];
    },
    publish(said: Said, frame: object) {
      frames.set(said, frame);
      push(frame);
      return said;
    },
    show(chat: number, raw: string, more = {}) {
      const id = `shown-${screen.length}`;
      const fixed = { buttons: [], silent: false, edits: 0, deleted: false };
      screen.push({ id, chat, raw, text: rendered(raw), ...fixed, ...more });
      return id;
    },
    change: (id: string, change: object) =>
      Object.assign(screen.find((it) => it.id === id) ?? {}, change),
    /** Counts a message, and says whether the chat has had more than `limit` in a minute. */
    exceeds(chat: number, limit: number) {
      const recent = (writes.get(chat) ?? []).filter((at) => Date.now() - at < 60_000);
      writes.set(chat, [...recent, Date.now()]);
      return recent.length >= limit;
    },
    /** Records a call. Gives its result, its refusal, or nothing if the answer is to be lost. */
    async handle(
      method: string,
      params: ServiceCall["params"],
      sending: boolean,
      act: () => unknown,
      refusalFor: (status: number) => Error,
    ) {
      const call: ServiceCall = { method, params, sending, at: Date.now(), status: 200 };
      calls.push(call);
      const fault = sending ? faults.shift() : undefined;
      try {
        if (fault && fault.status !== "lost") {
          throw Object.assign(refusalFor(fault.status), { blameless: true });
        }
        const result = (await act()) ?? {};
        if (fault) call.status = "lost";
        return fault ? undefined : result;
      } catch (thrown) {
        const error = thrown as Error & Partial<Refused>;
        Object.assign(call, { status: error.status ?? 500, description: error.message });
        if (!error.blameless) violations.push(call);
        return error instanceof Refused ? error : new Refused(-1, error.message, { status: 500 });
      }
    },

    user: {
      calls,
      violations,
      async ready() {
        if (!listening) await new Promise<void>((resolve) => waiting.push(resolve));
        // Lets the bot hear that it was accepted.
        await new Promise((resolve) => setTimeout(resolve, 20));
      },
      tap(): Said {
        throw new Error("This service has no buttons.");
      },
      redeliver: (said: Said) => push(frames.get(said)),
      messages: () => screen.map((shown) => ({ ...shown })),
      failNext(count: number, fault: Fault) {
        faults.push(...Array(count).fill(fault));
      },
      recover() {
        faults = [];
      },
      /** The connection stays open, and nothing more comes down it. */
      fallSilent() {
        if (listening) silenced.add(listening);
        listening = undefined;
      },
      dropConnections() {
        listening = undefined;
        for (const socket of sockets.clients) socket.terminate();
      },
      async close() {
        for (const socket of sockets.clients) socket.terminate();
        server.close().closeAllConnections();
        await once(server, "close");
      },
    },
  };
}
