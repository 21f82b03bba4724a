// One message for each turn shows its progress. It bypasses the outbox and may be dropped, but it
// is never left standing: the answer replaces it, or it is taken away, also after a crash.

import { setTimeout as sleep } from "node:timers/promises";
import {
  type Address,
  chatOf,
  type Language,
  type Letter,
  persist,
  type Run,
} from "../../../core/kernel/index.ts";
import type { Channel, Outgoing } from "../../../core/ports/channel.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { projectOf } from "../../../core/ports/people.ts";
import { formatDuration, literal } from "../../../core/ports/wording.ts";
import { type Progress, unprompted } from "../../runs/index.ts";
import type { ChatBase } from "../base.ts";
import { stopData } from "./buttons.ts";
import { closeFence, tailOf } from "./fences.ts";
import { wording } from "./wording.ts";

interface LiveMessage {
  run: Run;
  to: Address;
  channel: Channel;
  id?: string;
  wanted?: Progress;
  writes: number;
  /** When the turn last began to run. */
  since: number;
  /** Set while it writes, and during the pause that follows. */
  writing?: Promise<void>;
  pause?: NodeJS.Timeout;
  /** Another message has come below it. */
  buried?: boolean;
  closed?: boolean;
  holdsAnswer?: boolean;
  /** Its run was under way when last read, and has not changed since. */
  unchanged?: boolean;
}

/** An edit does not ring the phone, so only an answer as quick as this takes the message over. */
const QUICK_MS = 10_000;
const SHOWN = 3000;
const USUAL_PAUSE = 1000;
/** The end of a stream may be the start of a secret, which cannot be recognised yet. */
const UNFINISHED_TOKEN = /(?<![\w:+/=.-])(?=[\w:+/=.-]*[\d_-])[\w:+/=.-]{8,}$/;

function keyOf({ id, attempts }: Run): string {
  return `${id}.${attempts}`;
}

export class Live {
  readonly #base: ChatBase;
  readonly #messages = new Map<string, LiveMessage>();
  readonly #standing;

