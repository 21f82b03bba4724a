// Every place starts its programs through the local one, so none outlives the gateway.
import { rm } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Home } from "../../core/ports/home.ts";
import type { Log } from "../../core/ports/log.ts";
import type { Places } from "../../core/ports/place.ts";
import type { Environment } from "../../core/ports/settings.ts";
import { onFirstUse } from "../../core/system/lazy.ts";
import { openLocal, reapLocal } from "./local/index.ts";
import { findProgram } from "./programs.ts";
import { readOnlyPlace } from "./read-only.ts";
import type { Near } from "./wrapper/index.ts";

export interface PlacesOptions {
  stateDirectory: string;
  /** The user's environment, without Spotter's secrets. */
  environment: Environment;
  /** A sandbox hides it. Every place has a `spotter` command that reaches its gateway. */
  home?: Home;
  /** Further paths that a sandbox must hide. */
  hidden?: string[];
  log: Log;
}

export function createPlaces(options: PlacesOptions): Places {
  const { stateDirectory, environment, home, hidden = [], log } = options;
  const records = join(stateDirectory, "processes");
  const folder = join(stateDirectory, "sandboxes");
  const local = onFirstUse(() => openLocal(records, environment));
  const sandboxes = onFirstUse(async () => {
    const { Sandboxes } = await import("./sandbox/index.ts");
    const needs = { folder, environment, home, hidden: [stateDirectory, ...hidden] };
    return new Sandboxes({ ...needs, local: await local() });
  });
  const near = onFirstUse(async (): Promise<Near> => {
    const [{ offerTools }, here] = await Promise.all([import("./wrapper/tools.ts"), local()]);
    return { local: here, environment, offer: home && ((token) => offerTools(home, here, token)) };
  });
  const hosts = onFirstUse(async () => new (await import("./ssh/index.ts")).Hosts(await near()));
  return {
    async reap() {
      const count = await reapLocal(records);
      if (count > 0) log.info("Ended what an earlier gateway left running", { count });
      await rm(folder, { recursive: true, force: true });
    },
    sandboxAvailable: async () => (await (await sandboxes()).obstacle()) === undefined,
    async readOnly() {
      if (await (await sandboxes()).obstacle()) return local();
      const own = home ? [home.envFile, join(home.source, ".env"), dirname(home.socket)] : [];
      const bubblewrap = findProgram("bwrap", environment) ?? "bwrap";
      return readOnlyPlace(await local(), bubblewrap, [stateDirectory, ...hidden, ...own]);
    },
    async choose(setting, stayAt) {
      switch (setting.kind) {
        case "local":
          return local();
        case "sandbox":
          return (await sandboxes()).open(setting);
        case "ssh":
          return (await hosts()).choose(setting, stayAt);
        case "wrapper":
          return (await import("./wrapper/index.ts")).openWrapper(await near(), setting.command);
      }
    },
  };
}
