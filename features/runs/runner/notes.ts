// What a lane's agent must hear at its next turn. A note is kept until a turn has carried it.
import type { Kernel, Records } from "../../../core/kernel/index.ts";

const LONGEST = 8000;

export class Notes {
  readonly #notes: Records<string>;

  constructor(kernel: Kernel) {
    this.#notes = kernel.records("notes");
  }

  add(lane: string, text: string): void {
    this.#notes.set(lane, `${this.of(lane) ?? ""}[Spotter] ${text}\n`.slice(-LONGEST));
  }

  of(lane: string): string | undefined {
    return this.#notes.get(lane);
  }

  /** Drops the notes that were told, and keeps those added since. Without `told`, drops all. */
  forget(lane: string, told?: string): void {
    const rest = told === undefined ? "" : this.of(lane)?.replace(told, "");
    if (rest) this.#notes.set(lane, rest);
    else this.#notes.delete(lane);
  }
}
