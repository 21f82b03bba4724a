// The composition root: the nine domains from the bottom up, and the adapters that each is handed.
// A domain imports only those before it. What it needs of a later one is a closure here.
import { homedir } from "node:os";
import { join } from "node:path";
import { createAgents } from "./adapters/agents/available.ts";
import { memoryFolders } from "./adapters/agents/claude/memory.ts";
import { ConsoleChannel } from "./adapters/channels/console/index.ts";
import { channelPlugins } from "./adapters/channels/registry.ts";
import { openTerminal } from "./adapters/channels/terminal/index.ts";
import { openBrowser } from "./adapters/host/browser/index.ts";
import { settings as browserSettings } from "./adapters/host/browser/settings.ts";
import { installCommand } from "./adapters/host/command/index.ts";
import { requestHandler } from "./adapters/host/control/requests.ts";
import { serveControl } from "./adapters/host/control/server.ts";
import { writePrivately } from "./adapters/host/home/files.ts";
import type { Settled } from "./adapters/host/home/index.ts";
import { loadEnvironment } from "./adapters/host/home/index.ts";
import { settings as basicSettings, timezoneOf } from "./adapters/host/home/settings.ts";
import { listen } from "./adapters/host/http/index.ts";
import { openInFlight } from "./adapters/host/in-flight/index.ts";
import { createMirror } from "./adapters/host/mirror/index.ts";
import { addPlugins } from "./adapters/host/plugins/add.ts";
import { openPower } from "./adapters/host/power/index.ts";
import type { Secrets } from "./adapters/host/secrets/environment.ts";
import { openDatabase } from "./adapters/host/sqlite/index.ts";
import { openSelfHost } from "./adapters/host/supervisor/index.ts";
import { createPlaces } from "./adapters/places/index.ts";
import { createSpeech, settings as speechSettings } from "./adapters/speech/index.ts";
import { triggers } from "./adapters/triggers/registry.ts";
import { post } from "./adapters/triggers/webhook/post.ts";
import { stamp } from "./cli/supervisor/node.ts";
import { writeLauncher } from "./cli/supervisor/node-path.ts";
import { readState } from "./cli/supervisor/state.ts";
import type { Base } from "./core/domain/index.ts";
import { createBase } from "./core/domain/index.ts";
import type { Kernel } from "./core/kernel/index.ts";
import { CONSOLE } from "./core/ports/console.ts";
import type { Home } from "./core/ports/home.ts";
import type { Log } from "./core/ports/log.ts";
import type { Route } from "./core/ports/route.ts";
import { readSettings } from "./core/ports/settings.ts";
import { type Automation, createAutomation } from "./features/automation/index.ts";
import { createChanges } from "./features/changes/index.ts";
import {
  type Channels,
  type Chat,
  CONVERSATIONS,
  createChat,
  fileSettings,
  PEOPLE,
  StoredPeople,
} from "./features/chat/index.ts";
import { createConsole } from "./features/console/index.ts";
import { createMemory, type Memory } from "./features/memory/index.ts";
import { createProjects, type Projects } from "./features/projects/index.ts";
import {
  createRuns,
  type Runs,
  settings as runsSettings,
  SESSIONS,
} from "./features/runs/index.ts";
import { createSelf, type Self, settings as selfSettings } from "./features/self/index.ts";
import { createSkills, type Skills } from "./features/skills/index.ts";

/** What the process has opened before any domain exists. */
export interface Host {
  home: Home;
  settled: Settled;
  misspelt: { name: string; meant?: string }[];
  kernel: Kernel;
  channels: Channels;
  secrets: Secrets;
  log: Log;
  /** Stops cleanly, and exits with this code. */
  exit(code: number): Promise<never>;
}

export interface Gateway {
  /** Its `lifecycle` is to be started before `open`. */
  base: Base;
  runs: Runs;
  chat: Chat;
  /** Lets messages, commands and requests in. */
  open(): Promise<void>;
  close(): Promise<void>;
}

