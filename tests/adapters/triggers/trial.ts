import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { eventually } from "../../../adapters/conformance/outcomes.ts";
import { startWatch, TrialHost, type TriggerTrial } from "../../../adapters/conformance/trigger.ts";

export function scratch() {
  const folder = realpathSync(mkdtempSync(join(tmpdir(), "spotter-rules-")));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export async function watching(trial: Omit<TriggerTrial, "happen" | "catchesUp">) {
  const host = new TrialHost(trial.directory);
  const watch = startWatch(trial, host);
  onTestFinished(() => watch.stop());
  await eventually("the first look", () => host.ready || host.problem);
  return host;
}
