import { expect, test } from "vitest";
import { answerOf, progressOf } from "../../../../features/runs/runner/answer.ts";
import { extractAsks } from "../../../../features/runs/runner/asking.ts";

const [person, rule] = [{ priority: "person" }, { priority: "background" }];

test.each([
  ["NO_REPLY", ""],
  ["**NO_REPLY**。", ""],
  ["```\nNO_REPLY\n```", ""],
  ["Nothing needs attention.\n\nNO_REPLY", "Nothing needs attention."],
  ["一切正常。NO_REPLY", "一切正常。"],
  ["一切正常，NO_REPLY", "一切正常"],
  ["All clear, NO_REPLY.", "All clear"],
  ["All clear ✅ `NO_REPLY`", "All clear ✅"],
])("%j sends nothing, unless a person waits for %j", (said, words) => {
  expect(answerOf(rule, said)).toBe("");
  expect(answerOf(person, said)).toBe(words);
});

test.each([
  "巡检任务返回了 NO_REPLY，所以昨晚没有通知你。",
  "昨晚返回了NO_REPLY",
  "Задача вернула NO_REPLY.",
  "The rule answered `NO_REPLY`.",
  "End with:\n```\nNO_REPLY\n```",
])("%j only mentions the marker, and arrives whole", (said) => {
  expect([answerOf(rule, said), answerOf(person, said)]).toEqual([said, said]);
});

test("words after the marker are the last words", () => {
  expect(answerOf(rule, "NO_REPLY\n\nWait: the disk is full.")).toBe("Wait: the disk is full.");
});

test("progress shows no part of the marker", () => {
  for (let length = 1; length <= 8; length++)
    expect(progressOf("NO_REPLY".slice(0, length))).toBe("");
});

test("a question is taken out of an answer, however deep the rest is nested", async () => {
  const [deep, block] = [">".repeat(13_000), (json) => `\`\`\`spotter\n${json}\n\`\`\``];
  const answer = [deep, block('{"ask":[{"title":"Ship?"}]}'), block("{}")].join("\r\n");
  const { text, asks } = await extractAsks(answer);
  expect(asks).toMatchObject([{ title: "Ship?" }]);
  expect(text).toBe(`${deep}\n${block("{}")}`);
});
