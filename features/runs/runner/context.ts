// The person's date and time come with each message, and not in the system prompt, whose every
// change would void the prompt cache.
import type { Base } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import { slashCommandOf } from "../../../core/ports/agent.ts";
import { asContext } from "../../../core/ports/context.ts";
import { fill, formatTime } from "../../../core/ports/wording.ts";
import type { RunHooks } from "../hooks.ts";
import { unprompted } from "../marks.ts";
import clock from "./prompts/clock.md?raw";

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];

/** An agent's own command, unlike a skill, would take what follows it for its argument. */
export async function takesContext(hooks: Pick<RunHooks, "skills">, run: Run): Promise<boolean> {
  if (run.kind !== "agent" || (unprompted.of(run) && !run.acted)) return false;
  const command = slashCommandOf(run.prompt);
  return !command || (await hooks.skills.gather()).flat().some(({ name }) => name === command);
}

export function tellTime({ kernel, timezone }: Base, hooks: RunHooks): void {
  hooks.prepare.add("clock", async (run) => {
    if (!(await takesContext(hooks, run))) return undefined;
    const time = formatTime(kernel.now(), timezone);
    const weekday = WEEKDAYS[new Date(time.slice(0, 10)).getUTCDay()] ?? "";
    return { note: asContext(fill(clock, { weekday, time, timezone })) };
  });
}
