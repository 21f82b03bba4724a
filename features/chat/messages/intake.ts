// Where a channel's updates come in. An admitted person's update is on disk before this resolves,
// and only then does the channel acknowledge it.

import { chatOf, type EventDraft, isStorageError } from "../../../core/kernel/index.ts";
import type {
  Channel,
  Incoming,
  IncomingGap,
  IncomingMessage,
  IncomingTap,
  Received,
} from "../../../core/ports/channel.ts";
import type { Person } from "../../../core/ports/people.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import type { Values } from "../../../core/ports/settings.ts";
import { formatTime, literal } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import { readButton } from "../outbox/buttons.ts";
import type { Live } from "../outbox/live.ts";
import type { Pairing } from "../people/pairing.ts";
import { accountOf } from "../people/people.ts";
import type { Dispatch } from "./dispatch.ts";
import { answerEdit } from "./edits.ts";
import type { MessageQueue } from "./queue.ts";
import { settings } from "./settings.ts";
import { type Words, wording } from "./wording.ts";

interface Parts {
  pairing: Pairing;
  live: Live;
  dispatch: Dispatch;
  queue: MessageQueue;
}

/** A message event's payload. A tapped command is a message too, which quotes its button's letter. */
export type Stored = IncomingMessage & { tapped?: boolean };

export const MESSAGE = "chat.message";
const MINUTE = 60_000;
const DOUBLE_TAP = 5000;
const WARN_AGAIN = 600_000;

export class Intake {
  readonly #base: ChatBase;
  readonly #parts: Parts;
  readonly #limits: Values<typeof settings>;
  readonly #rates = new Map<string, { minute: number; count: number }>();
  readonly #warned = new Map<string, number>();

  constructor(base: ChatBase, parts: Parts) {
    this.#base = base;
    this.#parts = parts;
    this.#limits = base.settings(settings);
  }

  async receive(channel: Channel, incoming: Incoming): Promise<Received> {
    const { people } = this.#base;
    const { pairing } = this.#parts;
    if (incoming.kind === "gap") return this.#gap(channel, incoming);
    const person = people.get(accountOf(channel.name, incoming.from));
    if (incoming.kind === "tap") {
      const words = wording[person?.language ?? incoming.from.language ?? "en"];
      if (!person || person.role === "guest") return { toast: words.toasts.forbidden };
      const outcome = this.#tap(channel, incoming, person);
      return { toast: words.toasts[outcome], accepted: outcome === "answered" };
    }
    if (person && this.#takeSecret(channel, incoming, person)) return {};
    if (incoming.edited) {
      if (person) answerEdit(this.#base.kernel, incoming, person);
      return { stranger: !person };
    }
    try {
      await (person ? this.#message(channel, incoming, person) : pairing.knock(channel, incoming));
      return { stranger: !person };
    } catch (error) {
      if (person && isStorageError(error)) this.#warnOfDisk(channel, incoming, person);
      throw error;
    }
  }

  async #message(channel: Channel, message: IncomingMessage, person: Person): Promise<void> {
    const { kernel } = this.#base;
    const { live, queue } = this.#parts;
    const draft = draftOf(channel, message, person);
    if (kernel.events.find(draft.source, draft.key)) return;
    live.bury(message.at);
    const refusal = this.#overLimit(channel, message, person);
    if (!refusal) {
      const { id, duplicate } = await kernel.events.accept({ ...draft, payload: message });
      return duplicate ? undefined : queue.take(id);
    }
    kernel.transaction(() => {
      kernel.events.settle(kernel.events.record(draft).id, { outcome: refusal.outcome });
      const { text } = refusal;
      if (text) kernel.outbox.post({ to: message.at, message: { text }, replyTo: message.id });
    });
  }

  /** Records only that it came. Says whether the message was a secret. */
  #takeSecret(channel: Channel, message: IncomingMessage, person: Person): boolean {
    const { kernel, hooks } = this.#base;
    const draft = draftOf(channel, message, person);
    if (!message.edited && kernel.events.find(draft.source, draft.key)) return false;
    const [taken] = hooks.secret.collect(message, person);
    if (!taken) return false;
    kernel.transaction(() => {
      const { id, duplicate } = kernel.events.record(draft);
      if (!duplicate) kernel.events.settle(id, { outcome: "it holds a secret, and was not kept" });
      if (taken.reply) kernel.outbox.post({ to: message.at, message: taken.reply });
    });
    return true;
  }

  /** Minutes are those in which messages were sent, so that a backlog is no flood. */
  #overLimit(
    channel: Channel,
    message: IncomingMessage,
    person: Person,
  ): { outcome: string; text?: string } | undefined {
    const { SPOTTER_MESSAGE_LENGTH: longest, SPOTTER_MESSAGES_PER_MINUTE: most } = this.#limits;
    const { dispatch } = this.#parts;
    const words = wording[person.language];
    if (message.text.length + (message.forwarded?.length ?? 0) > longest) {
      return { outcome: "it is over the limit on length", text: words.tooLong(longest) };
    }
    if (channel.local || dispatch.find(message.text)?.name === "stop") return undefined;
    const minute = Math.floor(message.sentAt / MINUTE);
    const before = this.#rates.get(person.account);
    const count = before?.minute === minute ? before.count + 1 : 1;
    this.#rates.set(person.account, { minute, count });
    if (count <= most) return undefined;
    const text = count === most + 1 ? words.tooFast(most) : undefined;
    return { outcome: "it is over the limit on rate", text };
  }

