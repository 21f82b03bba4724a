// A seeded simulation. Each step is one thing that happens: a timer, a message, a tap, a storm, a
// crash, a full disk, a jump of the clock, a pruning. The guarantees are checked after every one.
// Late in its life, each home is restored from a backup that was taken while it worked.
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createKernel, isStorageError, type Kernel } from "../../../../core/kernel/index.ts";
import { readPresent, settleRestored } from "../../../../features/chat/index.ts";
import { abandonWorkflows } from "../../../../features/projects/index.ts";
import { expire } from "../../../../features/runs/retention/expiry.ts";
import { carelessAgent } from "./agent.ts";
import { drain } from "./clock.ts";
import { OWNER, type Parts, startGateway, USERS } from "./gateway.ts";
import { Ground } from "./ground.ts";
import { Guarantees } from "./guarantees.ts";
import { People } from "./people.ts";
import { Service } from "./service.ts";

const STEPS_PER_HOME = 2500;
const BEFORE_RESTORE = 0.8;
const HOUR = 3_600_000;
/** Once the faults have ended, all work must be over within this time. */
const REST_WITHIN = 600_000;

interface Options extends Pick<Parts, "sabotage"> {
  seed: number;
  steps: number;
  progress?(counts: Record<string, number>): void;
}

class Simulation {
  readonly ground: Ground;
  readonly #service: Service;
  readonly #people: People;
  #guarantees: Guarantees;
  readonly #parts: Omit<Parts, "channel">;
  #kernel: Kernel | undefined;
  #pruning: Generator<void> | undefined;

  constructor({ seed, sabotage }: Options) {
    this.ground = new Ground(seed);
    this.#service = new Service(this.ground);
    this.#people = new People(this.ground, this.#service);
    this.#guarantees = new Guarantees(this.ground, this.#service);
    this.#parts = { agent: carelessAgent(this.ground), ticks: true, prying: true, sabotage };
  }

  /** As the gateway does, it outlives only a disk that refuses. */
  survive = (error: unknown): void => {
    const { disk } = this.ground;
    this.ground.require(isStorageError(error) || disk.isCut, `uncaught: ${error?.stack}`);
  };

  async run(steps: number): Promise<void> {
    const { ground } = this;
    const before = Math.ceil(steps * BEFORE_RESTORE);
    const untilBackup = Math.ceil(before * (0.2 + 0.8 * ground.random()));
    await this.#live(untilBackup);
    if (ground.violations.length > 0) return;
    const [backup, createdAt] = [ground.disk.real.serialize(), ground.clock.now()];
    await this.#live(before - untilBackup);
    await this.#finish();
    if (ground.violations.length > 0) return;
    this.#restore(backup, createdAt);
    await this.#live(steps - before);
    await this.#finish();
  }

