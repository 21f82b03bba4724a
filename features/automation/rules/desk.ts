// A reply to the news that a session at the desk has finished goes on with that session, in its
// directory. So does a reply to what it then answers.
import { existsSync } from "node:fs";
import { isAbsolute } from "node:path";
import { z } from "zod";
import { type ChatContext, mark } from "../../../core/domain/index.ts";
import type { Run, Work } from "../../../core/kernel/index.ts";
import { seesPrivate } from "../../../core/ports/audience.ts";
import { NOTIFY } from "./decide.ts";
import type { Parts } from "./parts.ts";

/** Only Claude Code has the hook. */
const PROFILE = "claude";
const atDesk = mark("atDesk");
const finished = z.object({ session: z.uuid(), directory: z.string().refine(isAbsolute) });

/** Nothing if the notice tells of several sessions, or if a run made the news up. */
function sessionBehind({ evidence }: Parts, notice: Run): z.output<typeof finished> | undefined {
  let found: z.output<typeof finished> | undefined;
  for (const { type, cause, payload } of evidence.behind(notice)) {
    const { data } = finished.safeParse(payload);
    if (type !== "desk.finished" || cause !== undefined || !data) return undefined;
    if (found && found.session !== data.session) return undefined;
    found = data;
  }
  return found && existsSync(found.directory) ? found : undefined;
}

export function continueAtDesk(
  parts: Parts,
  work: Work,
  { quoted }: ChatContext,
): Work | undefined {
  const { runs } = parts.kernel;
  const replied = runs.get(quoted?.run ?? 0);
  if (!replied || work.kind !== "agent" || !seesPrivate(work)) return undefined;
  const found = replied.kind === NOTIFY ? sessionBehind(parts, replied) : undefined;
  if (!found && !atDesk.of(replied)) return undefined;
  // A run names a session by the run that has it.
  if (found) runs.amend(replied.id, { sessionId: found.session, profile: PROFILE });
  return {
    ...work,
    labels: atDesk.set(true, work),
    directory: found?.directory ?? replied.directory,
    profile: PROFILE,
    model: (work.profile ?? PROFILE) === PROFILE ? work.model : undefined,
    session: { of: replied.id },
    patient: true,
  };
}
