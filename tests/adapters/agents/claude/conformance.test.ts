import { test } from "vitest";
import { agentChecks } from "../../../../adapters/conformance/agent.ts";
import { claudeDesk } from "../../../support/claude-desk.ts";
import { installed } from "../../../support/programs.ts";

const checks = agentChecks([
  "streaming",
  "sessions",
  "commands",
  "approvals",
  "steering",
  "tools",
  "images",
  "usage",
  "failures",
]);

for (const { name, run } of checks) {
  test.runIf(installed("procps"))(name, async () => run((await claudeDesk()).driver));
}
