// Builds everything that the gateway loads once its channels are connecting: first the features
// that carry a message to the agent and back, then each area's.

import { homedir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { createAgents } from "../adapters/agents/available.ts";
import { ConsoleChannel } from "../adapters/channels/console/index.ts";
import { openTerminal } from "../adapters/channels/terminal/index.ts";
import { installCommand } from "../adapters/host/command/index.ts";
import { type Call, serveControl } from "../adapters/host/control/server.ts";
import { writePrivately } from "../adapters/host/home/files.ts";
import { loadEnvironment } from "../adapters/host/home/index.ts";
import { listen } from "../adapters/host/http/index.ts";
import { openInFlight } from "../adapters/host/in-flight/index.ts";
import { createMirror } from "../adapters/host/mirror/index.ts";
import { addPlugins } from "../adapters/host/plugins/add.ts";
import { openPower } from "../adapters/host/power/index.ts";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import { openSelfHost } from "../adapters/host/supervisor/index.ts";
import { createPlaces } from "../adapters/places/index.ts";
import { createSpeech, settings as speechSettings } from "../adapters/speech/index.ts";
import { triggers } from "../adapters/triggers/registry.ts";
import { post } from "../adapters/triggers/webhook/post.ts";
import { stamp } from "../cli/supervisor/node.ts";
import { writeLauncher } from "../cli/supervisor/node-path.ts";
import { readState } from "../cli/supervisor/state.ts";
import { createBase } from "../core/domain/index.ts";
import type { Health } from "../core/ports/channel.ts";
import { CONSOLE } from "../core/ports/console.ts";
import type { Feature, Route } from "../core/ports/feature.ts";
import type { Reason } from "../core/ports/reason.ts";
import { readSettings } from "../core/ports/settings.ts";
import { type Automation, createAutomation } from "../features/automation/index.ts";
import { createChanges } from "../features/changes/index.ts";
import {
  type Channels,
  type Chat,
  CONVERSATIONS,
  createChat,
  fileSettings,
  PEOPLE,
  StoredPeople,
} from "../features/chat/index.ts";
import { createConsole } from "../features/console/index.ts";
import { createMemory, type Memory } from "../features/memory/index.ts";
import { createProjects, type Projects } from "../features/projects/index.ts";
import {
  createRuns,
  type Runs,
  settings as runsSettings,
  SESSIONS,
} from "../features/runs/index.ts";
import { createSelf, type Self, settings as selfSettings } from "../features/self/index.ts";
import { createSkills, type Skills } from "../features/skills/index.ts";
import { areas } from "./areas.ts";
import { settings as basicSettings } from "./basics.ts";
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
  const settings = readSettings({ ...basicSettings, ...runsSettings }, environment);
  const { SPOTTER_LANGUAGE: language, SPOTTER_PERMISSIONS: permissions } = settings;
  const timezone =
    settings.SPOTTER_TIMEZONE ?? Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
  const features: Feature[] = [];
  const inFlight = openInFlight(join(home.state, "in-flight"), log);

  const people = new StoredPeople(kernel, channels, language);
  const base = createBase(
    {
      kernel,
      people,
      home,
      log,
      timezone,
      childEnvironment,
      secrets: { ...secrets, mask },
    },
    environment,
  );
  const runs: Runs = createRuns(base, {
    agents: createAgents(environment, log),
    places: createPlaces({
      stateDirectory: home.state,
      environment: childEnvironment,
      hidden: [],
      home,
      log,
    }),
    power: openPower(childEnvironment),
    cli: installCommand(base, writeLauncher),
    folders: { home, user: childEnvironment.HOME || homedir() },
    isOnProbation: () => readState(home.releases)?.trial !== undefined,
    plugins: () => plugins,
    conversations: () => conversations,
    show: (run, progress) => chat.show(run, progress),
    restorable: () => projects.restorable,
  });
  const { hooks: runHooks, places, agents } = runs;
  const chat: Chat = createChat(
    base,
    { runs },
    {
      channels,
      people,
      inFlight,
      speech: createSpeech({
        settings: base.settings(speechSettings),
        home,
        env: childEnvironment,
        log,
      }),
      names: {
        projects: () => projects.list.all(),
        services: () => projects.services(),
        skills: () => skills.list("en"),
      },
      failures: (reader, since) => projects.failures(reader, since),
      concerns: (language) => automation.concerns(language),
      troubles: () => ({
        warning,
        misspelt,
        takenPort: http.port() ? undefined : settings.SPOTTER_PORT,
      }),
    },
  );
  const { conversations } = chat;
  channels.add(openTerminal(base));
  const add = (...added: Feature[]): void => {
    features.push(...added);
    for (const feature of added) install(feature, base, runHooks, chat.hooks);
  };

  let serve = (_routes: Route[]): void => {};
  const routes = new Promise<Route[]>((resolve) => {
    serve = resolve;
  });
  const http = await listen(settings.SPOTTER_PORT, () => routes, log);
  const handle = requestHandler(base, (token) => runs.runner.runOf(token));
  const health = (): Record<string, Health> => channels.health();
  add(
    createMirror(join(home.state, "people.json"), [PEOPLE], kernel, log),
    createMirror(join(home.state, "sessions.json"), [CONVERSATIONS, SESSIONS], kernel, log),
  );

  const changes = createChanges(base, { hide: (text) => memory.hideForgotten(text) });
  const core: Core = {
    base,
    runs,
    chat,
    changes,
    get memory() {
      return memory;
    },
    get projects() {
      return projects;
    },
    get automation() {
      return automation;
    },
    ...ground,
    addAgent: agents.add,
    childEnvironment,
    timezone,
    language,
    permissions,
    port: http.port() ?? settings.SPOTTER_PORT,
    addSecret: secrets.add,
    holdsSecret: secrets.holds,
    people,
    conversations,
    runner: runs.runner,
    places,
    channel: (name) => channels.get(name),
    addChannel: (channel, allowedUsers) => channels.add(channel, allowedUsers),
    health,
    features,
    request: (name, input, { emit = () => {}, signal = new AbortController().signal } = {}) =>
      handle({ name, input, emit, signal } satisfies Call),
  };
  const crashes = runs.pluginCrashes;
  const plugins = await addPlugins(base, { environment, agents, channels, crashes });
  const memory: Memory = createMemory(
    base,
    { runs, changes, chat: core.chat },
    {
      openDatabase,
      services: () => projects.services(),
      rules: () => automation.rules(),
      restorable: () => projects.restorable,
    },
  );
  const projects: Projects = createProjects(base, core, {
    permissions,
    checkout: () => self.checkout(),
  });
  const automation: Automation = createAutomation(
    base,
    { runs, chat, memory, projects },
    {
      triggers,
      permissions,
      readSetting: (name) =>
        loadEnvironment(home, process.env).environment[name] || environment[name],
      write: writePrivately,
      post: (...call) => post(environment, ...call),
    },
  );
  const skills: Skills = createSkills(
    base,
    { runs, changes, chat, memory, automation },
    { triggers },
  );
  const patience = base.settings(selfSettings).SPOTTER_START_LIMIT;
  const host = openSelfHost({ ...ground, childEnvironment, patience, readState, stamp });
  const self: Self = createSelf(base, { runs, chat }, { ...host, permissions });
  for (const area of Object.values(areas)) add(...(await area.wire(core)));
  const { SPOTTER_KEEP_FILES } = base.settings(fileSettings);
  const channel = new ConsoleChannel(join(home.state, CONSOLE), SPOTTER_KEEP_FILES);
  channels.add(channel);
  // The build puts the page beside the bundles.
  const pageFolder = fileURLToPath(new URL("console", import.meta.url));
  const { routes: consoleRoutes } = createConsole(
    base,
    { runs, chat },
    { channel, port: http.port, language, pageFolder },
  );
  const misspelt = misspeltSettings(environment, fromFiles);

  let control: { close(): Promise<void> } | undefined;
  base.lifecycle.push(runs.service);
  return {
    base,
    runs: core.runs,
    chat: core.chat,
    features,
    async open(): Promise<void> {
      chat.open();
      serve([
        automation.route,
        ...consoleRoutes,
        ...features.flatMap((feature) => feature.routes ?? []),
      ]);
      control = await serveControl(home.socket, handle);
    },
    async close(): Promise<void> {
      inFlight.close();
      http.close();
      await control?.close();
    },
  };
}
