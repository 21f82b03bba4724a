// Memory and the workspace's orders are obeyed by every later session, so a turn that was given
// outside text changes them only with the owner's approval.
import { join } from "node:path";
import type { Kernel } from "../../../core/kernel/index.ts";
import { askedForOutsideText, type RunHooks, wasGivenOutsideText } from "../../runs/index.ts";
import { ORDERS, ROOT_FILES } from "./layout.ts";

const OBEYED = ["memory", ...ROOT_FILES, "HEARTBEAT.md", ...ORDERS];

export function guardAfterOutsideText({ runs }: Kernel, hooks: RunHooks, workspace: string): void {
  const executed = OBEYED.map((name) => join(workspace, name));
  hooks.scope.add("outside text", (work) =>
    wasGivenOutsideText(runs, work) ? { executed } : undefined,
  );
  hooks.guard.add("outside text in memory", (run, call) =>
    call.kind === "spotter" && call.tool === "remember" && wasGivenOutsideText(runs, run)
      ? askedForOutsideText(run, call)
      : undefined,
  );
}
