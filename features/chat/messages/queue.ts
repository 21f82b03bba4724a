// Takes stored messages in each conversation's order, however long one takes to read. A message
// stays in the inbox until the transaction that says what became of it, so a crash loses none.

import { setImmediate as nextRound, setTimeout as sleep } from "node:timers/promises";
import { rethrow } from "../../../core/domain/index.ts";
import { type Event, isStorageError, type Kernel } from "../../../core/kernel/index.ts";
import type { Channel, IncomingMessage } from "../../../core/ports/channel.ts";
import type { ChatContext, Reading } from "../../../core/ports/feature.ts";
import { type InFlight, UNTRACKED } from "../../../core/ports/in-flight.ts";
import type { Log } from "../../../core/ports/log.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { literal } from "../../../core/ports/wording.ts";
import type { Channels } from "../channels/index.ts";
import type { ChatHooks } from "../hooks.ts";
import { StoredConversations, type StoredPeople } from "../people/index.ts";
import type { Answers } from "./answers.ts";
import type { Dispatch } from "./dispatch.ts";
import { afterDeath, flightKeyOf } from "./fatal.ts";
import type { Stored } from "./intake.ts";
import { letterQuoted } from "./screen.ts";
import type { Read, Turns } from "./turns.ts";
import { wording } from "./wording.ts";

export interface MessageQueueNeeds {
  kernel: Kernel;
  hooks: ChatHooks;
  channels: Channels;
  roster: StoredPeople;
  conversations: StoredConversations;
  dispatch: Dispatch;
  answers: Answers;
  turns: Turns;
  /** Stops what a conversation's earlier messages started after its `/stop` went ahead of them. */
  stopLate(context: ChatContext): Promise<unknown>;
  inFlight?: InFlight;
  log: Log;
}

interface Queue {
  tail: Promise<void>;
  /** Messages that wait for more of the same turn. */
  batch: Read[];
  timer?: NodeJS.Timeout;
}

/** These do not wait longer than a moment for a download or a transcript ahead of them. */
const URGENT = new Set(["stop", "status"]);
const MOMENT = 400;
/** The receipt waits this long, so that a warm agent has its prompt first. */
const AGENT_FIRST = 10;
const MORE_MS = 1200;
const SAME_BREATH = 60_000;
const EXPAND_TRIES = 3;
const RETRY_MS = 2000;

export class MessageQueue {
  readonly #needs: MessageQueueNeeds;
  readonly #queues = new Map<string, Queue>();
  /** When the last message in line has had its round of the event loop. */
  #line: Promise<unknown> = Promise.resolve();

  constructor(needs: MessageQueueNeeds) {
    this.#needs = needs;
  }

  take(event: Event): void {
    const { roster, channels, dispatch } = this.#needs;
    const message = event.payload as Stored;
    const person = roster.get(event.actor ?? "");
    const key = person ? StoredConversations.keyOf(person, message.at, message.direct) : "";
    const queue = this.#queues.get(key) ?? { tail: Promise.resolve(), batch: [] };
    this.#queues.set(key, queue);
    const { command, args } = dispatch.find(message.text) ?? {};
    const isOrder = !message.tapped && (!command || dispatch.queued(message.text));
    const channel = channels.get(event.source);
    if (isOrder) setTimeout(() => channel?.mark?.(message.at, message.id, "received"), AGENT_FIRST);
    const handle = (): Promise<void> =>
      this.#guarded([event], (strikes) => this.#handle(event, queue, strikes));
    if (!URGENT.has(command?.name ?? ""))
      return this.#append(queue, () => this.#inLine().then(handle));

    const handled = Promise.race([queue.tail, sleep(MOMENT, true)]).then(async (wentAhead) => {
      await handle();
      return wentAhead;
    });
    this.#append(queue, async () => {
      if (!(await handled) || command?.name !== "stop" || /^#?\d+$/.test(args ?? "")) return;
      const context = this.#context(event);
      this.#flush(queue);
      if (context) await this.#needs.stopLate(context);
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
      .catch((error) => this.#needs.log.error("A message was left in the inbox", { error }));
  }

  /** A disk that refuses is waited for. Any other fault ends with the sender being told. */
  async #guarded(events: Event[], step: (strikes: number) => Promise<void> | void): Promise<void> {
    const { kernel, roster, inFlight = UNTRACKED, log } = this.#needs;
    const key = flightKeyOf(events.at(-1) as Event);
    for (;;) {
      try {
        return await inFlight.during(key, () => step(inFlight.strikes(key)));
      } catch (error) {
        log.error("Could not handle a message", { event: events[0]?.id, error });
        if (isStorageError(error)) await sleep(RETRY_MS);
        else {
          for (const { id, actor = "", payload } of events) {
            const { at, id: replyTo } = payload as Stored;
            const language = roster.get(actor)?.language ?? "en";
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
    const { kernel, channels, roster, dispatch, answers, turns } = this.#needs;
    const stored = event.payload as Stored;
    const channel = channels.get(event.source);
    const person = roster.get(event.actor ?? "");
    if (!channel || !person) {
      return kernel.events.settle(event.id, { outcome: "its sender or channel has gone since" });
    }
    const bare = strikes > 0 && afterDeath(kernel, event, strikes, person.language);
    if (bare === undefined) return;
    const message = bare || (stored.tapped ? stored : await this.#expand(channel, stored));
    if (!stored.tapped) roster.meet(message);
    const context = this.#context(event) as ChatContext;
    const waitMs = message.expectsMore ? MORE_MS : 0;
    const queued = dispatch.queued(message.text);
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
    if (context.person.role === "guest") return turns.feedback(read);
    this.#needs.hooks.arrive.failing(rethrow).collect(context);
    if (!bare && !dispatch.find(reading.text)) {
      await this.#needs.hooks.read.failing(rethrow).first(reading, context);
    }
    if (reading.outcome) return kernel.events.settle(event.id, { outcome: reading.outcome });

    if (!queued) reading.text = answers.numberedCommand(read) ?? reading.text;
    const isCommand = dispatch.find(reading.text) !== undefined;
    const gap = message.sentAt - (queue.batch.at(-1)?.reading.message.sentAt ?? message.sentAt);
    if (isCommand || queued || gap > SAME_BREATH) this.#flush(queue);
    if (isCommand) return dispatch.run(read);
    if (!queued && queue.batch.length === 0 && answers.take(read)) return;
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

  #flush(queue: Queue, ...last: Read[]): void {
    const { events } = this.#needs.kernel;
    const open = queue.batch.filter(({ event }) => events.get(event.id)?.state !== "settled");
    if (open.length + last.length > 0) this.#needs.turns.begin([...open, ...last]);
    queue.batch = [];
  }

  #context(event: Event): ChatContext | undefined {
    const { kernel, roster, conversations } = this.#needs;
    const { actor = "", payload } = event;
    const { at, direct, quoted } = payload as Stored;
    const person = roster.get(actor);
    return (
      person && {
        person,
        conversation: conversations.enter(person, at, direct),
        language: person.language,
        at,
        audience: roster.audienceOf(at, person.account),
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
