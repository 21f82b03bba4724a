// How `spotter chat` reaches its channel. No run may call these: it could answer its own approval.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import type { Kernel, Run, RunState } from "../../../core/kernel/index.ts";
import type { Request } from "../../../core/ports/feature.ts";
import { TERMINAL, type TerminalChannel } from "./channel.ts";

export interface Said {
  /** The states in which the message's runs came to rest. None for a command. */
  states: RunState[];
}

export function createRequests(channel: TerminalChannel, kernel: Kernel): Record<string, Request> {
  const isHere = ({ to }: { to?: { channel: string } }): boolean => to?.channel === TERMINAL;
  const isAtWork = ({ id, state }: Run): boolean =>
    state === "waiting"
      ? kernel.questions.of(id).every((question) => question.state !== "open")
      : state === "running" || state === "queued";
  const atWork = (): number[] =>
    kernel.runs
      .open()
      .filter((run) => isHere(run) && isAtWork(run))
      .map(({ id }) => id);

  /** Gives a test for "all that this message set going has come to rest, and has been shown". */
  function follow(key: string): () => Said | undefined {
    const earlier = new Set(atWork());
    const followed = new Set<number>();
    return () => {
      const event = kernel.events.find(TERMINAL, key);
      for (const id of atWork()) if (!earlier.has(id)) followed.add(id);
      for (const id of event?.runs ?? []) followed.add(id);
      if (event?.state !== "settled") return undefined;
      const runs = [...followed].flatMap((id) => {
        const run = kernel.runs.get(id);
        return (run?.joined ? kernel.runs.get(run.joined) : run) ?? [];
      });
      // A queue behind a question or a hold may stand for days, and nobody should wait for it.
      const isStuck = (run: Run): boolean =>
        run.state === "queued" &&
        kernel.runs.open(run.lane).some((other) => !isAtWork(other) && !other.aside);
      if (runs.some((run) => isAtWork(run) && !isStuck(run))) return undefined;
      if (kernel.outbox.heads().some(isHere)) return undefined;
      return { states: runs.map(({ state }) => state) };
    };
  }

  function atRest(outcome: () => Said | undefined, signal: AbortSignal): Promise<Said | undefined> {
    return new Promise((resolve) => {
      const look = (): void => {
        const said = outcome();
        if (!said && !signal.aborted) return;
        stopListening();
        resolve(said);
      };
      // A tick later, so that whatever the commit sets off at once is seen with it.
      const stopListening = kernel.listen(() => void setImmediate(look));
      signal.addEventListener("abort", look);
      look();
    });
  }

  return {
    "terminal.watch": {
      async handle(_input, { emit, signal }): Promise<void> {
        const stop = channel.watch(emit);
        emit({ kind: "live", text: "" }); // Tells the caller that it is connected.
        if (!signal.aborted) await once(signal, "abort");
        stop();
      },
    },
    "terminal.say": {
      async handle(input, { emit, signal }): Promise<Said | undefined> {
        const { text, watch, language } = (input ?? {}) as Record<string, unknown>;
        if (typeof text !== "string" || !text.trim()) throw new Error("The message is empty.");
        const key = randomUUID();
        const outcome = follow(key);
        const stop = watch ? channel.watch(emit) : undefined;
        try {
          await channel.say(key, text, language === "zh" ? "zh" : undefined);
          return await atRest(outcome, signal);
        } finally {
          stop?.();
        }
      },
    },
  };
}
