import { expect, onTestFinished, test } from "vitest";
import { Workflow } from "../../../../features/projects/steps/index.ts";
import { silentLog, testKernel } from "../../../support/kernel.ts";

test("a step that cannot be taken is told of once, and taken when it can be", async () => {
  const { kernel } = testKernel();
  const people = { ownerChat: () => ({ channel: "c", chat: "1" }), ownerLanguage: () => "en" };
  const workflow = new Workflow("tasks", { kernel, people, log: silentLog } as never, {} as never);
  onTestFinished(() => workflow.stop());
  workflow.put({ id: workflow.nextId(), createdAt: 0 });
  let tries = 0;
  workflow.follow((item) => {
    if (++tries < 3) throw new Error("no such run");
    workflow.put({ ...item, endedAt: 1 });
  });
  await expect.poll(() => tries).toBe(2);
  workflow.nextId();
  await expect.poll(() => workflow.open()).toEqual([]);
  expect(kernel.outbox.inState("pending")).toMatchObject([
    { message: { text: expect.stringMatching(/Task 1 cannot take its next step.*no such run/) } },
  ]);
});
