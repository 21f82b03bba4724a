// The one runner that executes every run: an agent's turn, a command or a job. A run goes through
// scheduler.ts, attempts.ts, turn.ts or command.ts, and outcomes.ts.

import type { Base, Service } from "../../../core/domain/index.ts";
import type { Runs } from "../index.ts";
import { Always } from "./always.ts";
import { askAside } from "./aside.ts";
import { RUN_QUESTION } from "./asking.ts";
import { tellTime } from "./context.ts";
import { Controls } from "./controls.ts";
import { Endings, INTERRUPTED } from "./endings.ts";
import { HELD_ORDERS, onHeldAnswer } from "./holding.ts";
import { Notes } from "./notes.ts";
import { guardAlways } from "./outside-text.ts";
import type { Parts, RunnerPorts } from "./parts.ts";
import { Processes } from "./processes.ts";
import { Profiles } from "./profiles.ts";
import { recover } from "./recovery.ts";
import { Scheduler } from "./scheduler.ts";
import { Sessions } from "./sessions.ts";
import { Toolbox } from "./toolbox.ts";
import { addTools } from "./tools.ts";

export function createRunner(
  base: Base,
  own: Pick<Parts, "hooks" | "quota" | "settings">,
  ports: RunnerPorts,
): Pick<Runs, "runner" | "profiles" | "sessions" | "always" | "askAside" | "service"> {
  const { kernel } = base;
  const { hooks, quota, settings } = own;
  const parts: Parts = {
    ...base,
    ...ports,
    ...own,
    profiles: new Profiles({ ...ports, ...own }, base.home.workspace),
    sessions: new Sessions(kernel),
    processes: new Processes({
      count: settings.SPOTTER_WARM_PROCESSES,
      idleMs: settings.SPOTTER_WARM_TIME,
    }),
    always: new Always(kernel),
    notes: new Notes(kernel),
    toolbox: new Toolbox(base.actions),
    endings: new Endings(base, hooks),
    promptIds: new Map(),
  };
  const { profiles, sessions, processes, always, notes, endings } = parts;
  const scheduler = new Scheduler(parts);
  const runner = new Controls(parts, scheduler);

  addTools(base, parts.toolbox);
  tellTime(base, hooks);
  guardAlways(parts);
  kernel.questions.handle(RUN_QUESTION, (question) => runner.answered(question));
  kernel.questions.handle(HELD_ORDERS, (question) => onHeldAnswer(parts, question));
  kernel.questions.handle(INTERRUPTED, ({ run = 0, answer }) => {
    const cutShort = kernel.runs.table.require(run);
    if (answer?.option === "continue") endings.continue(cutShort);
    else notes.add(cutShort.lane, "An interrupted turn was dropped. Do not take its work up.");
  });
  const service: Service = {
    async start(): Promise<void> {
      await ports.places.reap();
      quota.reset({ manual: true });
      recover(kernel, endings);
      scheduler.start();
    },
    async stop(): Promise<void> {
      scheduler.pause();
      await scheduler.attempts.shutDown();
      await processes.closeAll();
    },
  };
  return {
    askAside: (work, signal) => askAside(parts, work, signal),
    service,
    runner,
    profiles,
    sessions,
    always,
  };
}
