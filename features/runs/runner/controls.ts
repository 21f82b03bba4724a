// What people and features do to runs from outside: stop, clear, retry, wait.
import {
  chatOf,
  hasEnded,
  type Kernel,
  type Question,
  type Run,
  type Work,
} from "../../../core/kernel/index.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { code } from "../../../core/ports/wording.ts";
import type { RunHooks } from "../hooks.ts";
import type { Quota } from "../quota/index.ts";
import type { AgentExecutor } from "./agent-executor.ts";
import type { Always } from "./always.ts";
import type { ApprovalData } from "./asking.ts";
import type { Attempts } from "./attempts.ts";
import type { Endings } from "./endings.ts";
import { awaitsChoice, type Holding } from "./holding.ts";
import type { Launcher } from "./launcher.ts";
import type { Notes } from "./notes.ts";
import type { Processes } from "./processes.ts";
import type { Profiles } from "./profiles.ts";
import type { Scheduler } from "./scheduler.ts";
import type { Sessions } from "./sessions.ts";

export interface ControlNeeds {
  kernel: Kernel;
  hooks: RunHooks;
  quota: Quota;
  profiles: Profiles;
  sessions: Sessions;
  always: Always;
  notes: Notes;
  processes: Processes;
  launcher: Launcher;
  agents: AgentExecutor;
  endings: Endings;
  attempts: Attempts;
  holding: Holding;
  scheduler: Scheduler;
  log: Log;
}

export class Controls implements Runner {
  readonly #needs: ControlNeeds;

  constructor(needs: ControlNeeds) {
    this.#needs = needs;
  }

  ended(id: number): Promise<Run> {
    const { kernel } = this.#needs;
    return new Promise((resolve) => {
      const look = (): void => {
        const run = kernel.runs.table.require(id);
        if (!hasEnded(run)) return;
        stop();
        resolve(run);
      };
      const stop = kernel.listen(
        (changes) =>
          changes.some(({ noun, subject }) => noun === "runs" && subject === id) && look(),
      );
      look();
    });
  }

  async stop(id: number, how: "stopped" | "superseded" = "stopped"): Promise<void> {
    const { kernel, attempts, endings } = this.#needs;
    const { kind } = kernel.runs.table.require(id);
    await attempts.halt(id, how);
    const run = kernel.runs.table.require(id);
    if (attempts.has(id)) return this.stop(id, how);
    const isTold = how === "stopped" && run.priority === "person";
    if (!hasEnded(run))
      endings.end(
        id,
        { state: "stopped" },
        isTold ? { text: endings.words(run).stopped } : undefined,
      );
    const children =
      kind === "agent" ? [] : kernel.runs.open().filter(({ parent }) => parent === id);
    await Promise.all(children.map((child) => this.stop(child.id, how)));
  }

  /** Stops the lane's work and pauses what waits behind it. Says whether there was any of either. */
  async stopLane(lane: string): Promise<boolean> {
    const { kernel, holding, processes } = this.#needs;
    const open = kernel.runs.open(lane).filter((run) => !awaitsChoice(run));
    const underWay = open.filter(
      ({ state, labels }) => state === "running" || state === "waiting" || labels?.unprompted,
    );
    kernel.transaction(() => {
      for (const run of open.filter((it) => !underWay.includes(it))) {
        if (run.state === "held") kernel.runs.requeue(run.id);
        kernel.runs.hold(run.id, "paused");
      }
    });
    await Promise.all(underWay.map(({ id }) => this.stop(id)));
    holding.ask();
    return (await processes.endBackground(lane)) || open.length > 0;
  }

  /** The person wrote something else instead of answering: the call is denied, and the turn ends. */
  async supersede(run: number, by: string): Promise<void> {
    const { kernel, endings, notes, attempts } = this.#needs;
    const waiter = kernel.runs.table.require(run);
    const { lane } = waiter;
    attempts.get(run)?.halt("superseded");
    kernel.transaction(() => {
      for (const { id, grants, data, to } of endings.openQuestions(run)) {
        if (!grants) continue;
        kernel.questions.answer(id, { option: "deny", by }, "owner");
        const { summary } = data as ApprovalData;
        // A member does not see the approval close: it is in an owner's chat.
        if (!to.some((chat) => waiter.to && chatOf(chat) === chatOf(waiter.to)))
          endings.remark(waiter, (words) => words.superseded(code(summary)));
        notes.add(
          lane,
          `The person wrote this message instead of allowing your call, so it did not run: ${summary}`,
        );
      }
      if (!attempts.has(run)) endings.end(run, { state: "stopped" });
    });
    await this.stop(run, "superseded");
  }

