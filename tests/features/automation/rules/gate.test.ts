import { expect, test } from "vitest";
import { type GateState, opens, stateAfter } from "../../../../features/automation/rules/gate.ts";

/** A capital is a failure, and `!` is Run now. Gives the looks at which the rule acts. */
function acts(rule: object, looks: string): string {
  let state: GateState | undefined;
  const acted = looks.split(" ").map((word) => {
    const look = { failed: /^[A-Z]/.test(word), output: word.replace("!", "") };
    const isOpen = opens(rule, state, look, word.endsWith("!"));
    state = stateAfter(rule, state, look);
    return isOpen ? word : "-";
  });
  return acted.join(" ");
}

test.each([
  [{}, "a X X Y a b", "- X - Y - b"],
  [{}, "X a a", "X - -"],
  [{}, "a a! X X! a!", "- - X X! -"],
  [{ wake: "failure" }, "a! b X Y Y! a", "- - X - Y! -"],
  [{ wake: "change" }, "a X a b b! X!", "- - - b b! -"],
  [{ wake: "change", notify: "It changed" }, "a! a! b!", "- - b!"],
  [{ wake: "any" }, "a X X a a a!", "- X - a - a!"],
])("a gate with %j that sees %s acts at %s", (rule, looks, expected) => {
  expect(acts(rule, looks)).toBe(expected);
});
