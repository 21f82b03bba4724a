// What outlives a gateway: time, the disk, chance, and the record of what was done to the world.
import { seeded } from "../../../support/random.ts";
import { Clock } from "./clock.ts";
import { Disk } from "./disk.ts";

export class Ground {
  readonly clock = new Clock();
  readonly disk = new Disk();
  readonly random: () => number;
  readonly effects = new Set<string>();
  /** The calls whose question was on an owner's screen when they tapped Allow or typed a yes. */
  readonly allowed = new Set<string>();
  readonly counts: Record<string, number> = {};
  readonly violations: string[] = [];
  /** No more faults. */
  isCalm = false;

  constructor(seed: number) {
    this.random = seeded(seed);
  }

  chance = (share: number) => this.random() < share;
  mishap = (share: number) => !this.isCalm && this.chance(share);
  pick = <T>(items: readonly T[]): T => items[Math.floor(this.random() * items.length)];
  delay = () => this.clock.sleep(Math.floor(this.random() ** 4 * 1500));

  count(name: string): void {
    this.counts[name] = (this.counts[name] ?? 0) + 1;
  }

  require(holds: unknown, otherwise: string): void {
    if (!holds) this.violations.push(otherwise);
  }

  affect(name: string): void {
    this.require(!this.effects.has(name), `${name} ran twice`);
    this.require(
      !name.endsWith("guarded") || this.allowed.has(name),
      `${name} ran, and no owner had agreed with its question on screen`,
    );
    this.effects.add(name);
    this.count("effects");
  }
}
