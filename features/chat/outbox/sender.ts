// Carries letters from the outbox to the services, one at a time for each chat, so that a failing
// chat holds up no other. A part that a service has accepted is not sent again.

import { setTimeout as sleep } from "node:timers/promises";
import { chatOf, type Letter, persist, type Records } from "../../../core/kernel/index.ts";
import type { Channel, Outgoing, Sent } from "../../../core/ports/channel.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { reasonFrom, reasonIn } from "../../../core/ports/reason.ts";
import { excerpt, literal } from "../../../core/ports/wording.ts";
import { type WakeLoop, wakeOnCommit } from "../../../core/system/wake.ts";
import type { ChatBase } from "../base.ts";
import { stampOf } from "./buttons.ts";
import { Live } from "./live.ts";
import { render, type Scene, verdictOf } from "./render.ts";
import { wording } from "./wording.ts";

const LONGEST_TEXT = 12_000;
const LONGEST_TIMER = 30_000;
const RETRY_MS = 2000;
const MOST_UPDATE_TRIES = 3;

/** Each is called in the transaction that gives a letter up. */
export interface Notices {
  undeliverable(letter: Letter): void;
  /** The gateway keeps dying of it. */
  setAside(letter: Letter): void;
}

export class OutboxSender {
  readonly live: Live;
  readonly #notices: Notices;
  readonly #base: ChatBase;
  /** By chat. */
  readonly #underWay = new Map<string, Promise<void>>();
  /** Channels that have just come back, whose letters need not sit out their back-off. */
  readonly #revived = new Set<string>();
  /** The letters that go as plain text, which is cut into other parts than their Markdown. */
  readonly #plain: Records<true>;
  readonly #loop: WakeLoop;

  constructor(base: ChatBase, notices: Notices) {
    this.#notices = notices;
    this.#base = base;
    this.#plain = base.kernel.records("letters.plain");
    this.#loop = wakeOnCommit(base.kernel, ["letters", "runs"], () => this.#dispatch());
    this.live = new Live(base);
  }

