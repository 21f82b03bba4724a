// The channels that are open, and how each is doing. What one receives before the gateway has
// started waits, unacknowledged, until there is someone to store it.
import type { Kernel } from "../../../core/kernel/index.ts";
import type { Channel, Health, Incoming, Received } from "../../../core/ports/channel.ts";
import type { Log } from "../../../core/ports/log.ts";

export type Receiver = (channel: Channel, incoming: Incoming) => Promise<Received>;

export interface Line {
  channel: Channel;
  /** The first is an owner. */
  allowedUsers: string[];
  health: Health;
}

export class Channels {
  readonly #kernel: Kernel;
  readonly #log: Log;
  readonly #lines = new Map<string, Line>();
  readonly #watchers: ((line: Line) => void)[] = [];
  #connect = (_receiver: Receiver): void => {};
  readonly #receiver = new Promise<Receiver>((resolve) => {
    this.#connect = resolve;
  });

  constructor(kernel: Kernel, log: Log) {
    this.#kernel = kernel;
    this.#log = log;
  }

  add(channel: Channel, allowedUsers: string[] = []): void {
    if (this.#lines.has(channel.name)) throw new Error(`Two channels are named ${channel.name}.`);
    const line: Line = { channel, allowedUsers, health: { state: "connecting" } };
    this.#lines.set(channel.name, line);
    channel.start({
      receive: async (incoming) => (await this.#receiver)(channel, incoming),
      remembered: this.#kernel.records(`channel ${channel.name}`),
      report: (health) => {
        const isNews = health.state !== line.health.state;
        line.health = health;
        if (!isNews) return;
        const level = "reason" in health ? "warn" : "info";
        this.#log[level]("A channel's state changed", { channel: channel.name, ...health });
        for (const watcher of this.#watchers) watcher(line);
      },
    });
  }

  answerWith(receiver: Receiver): void {
    this.#connect(receiver);
  }

  /** `watcher` hears each change of a channel's state. */
  watch(watcher: (line: Line) => void): void {
    this.#watchers.push(watcher);
  }

  get(name: string): Channel | undefined {
    return this.#lines.get(name)?.channel;
  }

  lines(): Line[] {
    return [...this.#lines.values()];
  }

  health(): Record<string, Health> {
    const listed = this.lines().filter(({ channel }) => !channel.hidden);
    return Object.fromEntries(listed.map(({ channel, health }) => [channel.name, health]));
  }

  /** Stops receiving. Sending still works. */
  async stop(): Promise<void> {
    await Promise.allSettled(this.lines().map(({ channel }) => channel.stop()));
  }
}
