import { expect, onTestFinished, test, vi } from "vitest";
import { Processes } from "../../../../features/runs/runner/processes.ts";

test("an idle process goes when its time is up, and one with background work only after that", async () => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const processes = new Processes({ count: 4, idleMs: 1000 });
  const [working, closed] = [new Set(["busy"]), []];
  for (const name of ["idle", "busy"]) {
    const process = { busy: () => working.has(name), close: async () => closed.push(name) };
    processes.add(name, { process });
    processes.rest(name);
  }
  await vi.advanceTimersByTimeAsync(999);
  expect(closed).toEqual([]);
  await vi.advanceTimersByTimeAsync(5000);
  expect(closed).toEqual(["idle"]);
  working.clear();
  await vi.advanceTimersByTimeAsync(1000);
  expect(closed).toEqual(["idle", "busy"]);
});
