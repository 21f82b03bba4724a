// Builds everything that the gateway loads once its channels are connecting: first the features
// that carry a message to the agent and back, then each area's.

import { homedir } from "node:os";
import { join } from "node:path";
import { agentPlugins } from "../adapters/agents/registry.ts";
import { type Call, serveControl } from "../adapters/host/control/server.ts";
import { listen } from "../adapters/host/http/index.ts";
import { openInFlight } from "../adapters/host/in-flight/index.ts";
import { createMirror } from "../adapters/host/mirror/index.ts";
import { createPlaces } from "../adapters/places/index.ts";
import { createBase } from "../core/domain/index.ts";
import type { Health } from "../core/ports/channel.ts";
import type { Feature, Route } from "../core/ports/feature.ts";
import type { Reason } from "../core/ports/reason.ts";
import { readSettings } from "../core/ports/settings.ts";
import type { Channels } from "../features/chat/channels/index.ts";
import { createChatHooks } from "../features/chat/index.ts";
import { settings as chatSettings, createChat } from "../features/chat/messages/index.ts";
import { createOutbox } from "../features/chat/outbox/index.ts";
import {
  CONVERSATIONS,
  createPeople,
  PEOPLE,
  StoredConversations,
  StoredPeople,
} from "../features/chat/people/index.ts";
import { createStartup } from "../features/chat/startup/index.ts";
import { addCli } from "../features/console/cli/index.ts";
import { createStatus } from "../features/console/status/index.ts";
import { addWhy } from "../features/console/why/index.ts";
import { createRunHooks } from "../features/runs/index.ts";
import { createUsage, Quota, settings as quotaSettings } from "../features/runs/quota/index.ts";
import {
  createRunner,
  settings as runnerSettings,
  SESSIONS,
} from "../features/runs/runner/index.ts";
import { shelveAgents } from "./agent-shelf.ts";
import { areas } from "./areas.ts";
import { settings as basicSettings } from "./basics.ts";
import { installCommand } from "./command.ts";
import type { Core } from "./core.ts";
import { install } from "./install.ts";
import { requestHandler } from "./requests.ts";
import type { Secrets } from "./secrets.ts";
import { allSettings, misspeltSettings } from "./settings.ts";

export interface Ground
  extends Pick<Core, "home" | "environment" | "kernel" | "log" | "mask" | "exit"> {
  channels: Channels;
  secrets: Secrets;
  /** Why the settings in force are not those in `.env`. */
  warning: Reason | undefined;
  fromFiles: Record<string, string>;
}

export interface Assembly extends Pick<Core, "base" | "runs" | "chat"> {
  /** In the order in which they start. They stop in the opposite order. */
  features: Feature[];
  /** Lets messages, commands and requests in. */
  open(): Promise<void>;
  close(): Promise<void>;
}