  constructor(base: ChatBase) {
    this.#base = base;
    this.#standing = base.kernel.records<{ to: Address; id: string; language?: Language }>("live");
    base.kernel.listen((changes) => {
      const runs = new Set(
        changes.flatMap(({ noun, subject }) => (noun === "runs" ? subject : [])),
      );
      for (const live of this.#messages.values()) if (runs.has(live.run.id)) live.unchanged = false;
    });
  }

  show(run: Run, progress: Progress): void {
    const { to } = run;
    const channel = to && this.#base.channels.get(to.channel);
    if (!channel?.edit || !to || run.priority !== "person" || unprompted.of(run)) return;
    const since = run.startedAt ?? run.createdAt;
    const live = this.#messages.get(keyOf(run)) ?? { run, to, channel, writes: 0, since };
    this.#messages.set(keyOf(run), live);
    live.wanted = progress;
    this.#flush(live);
  }

  /** A message has appeared in that chat. */
  bury(at: Address): void {
    for (const live of this.#messages.values()) {
      if (chatOf(live.to) === chatOf(at)) live.buried = true;
    }
  }

  /** Ends the progress that this letter is the result of. Gives the message that it may replace. */
  async yieldTo({ run, to, message }: Letter): Promise<string | undefined> {
    const live = [...this.#messages.values()].findLast((it) => it.run.id === run);
    if (!live || live.holdsAnswer || !message.footer || this.#isUnderWay(live)) return undefined;
    live.closed = true;
    await live.writing;
    const isQuick = this.#base.kernel.now() - live.run.createdAt < QUICK_MS;
    return isQuick && !live.buried && chatOf(to) === chatOf(live.to) ? live.id : undefined;
  }

  /** The message now holds an answer. Called again if the disk refuses the transaction. */
  forget(run: number | undefined, id: string): void {
    for (const [key, live] of this.#messages) {
      if (live.run.id !== run || live.id !== id) continue;
      this.#standing.delete(key);
      live.holdsAnswer = true;
    }
  }

  /** Takes away the progress of turns that are over, once their letters have left. */
  sweep(): void {
    const { outbox } = this.#base.kernel;
    for (const [key, live] of this.#messages) {
      if (this.#isUnderWay(live)) this.#flush(live);
      else if (!outbox.of(live.run.id).some(({ state }) => state === "pending")) {
        live.closed = true;
        clearTimeout(live.pause);
        this.#messages.delete(key);
        if (live.holdsAnswer) continue;
        const time = formatDuration(this.#base.kernel.now() - live.since);
        const text = wording[live.run.language ?? "en"].worked(time);
        void Promise.resolve(live.writing).then(() => this.#remove(key, live, text));
      }
    }
  }

  /** Takes away what an earlier gateway left. */
  recover(): void {
    for (const [key, standing] of this.#standing.entries()) {
      void this.#remove(key, standing, wording[standing.language ?? "en"].progressOver);
    }
  }

  #isUnderWay(live: LiveMessage): boolean {
    if (live.unchanged) return true;
    const { run } = live;
    const { state, aside, attempts } = this.#base.kernel.runs.table.require(run.id);
    live.unchanged =
      attempts === run.attempts && (state === "running" || (state === "waiting" && !aside));
    return live.unchanged;
  }

  #flush(live: LiveMessage): void {
    const { wanted, to, channel } = live;
    if (!wanted || live.closed || live.writing || live.pause) return;
    // A new message must not overtake what was said before it.
    if (!live.id && this.#base.kernel.outbox.isPending(to)) return;
    const part = this.#render(live, wanted);
    live.wanted = undefined;
    if (!part.text) return;
    live.writing = this.#write(live, part)
      .catch(
        (error) => void this.#base.log.debug("Progress was not shown", { error: reasonOf(error) }),
      )
      .then((waitMs) => {
        if (waitMs !== undefined) live.wanted ??= wanted;
        live.writing = undefined;
        const pause = Math.max(waitMs ?? 0, channel.livePause?.(live.writes, to) ?? USUAL_PAUSE);
        live.pause = setTimeout(
          () => {
            live.pause = undefined;
            this.#flush(live);
          },
          Math.min(pause, 2 ** 31 - 1),
        ).unref();
      });
  }

  /** Gives a wait if it is worth trying again. */
  async #write(live: LiveMessage, whole: Outgoing): Promise<number | undefined> {
    const { run, to, channel } = live;
    const part = (await channel.split(whole)).at(-1) ?? whole;
    const key = `live.${keyOf(run)}.${run.createdAt.toString(36)}`;
    const sent = live.id
      ? await channel.edit?.(to, live.id, part, { live: true })
      : await channel.send(to, part, { key, replyTo: run.replyTo, silent: true, live: true });
    if (!sent?.ok) return sent?.retry ? (sent.waitMs ?? 0) : undefined;
    live.writes += 1;
    if (live.id) return undefined;
    Object.assign(live, { id: sent.id, buried: false });
    this.#standing.set(keyOf(run), { to, id: sent.id, language: run.language });
    return undefined;
  }

  #render({ run, channel, writes }: LiveMessage, { text, tool }: Progress): Outgoing {
    const { mask } = this.#base.secrets;
    const said = mask(tailOf(text, SHOWN * 3)).replace(UNFINISHED_TOKEN, "");
    // The agent's question for the gateway is not for reading.
    const words = said.replace(/```spotter[\s\S]*$/, "").trim();
    const stop = { label: wording[run.language ?? "en"].stop, data: stopData(run.id) };
    const project = projectOf(run);
    return {
      text: [closeFence(tailOf(words, SHOWN)), tool && `⚙️ ${literal(mask(tool))}`]
        .filter(Boolean)
        .join("\n\n"),
      footer: project && `📁 ${project}`,
      buttons: channel.buttons && (tool || writes > 0) ? [[stop]] : undefined,
    };
  }

  /** Where a removal would leave a trace, the message shrinks to `text`. */
  async #remove(
    key: string,
    { to, id }: { to: Address; id?: string },
    text: string,
  ): Promise<void> {
    const { channels, log } = this.#base;
    try {
      if (!id) return;
      const channel = channels.get(to.channel);
      if (channel?.remove) await channel.remove(to, id);
      else {
        const edited = await channel?.edit?.(to, id, { text });
        if (edited && !edited.ok && edited.retry) return; // The next start tries again.
      }
      await persist(() => this.#standing.delete(key), sleep);
    } catch (error) {
      log.warn("A live message was left standing", { error: reasonOf(error) });
    }
  }
}
