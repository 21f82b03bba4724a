// What a gateway has to do with the process above it, and with the gateway that may follow it.
import { existsSync } from "node:fs";
import { basename, join } from "node:path";
import type { Home } from "../../../core/ports/home.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import type { SelfHost, Standing, Supervisor } from "../../../core/ports/releases.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { channelPlugins } from "../../channels/registry.ts";
import { loadEnvironment, originOf } from "../home/index.ts";
import { createReleases } from "../releases/index.ts";
import { runWithoutPackages } from "../releases/program.ts";

interface Given {
  home: Home;
  /** Every setting, secrets included. */
  environment: Environment;
  childEnvironment: Record<string, string>;
  /** Milliseconds that a candidate has to start and answer. */
  patience: number;
  exit(code: number): unknown;
  /** The supervisor's own, so that both read its state and name a release alike. */
  readState(releases: string): Standing | undefined;
  stamp(): string;
}

/** Answers the supervisor's pings, and leaves with it, so that the next one finds the home free. */
function joinSupervisor({ home, exit, readState }: Given): Supervisor {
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
function watchSettings({ home, environment }: Given): SelfHost["settingsFaults"] {
  const read = (): string => JSON.stringify(loadEnvironment(home, {}));
  const atStart = read();
  return async (channel, language) => {
    if (read() === atStart) return "";
    const listed = channelPlugins.find(({ name }) => name === channel)?.allowedUsers(environment);
    const cli = [process.execPath, join(home.program, "dist/cli.js"), "self", "settings"];
    const command = [...cli, "--language", language, "--", channel, ...(listed?.slice(0, 1) ?? [])];
    return (await runWithoutPackages(command, { env: process.env }).catch(reasonOf)).trim();
  };
}

export function openSelfHost(given: Given): SelfHost {
  const supervisor = joinSupervisor(given);
  const releases = createReleases({
    home: given.home,
    origin: originOf(given.home.program),
    environment: given.childEnvironment,
    patience: given.patience,
    lastGood: () => supervisor.standing()?.good ?? supervisor.release,
    newName: given.stamp,
  });
  return { supervisor, releases, settingsFaults: watchSettings(given) };
}
