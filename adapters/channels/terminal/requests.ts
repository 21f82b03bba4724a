// How `spotter chat` reaches its channel. No run may use it: it could answer its own approval.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { join } from "node:path";
import { z } from "zod";
import type { Base } from "../../../core/domain/index.ts";
import type { Run, RunState } from "../../../core/kernel/index.ts";
import { wakeOnCommit } from "../../../core/system/wake.ts";
import { TERMINAL, TerminalChannel } from "./channel.ts";

export interface Said {
  /** The states in which the message's runs came to rest. None for a command. */
  states: RunState[];
}

export function openTerminal({ kernel, actions, home }: Base): TerminalChannel {
  const channel = new TerminalChannel(join(home.state, TERMINAL));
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
      // A pass comes a tick after a commit, so whatever that sets off at once is seen with it.
      const loop = wakeOnCommit(kernel, undefined, () => {
        const said = outcome();
        if (!said && !signal.aborted) return;
        loop.stop();
        resolve(said);
      });
      signal.addEventListener("abort", loop.wake);
      loop.start();
    });
  }

  actions.add({
    name: "terminal.watch",
    who: ["owner"],
    socket: true,
    async run(_input, { emit, signal }): Promise<void> {
      const stop = channel.watch(emit);
      emit({ kind: "live", text: "" }); // Tells the caller that it is connected.
      if (!signal.aborted) await once(signal, "abort");
      stop();
    },
  });
  actions.add({
    name: "terminal.say",
    who: ["owner"],
    socket: true,
    input: z.object({
      text: z.string().default(""),
      watch: z.boolean().optional(),
      language: z.string().optional(),
    }),
    async run({ text, watch, language }, { emit, signal }): Promise<Said | undefined> {
      if (!text.trim()) throw new Error("The message is empty.");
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
  });
  // A command that reads the home's files asks this first, when it is typed under a run.
  actions.add({ name: "home.read", who: ["owner", "owner's run"], socket: true, run: () => true });
  return channel;
}
