// The gateway's process: it takes the home, reads the settings, starts what `gateway.ts` composes, and
// stops it. Nothing is acknowledged before it can be stored and answered.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { createHome, locateHome, settleEnvironment } from "../../adapters/host/home/index.ts";
import { settings } from "../../adapters/host/home/settings.ts";
import { createLog } from "../../adapters/host/log/index.ts";
import { sortSecrets } from "../../adapters/host/secrets/environment.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { kernelOn, openLedger, takeLock } from "../../adapters/host/sqlite/index.ts";
import { isStorageError } from "../../core/kernel/index.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { readSettings, SettingsError } from "../../core/ports/settings.ts";
import { Channels } from "../../features/chat/index.ts";
import { createGateway } from "../../gateway.ts";
import { allSettings, misspeltSettings, validateSettings } from "../settings.ts";
import { followNodeUpgrades } from "../supervisor/node-path.ts";
import { proveSettings } from "./good-settings.ts";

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

async function start(): Promise<void> {
  createHome(home);
  const lock = takeLock(join(home.state, "gateway.lock"));
  if (!lock) die(HOME_TAKEN, `Another gateway is running in ${home.root}. See \`spotter status\`.`);
  undo.push(() => lock.close());

  const settled = await settleEnvironment(home, process.env, validateSettings);
  const { environment, fromFiles } = settled;
  const secrets = sortSecrets(settled, masking);
  secrets.declare(allSettings);
  const { SPOTTER_LOG_LEVEL: level } = readSettings(
    { SPOTTER_LOG_LEVEL: settings.SPOTTER_LOG_LEVEL },
    environment,
  );
  log = createLog({ file: home.logFile, mask, level, echo: process.stdout.isTTY });

  const database = openLedger(home.ledger);
  const kernel = kernelOn(database);
  const channels = new Channels(kernel, log);
  const misspelt = misspeltSettings(environment, fromFiles);
  const host = { home, settled, misspelt, kernel, channels, secrets, log, exit };
  const { base, open, close } = await createGateway(host);
  undo.push(close);
  for (const service of base.lifecycle) {
    if (leaving) return;
    await service.start?.();
    undo.push(() => service.stop?.());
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
