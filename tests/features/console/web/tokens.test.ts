import { createHash } from "node:crypto";
import { expect, test } from "vitest";
import { Tokens } from "../../../../features/console/web/tokens.ts";
import { testBase } from "../../../support/base.ts";

const DAY = 86_400_000;

test("an unused address lapses in a day, and an idle one in 30", () => {
  const { base, kernel, clock } = testBase();
  const tokens = new Tokens(base);
  const admits = (token: string) => tokens.admits({ authorization: `Bearer ${token}` });
  const [used, unused] = [tokens.issue(), tokens.issue()];
  const digest = createHash("sha256").update("stored").digest("hex");
  kernel.records("console.tokens").set(digest, clock.now);
  clock.now += DAY - 1;
  expect(admits(used)).toBe(true);
  clock.now += 1;
  expect([admits(unused), admits("stored")]).toEqual([false, true]);
  for (const _ of [1, 2]) {
    clock.now += 29 * DAY;
    expect(admits(used)).toBe(true);
  }
  clock.now += 30 * DAY;
  expect([admits(used), admits("stored")]).toEqual([false, false]);
});
