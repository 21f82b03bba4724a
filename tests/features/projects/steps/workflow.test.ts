import { expect, test } from "vitest";
import { Workflow } from "../../../../features/projects/steps/index.ts";
import { testBase } from "../../../support/base.ts";

test("a step that cannot be taken is told of once, and taken when it can be", async () => {
  const { base, kernel, runHooks, start } = testBase();
  const workflow = new Workflow("tasks", base, { hooks: runHooks } as never);
  workflow.put({ id: workflow.nextId(), createdAt: 0 });
  let tries = 0;
  workflow.follow("tasks", {}, (item) => {
    if (++tries < 3) throw new Error("no such run");
    workflow.put({ ...item, endedAt: 1 });
  });
  await start();
  await expect.poll(() => tries).toBe(2);
  workflow.nextId();
  await expect.poll(() => workflow.open()).toEqual([]);
  expect(kernel.outbox.inState("pending")).toMatchObject([
    { message: { text: expect.stringMatching(/Task 1 cannot take its next step.*no such run/) } },
  ]);
});
