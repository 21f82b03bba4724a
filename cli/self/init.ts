// How to speak to the user's own service manager: systemd, or launchd on macOS.
import { homedir } from "node:os";
import { join } from "node:path";
import { runWithoutPackages } from "../../adapters/host/releases/program.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { sha256 } from "../../core/system/hash.ts";
import type { Context } from "../context.ts";
import { launchdAgent, type Service, systemdUnit } from "./units.ts";

interface Init {
  file: string;
  write(service: Service): string;
  /** Fails if there is nothing to hand Spotter to. */
  present: string[];
  enable: string[][];
  start: string[];
  disable: string[];
}

/** Each home has a service of its own. */
export function nameOf({ home }: Context): string {
  if (home.root === join(homedir(), ".spotter")) return "spotter";
  return `spotter-${sha256(home.root, 8)}`;
}

export function initOf(context: Context): Init {
  const name = nameOf(context);
  if (process.platform === "darwin") {
    const file = join(homedir(), "Library/LaunchAgents", `${name}.plist`);
    const domain = `gui/${process.getuid?.()}`;
    return {
      file,
      write: launchdAgent,
      present: ["launchctl", "print", domain],
      enable: [["launchctl", "bootstrap", domain, file]],
      start: ["launchctl", "kickstart", `${domain}/${name}`],
      disable: ["launchctl", "bootout", `${domain}/${name}`],
    };
  }
  const systemctl = (...args: string[]): string[] => ["systemctl", "--user", ...args];
  const config = process.env.XDG_CONFIG_HOME || join(homedir(), ".config");
  return {
    file: join(config, "systemd/user", `${name}.service`),
    write: systemdUnit,
    present: systemctl("show-environment"),
    enable: [systemctl("daemon-reload"), systemctl("enable", "--now", name)],
    start: systemctl("start", name),
    disable: systemctl("disable", "--now", name),
  };
}

/** Gives what went wrong, if anything did. sudo drops the way to the user's own systemd. */
export function failureOf(command: string[]): Promise<string | undefined> {
  const env = { XDG_RUNTIME_DIR: `/run/user/${process.getuid?.()}`, ...process.env };
  return runWithoutPackages(command, { env, cwd: "/" }).then(() => undefined, reasonOf);
}
