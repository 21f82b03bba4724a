// Works out what is to become of one tool call: whether it is refused, asked about or within the
// run's scope, and whether a command runs in the sandbox or outside it.

import type { Run } from "../../../core/kernel/index.ts";
import type { AgentProcess, ToolCall } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Outside } from "../../../core/ports/scope.ts";
import type { Guarding } from "../hooks.ts";
import type { Confinement } from "./confinement.ts";
import { isOwnSkill, spotterCommand } from "./own-calls.ts";
import type { Parts } from "./parts.ts";
import { changesExecuted, exceedsReading, isHidden, isWithin, readsPrepared } from "./policy.ts";
import { wording } from "./wording.ts";

export interface Ruling {
  /** The guards' own, and the runner's after them. */
  guardings: Guarding[];
  /** It needs no question, unless a guard or the user's settings for the agent want one. */
  isWithin: boolean;
  /** The agent must not allow it by itself. */
  exceeds: boolean;
  /** Set for a command that is taken out of the sandbox, whatever the model wanted. */
  outside?: Outside;
}

const NO_SERVICES =
  "This run is confined as a whole, so what it starts would end with it. Tell the person to use /services, or to ask for this in a message of their own.";

/** `isGranted`: an Always covers it. That was given for the real machine, so it runs there. */
export async function rule(
  { hooks, folders }: Parts,
  { confinement, process }: { confinement: Confinement; process: Pick<AgentProcess, "confine"> },
  run: Run,
  call: ToolCall,
  isGranted: boolean,
): Promise<Ruling> {
  const unsure = (error: unknown): Guarding => ({ decision: "ask", reason: reasonOf(error) });
  const mayWrite = call.kind === "command" || call.kind === "edit";
  // A guard must not count on a sandbox that the call is going to leave.
  const guarded = isGranted ? { ...call, sandbox: undefined } : call;
  const [guardings, , scope, executed, outsides] = await Promise.all([
    hooks.guard.failing(unsure).gather(run, guarded),
    hooks.beforeCall.gather(run, call),
    mayWrite ? confinement.before(run, call.id) : call.kind === "read" && confinement.forReading(),
    mayWrite ? confinement.executed() : [],
    call.command ? hooks.outside.gather(run, call) : [],
  ]);
  if (scope && call.sandbox) await process.confine?.(scope);

  const wanted = outsides.find((it) => it.unasked) ?? outsides[0] ?? spotterCommand(run, call);
  const isExecuted = mayWrite && changesExecuted(run, call, executed);
  const leaves = call.sandbox && (wanted ?? (isGranted && !isExecuted ? {} : undefined));
  const within = Boolean(scope && !leaves && isWithin(scope, call));
  if (isExecuted && !(within && call.sandbox))
    guardings.push(unsure(wording[run.language ?? "en"].executed));

  const isOwnCall =
    (wanted?.unasked && (confinement.hasScope || run.permissions === "read")) ||
    (folders && isOwnSkill(call, folders.home));
  if (isOwnCall || readsPrepared(call, confinement.files)) guardings.push({ decision: "allow" });
  if (outsides.length > 0 && !wanted?.unasked && confinement.place === "sandbox")
    guardings.push({ decision: "deny", reason: NO_SERVICES });

  const isRefusedByScope =
    scope && (call.sandbox !== undefined || call.paths.some((path) => isHidden(scope, path)));
  return {
    guardings,
    isWithin: within,
    exceeds: !within && Boolean(isRefusedByScope || exceedsReading(run, call)),
    outside: leaves,
  };
}
