// `spotter doctor`: all that must hold for a message to be answered, and the fix for what does not.
// It changes nothing, and needs no gateway.

import { existsSync } from "node:fs";
import { channelPlugins } from "../../adapters/channels/registry.ts";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { type Loaded, loadEnvironment } from "../../adapters/host/home/index.ts";
import type { Check } from "../../core/ports/check.ts";
import type { Home } from "../../core/ports/home.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { type Environment, SettingsError } from "../../core/ports/settings.ts";
import { languageIn } from "../../core/ports/wording.ts";
import type { Context } from "../context.ts";
import { initOf } from "../self/init.ts";
import { allSettings, misspeltSettings, validateSettings } from "../settings.ts";
import { readStatus } from "../status.ts";
import { table } from "../table.ts";
import { checkAgent, checkBarePath, checkChannel, checkSandbox } from "./accounts.ts";
import { checkDisk, checkHome, checkLedger, checkPrograms } from "./machine.ts";
import { checkMacService, checkWsl, fixOfUnreachable, isWsl } from "./platform.ts";

const MARKS = { ok: ["green", "✓"], warning: ["yellow", "!"], failed: ["red", "✗"] } as const;

export async function doctor(context: Context, options: { json?: boolean }): Promise<void> {
  const { home, paint } = context;
  const loaded = loadEnvironment(home, process.env);
  const { environment } = loaded;
  const steps: Record<string, () => Check | Check[] | Promise<Check | Check[]>> = {
    Programs: () => checkPrograms(environment),
    Home: () => checkHome(home),
    Disk: () => checkDisk(home),
    Ledger: () => checkLedger(home),
    Settings: () => checkSettings(home, loaded),
    async Agent() {
      const agent = await checkAgent(environment);
      const bare =
        agent.state === "failed" ? [] : await checkBarePath(loaded.fromFiles, environment);
      return [agent, ...bare];
    },
    Sandbox: () => checkSandbox(environment),
    Chat: () => checkChannels(context, environment),
    Gateway: () => checkGateway(context),
    Service: () => checkService(context),
  };
  const found = Object.entries(steps).map(async ([name, step]): Promise<Check | Check[]> => {
    try {
      return await step();
    } catch (error) {
      if (error instanceof SettingsError) return []; // The check of the settings names it.
      return { name, state: "failed", detail: reasonOf(error) };
    }
  });
  const checks = (await Promise.all(found)).flat();
  const ok = checks.every(({ state }) => state !== "failed");
  const rows = checks.flatMap(({ name, state, detail, fix }) => [
    [`${paint(MARKS[state][0], MARKS[state][1])} ${name}`, detail],
    ...(fix && state !== "ok" ? [["", paint("cyan", `→ ${fix}`)]] : []),
  ]);
  context.show(options, { ok, checks }, table(rows, process.stdout.columns));
  if (!ok) process.exitCode = 1;
}

async function checkSettings(home: Home, loaded: Loaded): Promise<Check[]> {
  const { environment, fromFiles } = loaded;
  const name = "Settings";
  const problems = loaded.problems.map(({ reason }) => reason);
  try {
    await validateSettings(environment);
  } catch (error) {
    problems.push(...reasonOf(error).split("\n"));
  }
  const checks = problems.map((detail): Check => ({ name, state: "failed", detail }));
  const warn = (names: string[], detail: string, fix: string): void => {
    if (names.length > 0)
      checks.push({ name, state: "warning", detail: `${detail}: ${names.join(", ")}.`, fix });
  };
  warn(
    misspeltSettings(environment, fromFiles).map(({ name, meant }) =>
      meant ? `${name} (${meant}?)` : name,
    ),
    "Spotter has no such setting",
    "Check the spelling in .env.",
  );
  warn(
    Object.keys(allSettings).filter(
      (it) => it !== "SPOTTER_HOME" && environment[it] && environment[it] !== fromFiles[it],
    ),
    "Only this shell has these values",
    `Put them into ${home.envFile}, or a start from elsewhere will lack them.`,
  );
  return checks.length > 0 ? checks : [{ name, state: "ok", detail: "All are valid." }];
}

async function checkChannels(context: Context, environment: Environment): Promise<Check[]> {
  // Why it does not answer is for the check of the gateway to say.
  const isRunning = await readStatus(context).then(
    Boolean,
    (error) => !(error instanceof GatewayDown),
  );
  const options = { isRunning, language: languageIn({ language: environment.SPOTTER_LANGUAGE }) };
  const found = channelPlugins.map(async (plugin) => {
    try {
      return plugin.isConfigured(environment)
        ? checkChannel(plugin, environment, options)
        : undefined;
    } catch {
      return []; // It is half configured, which the check of the settings names.
    }
  });
  const checks = await Promise.all(found);
  if (checks.some(Boolean)) return checks.flatMap((it) => it ?? []);
  return [
    { name: "Chat", state: "warning", detail: "No chat app is connected.", fix: "spotter setup" },
  ];
}

async function checkGateway(context: Context): Promise<Check[]> {
  const name = "Gateway";
  try {
    const { pid, channels, pairingCode } = await readStatus(context);
    const checks: Check[] = [{ name, state: "ok", detail: `It runs as process ${pid}.` }];
    for (const [channel, health] of Object.entries(channels)) {
      if ("reason" in health)
        checks.push({
          name,
          state: "failed",
          detail: `${channel}: ${health.reason}`,
          fix: fixOfUnreachable(health.reason),
        });
    }
    const fix = `Send ${pairingCode} to the bot.`;
    if (pairingCode)
      checks.push({ name: "Owner", state: "warning", detail: "Nobody has paired.", fix });
    return checks;
  } catch (error) {
    if (!(error instanceof GatewayDown)) throw error;
    return [{ name, state: "warning", detail: "It is not running.", fix: "spotter start" }];
  }
}

function checkService(context: Context): Check | Check[] {
  const { file } = initOf(context);
  if (isWsl(process.env)) {
    const check = checkWsl(context.home, process.env);
    return existsSync(file)
      ? { ...check, fix: `Run \`spotter service uninstall\`. ${check.fix}` }
      : check;
  }
  if (existsSync(file)) {
    return [{ name: "Service", state: "ok", detail: file }, ...checkMacService(context.home)];
  }
  const detail = "None is installed, so Spotter does not start after a reboot.";
  return { name: "Service", state: "warning", detail, fix: "spotter service install" };
}
