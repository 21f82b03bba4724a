// Follows one turn of an agent's process, event by event.
import { randomUUID } from "node:crypto";
import type { Kernel, Run } from "../../../core/kernel/index.ts";
import type { AgentEvent, AgentProcess, Prompt } from "../../../core/ports/agent.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { excerpt } from "../../../core/ports/wording.ts";
import { progressOf } from "./answer.ts";
import type { Attempt, Outcome } from "./attempt.ts";
import type { Gate } from "./gate.ts";

export interface TurnNeeds {
  kernel: Kernel;
  attempt: Attempt;
  process: AgentProcess;
  gate: Gate;
  /** Prompt ids by run, kept across turns: a steered prompt that was not taken keeps its id. */
  promptIds: Map<number, string>;
  approvalWaitMs: number;
  /** Ends a run whose message this turn has taken in. */
  join(run: Run): void;
  observe(event: Extract<AgentEvent, { type: "session" | "allowance" | "compacted" }>): void;
}

export class Turn {
  readonly #needs: TurnNeeds;
  readonly #blocks = [""];
  readonly #offered = new Map<string, Run>();
  readonly #outcome: Outcome = {};
  #release: NodeJS.Timeout | undefined;

  constructor(needs: TurnNeeds) {
    this.#needs = needs;
  }

  async run(prompt: Prompt | undefined): Promise<Outcome> {
    const { attempt, process, gate } = this.#needs;
    const events = process.turn(prompt, attempt.signal);
    attempt.signal.addEventListener("abort", () => gate.detach());
    attempt.deliver = (question) => gate.deliver(question);
    if (process.steer && prompt) attempt.steer = (runs) => this.#offer(runs);
    try {
      for await (const event of events) {
        attempt.touch();
        this.#take(event);
      }
    } finally {
      clearTimeout(this.#release);
      attempt.steer = undefined;
      gate.detach();
    }
    return { ...this.#outcome, answer: this.#said() };
  }

  #offer(runs: Run[]): void {
    const { process, promptIds } = this.#needs;
    for (const run of runs) {
      const id = promptIds.get(run.id) ?? randomUUID();
      if (this.#offered.has(id)) continue;
      promptIds.set(run.id, id);
      this.#offered.set(id, run);
      process.steer?.({ id, text: run.prompt, images: run.images });
    }
  }

  #take(event: AgentEvent): void {
    const { attempt, gate, join, observe, promptIds } = this.#needs;
    const { signal } = attempt;
    const refusal = (error: unknown): string =>
      `Spotter could not record this call: ${reasonOf(error)}`;
    switch (event.type) {
      case "text":
        this.#blocks[this.#blocks.length - 1] += event.text;
        return this.#show();
      case "retracted":
        this.#blocks.push(this.#blocks.pop()?.slice(0, -event.length) ?? "");
        return this.#show();
      case "call":
        this.#blocks.push("");
        this.#show(`${event.call.tool}: ${excerpt(event.call.summary, 80)}`);
        gate
          .announce(event.call, signal)
          .then(event.proceed, (error) =>
            event.proceed({ decision: "deny", reason: refusal(error) }),
          );
        return;
      case "approval":
        this.#blocks.push("");
        return this.#await(gate.approve(event, signal), (error) =>
          event.answer({ allow: false, reason: refusal(error) }),
        );
      case "choice":
        return this.#await(gate.choose(event), (error) => event.answer(refusal(error)));
      case "withdrawn":
        return gate.withdraw(event.id);
      case "result":
        // A call that was cut off reports a failure, but what it did is unknown.
        if (!signal.aborted) gate.finished(event.id, event.failed);
        return this.#show();
      case "taken": {
        const run = this.#offered.get(event.id);
        if (run) promptIds.delete(run.id);
        if (run) join(run);
        return;
      }
      case "retry":
        return this.#show(`↻ ${excerpt(event.reason, 80)}`);
      case "activity":
        return;
      case "end":
        Object.assign(this.#outcome, { failure: event.failure, usage: event.usage });
        return;
      default:
        this.#outcome.compacted ||= event.type === "compacted";
        return observe(event);
    }
  }

  /** While a person thinks, the process is kept only for a while. */
  #await(asking: Promise<void>, refuse: (error: unknown) => void): void {
    const { attempt, gate, approvalWaitMs } = this.#needs;
    asking.catch(refuse);
    clearTimeout(this.#release);
    this.#release = setTimeout(() => gate.isWaiting && attempt.halt("released"), approvalWaitMs);
  }

  /** All of it: no length tells a remark on the way from the answer itself. */
  #said(): string {
    return this.#blocks
      .map((block) => block.trim())
      .filter(Boolean)
      .join("\n\n");
  }

  #show(tool?: string): void {
    this.#needs.attempt.show({ text: progressOf(this.#said()), tool });
  }
}
