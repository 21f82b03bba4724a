// Puts a side question to the process that has the lane's session: the one in a turn, or else one
// that is made ready for the next.
import { setTimeout as sleep } from "node:timers/promises";
import type { Work } from "../../../core/kernel/index.ts";
import type { AgentProcess } from "../../../core/ports/agent.ts";
import { planLaunch, processFor } from "./launch.ts";
import type { Parts } from "./parts.ts";

const LOOK_MS = 100;

/** The question is the work's prompt. Gives nothing if the agent takes none. */
export async function askAside(
  parts: Parts,
  work: Work,
  signal: AbortSignal,
): Promise<string | undefined> {
  const { kernel, sessions, processes, profiles } = parts;
  const { name, directory, permissions } = profiles.setup(work);
  const ask = (process: AgentProcess) => process.askAside?.(work.prompt, signal);
  // A turn that has just begun has no process yet, and would keep the session to its end.
  for (;;) {
    const turn = kernel.runs
      .open(work.lane)
      .find(({ kind, state }) => kind === "agent" && (state === "running" || state === "waiting"));
    const process = turn && processes.of(turn.id);
    if (process) return ask(process);
    if (turn?.state !== "running") break;
    await sleep(LOOK_MS, undefined, { signal });
  }
  const session = sessions.ensure(work.lane, name);
  return processes.using(session.id, async () => {
    const settled = { ...work, profile: name, directory, permissions };
    try {
      const launch = await planLaunch(parts, settled, session);
      return await ask((await processFor(parts, launch, signal)).process);
    } finally {
      processes.rest(session.id);
    }
  });
}
