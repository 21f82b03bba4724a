import { expect, onTestFinished, test } from "vitest";
import { createWorld, faults, say, script } from "../../../support/world.ts";

test("a schedule that fires while the quota is spent makes no call, one notice and one run afterwards", async () => {
  const w = await createWorld({ start: false });
  onTestFinished(() => w.close());
  Object.assign(w.env, { ANTHROPIC_API_KEY: undefined }, w.model.subscriptionEnv);
  w.model.fail(faults.usageLimit());
  const tick = { cron: "* * * * * *" };
  w.setRules({
    rules: [
      { name: "often", on: tick, prompt: script(say("caught up")) },
      { name: "clock", on: tick, command: "echo >> ticks" },
    ],
  });
  await w.start();
  await w.sees("limit");
  const [calls, ticks] = [w.model.requests.length, w.read("ticks").length];
  await w.until("three more ticks", () => w.read("ticks").length >= ticks + 3);
  expect(w.model.requests).toHaveLength(calls);
  expect(w.shown().filter(({ text }) => text.includes("limit"))).toHaveLength(1);
  const history = async () => (await w.request("rules.command", { args: "history often" })).text;
  expect((await history()).match(/held|queued/g)).toEqual(["held"]);
  w.model.fail();
  await w.command("/retry");
  await w.answered("caught up");
});
