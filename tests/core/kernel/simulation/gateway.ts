// The product's own kernel, chat, runner, quota, courier, rule decisions, schedules and tasks, on simulated ports.

import { triggers } from "../../../../adapters/triggers/registry.ts";
import { createKernel, isStorageError, type Kernel } from "../../../../core/kernel/index.ts";
import type { Agent } from "../../../../core/ports/agent.ts";
import type { Channel } from "../../../../core/ports/channel.ts";
import type { Feature } from "../../../../core/ports/feature.ts";
import { readSettings } from "../../../../core/ports/settings.ts";
import { loadRule } from "../../../../features/automation/rules/index.ts";
import { StoredPeople as RuleRoster } from "../../../../features/automation/rules/roster.ts";
import { absorbQueue, afterEvents } from "../../../../features/automation/rules/storms.ts";
import { Watches } from "../../../../features/automation/rules/watches.ts";
import { Channels } from "../../../../features/chat/channels/index.ts";
import { createInbox } from "../../../../features/chat/inbox/index.ts";
import { settings as chatSettings, createChat } from "../../../../features/chat/messages/index.ts";
import { createOutbox } from "../../../../features/chat/outbox/index.ts";
import {
  createPeople,
  StoredConversations,
  StoredPeople,
} from "../../../../features/chat/people/index.ts";
import { createRestored } from "../../../../features/chat/startup/index.ts";
import { createWhy } from "../../../../features/console/why/index.ts";
import { Pipeline } from "../../../../features/projects/delivery/index.ts";
import { createTasks } from "../../../../features/projects/tasks/index.ts";
import { Quota, settings as quotaSettings } from "../../../../features/runs/quota/index.ts";
import {
  createRunner,
  settings as runnerSettings,
} from "../../../../features/runs/runner/index.ts";
import { silentLog } from "../../../support/kernel.ts";
import { shell } from "./agent.ts";
import type { Ground } from "./ground.ts";
import { diaryOf, watchPrivacy } from "./privacy.ts";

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

/** In place of the files that hold a run's events, and of a task's git checkout. */
function withoutFiles(kernel: Kernel, rules: RuleRoster, watches?: Watches): Feature {
  return {
    name: "rules",
    jobs: { "task.open": () => undefined },
    prepare(run) {
      if (!run.rule) return undefined;
      const events = kernel.runs.lineage(run).flatMap(({ id }) => kernel.events.behind(id));
      const keys = events.map(({ key }) => key).join(" ");
      if (run.rule.name === TICKS.name) return { env: { TICKS: keys } };
      return { note: keys.replace(/\w+/g, "order:$&:tools"), env: { EVENTS: keys } };
    },
    after: (run) => absorbQueue(kernel, run),
    start() {
      rules.replace([...RULES, TICKS].map((rule) => loadRule(rule, triggers)));
      watches?.align();
      kernel.listen((changes) => {
        try {
          afterEvents(kernel, rules, changes);
        } catch (error) {
          if (!isStorageError(error)) throw error;
        }
      });
    },
  };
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
  const settings = readSettings(
    { ...runnerSettings, ...quotaSettings, ...chatSettings },
    { SPOTTER_PERMISSIONS: "ask", SPOTTER_APPROVAL_WAIT: "4s", SPOTTER_RETRY_WAIT: "1s", ...env },
  );
  const channels = new Channels(kernel, log);
  channels.add(watchPrivacy(channel, ground, OWNER), USERS);
  const people = new StoredPeople(kernel, channels, "en");
  const features: Feature[] = [];
  const places = { reap: async () => {}, sandboxAvailable: async () => false };
  const shared = {
    ...{ kernel, features, channels, log, settings, people, roster: people },
    ...{ timezone: "UTC", workspace: WORKSPACE, permissions: "ask", mask: (text: string) => text },
    places: { ...places, choose: async () => shell(ground) },
  };
  const { door, greet } = createPeople({ ...shared, stop: (run) => parts.runner.stop(run) });
  const { feature: courier, live } = createOutbox(shared);
  const quota = new Quota(shared);
  const { feature: runner, ...parts } = createRunner({
    ...shared,
    quota,
    agent: async () => agent,
    cli: { command: "spotter", args: [], env: {} },
    show: (run, progress) => live.show(run, progress),
  });
  const chat = createChat({
    ...{ ...shared, ...parts, door, greet, live },
    conversations: new StoredConversations(kernel, people),
    limits: settings,
    staleAfterMs: settings.SPOTTER_STALE_AFTER,
  });
  const steps = { ...shared, ...parts, directoryOf: async () => WORKSPACE };
  const tasks = createTasks({ ...steps, pipeline: new Pipeline(steps), tries: 2 });
  const rules = new RuleRoster({ kernel, people, directoryOf: () => WORKSPACE });
  const watches = ticks
    ? new Watches({ ...shared, roster: rules, book: {}, alert() {} })
    : undefined;
  features.push(courier, chat.feature, withoutFiles(kernel, rules, watches), tasks);
  if (prying) {
    const { commands } = createInbox({ ...shared, concerns: () => [] });
    features.push(diaryOf(OWNER), createWhy(shared), { name: "inbox", commands });
  }
  features.push(createRestored(shared), runner);
  for (const [kind, handler] of features.flatMap(({ answers = {} }) => Object.entries(answers))) {
    kernel.questions.handle(kind, handler);
  }
  for (const feature of features) await feature.start?.();
  chat.open();
  return { kernel, quota };
}