export async function assemble({
  channels,
  secrets,
  warning,
  fromFiles,
  ...ground
}: Ground): Promise<Assembly> {
  const { home, environment, kernel, log, mask } = ground;
  secrets.declare(allSettings);
  const { childEnvironment } = secrets;
  const settings = readSettings(
    { ...basicSettings, ...runnerSettings, ...quotaSettings, ...chatSettings },
    environment,
  );
  const { SPOTTER_LANGUAGE: language, SPOTTER_PERMISSIONS: permissions } = settings;
  const timezone =
    settings.SPOTTER_TIMEZONE ?? Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
  const { workspace } = home;
  const features: Feature[] = [];
  const inFlight = openInFlight(join(home.state, "in-flight"), log);
  const shared = { kernel, inFlight, channels, timezone, log, mask };

  const roster = new StoredPeople(kernel, channels, language);
  const base = createBase(
    {
      kernel,
      people: roster,
      home,
      log,
      timezone,
      childEnvironment,
      secrets: { ...secrets, mask },
    },
    environment,
  );
  const { actions } = base;
  const [runHooks, chatHooks] = [createRunHooks(base), createChatHooks(base)];
  const add = (...added: Feature[]): void => {
    features.push(...added);
    for (const feature of added) install(feature, base, runHooks, chatHooks);
  };
  const conversations = new StoredConversations(kernel, roster);
  const stop = (run: number): Promise<void> => parts.runner.stop(run);
  const {
    feature: people,
    door,
    greet,
  } = createPeople({ kernel, roster, workspace, permissions, stop });
  const { feature: courier, live } = createOutbox({ ...shared, hooks: chatHooks, people: roster });
  const quota = new Quota({ kernel, timezone, settings });
  const shelf = shelveAgents(agentPlugins, environment, log);
  const places = createPlaces({
    stateDirectory: home.state,
    environment: childEnvironment,
    hidden: [],
    home,
    log,
  });
  const { feature: runner, ...parts } = createRunner({
    ...shared,
    hooks: runHooks,
    actions,
    restorable: () => features.find((it) => it.restorable)?.restorable,
    people: roster,
    quota,
    places,
    agent: shelf.agent,
    settings,
    workspace,
    folders: { home, user: childEnvironment.HOME || homedir() },
    cli: installCommand(home, childEnvironment.PATH, log),
    show: (run, progress) => live.show(run, progress),
  });
  const talk = { ...shared, ...parts, roster, door, conversations };
  const chat = createChat({
    ...talk,
    hooks: chatHooks,
    actions,
    skills: async () => (await runHooks.skills.gather()).flat(),
    live,
    greet,
    limits: settings,
    staleAfterMs: settings.SPOTTER_STALE_AFTER,
  });

  let serve = (_routes: Route[]): void => {};
  const routes = new Promise<Route[]>((resolve) => {
    serve = resolve;
  });
  const http = await listen(settings.SPOTTER_PORT, () => routes, log);
  const handle = requestHandler(base, (token) => parts.runner.runOf(token));
  const health = (): Record<string, Health> => channels.health();
  add(
    createMirror(join(home.state, "people.json"), [PEOPLE], kernel, log),
    createMirror(join(home.state, "sessions.json"), [CONVERSATIONS, SESSIONS], kernel, log),
    courier,
    createStatus({ ...talk, status: base.status, quota, health, port: http.port }),
    chat.feature,
    createUsage({
      quota,
      timezone,
      dailyBudget: settings.SPOTTER_DAILY_BUDGET,
      ownerLanguage: () => roster.ownerLanguage(),
      nameOfConversation: (key) => conversations.nameOf(key),
    }),
  );

  addWhy(base);
  addCli(actions);

  const core: Core = {
    base,
    runs: { ...parts, ...shelf, hooks: runHooks, quota, places },
    chat: { hooks: chatHooks, channels, conversations },
    ...ground,
    ...shelf,
    childEnvironment,
    timezone,
    language,
    permissions,
    port: http.port() ?? settings.SPOTTER_PORT,
    addSecret: secrets.add,
    holdsSecret: secrets.holds,
    people: roster,
    conversations,
    runner: parts.runner,
    places,
    channel: (name) => channels.get(name),
    addChannel: (channel, allowedUsers) => channels.add(channel, allowedUsers),
    health,
    features,
    request: (name, input, { emit = () => {}, signal = new AbortController().signal } = {}) =>
      handle({ name, input, emit, signal } satisfies Call),
  };
  for (const area of Object.values(areas)) add(...(await area.wire(core)));
  const misspelt = misspeltSettings(environment, fromFiles);
  const takenPort = (): number | undefined => (http.port() ? undefined : settings.SPOTTER_PORT);
  add(
    people,
    createStartup({ kernel, roster, door, channels, warning, misspelt, takenPort }),
    runner,
  );

  let control: { close(): Promise<void> } | undefined;
  base.lifecycle.push(runner);
  return {
    base,
    runs: core.runs,
    chat: core.chat,
    features,
    async open(): Promise<void> {
      chat.open();
      serve(features.flatMap((feature) => feature.routes ?? []));
      control = await serveControl(home.socket, handle);
    },
    async close(): Promise<void> {
      inFlight.close();
      http.close();
      await control?.close();
    },
  };
}
