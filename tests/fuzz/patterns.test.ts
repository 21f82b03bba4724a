import { fileURLToPath } from "node:url";
import { expect, test } from "vitest";
import { patternsIn, slowInputOf } from "./patterns.ts";

test("the search finds a quadratic pattern, and an exponential one", () => {
  expect(slowInputOf(/\.+$/)).toBeDefined();
  expect(slowInputOf(/^(a+)+$/)).toBeDefined();
  expect(slowInputOf(/(?<!\.)\.+$/)).toBeUndefined();
});

test("every pattern in the source takes linear time", async () => {
  const patterns = await patternsIn(fileURLToPath(new URL("../..", import.meta.url)));
  expect(patterns.length).toBeGreaterThan(300);
  const slow = patterns.flatMap(({ place, pattern }) => {
    const input = slowInputOf(pattern);
    return input ? `${place} ${pattern} is slow on ${JSON.stringify(input)}` : [];
  });
  expect(slow).toEqual([]);
}, 600_000);
