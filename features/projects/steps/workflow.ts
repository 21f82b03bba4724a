// An item waits on at most one run or question. Its next step is chosen from the ledger alone, and
// begun in the transaction that records it, so a crash neither skips a step nor repeats one.

import type { Base } from "../../../core/domain/index.ts";
import {
  hasEnded,
  isStorageError,
  type Kernel,
  type Question,
  type Records,
  type Run,
} from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { literal, type Wording } from "../../../core/ports/wording.ts";
import { wakeOnCommit } from "../../../core/system/wake.ts";
import { stepMark } from "../../chat/index.ts";
import type { Runs } from "../../runs/index.ts";

export interface Item {
  id: number;
  createdAt: number;
  endedAt?: number;
  run?: number;
  question?: number;
  /** Someone has asked for it to be given up. */
  abandoned?: boolean;
  /** The owner has heard that a step of it could not be taken. */
  stalled?: boolean;
}

/** What the item waited on. Both are unset if it waited on neither. */
export interface Over {
  run?: Run;
  question?: Question;
}

const NAMES = ["tasks", "deliveries"] as const;
type Name = (typeof NAMES)[number];

const RETRY_MS = 30_000;
const STALLED: Wording<(name: Name, id: number, cause: string) => string> = {
  en: (name, id, cause) =>
    `⚠️ ${name === "tasks" ? "Task" : "Delivery"} ${id} cannot take its next step, and keeps trying: ${cause}`,
  zh: (name, id, cause) =>
    `⚠️ ${name === "tasks" ? "任务" : "交付"} ${id} 无法进行下一步，会继续重试：${cause}`,
};
const keyOf = (id: number): string => String(id).padStart(10, "0");

/** For a restored ledger, in its transaction. An item that only waited has no run to stop. */
export function abandonWorkflows(kernel: Kernel): void {
  for (const items of NAMES.map((name) => kernel.records<Item>(name))) {
    for (const [key, item] of items.entries()) items.set(key, { ...item, abandoned: true });
  }
}

export class Workflow<T extends Item> {
  readonly #base: Base;
  readonly #runs: Runs;
  readonly #open: Records<T>;
  readonly #ended: Records<T>;
  readonly #counters: Records<number>;
  readonly #name: Name;
  #isIdle = false;

  constructor(name: Name, base: Base, runs: Runs) {
    this.#base = base;
    this.#runs = runs;
    this.#name = name;
    this.#open = base.kernel.records(name);
    this.#ended = base.kernel.records(`${name}.ended`);
    this.#counters = base.kernel.records("counters");
  }

  nextId(): number {
    return this.#counters.set(this.#name, (this.#counters.get(this.#name) ?? 0) + 1);
  }

  get(id: number): T | undefined {
    return this.#open.get(keyOf(id)) ?? this.#ended.get(keyOf(id));
  }

  require(id: number): T {
    const item = this.get(id);
    if (!item) throw new Error(`Number ${id} is not among the ${this.#name}.`);
    return item;
  }

