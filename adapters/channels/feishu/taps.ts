// Feishu locks a card while a tap on it is being answered: an update at that time fails, or is
// undone a moment later. So an edit waits until the card's last tap is about a second old.
import { setTimeout as sleep } from "node:timers/promises";

export const CARD_LOCK_MS = 1000;

export class Taps {
  readonly #locks = new Map<string, Promise<unknown>>();

  /** Runs `answer` with the card counted as locked. */
  during<Result>(card: string, answer: () => Promise<Result>): Promise<Result> {
    const answered = answer();
    const lock: Promise<unknown> = Promise.allSettled([answered])
      .then(() => sleep(CARD_LOCK_MS))
      .then(() => this.#locks.get(card) === lock && this.#locks.delete(card));
    this.#locks.set(card, lock);
    return answered;
  }

  async unlocked(card: string): Promise<void> {
    await this.#locks.get(card);
  }
}
