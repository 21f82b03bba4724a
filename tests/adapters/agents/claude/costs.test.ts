import { expect, test } from "vitest";
import { Costs } from "../../../../adapters/agents/claude/costs.ts";
import { formatDollars } from "../../../../features/runs/quota/index.ts";

/** The totals after that many calls of 100 tokens and a cent each. */
const after = (calls: number, costBasis = "list") => ({
  inputTokens: 60 * calls,
  outputTokens: 40 * calls,
  cacheReadInputTokens: 0,
  cacheCreationInputTokens: 0,
  costUSD: calls / 100,
  costBasis,
});
const usage = { input_tokens: 60, output_tokens: 40 };
const shown = (costs: Costs, modelUsage, session_id = "one") =>
  formatDollars(costs.since({ modelUsage, usage, session_id } as never));

test("a turn costs what the totals grew by, subagents included, also across /clear", () => {
  const costs = new Costs(false);
  costs.beginAt({ opus: after(50) });
  expect(shown(costs, { opus: after(51), haiku: after(3) })).toBe("$0.040");
  expect(shown(costs, {})).toBe("$0.000");
  expect(shown(costs, { opus: after(52), haiku: after(3) })).toBe("$0.010");
  expect(shown(costs, { opus: after(2) }, "two")).toBe("$0.020");
});

test.each([
  ["does not say what it had spent", undefined],
  ["says so only after the turn's call", { opus: after(51) }],
])("a resumed session that %s is charged neither its past nor nothing", (_, totals) => {
  const costs = new Costs(false);
  costs.beginAt(totals);
  expect(shown(costs, { opus: after(51) })).toBe("$0.010");
});

test("only the part whose price is unknown is shown as unknown", () => {
  const costs = new Costs(true);
  const glm = after(2, "unknown");
  expect(shown(costs, { glm: after(1, "unknown") })).toBe("$?");
  expect(shown(costs, { glm, opus: after(1) })).toBe("$0.010 + $?");
  expect(shown(costs, { glm, opus: after(2) })).toBe("$0.010");
});
