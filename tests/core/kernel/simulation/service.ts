// A chat service that is late, refuses, loses receipts and delivers again. It knows a resent message
// by its key, as Feishu does, and counts its messages, as Telegram does.
import type {
  Channel,
  ChannelHost,
  Incoming,
  Outgoing,
  Sent,
} from "../../../../core/ports/channel.ts";
import type { Ground } from "./ground.ts";

export interface OnScreen extends Outgoing {
  id: string;
  /** What it was first sent with. */
  key?: string;
  chat: string;
  isLive: boolean;
}

export class Service {
  /** By id. */
  readonly screen = new Map<string, OnScreen>();
  readonly unacknowledged: Incoming[] = [];
  readonly acknowledged: Incoming[] = [];
  readonly #ground: Ground;
  #host: ChannelHost | undefined;
  #underWay = new Set<string>();
  /** Of the messages on screen, by the key that each was sent with. */
  readonly #ids = new Map<string, string>();
  #count = 0;

  constructor(ground: Ground) {
    this.#ground = ground;
  }

  nextId(): string {
    return String(++this.#count);
  }

  /** Chats overtake one another, and each keeps its own order. */
  deliver(): void {
    const { chat } = this.#ground.pick(this.unacknowledged)?.at ?? {};
    const update = this.unacknowledged.find(({ at }) => at.chat === chat);
    if (!update || this.#underWay.has(chat)) return;
    this.#underWay.add(chat);
    const { disk } = this.#ground;
    const acknowledge = () => {
      if (disk.isCut || this.#ground.mishap(0.05)) return;
      this.acknowledged.push(...this.unacknowledged.splice(this.unacknowledged.indexOf(update), 1));
      const stored = disk.sql("SELECT 1 FROM events WHERE key = ?").get(update.key);
      this.#ground.require(
        stored || update.kind === "tap",
        `${update.key} is acknowledged, not stored`,
      );
    };
    this.#host
      ?.receive(update)
      .then(acknowledge, () => this.#ground.require(disk.isFull, `${update.key} was refused`))
      .finally(() => this.#underWay.delete(chat));
  }

  connect(): Channel {
    return {
      name: "chat",
      buttons: true,
      uploadBytes: 0,
      start: (host) => {
        [this.#host, this.#underWay] = [host, new Set()];
        host.report({ state: "connected" });
      },
      stop: async () => {},
      directChat: (user) => ({ channel: "chat", chat: user }),
      split: (message) => [message],
      send: ({ chat }, part, { key, live = false }) =>
        this.#call(() => {
          const id = this.#ids.get(key) ?? this.nextId();
          this.#ids.set(key, id);
          if (!this.screen.has(id)) this.screen.set(id, { ...part, id, key, chat, isLive: live });
          return id;
        }),
      edit: ({ chat }, id, part, { live = false } = {}) =>
        this.#call(() => {
          const { key } = this.screen.get(id) ?? {};
          this.screen.set(id, { ...part, id, key, chat, isLive: live });
          return id;
        }),
      remove: async (_to, id) => {
        await this.#ground.delay();
        this.screen.delete(id);
      },
    };
  }

  async #call(apply: () => string): Promise<Sent> {
    const { delay, mishap, pick } = this.#ground;
    await delay();
    if (mishap(0.06))
      return { ok: false, retry: true, reason: "busy", waitMs: pick([undefined, 3000]) };
    const id = apply();
    await delay();
    return mishap(0.03) ? { ok: false, retry: true, reason: "reset" } : { ok: true, id };
  }
}
