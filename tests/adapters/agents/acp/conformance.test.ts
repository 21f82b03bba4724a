import { test } from "vitest";
import { acp } from "../../../../adapters/agents/acp/index.ts";
import { agentChecks } from "../../../../adapters/conformance/agent.ts";
import { foreignDesk, GEMINI } from "../../../support/foreign-desk.ts";
import { installed } from "../../../support/programs.ts";

const checks = agentChecks([
  "streaming",
  "sessions",
  "commands",
  "approvals",
  "tools",
  "images",
  "failures",
]);

for (const { name, run } of checks) {
  test.runIf(installed("procps"))(name, async () => run((await foreignDesk(acp, GEMINI)).driver));
}