export async function createGateway(host: Host): Promise<Gateway> {
  const { home, kernel, channels, secrets, misspelt, log, exit } = host;
  const { environment, warning } = host.settled;
  const { childEnvironment } = secrets;
  const settings = readSettings({ ...basicSettings, ...runsSettings }, environment);
  const { SPOTTER_LANGUAGE: language, SPOTTER_PERMISSIONS: permissions } = settings;
  const timezone = timezoneOf(environment);
  for (const plugin of channelPlugins.filter((it) => it.isConfigured(environment))) {
    channels.add(await plugin.open(environment, log), plugin.allowedUsers(environment));
  }
  const people = new StoredPeople(kernel, channels, language);
  const base = createBase(
    { kernel, people, home, log, timezone, childEnvironment, secrets },
    environment,
  );
  const inFlight = openInFlight(join(home.state, "in-flight"), log);
  // A request that comes early waits for the routes.
  let serve = (_routes: Route[]): void => {};
  const routes = new Promise<Route[]>((resolve) => {
    serve = resolve;
  });
  const http = await listen(settings.SPOTTER_PORT, () => routes, log);

  const runs: Runs = createRuns(base, {
    agents: createAgents(environment, log),
    places: createPlaces({
      stateDirectory: home.state,
      environment: childEnvironment,
      home,
      log,
    }),
    power: openPower(childEnvironment),
    cli: installCommand(base, writeLauncher),
    folders: { home, user: childEnvironment.HOME || homedir() },
    isOnProbation: () => readState(home.releases)?.trial !== undefined,
    plugins: () => plugins,
    conversations: () => chat.conversations,
    show: (run, progress) => chat.show(run, progress),
    restorable: () => projects.restorable,
  });

  const changes = createChanges(base, { hide: (text) => memory.hideForgotten(text) });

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
  channels.add(openTerminal(base));
  base.lifecycle.push(
    createMirror(join(home.state, "people.json"), [PEOPLE], kernel, log),
    createMirror(join(home.state, "sessions.json"), [CONVERSATIONS, SESSIONS], kernel, log),
  );
  const { agents, pluginCrashes: crashes } = runs;
  const plugins = await addPlugins(base, { environment, agents, channels, crashes });

  const memory: Memory = createMemory(
    base,
    { runs, changes, chat },
    {
      openDatabase,
      agentMemory: {
        foldersOf: (directory) => memoryFolders(childEnvironment, directory),
        directories: () => projects.list.all().map(({ directory }) => directory),
      },
      services: () => projects.services(),
      rules: () => automation.rules(),
      restorable: () => projects.restorable,
    },
  );

  const projects: Projects = createProjects(
    base,
    { runs, chat },
    {
      permissions,
      checkout: () => self.checkout(),
      capturePage: openBrowser(
        base.settings(browserSettings).SPOTTER_BROWSER_BIN,
        childEnvironment,
      ),
    },
  );

  const automation: Automation = createAutomation(
    base,
    { runs, chat, memory, projects },
    {
      triggers,
      permissions,
      // A secret that was added to .env, or mended there, needs no restart.
      readSetting: (name) =>
        loadEnvironment(home, process.env).environment[name] || environment[name],
      write: writePrivately,
      post: (...call) => post(environment, ...call),
    },
  );

  const skills: Skills = createSkills(
    base,
    { runs, changes, chat, memory, projects, automation },
    { triggers },
  );

  const patience = base.settings(selfSettings).SPOTTER_START_LIMIT;
  const selfHost = openSelfHost({
    home,
    environment,
    exit,
    childEnvironment,
    patience,
    readState,
    stamp,
  });
  const self: Self = createSelf(base, { runs, chat }, { ...selfHost, permissions });

  const { SPOTTER_KEEP_FILES } = base.settings(fileSettings);
  const channel = new ConsoleChannel(join(home.state, CONSOLE), SPOTTER_KEEP_FILES);
  channels.add(channel);
  const pageFolder = join(home.program, "dist/console");
  const webConsole = createConsole(
    base,
    { runs, chat },
    { channel, port: http.port, language, pageFolder },
  );

  // It recovers and lets runs begin, so it starts last and stops first.
  base.lifecycle.push(runs.service);
  let control: { close(): Promise<void> } | undefined;
  return {
    base,
    runs,
    chat,
    async open(): Promise<void> {
      chat.open();
      serve([automation.route, ...webConsole.routes]);
      const handle = requestHandler(base, (token) => runs.runner.runOf(token));
      control = await serveControl(home.socket, handle);
    },
    async close(): Promise<void> {
      inFlight.close();
      http.close();
      await control?.close();
    },
  };
}