  /** Lets held work try at once. Says whether any was held. */
  probe({ overBudget }: { overBudget: boolean }): boolean {
    const { kernel, quota, scheduler } = this.#needs;
    const delayed = kernel.runs
      .open()
      .filter((run) =>
        run.state === "held" ? !awaitsChoice(run) : run.notBefore && run.attempts > 0,
      );
    kernel.transaction(() => {
      quota.reset();
      for (const { id, hold, priority, labels, state } of delayed) {
        if (state === "queued") kernel.runs.amend(id, { notBefore: undefined });
        if (hold === "budget" && overBudget && priority === "person")
          kernel.runs.amend(id, { labels: { ...labels, overBudget } });
      }
    });
    scheduler.wake();
    return delayed.some(({ priority }) => priority !== "housekeeping");
  }

  retry(run: Run): Run | string | undefined {
    return this.#needs.endings.takeUp(run);
  }

  /** Begins the lane afresh, or in the session given. Runs up to `since` belong to the old one. */
  clear(work: Work, since: number, session?: string): void {
    const { kernel, sessions, processes, notes, hooks, profiles, agents, log } = this.#needs;
    const { lane } = work;
    const next =
      session === undefined ? undefined : { id: session, profile: profiles.setup(work).name };
    kernel.transaction(() => {
      notes.forget(lane);
      sessions.keepWaiting(lane, since, (run) => profiles.setup(run).name);
      for (const { id, state } of sessions.clear(lane, since, next)) {
        processes.retire(id);
        if (state !== "new") hooks.session.each({ kind: "cleared", lane, sessionId: id });
      }
    });
    // The next turn starts its own process, and reports whatever is wrong.
    agents
      .warm(work)
      .catch((error) => log.debug("No process was made ready", { error: reasonOf(error) }));
  }

  answered(question: Question): void {
    const { attempts, endings, always } = this.#needs;
    if (question.run === undefined) return;
    const { standing } = question.data as ApprovalData;
    if (standing && question.answer?.option === "always") always.add(standing);
    const attempt = attempts.get(question.run);
    if (!attempt) endings.wake(question.run);
    else if (!attempt.deliver?.(question)) attempt.unheard = true;
  }

  /** The run that a process's token stands for. */
  runOf(token: string): Run | undefined {
    const { kernel, processes, attempts } = this.#needs;
    const run =
      processes.withToken(token)?.run ?? attempts.all().find((it) => it.token === token)?.run;
    return run && kernel.runs.get(run.id);
  }

  note(lane: string, text: string): void {
    this.#needs.notes.add(lane, text);
  }

  async forget(runs: number[], fits: (text: string) => boolean): Promise<void> {
    const { kernel, sessions, profiles, processes } = this.#needs;
    const turnOf = (id: number): Run | undefined =>
      kernel.runs.get(kernel.runs.get(id)?.joined ?? id);
    const ids = new Set(runs.flatMap((id) => turnOf(id)?.sessionId ?? []));
    for (const { profile, session } of sessions.inUse()) {
      // An agent that cannot be opened cannot tell, so its session goes too.
      const agent = await profiles
        .agent(profiles.setup({ profile, trust: "owner" }))
        .catch(() => {});
      const heard = session.place ? undefined : await agent?.heard?.(session.id, fits);
      if (heard !== false) ids.add(session.id);
    }
    kernel.transaction(() => sessions.close([...ids]));
    for (const id of ids) processes.retire(id);
  }

  hasBackground(lane: string): boolean {
    return this.#needs.processes.hasBackground(lane);
  }

  renew(): void {
    this.#needs.launcher.renew();
  }

  pause(): () => void {
    return this.#needs.scheduler.pause();
  }

  blocked(priority: Run["priority"]): string | undefined {
    const { quota, profiles } = this.#needs;
    return quota.holdFor({ priority }, profiles.setup({ trust: "owner" }).name)?.text("en");
  }

  async readFile(run: number, path: string): Promise<Uint8Array> {
    const read = this.#needs.attempts.get(run)?.readFile;
    if (!read) throw new Error("Files can be read only during the run's turn.");
    return read(path);
  }
}
