// The one runner that executes every run: an agent's turn, a command or a feature's job.

import type { Actions } from "../../../core/domain/index.ts";
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import type { Agent } from "../../../core/ports/agent.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import type { Log } from "../../../core/ports/log.ts";
import type { People } from "../../../core/ports/people.ts";
import type { Places } from "../../../core/ports/place.ts";
import type { Restorable } from "../../../core/ports/restorable.ts";
import type { RunHooks } from "../hooks.ts";
import type { Quota } from "../quota/index.ts";
import { AgentExecutor } from "./agent-executor.ts";
import { Always } from "./always.ts";
import { Asking, RUN_QUESTION } from "./asking.ts";
import type { Progress } from "./attempt.ts";
import { Attempts } from "./attempts.ts";
import { executeCommand } from "./command-executor.ts";
import type { ConfinementNeeds } from "./confinement.ts";
import { Controls } from "./controls.ts";
import { Endings, INTERRUPTED } from "./endings.ts";
import { HELD_ORDERS, Holding } from "./holding.ts";
import { Launcher, type LauncherNeeds } from "./launcher.ts";
import { Notes } from "./notes.ts";
import { Processes } from "./processes.ts";
import { Profiles } from "./profiles.ts";
import { recover } from "./recovery.ts";
import { Scheduler } from "./scheduler.ts";
import { Sessions } from "./sessions.ts";
import type { Settings } from "./settings.ts";
import { Toolbox } from "./toolbox.ts";
import { createTools } from "./tools.ts";

export type { Always } from "./always.ts";
export { RUN_QUESTION } from "./asking.ts";
export type { Progress } from "./attempt.ts";
export type { Controls } from "./controls.ts";
export { isDestructive } from "./destructive.ts";
export { loneCommand } from "./own-calls.ts";
export type { Profiles, Setup } from "./profiles.ts";
export { answerText, quote } from "./prompt.ts";
export { titleOf } from "./report.ts";
export { SESSIONS, type Sessions } from "./sessions.ts";
export { settings } from "./settings.ts";
export { innermost, parseLine, programOf, type ShellCommand } from "./shell.ts";

export interface RunnerNeeds {
  kernel: Kernel;
  hooks: RunHooks;
  actions: Actions;
  restorable?(): Restorable | undefined;
  people: People;
  quota: Quota;
  places: Places;
  agent(name: string): Promise<Agent>;
  settings: Settings;
  workspace: string;
  folders?: ConfinementNeeds["folders"];
  timezone: string;
  cli: LauncherNeeds["cli"];
  show(run: Run, progress: Progress): void;
  log: Log;
}

export interface RunnerParts {
  /** Its `start` recovers and lets runs begin, so it goes after every other feature. */
  feature: Feature;
  runner: Controls;
  profiles: Profiles;
  sessions: Sessions;
  always: Always;
}

export function createRunner(needs: RunnerNeeds): RunnerParts {
  const { kernel, hooks, people, quota, places, settings, timezone, cli, log } = needs;
  const profiles = new Profiles(needs);
  const sessions = new Sessions(kernel);
  const always = new Always(kernel);
  const notes = new Notes(kernel);
  const toolbox = new Toolbox(needs.actions);
  const asking = new Asking(kernel, people);
  const endings = new Endings(kernel, hooks, people);
  const processes = new Processes({
    count: settings.SPOTTER_WARM_PROCESSES,
    idleMs: settings.SPOTTER_WARM_TIME,
  });
  const shared = {
    kernel,
    hooks,
    restorable: needs.restorable,
    profiles,
    sessions,
    always,
    notes,
    asking,
    endings,
    processes,
    quota,
    log,
  };
  const launcher = new Launcher({ ...shared, places, toolbox, timezone, cli });
  const agents = new AgentExecutor({
    ...shared,
    people,
    launcher,
    folders: needs.folders,
    approvalWaitMs: settings.SPOTTER_APPROVAL_WAIT,
  });
  const attempts = new Attempts({
    ...shared,
    executors: {
      agent: (attempt) => agents.execute(attempt),
      command: (attempt) =>
        executeCommand({ kernel, hooks, profiles, places, env: cli.env }, attempt),
    },
    retryWaitMs: settings.SPOTTER_RETRY_WAIT,
    silenceMs: settings.SPOTTER_SILENCE,
    show: needs.show,
    freed: (): void => scheduler.wake(),
  });
  const holding = new Holding({
    ...shared,
    people,
    timezone,
    staleAfterMs: settings.SPOTTER_STALE_AFTER,
  });
  const scheduler = new Scheduler({
    ...shared,
    people,
    holding,
    attempts,
    slots: settings.SPOTTER_MAX_RUNS,
  });
  const runner = new Controls({ ...shared, launcher, agents, attempts, holding, scheduler });

  const feature: Feature = {
    name: "runner",
    tools: createTools(kernel, people, asking),
    requests: {
      "tools.list": { runs: "ended", handle: () => toolbox.list() },
      "tools.call": {
        runs: "any",
        handle(request, { run }): Promise<string> {
          const { name, input } = request as { name: string; input: unknown };
          return toolbox.call(name, input, run);
        },
      },
    },
    answers: {
      [RUN_QUESTION]: (question) => runner.answered(question),
      [HELD_ORDERS]: (question) => holding.answered(question),
      [INTERRUPTED]: ({ run = 0, answer }) => {
        const cutShort = kernel.runs.table.require(run);
        if (answer?.option === "continue") endings.continue(cutShort);
        else notes.add(cutShort.lane, "An interrupted turn was dropped. Do not take its work up.");
      },
    },
    // Writing again is how a person says that they have signed in or paid.
    route: () => void quota.reset({ manual: true }),
    async start(): Promise<void> {
      await places.reap();
      quota.reset({ manual: true });
      recover(kernel, endings);
      scheduler.start();
    },
    async stop(): Promise<void> {
      scheduler.pause();
      await attempts.shutDown();
      await processes.closeAll();
    },
  };
  return { feature, runner, profiles, sessions, always };
}
