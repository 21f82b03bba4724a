// A long-lived program as an `AgentProcess`. Whatever its protocol does or fails to do, each turn
// ends exactly once: by itself, by a stop, or by the program's death.
import { setTimeout as sleep } from "node:timers/promises";
import type { Failure } from "../../core/kernel/index.ts";
import type { AgentProcess, AgentSpec, Prompt } from "../../core/ports/agent.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { Consent } from "./consent.ts";
import type { Ending, Program } from "./program.ts";
import { type End, TurnEvents } from "./turn-events.ts";

/** How long a stopped agent may take to save its session and say so. */
const STOP_WAIT_MS = 5000;
/** A program that has not answered its greeting by then speaks some other protocol. */
const GREETING_WAIT_MS = 120_000;

export interface Turn {
  events: TurnEvents;
  consent: Consent;
  /** Aborted by a stop, and by `close`. */
  signal: AbortSignal;
}

/** The protocol's side. */
export interface Dialogue {
  /** Resolves once the program has shown that it speaks the protocol. */
  greeted: Promise<unknown>;
  /** After a stop, it returns as soon as the agent has stopped. */
  play(prompt: Prompt, turn: Turn): Promise<End>;
  steer?(prompt: Prompt): void;
  /** A stop leaves commands running unless the program is ended too. */
  endsOnStop: boolean;
}

/** A failure whose kind is known. */
export class AgentRefusal extends Error {
  constructor(readonly failure: Failure) {
    super(failure.message);
  }
}

const after = <T>(ms: number, value: T): Promise<T> => sleep(ms, value, { ref: false });

export function host(
  words: { name: string; ifMissing: string },
  spec: AgentSpec,
  program: Program,
  dialogue: Dialogue,
): AgentProcess {
  const closing = new AbortController();
  let gone = false;
  let cameUp = false;
  void program.exited.then(() => (gone = true));
  const greeted = dialogue.greeted.then(() => (cameUp = true));
  greeted.catch(() => {}); // The first turn reports it.

  function death({ how, missing }: Ending): End {
    const message = `${words.name} ${how}${missing ? `\n${words.ifMissing}` : ""}`;
    return { failure: { kind: cameUp ? "crash" : "unavailable", message } };
  }

  async function speak(prompt: Prompt | undefined, turn: Turn): Promise<End> {
    try {
      if (!(await Promise.race([greeted, after(GREETING_WAIT_MS, false)]))) {
        await program.end();
        const message = `${words.name} did not answer. Check the profile's command.`;
        return { failure: { kind: "unavailable", message } };
      }
      return prompt && !turn.signal.aborted ? await dialogue.play(prompt, turn) : {};
    } catch (error) {
      if (error instanceof AgentRefusal) return { failure: error.failure };
      // Most likely the line broke, and the exit that follows says why.
      const ending = await Promise.race([program.exited, after(STOP_WAIT_MS, undefined)]);
      await program.end();
      const message = `${words.name} failed: ${reasonOf(error)}`;
      return ending ? death(ending) : { failure: { kind: "other", message } };
    }
  }

  async function run(prompt: Prompt | undefined, turn: Turn): Promise<End> {
    const { signal } = turn;
    const stopped = new Promise((resolve) => signal.addEventListener("abort", resolve));
    const ignored = stopped.then(() => after(cameUp ? STOP_WAIT_MS : 0, undefined));
    const end = signal.aborted ? {} : await Promise.race([speak(prompt, turn), ignored]);
    if (end && !signal.aborted) return end;
    if (!end || dialogue.endsOnStop) await program.end();
    return { stopped: true, usage: end?.usage };
  }

  return {
    turn(prompt, stop) {
      const events = new TurnEvents();
      const signal = AbortSignal.any([stop, closing.signal]);
      const consent = new Consent(spec, events, signal);
      void run(prompt, { events, consent, signal }).then((end) => events.end(end));
      return events;
    },
    steer: dialogue.steer?.bind(dialogue),
    usable: () => !gone && !closing.signal.aborted,
    busy: () => false,
    close() {
      closing.abort();
      return program.end();
    },
  };
}

/** A process that fails its turn with these words. */
export function unavailable(message: string): AgentProcess {
  return {
    async *turn() {
      yield { type: "end", failure: { kind: "unavailable", message } };
    },
    usable: () => false,
    busy: () => false,
    close: async () => {},
  };
}