  async #live(steps: number): Promise<void> {
    const { ground } = this;
    ground.isCalm = false;
    const acts = this.#acts().flatMap(([weight, act]) => Array(weight).fill(act));
    for (let step = 0; step < steps && ground.violations.length === 0; step++) {
      await this.#step(ground.pick(acts));
      ground.count("steps");
    }
  }

  async #finish(): Promise<void> {
    const { ground } = this;
    if (ground.violations.length > 0) return;
    await this.#rest();
    ground.violations.push(...this.#guarantees.unfinished());
    if (ground.violations.length === 0) this.#guarantees.atRest(this.#people);
  }

  /** As `spotter restore` does. */
  #restore(backup: Buffer, createdAt: number): void {
    const { ground } = this;
    this.#kill();
    const present = readPresent(ground.disk.real);
    ground.disk.replace(backup);
    const kernel = createKernel({ database: ground.disk.real, now: ground.clock.now, soon() {} });
    kernel.transaction(() => {
      abandonWorkflows(kernel);
      settleRestored(kernel, createdAt, present);
    });
    this.#guarantees = new Guarantees(ground, this.#service);
    this.#guarantees.skipPast();
    this.#people.startOver();
    ground.count("restores");
  }

  /** Some steps of a pruning to which all that has ended is old. */
  #prune(): void {
    if (!this.#kernel) return;
    this.#pruning ??= expire(this.#kernel, this.ground.clock.now() + 1000 * HOUR);
    const pruning = this.#pruning;
    if (Array.from({ length: 8 }, () => pruning.next().done).includes(true)) {
      this.#pruning = undefined;
      this.ground.count("prunings");
    }
    this.#guarantees.rewind();
  }

  /** What may happen, and how often in about a thousand steps. */
  #acts(): [number, () => unknown][] {
    const { ground } = this;
    const { clock, disk, pick, random } = ground;
    const people = this.#people;
    const fault = (name: string, act: () => unknown) => () => [ground.count(name), act()];
    const emit = (type: "storm" | "alert", most: number) => () =>
      this.#kernel && people.emit(this.#kernel, type, Math.ceil(random() * most));
    return [
      [708, () => clock.tick(500)],
      [15, () => this.#prune()],
      [130, () => this.#kernel && this.#service.deliver()],
      [22, () => people.order()],
      [30, () => people.answer()],
      [30, () => people.agree()],
      [6, () => people.tapAgain()],
      [6, () => people.repeat()],
      [8, () => people.pry()],
      [3, () => people.say(pick(USERS), pick(["/stop", "/retry", "/clear"]))],
      [4, emit("storm", 12)],
      [3, emit("alert", 1)],
      [3, () => this.#kill()],
      [6, () => Object.assign(disk, { doom: pick(["before", "after"]) })],
      [2, fault("full disks", () => Object.assign(disk, { isFull: true }))],
      [49, () => Object.assign(disk, { isFull: false })],
      [1, fault("clock jumps", () => clock.jump(pick([2 * HOUR, 8 * HOUR, -HOUR / 2, -3 * HOUR])))],
    ];
  }

  async #step(act: () => unknown): Promise<void> {
    const { ground } = this;
    try {
      if (this.#kernel || ground.mishap(0.8)) act();
      else this.#start();
    } catch (error) {
      this.survive(error);
    }
    await drain();
    if (ground.disk.isCut) this.#kill();
    this.#guarantees.afterStep();
  }

  #start(): void {
    startGateway(this.ground, { ...this.#parts, channel: this.#service.connect() }).then(
      ({ kernel }) => {
        this.#kernel = kernel;
      },
      (error) => [this.survive(error), this.#kill()],
    );
  }

  #kill(): void {
    if (this.#kernel) this.ground.count("crashes");
    this.#kernel = undefined;
    this.#pruning = undefined;
    this.ground.disk.reopen();
    this.ground.clock.cancelAll();
  }

  async #rest(): Promise<void> {
    const { ground } = this;
    const { clock, disk } = ground;
    ground.isCalm = true;
    Object.assign(disk, { isFull: false, doom: undefined });
    const deadline = clock.now() + REST_WITHIN;
    // A reset time that was named before the clock was set back can lie hours ahead, and a turn
    // that is still under way may name it once more.
    const retries = [clock.now(), deadline - REST_WITHIN / 2];
    while (clock.now() < deadline && ground.violations.length === 0) {
      if (clock.now() >= retries[0] && retries.shift()) this.#people.say(OWNER, "/retry");
      for (let ticks = 0; ticks < 10; ticks++) await this.#step(() => clock.tick(1000));
      await this.#step(() => [this.#people.answer(), this.#service.deliver()]);
      if (this.#guarantees.unfinished().length === 0) return;
    }
  }
}

/** Gives how often each thing happened. Throws at the first guarantee that is broken. */
export async function simulate(options: Options): Promise<Record<string, number>> {
  const counts: Record<string, number> = {};
  const listeners = process.listeners("unhandledRejection");
  for (let home = 0; home * STEPS_PER_HOME < options.steps; home++) {
    const seed = options.seed + home;
    const simulation = new Simulation({ ...options, seed });
    const { clock, disk, violations } = simulation.ground;
    const restore = clock.install();
    process.removeAllListeners("unhandledRejection").on("unhandledRejection", simulation.survive);
    try {
      await simulation.run(Math.min(STEPS_PER_HOME, options.steps - home * STEPS_PER_HOME));
    } finally {
      restore();
      process.off("unhandledRejection", simulation.survive);
      for (const listener of listeners) process.on("unhandledRejection", listener);
    }
    if (violations.length > 0) {
      const kept = process.env.SOAK_KEEP && join(tmpdir(), `spotter-simulation-${seed}.db`);
      if (kept) await disk.real.backup(kept);
      throw new Error(`With SEED=${seed}: ${violations.join("; ")}${kept ? `\nKept ${kept}` : ""}`);
    }
    disk.real.close();
    for (const [name, count] of Object.entries(simulation.ground.counts)) {
      counts[name] = (counts[name] ?? 0) + count;
    }
    options.progress?.(counts);
  }
  return counts;
}