  /** A kind of step whose prompt is the item's number. It fails if it is retried after its time. */
  job(kind: string, work: (item: T) => Promise<unknown>): void {
    this.#runs.hooks.jobs.set(kind, async (run) => {
      const item = this.require(Number(run.prompt));
      const step = stepMark.of(run);
      if (step && !this.#awaits(item, run)) {
        throw new Error(`This step is over: ${step} has gone on without it.`);
      }
      const said = await work(item);
      return typeof said === "string" ? said : undefined;
    });
  }

  put(item: T): T {
    this.#isIdle = false;
    if (item.endedAt === undefined) return this.#open.set(keyOf(item.id), item);
    this.#open.delete(keyOf(item.id));
    return this.#ended.set(keyOf(item.id), item);
  }

  update(id: number, patch: Partial<T>): T {
    return this.put({ ...this.require(id), ...patch });
  }

  /** Oldest first. */
  open(): T[] {
    return this.#open.values();
  }

  /** The open items, then the newest of those that have ended. */
  list(ended: number): T[] {
    const items: T[] = [];
    for (let id = this.#counters.get(this.#name) ?? 0; id > 0 && items.length < ended; id -= 1) {
      const item = this.#ended.get(keyOf(id));
      if (item) items.push(item);
    }
    return [...this.open(), ...items];
  }

  /** Those that have ended since then. */
  endedSince(time: number): T[] {
    return this.#ended.values().filter(({ endedAt = 0 }) => endedAt >= time);
  }

  /** Ends what the item waits on. Its `advance` then finds it `abandoned`. */
  async abandon(id: number): Promise<void> {
    const { kernel } = this.#base;
    const item = this.update(id, { abandoned: true } as Partial<T>);
    if (item.question !== undefined) kernel.questions.withdraw(item.question);
    if (item.run === undefined) return;
    const run = this.#latest(item.run);
    await this.#runs.runner.stop(run.id);
    for (const question of kernel.questions.of(run.id)) kernel.questions.withdraw(question.id);
  }

  /** Calls `advance`, in a transaction, for each open item that waits on nothing any more. */
  follow(
    name: string,
    wording: Wording<{ status(open: number): string }>,
    advance: (item: T, over: Over) => void,
  ): void {
    const { kernel, log, status, lifecycle } = this.#base;
    // A step's end is its item's to tell, unless a person retried it after the item had gone on.
    this.#runs.hooks.present.add(name, (_, run) => {
      const isStep = stepMark.of(run) && hasEnded(run);
      return isStep && this.open().some((item) => this.#awaits(item, run)) ? null : undefined;
    });
    status.add(name, (language) => {
      const { length } = this.open();
      return length > 0 ? [wording[language].status(length)] : [];
    });
    const loop = wakeOnCommit(kernel, ["runs", "questions", "records"], () => {
      if (this.#isIdle) return;
      const open = this.open();
      this.#isIdle = open.length === 0;
      for (const { id } of open) {
        try {
          const item = this.require(id);
          const over = item.endedAt === undefined && this.#over(item);
          if (over) kernel.transaction(() => advance(item, over));
        } catch (error) {
          log.error("A step could not be taken", { of: this.#name, id, error: reasonOf(error) });
          loop.wakeAfter(RETRY_MS);
          this.#tellOfTrouble(id, error);
        }
      }
    });
    lifecycle.push(loop);
  }

  #awaits(item: T, run: Run): boolean {
    return item.run !== undefined && this.#latest(item.run).id === run.id;
  }

  /** Once for each item. */
  #tellOfTrouble(id: number, error: unknown): void {
    const { kernel, people, log } = this.#base;
    // The disk's trouble is told elsewhere, and ends by itself.
    if (isStorageError(error)) return;
    const language = people.ownerLanguage();
    const text = STALLED[language](this.#name, id, literal(reasonIn(error, language)));
    try {
      kernel.transaction(() => {
        if (this.require(id).stalled) return;
        this.update(id, { stalled: true } as Partial<T>);
        kernel.outbox.post({ to: people.ownerChat(), message: { text }, unprompted: true });
      });
    } catch (refusal) {
      log.error("A stalled step could not be told of", { id, error: reasonOf(refusal) });
    }
  }

  #latest(id: number): Run {
    const { runs } = this.#base.kernel;
    const [next] = runs.recent({ continues: id }, 1);
    return next ? this.#latest(next.id) : runs.table.require(id);
  }

  #over(item: T): Over | undefined {
    const { questions } = this.#base.kernel;
    if (item.question !== undefined) {
      const question = questions.get(item.question);
      return question?.state === "open" ? undefined : { question };
    }
    if (item.run === undefined) return {};
    const run = this.#latest(item.run);
    // A run that was cut short may yet be continued.
    const isAsked = questions.of(run.id).some(({ state }) => state === "open");
    return hasEnded(run) && !isAsked ? { run } : undefined;
  }
}
