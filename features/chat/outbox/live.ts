// One message for each turn shows its progress. It bypasses the outbox and may be dropped, but it
// is never left standing: the answer replaces it, or it is taken away, also after a crash.
import { setTimeout as sleep } from "node:timers/promises";
import {
  type Address,
  chatOf,
  type Kernel,
  type Language,
  type Letter,
  persist,
  type Run,
} from "../../../core/kernel/index.ts";
import type { Channel, Outgoing } from "../../../core/ports/channel.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import { projectOf } from "../../../core/ports/people.ts";
import { code, formatDuration } from "../../../core/ports/wording.ts";
import type { Progress } from "../../runs/runner/index.ts";
import type { Channels } from "../channels/index.ts";
import { stopData } from "./buttons.ts";
import { closeFence, tailOf } from "./fences.ts";
import { wording } from "./wording.ts";

export interface LiveNeeds {
  kernel: Kernel;
  channels: Channels;
  /** Whether letters to that chat are still on their way. */
  isBusy(to: Address): boolean;
  mask(text: string): string;
  log: Log;
}

interface Board {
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
  readonly #needs: LiveNeeds;
  readonly #boards = new Map<string, Board>();
  readonly #standing;

  constructor(needs: LiveNeeds) {
    this.#needs = needs;
    this.#standing = needs.kernel.records<{ to: Address; id: string; language?: Language }>("live");
    needs.kernel.listen((changes) => {
      const runs = new Set(
        changes.flatMap(({ noun, subject }) => (noun === "runs" ? subject : [])),
      );
      for (const board of this.#boards.values())
        if (runs.has(board.run.id)) board.unchanged = false;
    });
  }

  show(run: Run, progress: Progress): void {
    const { to } = run;
    const channel = to && this.#needs.channels.get(to.channel);
    if (!channel?.edit || !to || run.priority !== "person" || run.labels?.unprompted) return;
    const since = run.startedAt ?? run.createdAt;
    const board = this.#boards.get(keyOf(run)) ?? { run, to, channel, writes: 0, since };
    this.#boards.set(keyOf(run), board);
    board.wanted = progress;
    this.#flush(board);
  }

  /** A message has appeared in that chat. */
  bury(at: Address): void {
    for (const board of this.#boards.values()) {
      if (chatOf(board.to) === chatOf(at)) board.buried = true;
    }
  }

  /** Ends the progress that this letter is the result of. Gives the message that it may replace. */
  async yieldTo({ run, to, message }: Letter): Promise<string | undefined> {
    const board = [...this.#boards.values()].findLast((it) => it.run.id === run);
    if (!board || board.holdsAnswer || !message.footer || this.#isUnderWay(board)) return undefined;
    board.closed = true;
    await board.writing;
    const isQuick = this.#needs.kernel.now() - board.run.createdAt < QUICK_MS;
    return isQuick && !board.buried && chatOf(to) === chatOf(board.to) ? board.id : undefined;
  }

  /** The message now holds an answer. Called again if the disk refuses the transaction. */
  forget(run: number | undefined, id: string): void {
    for (const [key, board] of this.#boards) {
      if (board.run.id !== run || board.id !== id) continue;
      this.#standing.delete(key);
      board.holdsAnswer = true;
    }
  }

  /** Takes away the progress of turns that are over, once their letters have left. */
  sweep(): void {
    const { outbox } = this.#needs.kernel;
    for (const [key, board] of this.#boards) {
      if (this.#isUnderWay(board)) this.#flush(board);
      else if (!outbox.of(board.run.id).some(({ state }) => state === "pending")) {
        board.closed = true;
        clearTimeout(board.pause);
        this.#boards.delete(key);
        if (board.holdsAnswer) continue;
        const time = formatDuration(this.#needs.kernel.now() - board.since);
        const text = wording[board.run.language ?? "en"].worked(time);
        void Promise.resolve(board.writing).then(() => this.#remove(key, board, text));
      }
    }
  }

  /** Takes away what an earlier gateway left. */
  recover(): void {
    for (const [key, standing] of this.#standing.entries()) {
      void this.#remove(key, standing, wording[standing.language ?? "en"].progressOver);
    }
  }

  #isUnderWay(board: Board): boolean {
    if (board.unchanged) return true;
    const { run } = board;
    const { state, aside, attempts } = this.#needs.kernel.runs.table.require(run.id);
    board.unchanged =
      attempts === run.attempts && (state === "running" || (state === "waiting" && !aside));
    return board.unchanged;
  }

  #flush(board: Board): void {
    const { wanted, to, channel } = board;
    if (!wanted || board.closed || board.writing || board.pause) return;
    // A new message must not overtake what was said before it.
    if (!board.id && this.#needs.isBusy(to)) return;
    const part = this.#render(board, wanted);
    board.wanted = undefined;
    if (!part.text) return;
    board.writing = this.#write(board, part)
      .catch(
        (error) => void this.#needs.log.debug("Progress was not shown", { error: reasonOf(error) }),
      )
      .then((waitMs) => {
        if (waitMs !== undefined) board.wanted ??= wanted;
        board.writing = undefined;
        const pause = Math.max(waitMs ?? 0, channel.livePause?.(board.writes, to) ?? USUAL_PAUSE);
        board.pause = setTimeout(
          () => {
            board.pause = undefined;
            this.#flush(board);
          },
          Math.min(pause, 2 ** 31 - 1),
        ).unref();
      });
  }

  /** Gives a wait if it is worth trying again. */
  async #write(board: Board, whole: Outgoing): Promise<number | undefined> {
    const { run, to, channel } = board;
    const part = (await channel.split(whole)).at(-1) ?? whole;
    const key = `live.${keyOf(run)}.${run.createdAt.toString(36)}`;
    const sent = board.id
      ? await channel.edit?.(to, board.id, part, { live: true })
      : await channel.send(to, part, { key, replyTo: run.replyTo, silent: true, live: true });
    if (!sent?.ok) return sent?.retry ? (sent.waitMs ?? 0) : undefined;
    board.writes += 1;
    if (board.id) return undefined;
    Object.assign(board, { id: sent.id, buried: false });
    this.#standing.set(keyOf(run), { to, id: sent.id, language: run.language });
    return undefined;
  }

  #render({ run, channel, writes }: Board, { text, tool }: Progress): Outgoing {
    const { mask } = this.#needs;
    const said = mask(tailOf(text, SHOWN * 3)).replace(UNFINISHED_TOKEN, "");
    // The agent's question for the gateway is not for reading.
    const words = said.replace(/```spotter[\s\S]*$/, "").trim();
    const stop = { label: wording[run.language ?? "en"].stop, data: stopData(run.id) };
    const project = projectOf(run);
    return {
      text: [closeFence(tailOf(words, SHOWN)), tool && `⚙️ ${code(mask(tool))}`]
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
    const { channels, log } = this.#needs;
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
