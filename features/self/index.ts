// Spotter changing itself: approval, the gate, the drain, the swap, probation and the way back.
import { z } from "zod";
import type { Kernel, Language, Permissions } from "../../core/kernel/index.ts";
import type { Health } from "../../core/ports/channel.ts";
import { type Feature, tool } from "../../core/ports/feature.ts";
import type { Home } from "../../core/ports/home.ts";
import { type Log, reasonOf } from "../../core/ports/log.ts";
import type { People } from "../../core/ports/people.ts";
import type { Releases, Supervisor } from "../../core/ports/releases.ts";
import type { Runner } from "../../core/ports/runner.ts";
import { fill } from "../../core/ports/wording.ts";
import { createCommands, createRequests } from "./asking.ts";
import { DRAIN_QUESTION, openDrainQuestions } from "./drain.ts";
import { type Order, Orders } from "./order.ts";
import { Outcomes } from "./outcomes.ts";
import { Probation } from "./probation.ts";
import { PROBE, Probe, type ProbeNeeds } from "./probe.ts";
import instructions from "./prompts/instructions.md?raw";
import { APPROVAL, BUILD, Restarts } from "./restarts.ts";
import type { Settings } from "./settings.ts";
import { isSelfWork, liveFiles, mayTouchPackages, restartCommand } from "./source.ts";
import { wording } from "./wording.ts";

export type { Taken } from "./asking.ts";
export type { Outcome } from "./order.ts";
export { PROBE } from "./probe.ts";
export { settings } from "./settings.ts";

export interface SelfNeeds extends ProbeNeeds {
  kernel: Kernel;
  home: Pick<Home, "source" | "root" | "workspace">;
  people: People;
  runner: Pick<Runner, "pause" | "stop" | "note" | "blocked">;
  releases: Releases;
  supervisor: Supervisor;
  /** The chat services, by name. */
  services(): Record<string, Health>;
  isLocal(channel: string): boolean;
  /** Why a gateway started on `.env` as it is now would be of no use in that channel. */
  settingsFaults(channel: string, language: Language): Promise<string>;
  settings: Settings;
  permissions: Permissions;
  timezone: string;
  mask(text: string): string;
  log: Log;
}

export function createSelf(needs: SelfNeeds): Feature {
  const { kernel, home, releases, supervisor, services, settings, log } = needs;
  const orders = new Orders(kernel);
  const outcomes = new Outcomes({ ...needs, orders });
  const connected = (): string[] =>
    Object.keys(services()).filter((name) => services()[name]?.state === "connected");
  const restarts = new Restarts({ ...needs, orders, outcomes, connected });
  const probe = new Probe(needs);
  const asking = { ...needs, restarts, orders, outcomes };
  const stopping = new AbortController();
  let tidying: NodeJS.Timeout | undefined;

  /** A restart tries it again, and reports what is wrong. */
  const quietly = (work: Promise<void>): Promise<void> =>
    work.catch((error) =>
      log.warn("Could not look after the releases", { error: reasonOf(error) }),
    );
  function kept(): (string | undefined)[] {
    const { good, earlier = [], trial } = supervisor.standing() ?? {};
    if (!good) throw new Error("releases/state.json cannot be read.");
    return [supervisor.release, good, ...earlier, trial?.release, orders.get("order")?.release];
  }
  async function tidy(): Promise<void> {
    await releases.seal();
    await releases.prune(kept);
  }

  async function prove(order: Order | undefined): Promise<void> {
    const standing = supervisor.standing();
    if (standing?.trial?.release !== supervisor.release)
      return void (order && outcomes.succeeded(order));
    const language = order?.language ?? needs.people.ownerLanguage();
    const probation = new Probation(
      { ...needs, probe, orders, outcomes, language },
      standing,
      stopping.signal,
    );
    try {
      await probation.serve(order);
      await releases.seal();
      supervisor.tell({ type: "passed" });
      tidying?.refresh();
    } catch (error) {
      if (!stopping.signal.aborted) supervisor.tell({ type: "failed", reason: reasonOf(error) });
    }
  }

  return {
    name: "self",
    commands: createCommands(asking),
    requests: {
      ...createRequests(asking),
      "self.probe": { handle: () => probe.send() },
      "self.source": { runs: "owner", audience: "others", handle: () => releases.checkout() },
    },
    tools: [
      tool({
        name: "source",
        audience: "others",
        description: "Give the path of Spotter's own source, and make a checkout if there is none.",
        input: z.object({}),
        call(_input, run) {
          if (run && run.trust !== "owner") throw new Error("Only an owner may change Spotter.");
          return releases.checkout();
        },
      }),
    ],
    jobs: { [BUILD]: (run, signal) => restarts.gate(run, signal) },
    answers: {
      [APPROVAL]: (question) => restarts.approved(question),
      [DRAIN_QUESTION]({ answer }) {
        if (answer?.option === "now") restarts.hurry();
        if (answer?.option === "cancel") restarts.cancel(undefined, true);
      },
    },
    status(language) {
      const [words, order] = [wording[language], orders.get("order")];
      if (order) return [words.stages[order.stage]];
      return supervisor.standing()?.trial ? [words.probation] : [];
    },
    instructions: ({ trust, priority }) =>
      trust === "owner" && priority !== "housekeeping"
        ? fill(instructions, { source: home.source })
        : undefined,
    route: (work) => probe.route(work),
    present: (run) => (run.labels?.[PROBE] && !run.to ? null : undefined),
    guard: (run, call) => (isSelfWork(run, call, home) ? { decision: "allow" } : undefined),
    scope: (work) => liveFiles(work, home),
    outside: (run, call) => restartCommand(run, call, home),
    // The running source is noted before any tool can edit it, or a diff would miss that edit.
    beforeCall(run, call) {
      if (!supervisor.standing()) return undefined;
      return quietly(mayTouchPackages(run, call, home.source) ? releases.seal() : releases.note());
    },
    ended: (run) => restarts.ended(run),
    start() {
      if (!supervisor.standing()) return;
      forgetProbes(kernel);
      for (const { id } of openDrainQuestions(kernel)) kernel.questions.withdraw(id);
      const order = restarts.resume();
      tidying = setTimeout(() => quietly(tidy()), settings.SPOTTER_SNAPSHOT_AFTER).unref();
      setImmediate(() => prove(order));
    },
    stop() {
      stopping.abort();
      clearTimeout(tidying);
      restarts.stop();
    },
  };
}

/** A test message that a crash cut short has no channel to come back to. */
function forgetProbes({ events, runs, outbox, transaction }: Kernel): void {
  transaction(() => {
    for (const { id, source } of events.inbox()) {
      if (source === PROBE) events.settle(id, { outcome: "its gateway ended" });
    }
    for (const { id, labels } of runs.open())
      if (labels?.[PROBE]) runs.end(id, { state: "stopped" });
    for (const { id, to } of outbox.inState("pending")) if (to.channel === PROBE) outbox.fold(id);
  });
}
