// Reads the settings, builds the parts, starts them and stops them. The channels connect first, and
// the rest loads while they do; nothing is acknowledged before it can be stored and answered.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { channelPlugins } from "./adapters/channels/registry.ts";
import {
  createHome,
  locateHome,
  type Settled,
  settleEnvironment,
} from "./adapters/host/home/index.ts";
import { createLog } from "./adapters/host/log/index.ts";
import { createMask } from "./adapters/host/secrets/index.ts";
import { openLedger, takeLock } from "./adapters/host/sqlite/index.ts";
import { followNodeUpgrades } from "./cli/supervisor/node-path.ts";
import { createKernel, isStorageError } from "./core/kernel/index.ts";
import { reasonOf } from "./core/ports/log.ts";
import { type Environment, readSettings, SettingsError } from "./core/ports/settings.ts";
import { Channels } from "./features/chat/channels/index.ts";
import { settings } from "./wiring/basics.ts";
import { proveSettings } from "./wiring/good-settings.ts";
import { sortSecrets } from "./wiring/secrets.ts";

/** The supervisor starts the gateway again after any other code. */
const BAD_SETTINGS = 2;
const HOME_TAKEN = 3;
const STOP_LIMIT = 15_000;

const home = locateHome(process.env);
const masking = createMask();
const { mask } = masking;
let log = createLog({ file: home.logFile, mask });
/** What to undo, last first. */
const undo: (() => unknown)[] = [];
let leaving: Promise<never> | undefined;

function exit(code: number): Promise<never> {
  leaving ??= (async () => {
    log.info("Stopping", { code });
    void sleep(STOP_LIMIT).then(() => process.exit(code));
    for (const step of undo.reverse()) {
      try {
        await step();
      } catch (error) {
        log.error("A part did not stop cleanly", { error });
      }
    }
    process.exit(code);
  })();
  return leaving;
}

/** Ends at once. Whatever was under way is in the ledger, and the next start recovers it. */
function die(code: number, error: unknown): never {
  const isOwnWords = code !== 1;
  log.error(
    isOwnWords ? reasonOf(error) : `The gateway failed: ${reasonOf(error)}`,
    isOwnWords ? {} : { error },
  );
  process.stderr.write(
    `${mask(isOwnWords ? reasonOf(error) : ((error as Error)?.stack ?? String(error)))}\n`,
  );
  process.exit(code);
}

async function validate(environment: Environment): Promise<void> {
  const { validateSettings } = await import("./wiring/settings.ts");
  await validateSettings(environment);
}

async function connect(channels: Channels, { environment }: Settled): Promise<void> {
  for (const plugin of channelPlugins.filter((it) => it.isConfigured(environment))) {
    channels.add(await plugin.open(environment, log), plugin.allowedUsers(environment));
  }
}

async function start(): Promise<void> {
  createHome(home);
  const lock = takeLock(join(home.state, "gateway.lock"));
  if (!lock) die(HOME_TAKEN, `Another gateway is running in ${home.root}. See \`spotter status\`.`);
  undo.push(() => lock.close());

  const settled = await settleEnvironment(home, process.env, validate);
  const { environment, fromFiles, warning } = settled;
  const secrets = sortSecrets(settled, masking);
  for (const plugin of channelPlugins) secrets.declare(plugin.settings);
  const { SPOTTER_LOG_LEVEL: level } = readSettings(
    { SPOTTER_LOG_LEVEL: settings.SPOTTER_LOG_LEVEL },
    environment,
  );
  log = createLog({ file: home.logFile, mask, level, echo: process.stdout.isTTY });

  const database = openLedger(home.ledger);
  const kernel = createKernel({ database, now: Date.now, soon: setImmediate });
  const channels = new Channels(kernel, log);
  await connect(channels, settled);

  const { assemble } = await import("./wiring/index.ts");
  const ground = { home, environment, kernel, log, mask, exit, channels, secrets, warning };
  const { base, open, close } = await assemble({ ...ground, fromFiles });
  undo.push(close);
  for (const feature of base.lifecycle) {
    if (leaving) return;
    await feature.start?.();
    undo.push(() => feature.stop?.());
  }
  await open();
  undo.push(() => channels.stop());
  proveSettings(settled, channels, mask);
  log.info("Started", { pid: process.pid, channels: Object.keys(channels.health()) });
}

function survive(error: unknown): void {
  // A restart would not make room on the disk, and would cut short every run.
  if (isStorageError(error)) log.error("The ledger cannot be written", { error: reasonOf(error) });
  else if (!leaving) die(1, error);
}

followNodeUpgrades();
process.on("uncaughtException", survive).on("unhandledRejection", survive);
for (const signal of ["SIGTERM", "SIGINT", "SIGHUP"]) process.on(signal, () => void exit(0));
// A terminal that has gone away is no reason to stop serving.
for (const stream of [process.stdout, process.stderr]) stream.on("error", () => {});
start().catch((error) => die(error instanceof SettingsError ? BAD_SETTINGS : 1, error));
