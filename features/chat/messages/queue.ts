// Takes stored messages in each conversation's order, however long one takes to read. A message
// stays unsettled until the transaction that says what became of it, so a crash loses none.

import { setImmediate as nextRound, setTimeout as sleep } from "node:timers/promises";
import type { ChatContext } from "../../../core/domain/index.ts";
import { rethrow } from "../../../core/domain/index.ts";
import type { Language } from "../../../core/kernel/index.ts";
import { type Event, isStorageError } from "../../../core/kernel/index.ts";
import type { Channel, IncomingMessage } from "../../../core/ports/channel.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import type { Reading } from "../hooks.ts";
import { StoredConversations } from "../people/conversations.ts";
import type { Answers } from "./answers.ts";
import type { Dispatch } from "./dispatch.ts";
import type { Stored } from "./intake.ts";
import { letterQuoted } from "./screen.ts";
import { type Read, Turns } from "./turns.ts";
import { wording } from "./wording.ts";

interface Queue {
  tail: Promise<void>;
  /** Messages that wait for more of the same turn. */
  batch: Read[];
  timer?: NodeJS.Timeout;
}

/** These do not wait longer than a moment for a download or a transcript ahead of them. */
const URGENT = new Set(["stop", "status"]);
const MOMENT = 400;
const MORE_MS = 1200;
const SAME_BREATH = 60_000;
const EXPAND_TRIES = 3;
const RETRY_MS = 2000;

export class MessageQueue {
  readonly #base: ChatBase;
  readonly #dispatch: Dispatch;
  readonly #answers: Answers;
  readonly #turns: Turns;
  readonly #queues = new Map<string, Queue>();
  /** When the last message in line has had its round of the event loop. */
  #line: Promise<unknown> = Promise.resolve();

  constructor(base: ChatBase, dispatch: Dispatch, answers: Answers) {
    this.#base = base;
    this.#dispatch = dispatch;
    this.#answers = answers;
    this.#turns = new Turns(base);
  }

  take(id: number): void {
    const { kernel, people, channels, conversations, runs } = this.#base;
    const event = kernel.events.table.require(id);
    const message = event.payload as Stored;
    const person = people.get(event.actor ?? "");
    const key = person ? StoredConversations.keyOf(person, message.at, message.direct) : "";
    const queue = this.#queues.get(key) ?? { tail: Promise.resolve(), batch: [] };
    this.#queues.set(key, queue);
    const { name, args } = this.#dispatch.find(message.text) ?? {};
    const isOrder = !message.tapped && (!name || this.#dispatch.queued(message.text));
    const channel = channels.get(event.source);
    if (isOrder) setImmediate(() => channel?.mark?.(message.at, message.id, "received"));
    const handle = (): Promise<void> =>
      this.#guarded([event], (strikes) => this.#handle(event, queue, strikes));
    if (!URGENT.has(name ?? "")) return this.#append(queue, () => this.#inLine().then(handle));

    const handled = Promise.race([queue.tail, sleep(MOMENT, true)]).then(async (wentAhead) => {
      await handle();
      return wentAhead;
    });
    this.#append(queue, async () => {
      if (!(await handled) || name !== "stop" || /^#?\d+$/.test(args ?? "")) return;
      const context = this.#context(event);
      this.#flush(queue);
      // Stops what the earlier messages started after `/stop` went ahead of them.
      if (context) await runs.runner.stopLane(conversations.work(context.conversation, "").lane);
    });
  }