  #tap(channel: Channel, tap: IncomingTap, person: Person): keyof Words["toasts"] {
    const { kernel } = this.#base;
    const pressed = readButton(kernel.outbox, tap.data, tap.at);
    if (!pressed) return "invalid";
    if ("stop" in pressed) {
      const at = kernel.runs.get(pressed.stop)?.to ?? tap.at;
      const isHere = chatOf(at) === chatOf(tap.at);
      return isHere
        ? this.#command(channel, { ...tap, at }, person, `/stop ${pressed.stop}`)
        : "invalid";
    }
    const { letter, index } = pressed;
    if (letter.question === undefined) {
      const button = letter.message.buttons?.flat()[index];
      if (!button) return "invalid";
      // An impatient second tap is the same event. So is any later one on a button for one use.
      const keyOf = (spell: number | string): string => `${tap.data} ${person.account} ${spell}`;
      const spell = Math.floor(kernel.now() / DOUBLE_TAP);
      const before = kernel.events.find(channel.name, keyOf(spell - 1));
      const isSecond = before && kernel.now() - before.at < DOUBLE_TAP;
      const key = keyOf(button.once ? "once" : isSecond ? spell - 1 : spell);
      return this.#command(channel, { ...tap, at: letter.to }, person, button.command, key);
    }
    const { question } = letter;
    const option = kernel.questions.get(question)?.options[index]?.id;
    return kernel.transaction(() => {
      const result = kernel.questions.answer(question, { option, by: person.account }, person.role);
      this.#note(channel, tap, person, `question ${question}: ${result}`);
      return result;
    });
  }

  #command(
    channel: Channel,
    tap: IncomingTap,
    person: Person,
    text: string,
    key = `${tap.key} order`,
  ): "answered" | "closed" {
    const { kernel } = this.#base;
    const { from, at, messageId: id } = tap;
    const direct = channel.directChat(from.id).chat === at.chat;
    const message: Stored = {
      kind: "message",
      key,
      id,
      from,
      at,
      direct,
      text,
      sentAt: kernel.now(),
      attachments: [],
      quoted: { id },
      tapped: true,
    };
    const stored = kernel.transaction(
      () =>
        this.#note(channel, tap, person, "it pressed a command's button") &&
        kernel.events.record({ ...draftOf(channel, message, person), payload: message }),
    );
    if (!stored || stored.duplicate) return "closed";
    this.#parts.queue.take(stored.id);
    return "answered";
  }

  /** Records a tap. Says whether it is new. */
  #note(channel: Channel, tap: IncomingTap, person: Person, outcome: string): boolean {
    const { events } = this.#base.kernel;
    const { id, duplicate } = events.record({ ...draftOf(channel, tap, person), type: "chat.tap" });
    if (!duplicate) events.settle(id, { outcome });
    return !duplicate;
  }

  #gap({ name }: Channel, gap: IncomingGap): object {
    const { key, at, since, until, reason } = gap;
    const { kernel, people, timezone } = this.#base;
    kernel.transaction(() => {
      const payload = { since, until, reason };
      if (
        kernel.events.record({ source: name, key, type: "chat.gap", trust: "owner", payload })
          .duplicate
      )
        return;
      // Times are shown by the minute, so the end is rounded up.
      const end = Math.ceil(until / MINUTE) * MINUTE;
      const [from, to] = [formatTime(since, timezone), formatTime(end, timezone)];
      const language = people.ownerLanguage();
      const text = wording[language].gap(name, from, to, literal(reasonIn(gap, language)));
      kernel.outbox.post({ to: at ?? people.ownerChat(), message: { text }, unprompted: true });
    });
    return {};
  }

  /** The outbox is on that very disk, so this goes straight to the channel. */
  #warnOfDisk(channel: Channel, { at }: IncomingMessage, { language }: Person): void {
    const now = this.#base.kernel.now();
    if (now - (this.#warned.get(chatOf(at)) ?? -Infinity) < WARN_AGAIN) return;
    this.#warned.set(chatOf(at), now);
    void channel.send(at, { text: wording[language].diskFull }, { key: `disk.${now}` });
  }
}

function draftOf(
  channel: Channel,
  { key }: { key: string },
  { account, role }: Person,
): EventDraft {
  return { source: channel.name, key, type: MESSAGE, trust: role, actor: account, inbox: true };
}
