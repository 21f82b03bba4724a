// A person's turn may be given outside text as context. What the sandbox holds goes on in that turn,
// but consent that was given in advance covers nothing, in it or in the work that it starts.
import type { Run, RunDraft, Runs } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import { isInside } from "../../../core/system/paths.ts";
import type { Guarding } from "../hooks.ts";
import { givenOutsideText } from "../marks.ts";
import { fingerprintOf } from "./always.ts";
import { isDestructive } from "./destructive.ts";
import type { Parts } from "./parts.ts";
import { wording } from "./wording.ts";

export function wasGivenOutsideText(runs: Runs, work: RunDraft | undefined): boolean {
  if (!work) return false;
  if (givenOutsideText.of(work)) return true;
  return work.parent !== undefined && wasGivenOutsideText(runs, runs.get(work.parent));
}

/** The question about a call that would otherwise have gone unasked. */
export function askedForOutsideText({ language = "en" }: Run, call: ToolCall): Guarding {
  const { afterOutsideText: reason, approveMemory } = wording[language];
  const heading = call.kind === "spotter" && call.tool === "remember" ? approveMemory : undefined;
  return { decision: "ask", reason, heading, destructive: isDestructive(call) };
}

/** Whether one of the rules that the agent applies by itself may be about this call. */
function mayApply(rule: string, { kind, tool, paths }: ToolCall, directory: string): boolean {
  if (kind !== "edit" && kind !== "read") return rule.split("(")[0] === tool;
  const isConcerned = (path: string): boolean => rule.includes(path) || !isInside(directory, path);
  return rule.startsWith(kind === "edit" ? "Edit" : "Read") && paths.some(isConcerned);
}

export function guardAlways({ kernel, hooks, always, profiles }: Parts): void {
  hooks.guard.add("outside text", (run, call) => {
    if (!wasGivenOutsideText(kernel.runs, run)) return undefined;
    const setup = profiles.setup(run);
    const isCovered =
      always.covers(run, setup, call, fingerprintOf(run, call)) ||
      always.rulesFor(run, setup).some((rule) => mayApply(rule, call, setup.directory));
    return isCovered ? askedForOutsideText(run, call) : undefined;
  });
}
