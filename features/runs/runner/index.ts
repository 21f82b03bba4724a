// The one runner that executes every run: an agent's turn, a command or a feature's job.

import type { Base, Service } from "../../../core/domain/index.ts";
import type { RunHooks } from "../hooks.ts";
import type { Runs } from "../index.ts";
import type { Quota } from "../quota/index.ts";
import { AgentExecutor } from "./agent-executor.ts";
import { Always } from "./always.ts";
import { Asking, RUN_QUESTION } from "./asking.ts";
import { Attempts } from "./attempts.ts";
import { executeCommand } from "./command-executor.ts";
import { Controls } from "./controls.ts";
import { Endings, INTERRUPTED } from "./endings.ts";
import { HELD_ORDERS, Holding } from "./holding.ts";
import { Launcher } from "./launcher.ts";
import { Notes } from "./notes.ts";
import type { RunnerPorts } from "./parts.ts";
import { Processes } from "./processes.ts";
import { Profiles } from "./profiles.ts";
import { recover } from "./recovery.ts";
import { Scheduler } from "./scheduler.ts";
import { Sessions } from "./sessions.ts";
import type { Settings } from "./settings.ts";
import { Toolbox } from "./toolbox.ts";
import { addTools } from "./tools.ts";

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

export type RunnerParts = Pick<Runs, "runner" | "profiles" | "sessions" | "always">;

export function createRunner(
  base: Base,
  own: { hooks: RunHooks; quota: Quota; settings: Settings },
  ports: RunnerPorts,
): RunnerParts & { service: Service } {
  const needs = {
    ...base,
    ...own,
    ...ports,
    workspace: base.home.workspace,
    agent: ports.agents.open,
  };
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

  addTools(base, toolbox, asking);
  kernel.questions.handle(RUN_QUESTION, (question) => runner.answered(question));
  kernel.questions.handle(HELD_ORDERS, (question) => holding.answered(question));
  kernel.questions.handle(INTERRUPTED, ({ run = 0, answer }) => {
    const cutShort = kernel.runs.table.require(run);
    if (answer?.option === "continue") endings.continue(cutShort);
    else notes.add(cutShort.lane, "An interrupted turn was dropped. Do not take its work up.");
  });
  const service: Service = {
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
  return { service, runner, profiles, sessions, always };
}
