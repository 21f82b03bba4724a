import { readdirSync, readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { reasonIn } from "../../../../features/console/why/reasons.ts";

test("the reasons of several rules are each put into Chinese, and their names stay", () => {
  const stored = 'quota: it is paused; push: ref is not "refs/heads/main"';
  expect(reasonIn(stored, "zh")).toBe('quota：它已暂停；push：ref 不是 "refs/heads/main"');
  expect(reasonIn(stored, "en")).toBe(stored);
});

test("every sentence that a feature stores as an event's outcome has its Chinese", () => {
  const files = readdirSync("features", { recursive: true, encoding: "utf8" });
  const sentences = files
    .filter((file) => file.endsWith(".ts"))
    .flatMap((file) => [
      ...readFileSync(`features/${file}`, "utf8").matchAll(/\boutcome(?::| =) "(\w+ [^"]+)"/g),
    ])
    .map(([, sentence]) => sentence);
  expect(sentences.length).toBeGreaterThan(5);
  expect(sentences.filter((it) => reasonIn(it, "zh") === it)).toEqual([]);
});
