// One started channel between a stand-in for the gateway and a stand-in for its service.
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import type { Address } from "../../core/kernel/index.ts";
import type {
  Channel,
  ChannelPlugin,
  Health,
  Incoming,
  IncomingMessage,
  Outgoing,
} from "../../core/ports/channel.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Environment } from "../../core/ports/settings.ts";

/** A user's message, by the id that the channel will give it. */
export interface Said {
  id: string;
}

/** A message of the bot's as the user sees it, without markup. */
export interface Shown {
  /** The user's or the group's number. */
  chat: number;
  text: string;
  topic?: number;
  buttons?: { label: string }[];
  file?: { name: string; data: Uint8Array };
  deleted?: boolean;
}

/** The service and its users, who are numbers. Leave out what it cannot do: those checks skip. */
export interface FarEnd {
  /** The settings that point the channel here, and admit these users. */
  env(allowedUsers: number[]): Environment;
  /** Resolves once the channel is listening. */
  ready(): Promise<void>;
  /** Oldest first. */
  messages(): Shown[];
  close(): Promise<void>;
  say?(
    user: number,
    text: string,
    where?: { group?: number; mention?: boolean; topic?: number; replyTo?: Said },
  ): Said;
  sendFile?(user: number, bytes: Uint8Array, name: string): Said;
  sendPhoto?(user: number, bytes: Uint8Array, caption: string): Said;
  sendVoice?(user: number, bytes: Uint8Array): Said;
  tap?(user: number, message: Shown, label: string): unknown;
  redeliver?(said: Said): void;
  acknowledged?(said: Said): boolean;
  /** The next sends fail: 500 an outage, 429 a rate limit, 400 refused formatting. */
  failNext?(count: number, fault: { status: number; retryAfter?: number }): void;
  dropConnections?(): void;
  /** Calls that the real service would refuse. */
  violations?: unknown[];
}

type Ability = "groups" | "topics" | "quotes";

export interface ChannelSubject {
  plugin: ChannelPlugin;
  /** A fresh far end for each check. */
  startFarEnd(): Promise<FarEnd>;
  lacks?: Ability[];
}

export interface Trial {
  plugin: ChannelPlugin;
  environment: Environment;
  channel: Channel;
  far: FarEnd;
  log: Log;
  /** The first user's direct chat. */
  home: Address;
  stored: Incoming[];
  health: Health[];
  remembered: Map<string, unknown>;
  /** All else that the channel has put into words, such as its log. */
  said: string[];
  has(ability: Ability): boolean;
  heard(): IncomingMessage[];
  /** Waits until the message is stored. */
  hear(said: Said): Promise<IncomingMessage>;
  /** Splits and sends, as the outbox does. Gives the parts' ids. */
  deliver(message: Outgoing, to?: Address, replyTo?: string): Promise<string[]>;
  /** All the text that is on screen. */
  screen(): string;
  holdStorage(): { waiting: number; release(): void };
  breakStorage(): { refused: number; mend(): void };
  assertNoSecret(): void;
  close(): Promise<void>;
}

export async function until<T>(what: string, probe: () => T): Promise<NonNullable<T>> {
  for (const deadline = Date.now() + 45_000; Date.now() < deadline; await sleep(5)) {
    const outcome = probe();
    if (outcome) return outcome;
  }
  assert.fail(`Waited in vain for ${what}.`);
}

export async function openTrial(subject: ChannelSubject, users: number[]): Promise<Trial> {
  const { plugin } = subject;
  const far = await subject.startFarEnd();
  const environment = far.env(users);
  const stored: Incoming[] = [];
  const health: Health[] = [];
  const said: string[] = [];
  const remembered = new Map<string, unknown>();
  const write = (...entry: unknown[]): void => void said.push(JSON.stringify(entry));
  const log = { debug: write, info: write, warn: write, error: write };
  const heard = (): IncomingMessage[] => stored.filter((it) => it.kind === "message");
  let disk: (() => Promise<void>) | undefined;

  const channel = await plugin.open(environment, log);
  const home = channel.directChat(plugin.allowedUsers(environment)[0] ?? "");
  channel.start({
    async receive(incoming) {
      await disk?.();
      stored.push(JSON.parse(JSON.stringify(incoming)));
      return { toast: "Noted" };
    },
    report: (state) => health.push(state),
    remembered,
  });
  await far.ready();

  return {
    ...{ plugin, environment, channel, far, log, home, stored, health, remembered, said, heard },
    has: (ability) => !subject.lacks?.includes(ability),
    hear: ({ id }) => until(`message ${id}`, () => heard().find((it) => it.id === id)),

    async deliver(message, to = home, replyTo = undefined) {
      const ids: string[] = [];
      for (const part of await channel.split(message)) {
        const options = { key: randomUUID(), replyTo };
        let sent = await channel.send(to, part, options);
        for (let tries = 1; !sent.ok && sent.waitMs && tries < 4; tries++) {
          await sleep(sent.waitMs);
          sent = await channel.send(to, part, options);
        }
        assert.ok(sent.ok, JSON.stringify(sent));
        ids.push(sent.id);
      }
      return ids;
    },

    screen: () =>
      far
        .messages()
        .flatMap(({ deleted, text }) => (deleted ? [] : [text]))
        .join("\n"),

    holdStorage() {
      const hold = { waiting: 0, release: (): void => undefined };
      const released = new Promise<void>((resolve) => Object.assign(hold, { release: resolve }));
      disk = () => {
        hold.waiting += 1;
        return released;
      };
      return hold;
    },

    breakStorage() {
      const fault = {
        refused: 0,
        mend(): void {
          disk = undefined;
        },
      };
      disk = () => {
        fault.refused += 1;
        return Promise.reject(new Error("the disk is full"));
      };
      return fault;
    },

    assertNoSecret() {
      const everything = JSON.stringify([stored, health, said, [...remembered]]);
      for (const [name, { secret }] of Object.entries(plugin.settings)) {
        const value = environment[name];
        if (secret && value) assert.ok(!everything.includes(value), `${name} was given away`);
      }
    },

    async close() {
      // A check that failed while it held storage must not hang the stop as well.
      await Promise.race([channel.stop(), sleep(10_000, undefined, { ref: false })]);
      await far.close();
    },
  };
}
