import { expect, test } from "vitest";
import { optionNamed } from "../../../../features/chat/messages/answers.ts";

const asking = (labels, more) => ({ options: labels.map((id) => ({ id, label: id })), ...more });
const approval = asking(["Allow", "Always", "Deny"], { grants: "call" });
const knock = asking(["Member", "Guest", "That is me", "Ignore"], { destructive: true });
const choice = (...labels) => asking(labels, { freeText: true });

test.each([
  ["Yes!", approval, "Allow"],
  ["“同意”。", approval, "Allow"],
  ["always", approval, "Always"],
  ["不行", approval, "Deny"],
  ["ok?", approval, undefined],
  ["可以？", approval, undefined],
  ["yes, but not there", approval, undefined],
  ["2", approval, undefined],
  ["3", knock, undefined],
  ["yes", knock, undefined],
  ["2", choice("Rice", "Soup"), "Soup"],
  ["-1", choice("Rice", "Soup"), undefined],
  ["C#", choice("C", "C#"), "C#"],
  ["2", choice("10 replicas", "20 replicas"), undefined],
])("beside buttons, %j picks the option that was meant, or none", (text, question, label) => {
  expect(optionNamed(question, text, true)?.label).toBe(label);
});

test("where options are numbered, a number picks one", () => {
  expect(optionNamed(approval, "２.", false)?.label).toBe("Always");
  expect(optionNamed(approval, "4", false)).toBeUndefined();
});
