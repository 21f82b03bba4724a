// Letters that nobody waits for are held during quiet hours, and while work catches up after sleep.
// They are in the ledger all along, and the timer runs only while there are some.
import type { Base } from "../../../core/domain/index.ts";
import { chatOf, type Letter, type Records } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { formatTime } from "../../../core/ports/wording.ts";
import { catchUp } from "../marks.ts";
import { digestOf } from "./digest.ts";
import type { QuietHours } from "./settings.ts";

const MINUTE = 60_000;
const CATCH_UP_LOOK = 1000;
/** One slow catch-up does not keep the others' results waiting for longer. */
const LONGEST_CATCH_UP = 5 * MINUTE;

export class Quiet {
  readonly #base: Base;
  readonly #hours: QuietHours | null;
  /** What /quiet said: it is quiet, or not, until then, whatever the hours. */
  readonly #override: Records<{ quiet: boolean; until: number }>;
  #timer: NodeJS.Timeout | undefined;

  constructor(base: Base, hours: QuietHours | null) {
    this.#base = base;
    this.#hours = hours;
    this.#override = base.kernel.records("inbox.quiet");
  }

  /** When the present quiet ends; nothing if it is not quiet. */
  until(): number | undefined {
    const now = this.#base.kernel.now();
    const override = this.#override.get("owner");
    if (!override || override.until <= now) return this.#endOfHours(now);
    return override.quiet ? (this.#endOfHours(override.until) ?? override.until) : undefined;
  }

  /** 0 ends the present quiet. */
  keepFor(milliseconds: number): void {
    const now = this.#base.kernel.now();
    const until = milliseconds > 0 ? now + milliseconds : (this.#endOfHours(now) ?? now);
    this.#override.set("owner", { quiet: milliseconds > 0, until });
    this.look();
  }

  holds(letter: Letter): boolean {
    const isCatchUp =
      letter.question === undefined && catchUp.of(this.#base.kernel.runs.get(letter.run ?? 0));
    if (!isCatchUp && this.until() === undefined) return false;
    this.#timer ??= setTimeout(() => this.look(), CATCH_UP_LOOK).unref();
    return true;
  }

  /** Sends what is held if its time has come, and otherwise looks again later. */
  look(): void {
    this.stop();
    let wait: number | undefined = MINUTE;
    try {
      wait = this.#wait();
      if (wait === 0) this.#base.kernel.transaction(() => this.#send());
    } catch (error) {
      this.#base.log.error("The digest could not be made", { reason: reasonOf(error) });
      wait = MINUTE;
    }
    if (wait) this.#timer = setTimeout(() => this.look(), wait).unref();
  }

  stop(): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #wait(): number | undefined {
    const { outbox, runs, now } = this.#base.kernel;
    const [oldest] = outbox.inState("held");
    if (!oldest) return undefined;
    const until = this.until();
    // Timers stand still while the machine sleeps.
    if (until !== undefined) return Math.min(until - now(), MINUTE);
    const isBusy = runs
      .open()
      .some((run) => catchUp.of(run) && (run.state === "queued" || run.state === "running"));
    return isBusy && now() - oldest.createdAt < LONGEST_CATCH_UP ? CATCH_UP_LOOK : 0;
  }

  #send(): void {
    const { kernel, timezone, people } = this.#base;
    const { outbox, runs } = kernel;
    const held = outbox.inState("held");
    const placeOf = ({ to }: Letter): string => `${chatOf(to)} ${to.thread}`;
    // A question needs its buttons, and a file its own message.
    const foldable = held.filter(
      ({ question, message }) => question === undefined && !message.file,
    );
    for (const place of new Set(foldable.map(placeOf))) {
      const letters = foldable.filter((letter) => placeOf(letter) === place);
      const [first, second] = letters;
      if (!first || !second) continue;
      const items = letters.map((letter) => ({ letter, run: runs.get(letter.run ?? 0) }));
      const message = digestOf(items, timezone, items[0]?.run?.language ?? people.ownerLanguage());
      outbox.post({ to: first.to, message, silent: letters.every(({ silent }) => silent) });
      for (const { id } of letters) outbox.fold(id);
    }
    for (const { id } of outbox.inState("held")) outbox.release(id);
  }

  #endOfHours(time: number): number | undefined {
    const { timezone } = this.#base;
    const hours = this.#hours;
    if (!hours) return undefined;
    const left = (at: number): number => {
      const [hour = 0, minute = 0] = formatTime(at, timezone).slice(11).split(":").map(Number);
      return (hours.to - hour * 60 - minute + 1440) % 1440;
    };
    const minutes = left(time);
    if (minutes === 0 || minutes > (hours.to - hours.from + 1440) % 1440) return undefined;
    const end = time - (time % MINUTE) + minutes * MINUTE;
    // The clocks may change in between.
    const corrected = end + (((left(end) + 720) % 1440) - 720) * MINUTE;
    return corrected > time ? corrected : end;
  }
}
