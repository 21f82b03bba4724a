import { expect, test, vi } from "vitest";
import { Hook, rethrow } from "../../../core/domain/index.ts";
import { silentLog, testKernel } from "../../support/kernel.ts";

function withBrokenListener() {
  const { kernel } = testKernel();
  const log = { ...silentLog, error: vi.fn() };
  const notes = kernel.records("notes");
  const hook = new Hook({ kernel, log }, "test");
  hook.add("late", (text) => `${text}!`, "last");
  hook.add("broken", () => {
    notes.set("half", true);
    throw new Error("No.");
  });
  hook.add("silent", () => undefined);
  hook.add("loud", (text) => text.toUpperCase());
  return { hook, log, notes };
}

test.each([
  ["collect", ["A", "a!"]],
  ["each", ["A", "a!"]],
  ["gather", ["A", "a!"]],
  ["fold", "A!"],
  ["first", "A"],
])("in %s, a listener that throws is logged and loses only its own part", async (way, result) => {
  const { hook, log } = withBrokenListener();
  expect(await hook[way]("a")).toEqual(result);
  expect(log.error.mock.calls).toMatchObject([[expect.any(String), { listener: "broken" }]]);
  await expect(async () => hook.failing(rethrow)[way]("a")).rejects.toThrow("No.");
});

test("what a failed listener wrote is taken back, and the caller may stand in for it", async () => {
  const { hook, notes } = withBrokenListener();
  hook.each("a");
  expect(notes.get("half")).toBeUndefined();
  expect(await hook.failing(() => "ask").gather("a")).toEqual(["ask", "A", "a!"]);
});
