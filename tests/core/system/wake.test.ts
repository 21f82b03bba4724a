import { setImmediate as tick } from "node:timers/promises";
import { expect, test, vi } from "vitest";
import { wakeOnCommit } from "../../../core/system/wake.ts";
import { testKernel } from "../../support/kernel.ts";

test("commits wake only the loops that follow them, once and afterwards, until the stop", async () => {
  const { kernel } = testKernel();
  const [onRecords, onRuns] = [vi.fn(), vi.fn()];
  const counts = () => [onRecords.mock.calls.length, onRuns.mock.calls.length];
  const loop = wakeOnCommit(kernel, ["records"], onRecords);
  loop.start();
  wakeOnCommit(kernel, ["runs"], onRuns).start();
  await tick();
  for (const key of ["a", "b"]) kernel.records("notes").set(key, 1);
  expect(counts()).toEqual([1, 1]);
  await tick();
  expect(counts()).toEqual([2, 1]);
  loop.wakeAfter(1);
  await expect.poll(counts).toEqual([3, 1]);
  kernel.records("notes").set("c", 1);
  loop.stop();
  await tick();
  expect(counts()).toEqual([3, 1]);
});
