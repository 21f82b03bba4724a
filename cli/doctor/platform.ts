// What macOS and WSL do to a service. Spotter cannot mend these, so each is named with the way round.
import { homedir, release } from "node:os";
import { join } from "node:path";
import type { Check } from "../../core/ports/check.ts";
import type { Home } from "../../core/ports/home.ts";
import type { Environment } from "../../core/ports/settings.ts";
import { isWithin } from "../../core/system/paths.ts";

const GUARDED = ["Documents", "Desktop", "Downloads", "Library/Mobile Documents"];

export function isWsl({ WSL_DISTRO_NAME }: Environment): boolean {
  return Boolean(WSL_DISTRO_NAME) || /microsoft/i.test(release());
}

export function checkWsl({ releases }: Home, { WSL_DISTRO_NAME }: Environment): Check {
  const distribution = WSL_DISTRO_NAME ? `-d ${WSL_DISTRO_NAME} ` : "";
  const command = `${join(releases, "good/bin/spotter.js")} start`;
  return {
    name: "Service",
    state: "warning",
    detail: "A service does not keep WSL running, so Spotter would stop with the last terminal.",
    fix: `Use \`spotter start\` and no service. To start it with Windows, have Task Scheduler run this at logon: wsl.exe ${distribution}--exec bash -lic '${command}'`,
  };
}

export function checkMacService(home: Home, platform = process.platform): Check[] {
  const guarded = [home.root, home.workspace, home.source].filter((folder) =>
    GUARDED.some((name) => isWithin(join(homedir(), name), folder)),
  );
  if (platform !== "darwin" || guarded.length === 0) return [];
  const detail = `macOS holds up a service that opens a file in ${guarded.join(" or ")}, until a dialog on its screen is answered.`;
  const fix =
    "Allow node there when asked (System Settings > Privacy & Security > Files & Folders), again after each upgrade of Node; or move that folder.";
  return [{ name: "Privacy", state: "warning", detail, fix }];
}

/** The way round for a gateway that the system keeps from a host on the local network. */
export function fixOfUnreachable(reason: string, platform = process.platform): string | undefined {
  return platform === "darwin" && /EHOSTUNREACH|No route to host/i.test(reason)
    ? "Allow node in System Settings > Privacy & Security > Local Network."
    : undefined;
}
