// Starting and stopping the supervisor from a command that then exits.
import { spawn } from "node:child_process";
import { closeSync, existsSync, openSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { createHome } from "../../adapters/host/home/index.ts";
import { SettingsError } from "../../core/ports/settings.ts";
import { type Context, UsageError } from "../context.ts";
import { awaitEnd, isAlive, readHolders, signal } from "../supervisor/lock.ts";
import { failureOf, initOf } from "./init.ts";

const START_LIMIT = 120_000;
const APPEAR_LIMIT = 15_000;
/** Two of a new build, and three of the last good release. */
const MOST_STARTS = 5;
const STOP_LIMIT = 30_000;
const STATUS_LIMIT = 3000;

/** The id of the gateway, if one answers. */
export async function gatewayPid({ request }: Context): Promise<number | undefined> {
  const limit = AbortSignal.timeout(STATUS_LIMIT);
  try {
    return (await request<{ pid: number }>("ping", {}, { signal: limit })).pid;
  } catch (error) {
    if (error instanceof GatewayDown || limit.aborted) return undefined;
    throw error;
  }
}

/** Waits for a gateway other than `old` to answer, for as long as `hope` holds. */
export async function awaitGateway(
  context: Context,
  hope: () => boolean,
  old?: number,
): Promise<number | undefined> {
  for (const deadline = Date.now() + START_LIMIT; Date.now() < deadline; await sleep(50)) {
    const pid = await gatewayPid(context);
    if (pid !== undefined && pid !== old) return pid;
    if (!hope()) break;
  }
  return undefined;
}

export function isSupervised({ home }: Context): boolean {
  return isAlive(readHolders(home.root)?.supervisor);
}

/** Waits for the gateway of a service that has just been told to start. */
export function awaitService(context: Context): Promise<number | undefined> {
  const deadline = Date.now() + APPEAR_LIMIT;
  return awaitGateway(context, () => isSupervised(context) || Date.now() < deadline);
}

/** Through the service, if one is installed and works. */
export async function start(context: Context): Promise<void> {
  if (isSupervised(context)) {
    const deadline = Date.now() + APPEAR_LIMIT;
    const pid = await awaitGateway(context, () => Date.now() < deadline);
    if (pid) return context.print("Spotter is already running.");
    throw new Error(
      "Spotter is running, but does not answer. See `spotter logs`; `spotter restart` starts it afresh.",
    );
  }
  const init = initOf(context);
  if (!existsSync(init.file)) return launch(context);
  const failure = await failureOf(init.start);
  const pid = failure ? undefined : await awaitService(context);
  if (pid) return context.print(`Spotter is running as a service (process ${pid}).`);
  context.warn(`The service did not start, so Spotter is started without it. ${failure ?? ""}`);
  await launch(context);
}

export async function launch(context: Context): Promise<void> {
  const { home, print } = context;
  createHome(home);
  const outputFile = join(home.state, "logs", "output.log");
  const output = openSync(outputFile, "w", 0o600);
  const supervisor = spawn(process.execPath, [process.argv[1] ?? "", "run"], {
    detached: true,
    stdio: ["ignore", output, output],
  });
  closeSync(output);
  const gateways = new Set<number>();
  const pid = await awaitGateway(context, () => {
    const { gateway } = readHolders(home.root) ?? {};
    if (isAlive(gateway)) gateways.add(gateway.pid);
    return supervisor.exitCode === null && gateways.size <= MOST_STARTS;
  });
  supervisor.unref();
  // The gateway's first words are for whoever started it, such as the pairing code.
  const lines = new Set(readFileSync(outputFile, "utf8").split("\n"));
  const said = [...lines]
    .filter((line) => !/^\s+at /.test(line))
    .join("\n")
    .trim()
    .slice(-4000);
  if (pid) return print(`${said}\nSpotter is running (process ${pid}).`.trim());
  if (supervisor.exitCode === 2) throw new SettingsError(said);
  const next = supervisor.exitCode === null ? " It keeps trying until `spotter stop`." : "";
  throw new Error(`${said}\nSpotter did not start.${next} Run \`spotter doctor\`.`.trim());
}

export async function stop(context: Context): Promise<void> {
  if (context.environment.SPOTTER_TOKEN) {
    throw new UsageError(
      "Stopping Spotter from one of its own runs would leave nobody to start it. " +
        "Use `spotter restart`.",
    );
  }
  const { supervisor, gateway } = readHolders(context.home.root) ?? {};
  if (!isAlive(supervisor) && !isAlive(gateway)) return context.print("Spotter is not running.");
  signal(isAlive(supervisor) ? supervisor : gateway, "SIGTERM");
  await awaitEnd(supervisor, STOP_LIMIT);
  await awaitEnd(gateway, STATUS_LIMIT);
  context.print("Spotter has stopped.");
}
