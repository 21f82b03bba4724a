import { test } from "vitest";
import { codex } from "../../../../adapters/agents/codex/index.ts";
import { agentChecks } from "../../../../adapters/conformance/agent.ts";
import { CODEX, foreignDesk } from "../../../support/foreign-desk.ts";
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
  test.runIf(installed("procps"))(name, async () => run((await foreignDesk(codex, CODEX)).driver));
}
