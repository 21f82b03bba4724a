import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import { channelPlugins } from "../adapters/channels/registry.ts";
import { loadEnvironment, originOf } from "../adapters/host/home/index.ts";
import { createReleases } from "../adapters/host/releases/index.ts";
import { runProgram } from "../adapters/host/releases/program.ts";
import { stamp } from "../cli/supervisor/node.ts";
import { readState } from "../cli/supervisor/state.ts";
import type { Language } from "../core/kernel/index.ts";
import type { Feature } from "../core/ports/feature.ts";
import { reasonOf } from "../core/ports/log.ts";
import type { Supervisor } from "../core/ports/releases.ts";
import { readSettings } from "../core/ports/settings.ts";
import { createSelf, settings } from "../features/self/index.ts";
import type { Core } from "./core.ts";

export { settings };

/** Answers the supervisor's pings, and leaves with it, so that the next one finds the home free. */
function joinSupervisor({ home, exit }: Core): Supervisor {
  const isSupervised = Boolean(process.send) && existsSync(join(home.program, "release.json"));
  // A report that cannot be sent means that the supervisor is gone, and `disconnect` follows.
  const tell = (report: object): void => void process.send?.(report, undefined, {}, () => {});
  process.on("message", () => tell({ type: "alive" }));
  process.on("disconnect", () => exit(0));
  if (process.send && !process.connected) setImmediate(() => exit(0));
  return {
    release: basename(home.program),
    standing: () => (isSupervised ? readState(home.releases) : undefined),
    tell,
  };
}

/** Finds no fault in files that are as this gateway found them. */
function watchSettings({
  home,
  environment,
}: Core): (channel: string, language: Language) => Promise<string> {
  const read = (): string => JSON.stringify(loadEnvironment(home, {}));
  const atStart = read();
  return async (channel, language) => {
    if (read() === atStart) return "";
    const listed = channelPlugins.find(({ name }) => name === channel)?.allowedUsers(environment);
    const asked = [
      "self",
      "settings",
      "--language",
      language,
      "--",
      channel,
      ...(listed?.slice(0, 1) ?? []),
    ];
    const command = [process.execPath, join(home.program, "dist/cli.js"), ...asked];
    return (await runProgram(command, { env: process.env }).catch(reasonOf)).trim();
  };
}

export function wire(core: Core): Feature[] {
  const { home, kernel, people, runner, permissions, timezone, mask, log } = core;
  const values = readSettings(settings, core.environment);
  const supervisor = joinSupervisor(core);
  const releases = createReleases({
    home,
    origin: originOf(home.program),
    environment: core.childEnvironment,
    patience: values.SPOTTER_START_LIMIT,
    lastGood: () => supervisor.standing()?.good ?? supervisor.release,
    newName: stamp,
  });
  const self = createSelf({
    ...{ home, kernel, people, runner, permissions, timezone, mask, log },
    ...{ releases, supervisor, settings: values },
    isLocal: (name) => Boolean(core.channel(name)?.local),
    settingsFaults: watchSettings(core),
    services: () => core.health(),
    addAgent: (plugin) => core.addAgent(plugin),
    addChannel: (channel) => core.addChannel(channel),
  });
  return [self];
}
