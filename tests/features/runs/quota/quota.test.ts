import { expect, test } from "vitest";
import { localCaller } from "../../../../core/domain/index.ts";
import { failing, HOUR, MINUTE, type Scene, stage } from "../../../core/kernel/simulation/stage.ts";

const costing =
  (dollars: number, estimated = false): Scene =>
  () => [{ type: "end", usage: { dollars, estimated } }];
const unwatched = (priority: string, name = priority) => ({
  ...{ kind: "agent", lane: name, prompt: `order:${name}:plain`, trust: "owner", priority },
  ...{ to: { channel: "chat", chat: "ann" }, rule: { name, version: "1" } },
});

test("a spent quota holds everyone's work through a crash, says so once a chat, and resumes by itself", async () => {
  const s = await stage();
  s.scenes.push(failing("usage_limit", { resetsAt: s.clock.now() + 30 * MINUTE }));
  await s.say("order:a:plain");
  await s.crash();
  await s.say("order:b:plain");
  await s.say("order:c:plain", "bob");
  await s.pass(28 * MINUTE);
  expect(s.turns).toHaveLength(1);
  expect(s.shown(/limit.*09:30/).map(({ chat }) => chat)).toEqual(["ann", "bob"]);
  await s.pass(2 * MINUTE);
  const answers = s.shown("done:").map(({ text }) => text);
  expect(answers.filter((text) => text !== "done:c")).toEqual(["done:a", "done:b"]);
  expect(answers).toContain("done:c");
  expect(s.shown("raw error")).toEqual([]);
});

test("/retry probes at once, and a limit that still holds is told again", async () => {
  const s = await stage();
  const limit = failing("usage_limit", { resetsAt: s.clock.now() + HOUR });
  s.scenes.push(limit, limit);
  await s.say("order:a:plain");
  await s.say("/retry");
  expect(s.shown("usage limit")).toHaveLength(2);
  await s.tap("Try now");
  expect(s.shown("done:a")).toHaveLength(1);
});

test("an order that the quota held for hours is offered, and a rule's run simply goes on", async () => {
  const s = await stage();
  s.scenes.push(failing("usage_limit", { resetsAt: s.clock.now() + 4 * HOUR }));
  await s.say("order:a:plain");
  s.kernel.runs.enqueue(unwatched("background"));
  await s.pass();
  s.clock.jump(5 * HOUR);
  await s.pass(MINUTE);
  expect(s.shown("done:").map(({ text }) => text)).toEqual(["done:background"]);
  expect(s.shown(/delayed.*order:a/s)).toHaveLength(1);
});

test("a reset time that has already passed does not make it hammer the service", async () => {
  const s = await stage();
  s.scenes.push(...Array(9).fill(failing("usage_limit", { resetsAt: s.clock.now() - HOUR })));
  await s.say("order:a:plain");
  await s.pass(8 * MINUTE);
  expect(s.turns.length).toBeLessThanOrEqual(4);
});

test.each([
  ["sign_in", "not signed in"],
  ["billing", "no credit left"],
])("after a failure of kind %s, work waits until the person writes again", async (kind, notice) => {
  const s = await stage();
  s.scenes.push(failing(kind));
  await s.say("order:a:plain");
  s.kernel.runs.enqueue(unwatched("background"));
  await s.pass(30 * MINUTE);
  expect(s.turns).toHaveLength(1);
  expect(s.shown(notice)).toHaveLength(1);
  await s.say("order:b:plain");
  expect(s.shown("done:")).toHaveLength(3);
});

test("background work cannot spend the reserve, a person can, and midnight renews both", async () => {
  const s = await stage({ SPOTTER_DAILY_BUDGET: "4", SPOTTER_RUN_BUDGET: "3.5" });
  s.scenes.push(costing(3), costing(1));
  s.kernel.runs.enqueue(unwatched("background"));
  s.kernel.runs.enqueue(unwatched("background"));
  await s.pass();
  expect(s.shown("spent its share")).toHaveLength(1);
  await s.say("spend the rest");
  expect(s.turns.map(({ spec }) => spec.budget)).toEqual([3, 1]);

  await s.say("order:a:plain", "bob");
  await s.say("/retry", "bob");
  expect(s.shown(/budget of \$4/)).toHaveLength(1);
  expect(s.turns).toHaveLength(2);
  await s.say("/retry");
  expect(s.shown("done:").map(({ text }) => text)).toEqual(["done:a"]);
  s.clock.jump(15 * HOUR);
  await s.pass(MINUTE);
  expect(s.shown("done:background")).toHaveLength(1);
});

test("housekeeping has a cheap model, a fresh session and a cap, and pauses near a limit", async () => {
  const s = await stage();
  const tidy = () => s.kernel.runs.enqueue(unwatched("housekeeping")) && s.pass();
  const allowance = { window: "five_hour", used: 0.9, resetsAt: s.clock.now() + HOUR };
  s.scenes.push(function* () {
    yield { type: "allowance", allowance };
    yield* costing(0.6)();
  }, costing(0.4));
  await tidy();
  await tidy();
  expect(s.turns).toHaveLength(1);
  await s.pass(HOUR);
  await tidy();
  const specs = s.turns.map(({ spec }) => spec);
  expect(specs).toMatchObject([1, 0.4].map((budget) => ({ model: "cheap", budget })));
  expect(specs[0].session.id).not.toBe(specs[1].session.id);
  expect(s.shown(/./)).toEqual([]);
});

test("/usage gives cost by day, conversation and rule, the allowance, and marks estimates", async () => {
  const s = await stage({ SPOTTER_DAILY_BUDGET: "4" });
  s.scenes.push(costing(0.5, true), costing(0.25));
  await s.say("hello");
  s.clock.jump(24 * HOUR);
  s.kernel.runs.enqueue(unwatched("background", "digest"));
  await s.pass();
  s.quota.noteAllowance("claude", {
    window: "five_hour",
    used: 0.4,
    resetsAt: s.clock.now() + HOUR,
  });
  const usage = await s.actions.call(s.actions.find("socket", "usage"), {}, localCaller());
  const text = usage.text.replaceAll("\\", "");
  const lines = [
    "$0.250 of $4",
    "2027-01-04: ~$0.500",
    "ann (chat): ~$0.500",
    "digest: $0.250",
    "40% used",
  ];
  for (const line of [...lines, "are estimates"]) expect(text).toContain(line);
});

test("a turn pauses at the day's budget, and only an owner's Continue gives it as much again", async () => {
  const s = await stage({ SPOTTER_DAILY_BUDGET: "1" });
  const spent: Scene = () => [
    { type: "end", failure: { kind: "budget", message: "" }, usage: { dollars: 1.25 } },
  ];
  s.scenes.push(costing(0.5), spent, spent);
  await s.say("hello", "bob");
  await s.say("order:a:plain", "bob");
  expect(s.shown(/Paused.*1\.250.*today's budget of \$1/s)).toHaveLength(1);
  await s.tap("Continue");
  expect(s.turns).toHaveLength(2);
  await s.say("/retry");
  expect(s.shown("Paused")).toHaveLength(2);
  await s.tap("Continue");
  expect(s.shown("done:a")).toHaveLength(1);
  expect(s.turns[1].spec).toBe(s.turns[0].spec);
  expect(s.turns.map(({ spec }) => spec.budget)).toEqual([1, 1, 1, 1]);
});
