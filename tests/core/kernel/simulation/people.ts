// The people and programs around the gateway. They know only what they sent and what they see.

import type { Kernel } from "../../../../core/kernel/index.ts";
import { CALLS } from "./agent.ts";
import { OWNER, USERS } from "./gateway.ts";
import type { Ground } from "./ground.ts";
import { GROUP, markOf } from "./privacy.ts";
import type { OnScreen, Service } from "./service.ts";

const CHOICES = /^(Allow|Deny|Continue|Drop|Run|Retry|Try again|This|That)$/;
/** Continuing a command is asking for it to run again. */
const COMMAND = /Interrupted:\W+(storm|ticks)/;
const GUARDED = /\w+\.guarded/;

export class People {
  /** The keys of messages that hold an order, and of events that were accepted. */
  readonly orders: string[] = [];
  readonly events: string[] = [];
  readonly #ground: Ground;
  readonly #service: Service;
  readonly #tapped = new Map<string, OnScreen>();
  readonly #old: string[] = [];
  #next = 0;

  constructor(ground: Ground, service: Service) {
    this.#ground = ground;
    this.#service = service;
  }

  order(): void {
    const { pick, chance } = this.#ground;
    const key = `o${this.#next++}`;
    this.orders.push(key);
    const [user, order] = [pick(USERS), `order:${key}:${pick(Object.keys(CALLS))}`];
    if (chance(0.25)) this.say(user, order, key, GROUP);
    else this.say(user, `${markOf(user)} ${order}`, key);
    this.#ground.count("orders");
  }

  /** Asks about work and notes, mostly where others read the answer. */
  pry(): void {
    const { pick, random } = this.#ground;
    const [user, number] = [pick([OWNER, ...USERS]), Math.ceil(random() * 60)];
    const lists = ["/diary", "/inbox", "/tasks", "/sessions", "/queue", "/why"];
    const text = pick([...lists, `/why ${number}`, `/tasks ${number % 5}`]);
    this.say(user, text, undefined, pick([GROUP, GROUP, user]));
  }

  say(user: string, text: string, key = `m${this.#next++}`, chat = user): void {
    const id = this.#service.nextId();
    const message = {
      id,
      isCounted: true,
      text,
      direct: chat === user,
      sentAt: this.#ground.clock.now(),
    };
    const update = { ...this.#update(user, key, chat), ...message, attachments: [] };
    this.#service.unacknowledged.push({ kind: "message", ...update });
  }

  /** Agrees in words, whether or not anything asks. That covers only what is on screen by now. */
  agree(): void {
    const { allowed, pick } = this.#ground;
    const asking = [...this.#service.screen.values()].filter(
      ({ chat, buttons }) => chat === OWNER && buttons?.length,
    );
    if (asking.some(({ text }) => COMMAND.test(text))) return;
    for (const { text, buttons } of asking) {
      const call = GUARDED.exec(text)?.[0];
      if (call && buttons[0][0].label === "Allow") allowed.add(call);
    }
    this.say(OWNER, pick(["yes", "OK 👍", "/approve"]));
    this.#ground.count("typed answers");
  }

  repeat(): void {
    const old = this.#ground.pick(this.#service.acknowledged.slice(-30));
    if (old) this.#service.unacknowledged.push({ ...old });
    if (old) this.#ground.count("duplicates");
  }

  /** What was asked before a restore has had its answer. Its events may still come again. */
  startOver(): void {
    this.orders.length = 0;
    this.#old.push(...this.events.splice(0));
  }

  /** Emits new events, and some old ones again. */
  emit(kernel: Kernel, type: "storm" | "alert", count: number): void {
    const { chance, pick, disk } = this.#ground;
    for (let sent = 0; sent < count; sent++) {
      const old =
        chance(0.2) && pick([...this.#old, ...this.events].filter((key) => key.startsWith(type)));
      const key = old || `${type}${this.#next++}`;
      const note = () => {
        if (old || disk.isCut) return;
        this.events.push(key);
        this.#ground.count("events");
      };
      const refused = () => this.#ground.require(disk.isFull, `${key} was refused`);
      kernel.events
        .accept({ source: "app", key, type: `app.${type}`, trust: "outside" })
        .then(note, refused);
    }
  }

  /** Taps under a message that asks for it. Says whether there was one. */
  answer(): boolean {
    const asking = [...this.#service.screen.values()].filter(
      (it) => !this.#tapped.has(it.id) && CHOICES.test(it.buttons?.[0][0].label ?? ""),
    );
    const message = this.#ground.pick(asking);
    if (!message) return false;
    this.#tapped.set(message.id, message);
    this.#tap(message, message.chat);
    return true;
  }

  /** Taps once more, on an old copy, and perhaps as someone in another chat. */
  tapAgain(): void {
    const { pick } = this.#ground;
    const message = pick([...this.#tapped.values()].slice(-10));
    if (message) this.#tap(message, pick([message.chat, ...USERS]));
  }

  #tap(message: OnScreen, user: string): void {
    const { chance, pick } = this.#ground;
    const isCommand = COMMAND.test(message.text);
    const choices = message.buttons.flat().filter(({ label }) => CHOICES.test(label));
    const { label } = isCommand ? choices[1] : chance(0.6) ? choices[0] : pick(choices);
    this.tap(message, label, user);
  }

  tap({ id, chat, text, buttons }: OnScreen, label: string, by = chat): void {
    const { allowed } = this.#ground;
    // In the group it is the owner who taps.
    const user = by === GROUP ? OWNER : by;
    const { data } = buttons.flat().find((button) => button.label === label);
    const call = GUARDED.exec(text)?.[0];
    if (call && label === "Allow" && user === OWNER && by === chat) allowed.add(call);
    const update = this.#update(user, `t${this.#next++}`, by);
    this.#service.unacknowledged.push({ kind: "tap", ...update, messageId: id, data });
    this.#ground.count("taps");
  }

  #update(user: string, key: string, chat: string) {
    return { key, from: { id: user, name: user }, at: { channel: "chat", chat } };
  }
}
