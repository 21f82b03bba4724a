import { setImmediate as tick } from "node:timers/promises";
import fc from "fast-check";
import { expect, test } from "vitest";
import { createLocks } from "../../../core/system/lock.ts";

test("work under one key never overlaps and keeps its order, whatever fails or comes late", async () => {
  const step = fc.record({
    key: fc.constantFrom("a", "b"),
    fails: fc.boolean(),
    late: fc.boolean(),
  });
  const property = fc.asyncProperty(fc.array(step), async (steps) => {
    const locks = createLocks();
    const seen = { a: [], b: [] };
    const results = [];
    for (const [index, { key, fails, late }] of steps.entries()) {
      if (late) await tick();
      const work = async () => {
        seen[key].push(index);
        await tick();
        seen[key].push(index);
        if (fails) throw new Error("failed");
        return index;
      };
      results.push(locks(key, work).catch(() => "failed"));
    }
    await locks.settled();
    for (const key of ["a", "b"]) {
      expect(seen[key]).toEqual(steps.flatMap((it, at) => (it.key === key ? [at, at] : [])));
    }
    expect(await Promise.all(results)).toEqual(steps.map((it, at) => (it.fails ? "failed" : at)));
  });
  await fc.assert(property);
});

test("another key does not wait", async () => {
  const locks = createLocks();
  void locks("a", () => new Promise(() => {}));
  expect(await locks("b", () => 1)).toBe(1);
});
