import { expect, test } from "vitest";
import { itemsFor } from "../../../../features/chat/inbox/items.ts";
import { createProjects } from "../../../../features/projects/index.ts";
import { OWNER_CHAT, testBase } from "../../../support/base.ts";

test("a task or a delivery that failed is in the inbox of whoever asked, until it is cleared", () => {
  const { base, kernel, clock, runHooks, chatHooks } = testBase();
  const lower = { runs: { hooks: runHooks }, chat: { hooks: chatHooks } };
  const { failures } = createProjects(base, lower, { permissions: "edits" });
  const ended = { endedAt: clock.now, origin: { actor: "chat:bob" } };
  const payload = { goal: "Write the report" };
  const brief = kernel.events.record({
    source: "tasks",
    key: "1",
    type: "t",
    trust: "owner",
    payload,
  }).id;
  kernel.records("tasks.ended").set("1", { ...ended, id: 1, brief, outcome: "failed" });
  kernel.records("tasks.ended").set("2", { ...ended, id: 2, brief, outcome: "done" });
  const deliveries = [
    ["fix", "checkFailed"],
    ["fix", "merged"],
    ["menu", "checkFailed"],
  ];
  for (const [id, [branch, outcome]] of deliveries.entries()) {
    const delivery = {
      ...ended,
      id,
      branch,
      outcome,
      repository: "/shop",
      main: "main",
      commit: "c",
    };
    kernel.records("deliveries.ended").set(`${id}`, delivery);
  }
  const texts = (account: string, since = 0) =>
    itemsFor(
      kernel,
      { failures, concerns: () => [] },
      { actor: account, trust: "member", audience: "asker", language: "en" },
      since,
    ).map(({ text }) => text);
  expect(texts("chat:bob")).toEqual([
    expect.stringContaining("Write the report failed"),
    expect.stringContaining("menu"),
  ]);
  expect(texts("chat:cat")).toEqual([]);
  expect(texts("chat:bob", clock.now)).toEqual([]);
});

test("two tasks that ask the same thing read differently, and each names its run", () => {
  const { kernel } = testBase();
  const owner = { trust: "owner", audience: "owner", language: "en" } as const;
  const runs = ["Add an index", "翻译菜单"].map((title) => {
    const work = { ...owner, kind: "agent", lane: title, prompt: "", priority: "background" };
    const { id } = kernel.runs.enqueue({ ...work, title });
    kernel.questions.ask({
      ...{ kind: "task", lane: title, key: "same", run: id, to: [OWNER_CHAT] },
      ...{ text: "Allow Bash?\n\n`npm test`", options: [{ id: "allow", label: "Allow" }] },
    });
    return id;
  });
  expect(itemsFor(kernel, { failures: () => [], concerns: () => [] }, owner, 0)).toMatchObject([
    {
      run: runs[0],
      text: "Add an index: Allow Bash? npm test",
      whole: expect.stringContaining("Add an index"),
    },
    {
      run: runs[1],
      text: "翻译菜单: Allow Bash? npm test",
      whole: expect.stringContaining("翻译菜单"),
    },
  ]);
});
