// What people and the domains above do to runs from outside: stop, clear, retry, wait.

import {
  chatOf,
  hasEnded,
  type Question,
  type Run,
  type Work,
} from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { Runner } from "../../../core/ports/runner.ts";
import { code } from "../../../core/ports/wording.ts";
import { overBudget, unprompted } from "../marks.ts";
import type { ApprovalData } from "./asking.ts";
import type { Attempts } from "./attempts.ts";
import { askAboutHeld, awaitsChoice } from "./holding.ts";
import { warmUp } from "./launch.ts";
import type { Parts } from "./parts.ts";
import type { Scheduler } from "./scheduler.ts";

export class Controls implements Runner {
  readonly #parts: Parts;
  readonly #scheduler: Scheduler;
  readonly #attempts: Attempts;

  constructor(parts: Parts, scheduler: Scheduler) {
    this.#parts = parts;
    this.#scheduler = scheduler;
    this.#attempts = scheduler.attempts;
  }

  ended(id: number): Promise<Run> {
    const { kernel } = this.#parts;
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
    const { kernel, endings } = this.#parts;
    const { kind } = kernel.runs.table.require(id);
    await this.#attempts.halt(id, how);
    const run = kernel.runs.table.require(id);
    if (this.#attempts.has(id)) return this.stop(id, how);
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
    const { kernel, processes } = this.#parts;
    const open = kernel.runs.open(lane).filter((run) => !awaitsChoice(run));
    const underWay = open.filter(
      (run) => run.state === "running" || run.state === "waiting" || unprompted.of(run),
    );
    // A safe job such as /clear goes on: stopping the turn is how a person makes it come sooner.
    const goesOn = ({ kind, safe }: Run): boolean => safe === true && kind !== "agent";
    kernel.transaction(() => {
      for (const run of open.filter((it) => !underWay.includes(it) && !goesOn(it))) {
        if (run.state === "held") kernel.runs.requeue(run.id);
        kernel.runs.hold(run.id, "paused");
      }
    });
    await Promise.all(underWay.map(({ id }) => this.stop(id)));
    askAboutHeld(this.#parts);
    return (await processes.endBackground(lane)) || open.length > 0;
  }

  /** The person wrote something else instead of answering: the call is denied, and the turn ends. */
  async supersede(run: number, by: string): Promise<void> {
    const { kernel, endings, notes } = this.#parts;
    const waiter = kernel.runs.table.require(run);
    const { lane } = waiter;
    this.#attempts.get(run)?.halt("superseded");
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
      if (!this.#attempts.has(run)) endings.end(run, { state: "stopped" });
    });
    await this.stop(run, "superseded");
  }

  /** Lets held work try at once. Says whether any was held. */
  probe(options: { overBudget: boolean }): boolean {
    const { kernel, quota } = this.#parts;
    const delayed = kernel.runs
      .open()
      .filter((run) =>
        run.state === "held" ? !awaitsChoice(run) : run.notBefore && run.attempts > 0,
      );
    kernel.transaction(() => {
      quota.reset();
      for (const run of delayed) {
        const { id, hold, priority, state } = run;
        if (state === "queued") kernel.runs.amend(id, { notBefore: undefined });
        if (hold === "budget" && options.overBudget && priority === "person")
          kernel.runs.amend(id, { labels: overBudget.set(true, run) });
      }
    });
    this.#scheduler.wake();
    return delayed.some(({ priority }) => priority !== "housekeeping");
  }

  retry(run: Run): Run | string | undefined {
    return this.#parts.endings.takeUp(run);
  }

  /** Begins the lane afresh, or in the session given. Runs up to `since` belong to the old one. */
  clear(work: Work, since: number, session?: string): void {
    const { kernel, sessions, processes, notes, hooks, profiles, log } = this.#parts;
    const { lane } = work;
    const next =
      session === undefined ? undefined : { id: session, profile: profiles.setup(work).name };
    kernel.transaction(() => {
      notes.forget(lane);
      hooks.cleared.each(work);
      sessions.keepWaiting(lane, since, (run) => profiles.setup(run).name);
      for (const { id, state } of sessions.clear(lane, since, next)) {
        processes.retire(id);
        if (state !== "new") hooks.session.each({ kind: "cleared", lane, sessionId: id });
      }
    });
    // The next turn starts its own process, and reports whatever is wrong.
    warmUp(this.#parts, work).catch((error) =>
      log.debug("No process was made ready", { error: reasonOf(error) }),
    );
  }

  answered(question: Question): void {
    const { endings, always } = this.#parts;
    if (question.run === undefined) return;
    const { standing } = question.data as ApprovalData;
    if (standing && question.answer?.option === "always") always.add(standing);
    const attempt = this.#attempts.get(question.run);
    if (!attempt) endings.wake(question.run);
    else if (!attempt.deliver?.(question)) attempt.unheard = true;
  }

  /** The run that a process's token stands for. */
  runOf(token: string): Run | undefined {
    const { kernel, processes } = this.#parts;
    const run =
      processes.withToken(token)?.run ?? this.#attempts.all().find((it) => it.token === token)?.run;
    return run && kernel.runs.get(run.id);
  }

  note(lane: string, text: string): void {
    this.#parts.notes.add(lane, text);
  }

  async forget(runs: number[], fits: (text: string) => boolean): Promise<void> {
    const { kernel, sessions, profiles, processes } = this.#parts;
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
    return this.#parts.processes.hasBackground(lane);
  }

  renew(): void {
    this.#parts.processes.renew();
  }

  pause(): () => void {
    return this.#scheduler.pause();
  }

  blocked(priority: Run["priority"]): string | undefined {
    const { quota, profiles } = this.#parts;
    return quota.holdFor({ priority }, profiles.setup({ trust: "owner" }).name)?.text("en");
  }

  async readFile(run: number, path: string): Promise<Uint8Array> {
    const read = this.#attempts.get(run)?.readFile;
    if (!read) throw new Error("Files can be read only during the run's turn.");
    return read(path);
  }
}
