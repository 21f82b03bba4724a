// Hands Spotter to the user's own service manager. The service starts the last good release in the
// home, so it needs nothing from the checkout. Under sudo, bin/spotter.js has become that user.
import { existsSync, mkdirSync, rmSync, writeFileSync } from "node:fs";
import { userInfo } from "node:os";
import { dirname, isAbsolute, join } from "node:path";
import { writeSettings } from "../../adapters/host/home/files.ts";
import { createHome, loadEnvironment } from "../../adapters/host/home/index.ts";
import { type Context, UsageError } from "../context.ts";
import { checkMacService, checkWsl, isWsl } from "../doctor/platform.ts";
import { writeLauncher } from "../supervisor/node-path.ts";
import { awaitService, isSupervised, launch, stop } from "./background.ts";
import { carry } from "./carried.ts";
import { failureOf, initOf, nameOf } from "./init.ts";
import type { Service } from "./units.ts";

function refuseUnderRun({ environment }: Context): void {
  if (environment.SPOTTER_TOKEN) {
    throw new UsageError("This stops Spotter, so it must be typed at a terminal, not under a run.");
  }
}

function describe(context: Context, variables: Record<string, string>): Service {
  const { root, releases, state } = context.home;
  const folders = [...(process.env.PATH ?? "").split(":"), dirname(process.execPath)];
  return {
    name: nameOf(context),
    command: [writeLauncher(join(releases, "node")), join(releases, "good/bin/spotter.js"), "run"],
    environment: {
      ...variables,
      PATH: [...new Set(folders.filter(isAbsolute))].join(":"),
      SPOTTER_HOME: root,
    },
    directory: root,
    output: join(state, "logs", "output.log"),
  };
}

export async function install(context: Context): Promise<void> {
  refuseUnderRun(context);
  const { print, warn, home } = context;
  if (isWsl(process.env)) {
    const { detail, fix } = checkWsl(home, process.env);
    throw new Error(`${detail}\n${fix}`);
  }
  createHome(home);
  const { unit, saved, passing } = carry(process.env, loadEnvironment(home, {}).fromFiles);
  const [init, service] = [initOf(context), describe(context, unit)];
  const absent = await failureOf(init.present);
  if (absent) {
    throw new Error(
      `There is no service manager for this user: ${absent}\n` +
        `Use \`spotter start\`, or have your own run: ${service.command.join(" ")}`,
    );
  }
  if (Object.keys(saved).length > 0) {
    writeSettings(home, saved);
    print(
      `Saved this shell's ${Object.keys(saved).join(", ")} in ${home.envFile}, for the service.`,
    );
  }
  if (passing.length > 0) {
    warn(
      `A service does not see this shell's ${passing.join(", ")}. Put lasting values in ${home.envFile}.`,
    );
  }
  for (const { detail, fix } of checkMacService(home)) warn(`${detail} ${fix}`);
  // The first start makes the first release.
  if (!existsSync(service.command[1] ?? "")) await launch(context);
  if (existsSync(init.file)) await failureOf(init.disable); // It may not be loaded, which is as good.
  if (isSupervised(context)) await stop(context);
  mkdirSync(dirname(init.file), { recursive: true });
  writeFileSync(init.file, init.write(service));
  print(`Wrote ${init.file}`);

  let failure: string | undefined;
  for (const command of init.enable) failure ??= await failureOf(command);
  const pid = failure ? undefined : await awaitService(context);
  if (!pid) {
    // Left in place, it would hold up every start, and pass for a working service.
    await failureOf(init.disable);
    rmSync(init.file);
    await launch(context);
    throw new Error(`The service did not start, so Spotter runs without it. ${failure ?? ""}`);
  }
  print(`Spotter is running as the service ${service.name} (process ${pid}).`);
  const linger = ["loginctl", "enable-linger", userInfo().username];
  if (process.platform === "linux" && (await failureOf(linger))) {
    warn(`It stops when you log out, unless you run: sudo ${linger.join(" ")}`);
  }
}

export async function uninstall(context: Context): Promise<void> {
  refuseUnderRun(context);
  const init = initOf(context);
  if (!existsSync(init.file)) return context.print("No service is installed for this home.");
  const failure = await failureOf(init.disable);
  if (failure) context.warn(failure);
  rmSync(init.file);
  context.print(`Removed ${init.file}. Run Spotter without it with \`spotter start\`.`);
}
