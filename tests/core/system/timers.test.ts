import { expect, onTestFinished, test, vi } from "vitest";
import { afterAwake } from "../../../core/system/timers.ts";

test("a night's sleep does not use up a command's ten minutes", () => {
  // As macOS does at waking: every timer that is due fires, once.
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const overdue = vi.fn();
  const timer = afterAwake(600_000, overdue);
  vi.runOnlyPendingTimers();
  vi.advanceTimersByTime(598_000);
  expect(overdue).not.toHaveBeenCalled();
  vi.advanceTimersByTime(1000);
  expect(overdue).toHaveBeenCalledOnce();
  timer.clear();
  timer.refresh();
  expect(vi.getTimerCount()).toBe(0);
});
