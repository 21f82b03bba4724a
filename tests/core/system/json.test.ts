import fc from "fast-check";
import { expect, test } from "vitest";
import { readBody } from "../../../adapters/triggers/webhook/body.ts";
import { DEEPEST_JSON, readJson, writeJson } from "../../../core/system/json.ts";
import { draftOf } from "../../../features/automation/rules/emit.ts";

const nested = (depth, inside = "") => "[".repeat(depth) + inside + "]".repeat(depth);

test("a webhook that is nested past the limit arrives as text", async () => {
  const post = (text) =>
    readBody({ headers: {}, query: new URLSearchParams(), body: Buffer.from(text) });
  expect((await post(nested(DEEPEST_JSON))).payload).toBeInstanceOf(Array);
  for (const text of [nested(DEEPEST_JSON + 1), nested(200_000)])
    expect((await post(text)).payload).toBe(text);
});

test("an event that is nested past the limit is refused by name", () => {
  const payload = JSON.parse(nested(1000));
  expect(() => draftOf({ type: "go", payload })).toThrow("nested over 64 deep");
});

test("a payload is written with the same value, and not much larger than it came", () => {
  fc.assert(
    fc.property(
      fc.json(),
      (text) =>
        JSON.stringify(JSON.parse(writeJson(JSON.parse(text)))) ===
        JSON.stringify(JSON.parse(text)),
    ),
  );
  const text = nested(60, Array(10_000).fill(0).join());
  expect(writeJson(readJson(text)).length).toBeLessThan(text.length * 1.1);
});
