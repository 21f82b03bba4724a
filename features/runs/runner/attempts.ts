// The runs under way in this process. However an attempt ends, its run gets a recorded outcome.

import { existsSync } from "node:fs";
import { setTimeout as sleep } from "node:timers/promises";
import { isStorageError, persist, type Run } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { code, formatDuration, literal } from "../../../core/ports/wording.ts";
import { afterAwake } from "../../../core/system/timers.ts";
import { extractAsks } from "./asking.ts";
import type { Attempt, Halt, Outcome } from "./attempt.ts";
import { runCommand } from "./command.ts";
import { recordOutcome } from "./outcomes.ts";
import type { Parts } from "./parts.ts";
import { titleOf } from "./report.ts";
import { takeTurn } from "./turn.ts";

interface Active {
  attempt: Attempt;
  over: Promise<void>;
}

export class Attempts {
  readonly #parts: Parts;
  readonly #onOver: () => void;
  readonly #active = new Map<number, Active>();
  readonly #afterwards = new Set<Promise<unknown>>();

  /** After `onOver`, the run of the attempt may start again. */
  constructor(parts: Parts, onOver: () => void) {
    this.#parts = parts;
    this.#onOver = onOver;
  }

  has(run: number): boolean {
    return this.#active.has(run);
  }

  get(run: number): Attempt | undefined {
    return this.#active.get(run)?.attempt;
  }

  all(): Attempt[] {
    return [...this.#active.values()].map(({ attempt }) => attempt);
  }

  begin(run: Run): void {
    const silenceMs = this.#parts.settings.SPOTTER_SILENCE;
    const controller = new AbortController();
    const silence = afterAwake(silenceMs, () => this.#reportSilence(run));
    const attempt: Attempt = {
      run,
      signal: controller.signal,
      halt: (reason) => controller.abort(reason),
      touch: () => silence.refresh(),
    };
    const over = this.#carryOut(attempt).finally(() => silence.clear());
    this.#active.set(run.id, { attempt, over });
  }

  /** Resolves once the attempt is over and its outcome is recorded. */
  async halt(run: number, reason: Halt): Promise<void> {
    const active = this.#active.get(run);
    active?.attempt.halt(reason);
    await active?.over;
  }

  async shutDown(): Promise<void> {
    await Promise.all([...this.#active.keys()].map((run) => this.halt(run, "shutdown")));
    await Promise.all(this.#afterwards);
  }

  async #carryOut(attempt: Attempt): Promise<void> {
    const { kernel, hooks, endings, log } = this.#parts;
    const { run, signal } = attempt;
    log.info("Run started", { run: run.id, kind: run.kind, lane: run.lane, attempt: run.attempts });
    const failureOf = (error: unknown): Outcome => ({
      failure: { kind: "other", message: literal(reasonIn(error, run.language ?? "en")) },
    });
    const outcome = await this.#execute(attempt).catch((error): Outcome => {
      if (!signal.aborted)
        log.warn("Run threw", { run: run.id, error: error?.stack ?? reasonOf(error) });
      if (isStorageError(error))
        return { failure: { kind: "crash", message: endings.words(run).diskFull } };
      return failureOf(error);
    });
    const { text, asks } = await extractAsks(run.kind === "agent" ? (outcome.answer ?? "") : "");
    if (asks.length > 0) outcome.answer = text;
    const halt: Halt | undefined = signal.reason;
    // A finished answer stays in memory for as long as the disk refuses it, and a question may be
    // answered meanwhile.
    const record = (result: Outcome, asked = asks): Promise<void> =>
      persist(() => {
        const latest = { ...result, unheard: attempt.unheard };
        kernel.transaction(() => recordOutcome(this.#parts, run.id, latest, asked, halt));
      }, sleep);
    await record(outcome).catch((error) => {
      log.error("Could not record a run's end", { run: run.id, error: error?.stack });
      return record(failureOf(error), []);
    });
    this.#active.delete(run.id);
    this.#onOver();
    const now = kernel.runs.table.require(run.id);
    log.info("Run attempt over", { run: run.id, state: now.state, failure: outcome.failure?.kind });
    if (run.kind !== "agent" && run.kind !== "command") return;
    const after = hooks.after.gather(now);
    this.#afterwards.add(after);
    void after.then(() => this.#afterwards.delete(after));
  }

  async #execute(attempt: Attempt): Promise<Outcome> {
    const { hooks, kernel, endings } = this.#parts;
    const { run, signal } = attempt;
    if (run.kind === "agent" || run.kind === "command") {
      const directory = run.directory ?? "";
      if (existsSync(`${directory}/.`))
        return (run.kind === "agent" ? takeTurn : runCommand)(this.#parts, attempt);
      return {
        failure: { kind: "other", message: endings.words(run).noDirectory(code(directory)) },
      };
    }
    const job = hooks.jobs.get(run.kind);
    if (!job) throw new Error(`This release has no job named "${run.kind}".`);
    kernel.runs.markActed(run.id);
    // A job that ignores its signal must not keep /stop or a restart waiting.
    const halted = new Promise<undefined>((resolve) =>
      signal.addEventListener("abort", () => resolve(undefined)),
    );
    const reply = await Promise.race([(async () => job(run, signal))(), halted]);
    return typeof reply === "object" ? { message: reply } : { answer: reply };
  }

  #reportSilence({ id, kind }: Run): void {
    const { kernel, endings, settings, log } = this.#parts;
    const run = kernel.runs.get(id);
    // A job is silent while it waits for its runs, which report for themselves.
    if (!this.has(id) || run?.state !== "running" || (kind !== "agent" && kind !== "command"))
      return;
    const stop = [[{ label: endings.words(run).stop, command: `/stop ${id}` }]];
    try {
      endings.remark(
        run,
        (words) => words.silent(titleOf(run), formatDuration(settings.SPOTTER_SILENCE)),
        stop,
      );
    } catch (error) {
      log.error("Could not report a silent run", { run: id, error: reasonOf(error) });
    }
  }
}
