// A bound on work that a busy machine cannot trip: it counts this process's own CPU time, and it
// judges growth. Eight times the input costs a linear step eight times as much, and a quadratic one 64.
import { runInNewContext } from "node:vm";

/** `make soak` runs many times the cases that CI does. */
export const SCALE = Number(process.env.FUZZ_SCALE ?? 1);

const FACTOR = 8;
const MOST_GROWTH = 28;
/** Less than this is noise, and hangs nothing. */
const NOTABLE_MS = 40;
/** Only what would never end is cut off. */
const HANG_MS = 60_000;

function cpuMs(step: () => unknown): number {
  const before = process.cpuUsage();
  step();
  const { user, system } = process.cpuUsage(before);
  return (user + system) / 1000;
}

/** Whether the work of `step` grows faster than its input, in each of three tries. */
export function isSuperlinear(
  step: (input: string) => unknown,
  inputOf: (size: number) => string,
  size: number,
): boolean {
  const cost = (input: string) =>
    cpuMs(() => runInNewContext("run()", { run: () => step(input) }, { timeout: HANG_MS }));
  return [1, 2, 3].every(() => {
    const large = cost(inputOf(size));
    return large > NOTABLE_MS && large > MOST_GROWTH * cost(inputOf(size / FACTOR));
  });
}
