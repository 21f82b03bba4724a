// A restart outlives the gateway that began it, so each stage is in the ledger before it begins.
import type { Address, Kernel, Language, Records } from "../../core/kernel/index.ts";
import type { Tested } from "../../core/ports/releases.ts";

/** Who asked. */
export interface Origin {
  /** The run that called `spotter restart`. */
  asker?: number;
  /** Unset: a terminal, which shows the outcome itself. */
  to?: Address;
  language: Language;
}

export interface Order extends Origin {
  id: string;
  kind: "change" | "plain" | "rollback";
  stage: "approval" | "building" | "draining" | "swapping";
  /** The release that was running when it was given. */
  from: string;
  /** Running work is cut short. */
  now?: boolean;
  tree?: string;
  /** The change touches how messages come in, and none has come from the asker's chat since. */
  mayBeDeaf?: boolean;
  question?: number;
  job?: number;
  /** The release that passed the tests. */
  release?: string;
  tested?: Tested;
  /** The chat services that were connected at the swap. */
  channels?: string[];
}

export interface Outcome {
  order: string;
  ok: boolean;
  text: string;
}

interface Slots {
  /** The one that is under way. */
  order: Order;
  /** The one that brought the latest release in. */
  landed: Order;
  /** The latest, for a terminal that waits across the swap. */
  outcome: Outcome;
  /** When the last rollback that has been announced happened. */
  announced: number;
  /** How many restarts the latest chain of runs has asked for. */
  tries: { chain: number; count: number };
}

export class Orders {
  readonly #records: Records<unknown>;

  constructor(kernel: Kernel) {
    this.#records = kernel.records("self");
  }

  get<Slot extends keyof Slots>(slot: Slot): Slots[Slot] | undefined {
    return this.#records.get(slot) as Slots[Slot] | undefined;
  }

  set<Slot extends keyof Slots>(slot: Slot, value: Slots[Slot]): Slots[Slot] {
    this.#records.set(slot, value);
    return value;
  }

  /** The order under way, if it is still that one. */
  current(id: string): Order | undefined {
    const order = this.get("order");
    return order?.id === id ? order : undefined;
  }

  /** In a restored ledger, whose order and last rollback have been dealt with since. */
  forget(announced: number | undefined): void {
    this.#records.delete("order");
    if (announced) this.set("announced", announced);
  }

  close(id: string): void {
    if (this.current(id)) this.#records.delete("order");
  }
}