  /** One message a round, so that a crowd writing at once does not hold up `/stop` and `/status`. */
  #inLine(): Promise<unknown> {
    const place = this.#line;
    this.#line = place.then(() => nextRound());
    return place;
  }

  #append(queue: Queue, step: () => Promise<void>): void {
    queue.tail = queue.tail
      .then(step)
      .catch((error) => this.#base.log.error("A message was left unsettled", { error }));
  }

  /** A disk that refuses is waited for. Any other fault ends with the sender being told. */
  async #guarded(events: Event[], step: (strikes: number) => Promise<void> | void): Promise<void> {
    const { kernel, people, inFlight, log } = this.#base;
    const last = events.at(-1) as Event;
    const key = `event.${last.id}.${last.at}`;
    for (;;) {
      try {
        return await inFlight.during(key, () => step(inFlight.strikes(key)));
      } catch (error) {
        log.error("Could not handle a message", { event: events[0]?.id, error });
        if (isStorageError(error)) await sleep(RETRY_MS);
        else {
          for (const { id, actor = "", payload } of events) {
            const { at, id: replyTo } = payload as Stored;
            const language = people.get(actor)?.language ?? "en";
            const text = wording[language].broken(literal(reasonIn(error, language)));
            kernel.transaction(() => {
              kernel.events.settle(id, { outcome: "handling it failed" });
              kernel.outbox.post({ to: at, message: { text }, replyTo });
            });
          }
          return;
        }
      }
    }
  }

  async #handle(event: Event, queue: Queue, strikes: number): Promise<void> {
    const { kernel, channels, people, hooks } = this.#base;
    const stored = event.payload as Stored;
    const channel = channels.get(event.source);
    const person = people.get(event.actor ?? "");
    if (!channel || !person) {
      return kernel.events.settle(event.id, { outcome: "its sender or channel has gone since" });
    }
    const bare = strikes > 0 && this.#afterDeath(event, strikes, person.language);
    if (bare === undefined) return;
    const message = bare || (stored.tapped ? stored : await this.#expand(channel, stored));
    // Some apps give what is quoted or forwarded only on request.
    const [secret] = message === stored ? [] : hooks.secret.collect(message, person);
    if (secret) {
      return kernel.transaction(() => {
        kernel.events.settle(event.id, { outcome: "it holds a secret, and was not kept" });
        if (secret.reply) kernel.outbox.post({ to: message.at, message: secret.reply });
      });
    }
    if (!stored.tapped) people.meet(message);
    const context = this.#context(event) as ChatContext;
    const waitMs = message.expectsMore ? MORE_MS : 0;
    const queued = this.#dispatch.queued(message.text);
    const reading: Reading = {
      message,
      channel,
      text: queued ?? message.text,
      notes: [],
      images: [],
      labels: {},
      waitMs,
    };
    const read = { event, reading, context, patient: queued !== undefined };
    if (context.person.role === "guest") return this.#turns.feedback(read);
    hooks.arrive.failing(rethrow).collect(context);
    if (!bare && !this.#dispatch.find(reading.text)) {
      await hooks.read.failing(rethrow).first(reading, context);
    }
    if (reading.outcome) return kernel.events.settle(event.id, { outcome: reading.outcome });

    if (!queued) reading.text = this.#answers.numberedCommand(read) ?? reading.text;
    const command = this.#dispatch.find(reading.text);
    const gap = message.sentAt - (queue.batch.at(-1)?.reading.message.sentAt ?? message.sentAt);
    if (command || queued || gap > SAME_BREATH) this.#flush(queue);
    if (command) return this.#dispatch.run(command, read);
    if (!queued && queue.batch.length === 0 && this.#answers.take(read)) return;
    if (reading.waitMs === 0) return this.#flush(queue, read);

    queue.batch.push(read);
    clearTimeout(queue.timer);
    const flushUnlessJoined = (): void => void (queue.batch.at(-1) === read && this.#flush(queue));
    const events = queue.batch.map((it) => it.event);
    queue.timer = setTimeout(
      () => this.#append(queue, () => this.#guarded(events, flushUnlessJoined)),
      reading.waitMs,
    );
  }

  /**
   * A message that the gateway died of is tried once as plain text, and then set aside. Tells the
   * sender, and gives the bare words to go on with, if any.
   */
  #afterDeath(event: Event, strikes: number, language: Language): Stored | undefined {
    const { kernel } = this.#base;
    const message = event.payload as Stored;
    const tell = (text: string): void =>
      void kernel.outbox.post({ to: message.at, message: { text }, replyTo: message.id });
    if (strikes > 1 || !message.text.trim()) {
      return kernel.transaction(() => {
        kernel.events.settle(event.id, {
          outcome: "it was set aside: the gateway died reading it",
        });
        tell(wording[language].setAside);
        return undefined;
      });
    }
    tell(wording[language].wordsOnly);
    return { ...message, attachments: [], quoted: undefined, forwarded: undefined };
  }

  #flush(queue: Queue, ...last: Read[]): void {
    const { events } = this.#base.kernel;
    const open = queue.batch.filter(({ event }) => events.get(event.id)?.state !== "settled");
    if (open.length + last.length > 0) this.#turns.begin([...open, ...last]);
    queue.batch = [];
  }

  #context(event: Event): ChatContext | undefined {
    const { kernel, people, conversations } = this.#base;
    const { actor = "", payload } = event;
    const { at, direct, quoted } = payload as Stored;
    const person = people.get(actor);
    return (
      person && {
        person,
        conversation: conversations.enter(person, at, direct),
        language: person.language,
        at,
        audience: people.audienceOf(at, person.account),
        repliesTo: quoted?.id,
        quoted: letterQuoted(kernel, payload as Stored),
        event,
      }
    );
  }

  async #expand(channel: Channel, message: IncomingMessage): Promise<IncomingMessage> {
    for (let tries = 1; ; tries++) {
      try {
        return (await channel.expand?.(message)) ?? message;
      } catch (error) {
        if (tries === EXPAND_TRIES) throw error;
        await sleep(RETRY_MS * tries);
      }
    }
  }
}
