// The product's own kernel, chat, runner, quota, outbox, rule decisions, schedules and tasks, on simulated ports.

import { triggers } from "../../../../adapters/triggers/registry.ts";
import { type Base, createBase } from "../../../../core/domain/index.ts";
import { createKernel, isStorageError, type Kernel } from "../../../../core/kernel/index.ts";
import type { Agent } from "../../../../core/ports/agent.ts";
import type { Channel } from "../../../../core/ports/channel.ts";
import { ActiveRules } from "../../../../features/automation/rules/active.ts";
import { loadRule } from "../../../../features/automation/rules/rule.ts";
import { absorbQueue, afterEvents } from "../../../../features/automation/rules/storms.ts";
import { Watches } from "../../../../features/automation/rules/watches.ts";
import { createChatHooks } from "../../../../features/chat/hooks.ts";
import { addInbox } from "../../../../features/chat/inbox/index.ts";
import { Channels, StoredPeople } from "../../../../features/chat/index.ts";
import { addMessages } from "../../../../features/chat/messages/index.ts";
import { addOutbox } from "../../../../features/chat/outbox/index.ts";
import { StoredConversations } from "../../../../features/chat/people/conversations.ts";
import { addPeople } from "../../../../features/chat/people/index.ts";
import { addRestored } from "../../../../features/chat/startup/restored.ts";
import { addWhy } from "../../../../features/console/why/index.ts";
import { Pipeline } from "../../../../features/projects/delivery/pipeline.ts";
import { addTasks } from "../../../../features/projects/tasks/index.ts";
import { createRuns, type Runs } from "../../../../features/runs/index.ts";
import { silentLog } from "../../../support/kernel.ts";
import { shell } from "./agent.ts";
import type { Ground } from "./ground.ts";
import { addDiary, watchPrivacy } from "./privacy.ts";

export const OWNER = "ann";
export const USERS = [OWNER, "bob", "cat"];
const RULES = [
  { name: "storm", on: { event: "app.storm" }, command: "handle" },
  { name: "alert", on: { event: "app.alert" }, prompt: "Look.", permissions: "ask" },
];
export const TICK_MS = 3000;
const TICKS = { name: "ticks", on: { cron: `*/${TICK_MS / 1000} * * * * *` }, command: "tick" };
const WORKSPACE = "/";

export interface Parts {
  channel: Channel;
  agent: Agent;
  /** Settings, by name. */
  env?: Record<string, string>;
  /** A schedule runs a silent command. */
  ticks?: boolean;
  /** The owner has a diary, and the commands that list work are there. */
  prying?: boolean;
  /** Breaks a part of the kernel, to see that it is noticed. */
  sabotage?(kernel: Kernel): void;
}

/** The rules' decisions and schedules, with a note in place of the files that hold a run's events. */
function addRules(base: Base, { hooks }: Runs, ticks = false): void {
  const { kernel } = base;
  const active = new ActiveRules({ ...base, directoryOf: () => WORKSPACE });
  const watches = new Watches({ ...base, active, store: {}, enforcer: { alert() {} } });
  hooks.prepare.add("rules", (run) => {
    if (!run.rule) return undefined;
    const events = kernel.runs.lineage(run).flatMap(({ id }) => kernel.events.behind(id));
    const keys = events.map(({ key }) => key).join(" ");
    if (run.rule.name === TICKS.name) return { env: { TICKS: keys } };
    return { note: keys.replace(/\w+/g, "order:$&:tools"), env: { EVENTS: keys } };
  });
  hooks.after.add("rules", (run) => absorbQueue(kernel, run));
  base.lifecycle.push({
    start() {
      active.replace([...RULES, TICKS].map((rule) => loadRule(rule, triggers)));
      if (ticks) watches.align();
      kernel.listen((changes) => {
        try {
          afterEvents(kernel, active, changes);
        } catch (error) {
          if (!isStorageError(error)) throw error;
        }
      });
    },
  });
}

export async function startGateway(
  ground: Ground,
  { channel, agent, env, ticks, prying, sabotage }: Parts,
) {
  const { clock, disk } = ground;
  const kernel = createKernel({ database: disk.open(), now: clock.now, soon: clock.after });
  sabotage?.(kernel);
  const error = (message: string, facts: object) =>
    ground.require(disk.isFull || disk.isCut, `${message}: ${facts?.error?.stack ?? facts?.error}`);
  const log = { ...silentLog, error };
  const channels = new Channels(kernel, log);
  channels.add(watchPrivacy(channel, ground, OWNER), USERS);
  const people = new StoredPeople(kernel, channels, "en");
  const base = createBase(
    {
      ...{ kernel, people, log, timezone: "UTC", childEnvironment: {} },
      home: { root: "/nowhere", state: "/nowhere", workspace: WORKSPACE },
      secrets: { mask: (text: string) => text },
    },
    { SPOTTER_PERMISSIONS: "ask", SPOTTER_APPROVAL_WAIT: "4s", SPOTTER_RETRY_WAIT: "1s", ...env },
  );
  const conversations = new StoredConversations(kernel, people);
  const runs = createRuns(base, {
    agents: { builtIn: ["claude"], open: async () => agent },
    places: {
      reap: async () => {},
      sandboxAvailable: async () => false,
      choose: async () => shell(ground),
    },
    cli: { command: "spotter", args: [], env: {} },
    plugins: () => [],
    conversations: () => conversations,
    show: (run, progress) => live.show(run, progress),
    // The simulation prunes when it chooses to.
    isOnProbation: () => true,
  });

  // Chat without the parts that need a disk.
  const chat = {
    ...base,
    conversations,
    channels,
    runs,
    hooks: createChatHooks(base),
    inFlight: { strikes: () => 0, during: async (_, work) => work() },
  };
  const live = addOutbox(chat);
  const takeMessages = addMessages(chat, addPeople(chat), live);
  const concludeRestore = addRestored(chat);

  const list = { requireDirectory: () => WORKSPACE };
  addTasks(base, { runs, chat, list }, new Pipeline(base, runs, "ask"));
  // A task works where it is, with no git checkout.
  runs.hooks.jobs.set("task.open", () => undefined);
  addRules(base, runs, ticks);
  if (prying) {
    addInbox(chat, { failures: () => [], concerns: () => [] });
    addDiary(base, runs, OWNER);
    addWhy(base);
  }

  for (const service of [...base.lifecycle, runs.service]) await service.start?.();
  concludeRestore();
  takeMessages();
  return { kernel, quota: runs.quota, actions: base.actions };
}
