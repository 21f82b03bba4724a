// Self: Spotter changes its own code. A change is approved, built and tested; running work is
// awaited; the supervisor starts the new release; and one that fails its probation is rolled back.
import { z } from "zod";
import type { Base } from "../../core/domain/index.ts";
import type { Language, Permissions } from "../../core/kernel/index.ts";
import { reasonOf } from "../../core/ports/log.ts";
import type { SelfHost } from "../../core/ports/releases.ts";
import { excerpt, fill, literal } from "../../core/ports/wording.ts";
import type { Chat } from "../chat/index.ts";
import type { Runs } from "../runs/index.ts";
import { addChatActions, addSocketActions } from "./actions.ts";
import type { Context } from "./context.ts";
import { DRAIN_QUESTION, openDrainQuestions } from "./drain.ts";
import { type Order, Orders } from "./order.ts";
import { Outcomes } from "./outcomes.ts";
import { Probation } from "./probation.ts";
import { isProbe, Probe } from "./probe.ts";
import instructions from "./prompts/instructions.md?raw";
import { APPROVAL, BUILD, Restarts } from "./restarts.ts";
import { settings } from "./settings.ts";
import { isSelfWork, liveFiles, mayTouchPackages, restartCommand } from "./source.ts";
import { wording } from "./wording.ts";

export type { Taken } from "./actions.ts";
export { Orders, type Outcome } from "./order.ts";
export { settings };

export interface Self {
  /** The path of Spotter's own source. An install from a package gets a checkout now. */
  checkout(): Promise<string>;
}

/** `permissions` are those of owners' runs. */
export function createSelf(
  base: Base,
  { runs, chat }: { runs: Runs; chat: Chat },
  { permissions, ...host }: SelfHost & { permissions: Permissions },
): Self {
  const { kernel, home, actions, log } = base;
  const { releases, supervisor } = host;
  const orders = new Orders(kernel);
  const context: Context = {
    ...base,
    ...host,
    runner: runs.runner,
    channels: chat.channels,
    orders,
    settings: base.settings(settings),
  };
  const outcomes = new Outcomes(context);
  const restarts = new Restarts(context, outcomes);
  const probe = new Probe(context, runs);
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

  /** Git's failure is no fault of the release's. */
  async function commitChange(language: Language): Promise<void> {
    try {
      await releases.commit();
    } catch (error) {
      const message = {
        text: wording[language].notCommitted(literal(excerpt(reasonOf(error), 200))),
      };
      kernel.outbox.post({ to: base.people.ownerChat(), message, silent: true, unprompted: true });
    }
  }

  async function prove(order: Order | undefined): Promise<void> {
    const standing = supervisor.standing();
    if (standing?.trial?.release !== supervisor.release)
      return void (order && outcomes.succeeded(order));
    const language = order?.language ?? base.people.ownerLanguage();
    try {
      await new Probation(context, probe, language, standing, stopping.signal).serve(
        order,
        outcomes,
      );
      await releases.seal();
      if (orders.get("landed")?.release === supervisor.release) await commitChange(language);
      supervisor.tell({ type: "passed" });
      tidying?.refresh();
    } catch (error) {
      if (!stopping.signal.aborted) supervisor.tell({ type: "failed", reason: reasonOf(error) });
    }
  }

  addChatActions(context, restarts, permissions);
  addSocketActions(context, restarts, outcomes);
  actions.add({ name: "self.probe", who: ["owner"], socket: true, run: () => probe.send() });
  actions.add({
    name: "self.source",
    who: ["owner", "owner's run"],
    audience: "others",
    socket: true,
    run: () => releases.checkout(),
  });
  actions.add({
    name: "source",
    input: z.object({}),
    who: ["owner", "any run"],
    audience: "others",
    tool: {
      description: "Give the path of Spotter's own source, and make a checkout if there is none.",
      brief: "The path of Spotter's own source.",
      doing: { en: "Finding Spotter's source", zh: "正在查找 Spotter 的源码" },
    },
    run(_input, { trust }) {
      if (trust !== "owner") throw new Error("Only an owner may change Spotter.");
      return releases.checkout();
    },
  });

  kernel.questions.handle(APPROVAL, (question) => restarts.approved(question));
  kernel.questions.handle(DRAIN_QUESTION, ({ answer }) => {
    if (answer?.option === "now") restarts.hurry();
    if (answer?.option === "cancel") restarts.cancel(undefined, true);
  });
  base.status.add("self", (language) => {
    const [words, order] = [wording[language], orders.get("order")];
    if (order) return [words.stages[order.stage]];
    return supervisor.standing()?.trial ? [words.probation] : [];
  });

  const { hooks } = runs;
  chat.hooks.route.add("self", (work) => probe.route(work));
  hooks.jobs.set(BUILD, (run, signal) => restarts.build(run, signal));
  hooks.instructions.add("self", ({ trust, priority }) =>
    trust === "owner" && priority !== "housekeeping"
      ? fill(instructions, { source: home.source })
      : undefined,
  );
  hooks.present.add("self", (_letter, run) => (isProbe.of(run) && !run.to ? null : undefined));
  hooks.guard.add("self", (run, call) =>
    isSelfWork(run, call, home) ? { decision: "allow" } : undefined,
  );
  hooks.scope.add("self", (work) => liveFiles(work, home));
  hooks.outside.add("self", (run, call) => restartCommand(run, call, home));
  // The running source is noted before any tool can edit it, or a diff would miss that edit.
  hooks.beforeCall.add("self", (run, call) => {
    if (!supervisor.standing()) return undefined;
    return quietly(mayTouchPackages(run, call, home.source) ? releases.seal() : releases.note());
  });
  hooks.ended.add("self", (run) => restarts.ended(run));

  base.lifecycle.push({
    start() {
      if (!supervisor.standing()) return;
      probe.forgetEarlier();
      for (const { id } of openDrainQuestions(kernel)) kernel.questions.withdraw(id);
      const order = restarts.resume();
      tidying = setTimeout(() => quietly(tidy()), context.settings.SPOTTER_SNAPSHOT_AFTER).unref();
      setImmediate(() => prove(order));
    },
    stop() {
      stopping.abort();
      clearTimeout(tidying);
      restarts.stop();
    },
  });
  return { checkout: () => releases.checkout() };
}