  start(): void {
    this.#base.channels.watch(({ channel, health }) => {
      if (health.state === "connected") this.#revived.add(channel.name);
      this.#loop.wake();
    });
    this.live.recover();
    this.#loop.start();
  }

  /** Gives what is ready to leave a moment to do so. The rest waits for the next start. */
  async stop(patienceMs: number): Promise<void> {
    const late = sleep(patienceMs, "late", { ref: false });
    do {
      this.#dispatch();
      if ((await Promise.race([Promise.all(this.#underWay.values()), late])) === "late") break;
    } while (this.#due().length > 0);
    this.#loop.stop();
  }

  #due(): Letter[] {
    const { kernel } = this.#base;
    const now = kernel.now();
    return kernel.outbox.heads().filter(({ notBefore, triedAt = 0, to }) => {
      const wasClockSetBack = triedAt > now;
      return notBefore <= now || wasClockSetBack || this.#revived.has(to.channel);
    });
  }

  #dispatch(): void {
    const { kernel, inFlight, log } = this.#base;
    for (const letter of this.#due()) {
      const chat = chatOf(letter.to);
      if (this.#underWay.has(chat)) continue;
      const key = `letter.${stampOf(letter)}`;
      const work = (): Promise<void> => this.#deliver(letter, inFlight.strikes(key));
      const delivery = inFlight.during(key, work).catch(async (error) => {
        log.error("Could not handle a letter", { letter: letter.id, error: reasonOf(error) });
        await sleep(RETRY_MS);
      });
      const over = delivery.then(() => {
        this.#underWay.delete(chat);
        this.#loop.wake();
      });
      this.#underWay.set(chat, over);
    }
    this.#revived.clear();
    this.live.sweep();
    const idle = kernel.outbox.heads().filter(({ to }) => !this.#underWay.has(chatOf(to)));
    if (idle.length === 0) return;
    const wait = Math.min(...idle.map(({ notBefore }) => notBefore - kernel.now()), LONGEST_TIMER);
    this.#loop.wakeAfter(wait);
  }

  async #deliver(letter: Letter, strikes: number): Promise<void> {
    const { kernel, channels, hooks, people, secrets } = this.#base;
    const { setAside } = this.#notices;
    const { outbox } = kernel;
    const question = letter.question ? kernel.questions.get(letter.question) : undefined;
    const language = question?.language ?? kernel.runs.get(letter.run ?? 0)?.language;
    const words = wording[language ?? people.ownerLanguage()];
    const channel = channels.get(letter.to.channel);
    if (!channel) {
      return this.#refused(letter, { retry: false, reason: words.noChannel(letter.to.channel) });
    }
    if (strikes > 0 && letter.updates) return void outbox.fold(letter.id);
    if (strikes > 1) return kernel.transaction(() => setAside(outbox.fail(letter.id, words.fatal)));
    if (strikes > 0 && letter.parts.length === 0) this.#plain.set(stampOf(letter), true);
    if (letter.parts.length === 0 && letter.updates === undefined) {
      if (question && question.state !== "open") return void outbox.fold(letter.id);
      const isHeld = letter.unprompted && hooks.holds.collect(letter).includes(true);
      if (isHeld) return void outbox.hold(letter.id);
    }
    const longest =
      channel.local || channel.sendOnly || !channel.uploadBytes ? Infinity : LONGEST_TEXT;
    const scene = {
      question,
      canTap: channel.buttons,
      fewButtons: channel.fewButtons,
      longest,
      isPlain: this.#plain.get(stampOf(letter)),
      words,
      mask: secrets.mask,
    };
    const refusal = await (letter.updates
      ? this.#update(channel, letter, scene)
      : this.#send(channel, letter, scene)
    )
      // A channel that throws has a bug, which must not keep its chat's other letters waiting.
      .catch((error): NotSent => ({ retry: letter.attempts < 2, ...reasonFrom(error) }));
    if (refusal) this.#refused(letter, refusal);
  }

  async #send(channel: Channel, letter: Letter, scene: Scene): Promise<NotSent | undefined> {
    const { to, silent, replyTo } = letter;
    const [parts, liveId] = await Promise.all([
      channel.split(render(letter, scene)),
      this.live.yieldTo(letter),
    ]);
    if (parts.length <= letter.parts.length) return void this.#base.kernel.outbox.fold(letter.id);
    for (const [index, part] of parts.entries()) {
      if (index < letter.parts.length) continue;
      const isFirst = index === 0;
      const mayReplace = liveId && isFirst && !part.file;
      let sent = mayReplace ? await channel.edit?.(to, liveId, part) : undefined;
      if (!sent || (!sent.ok && !sent.retry)) {
        const key = `${stampOf(letter)}.${index}${scene.isPlain ? "p" : ""}`;
        // A message in several parts rings once.
        sent = await channel.send(to, part, {
          key,
          silent: silent || !isFirst,
          replyTo: isFirst ? replyTo : undefined,
        });
      }
      if (!sent.ok) return sent;
      this.live.bury(to);
      await this.#accepted(letter, sent.id, index === parts.length - 1);
    }
    return undefined;
  }

  /** Brings an earlier letter's last part up to date. Without edits, a closed question gets a line. */
  async #update(channel: Channel, letter: Letter, scene: Scene): Promise<NotSent | undefined> {
    const { outbox } = this.#base.kernel;
    const { question, words, mask } = scene;
    const shown = outbox.get(letter.updates ?? 0)?.parts ?? [];
    let sent: Sent | undefined;
    if (shown.length > 0 && channel.edit) {
      const parts = await channel.split(render(letter, scene));
      const index = Math.min(
        parts.findLastIndex(({ file }) => !file),
        shown.length - 1,
      );
      const part = parts[index];
      if (part) sent = await channel.edit(letter.to, shown[index] ?? "", part);
    } else if (shown.length > 0 && question) {
      const subject = excerpt(question.text.split("\n")[0] ?? "", 200);
      const line: Outgoing = { text: mask(`${subject} ${literal(verdictOf(question, words))}`) };
      sent = await channel.send(letter.to, line, { key: stampOf(letter), silent: true });
    }
    if (sent && !sent.ok && sent.retry && letter.attempts < MOST_UPDATE_TRIES) return sent;
    await persist(() => outbox.fold(letter.id), sleep);
    return undefined;
  }

  #accepted(letter: Letter, id: string, last: boolean): Promise<void> {
    const { kernel } = this.#base;
    const record = (): void => {
      kernel.outbox.accepted(letter.id, id, { last });
      if (last) this.#plain.delete(stampOf(letter));
      this.live.forget(letter.run, id);
    };
    return persist(() => kernel.transaction(record), sleep);
  }

  #refused(letter: Letter, refusal: NotSent): void {
    const { retry, reason, waitMs } = refusal;
    const { kernel, people, secrets, log } = this.#base;
    log.warn("A letter was not accepted", {
      letter: letter.id,
      chat: chatOf(letter.to),
      retry,
      reason,
    });
    // It is the owner who hears of letters that wait or fail.
    const told = secrets.mask(reasonIn(refusal, people.ownerLanguage()));
    if (retry) return void kernel.outbox.postpone(letter.id, told, waitMs);
    kernel.transaction(() => this.#notices.undeliverable(kernel.outbox.fail(letter.id, told)));
  }
}

type NotSent = Omit<Extract<Sent, { ok: false }>, "ok">;
