import { expect, onTestFinished, test } from "vitest";
import { Docket } from "../../../../features/projects/steps/index.ts";
import { silentLog, testKernel } from "../../../support/kernel.ts";

test("a step that cannot be taken is told of once, and taken when it can be", async () => {
  const { kernel } = testKernel();
  const people = { ownerChat: () => ({ channel: "c", chat: "1" }), ownerLanguage: () => "en" };
  const docket = new Docket("tasks", { kernel, people, runner: {}, log: silentLog } as never);
  onTestFinished(() => docket.stop());
  docket.put({ id: docket.nextId(), createdAt: 0 });
  let tries = 0;
  docket.follow((item) => {
    if (++tries < 3) throw new Error("no such run");
    docket.put({ ...item, endedAt: 1 });
  });
  await expect.poll(() => tries).toBe(2);
  docket.nextId();
  await expect.poll(() => docket.open()).toEqual([]);
  expect(kernel.outbox.inState("pending")).toMatchObject([
    { message: { text: expect.stringMatching(/Task 1 cannot take its next step.*no such run/) } },
  ]);
});
