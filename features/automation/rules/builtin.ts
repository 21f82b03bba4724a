// The rules that are not in rules.json. One there with the same name takes its place.

import { join } from "node:path";
import type { Language } from "../../../core/kernel/index.ts";
import type { Schedule } from "../../../core/ports/trigger.ts";
import { translated } from "../../../core/ports/wording.ts";
import { readText } from "../../memory/index.ts";
import { listsWork } from "./heartbeat.ts";
import type { Parts } from "./parts.ts";
import heartbeatPrompt from "./prompts/heartbeat.md?raw";
import { type LoadedRule, loadRule } from "./rule.ts";
import { wording } from "./wording.ts";

export function builtInRules(
  { triggers, home, heartbeatMs }: Parts,
  schedules: Schedule[],
  language: Language,
): LoadedRule[] {
  const scheduled = schedules.map(({ name, cron, job, about }) =>
    loadRule({ name, on: { cron }, safe: true }, triggers, { about, job }),
  );
  const desk = (["finished", "waiting"] as const).map((state) => {
    const notify = wording[language].deskSays[state];
    const spec = {
      name: `desk-${state}`,
      on: { event: `desk.${state}` },
      notify,
      urgent: true,
      gather: "0s",
    };
    return loadRule(spec, triggers, { about: translated(wording, "desk"), dormant: true });
  });
  if (heartbeatMs === 0) return [...scheduled, ...desk];
  const on = {
    every: heartbeatMs % 60_000 ? `${heartbeatMs / 1000}s` : `${heartbeatMs / 60_000}m`,
  };
  const heartbeat = loadRule({ name: "heartbeat", on, prompt: heartbeatPrompt.trim() }, triggers, {
    about: translated(wording, "heartbeat"),
    housekeeping: true,
    idle: () =>
      listsWork(readText(join(home.workspace, "HEARTBEAT.md")) ?? "")
        ? undefined
        : "HEARTBEAT.md lists nothing",
  });
  return [...scheduled, ...desk, heartbeat];
}
