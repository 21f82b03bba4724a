// Where a home's parts are. The same settings give the same paths from any directory or shell.
import { chmodSync, existsSync, lstatSync, mkdirSync, readFileSync, statSync } from "node:fs";
import { basename, dirname, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import type { Home } from "../../../core/ports/home.ts";
import { type Environment, SettingsError } from "../../../core/ports/settings.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { resolvePath } from "../../../core/system/paths.ts";
import { isStalled } from "./checkout-file.ts";
import { readGoodCopy } from "./environment.ts";
import { readEnvFile } from "./files.ts";

/** macOS allows 104 bytes with the closing zero; Linux, 108. */
const SOCKET_PATH_BYTES = 103;

/** Makes a path absolute, reading a leading `~` or `$HOME` as a shell would. */
export function expandPath(path: string, processEnv: Environment, base = process.cwd()): string {
  return resolvePath(base, path.trim(), processEnv.HOME);
}

export function locateHome(processEnv: Environment): Home {
  const here = dirname(fileURLToPath(import.meta.url));
  const program = resolve(here, basename(here) === "dist" ? ".." : "../../..");
  const fromProcess = (name: string): string | undefined => {
    const path = processEnv[name]?.trim();
    return path ? expandPath(path, processEnv) : undefined;
  };
  // A relative path in a file starts at that file, wherever the command was typed.
  const fromFile = (name: string, folder: string, home?: string): string | undefined => {
    const path = valuesIn(folder, home)[name]?.trim();
    return path ? expandPath(path, processEnv, folder) : undefined;
  };

  const usual = expandPath("~/.spotter", processEnv);
  const root =
    fromProcess("SPOTTER_HOME") ??
    fromFile("SPOTTER_HOME", fromProcess("SPOTTER_SOURCE") ?? program, usual) ??
    usual;
  const origin = originOf(program);
  const source =
    fromProcess("SPOTTER_SOURCE") ??
    fromFile("SPOTTER_SOURCE", root) ??
    fromFile("SPOTTER_SOURCE", origin, root) ??
    // An installed package is replaced by the next install, so changes go to a checkout of it.
    (origin.includes("/node_modules/") ? join(root, "source") : origin);
  const workspace =
    fromProcess("SPOTTER_WORKSPACE") ??
    fromFile("SPOTTER_WORKSPACE", root) ??
    fromFile("SPOTTER_WORKSPACE", source, root) ??
    join(root, "workspace");
  const state = join(root, "state");
  return {
    root,
    envFile: join(root, ".env"),
    rulesFile: join(root, "rules.json"),
    state,
    ledger: join(state, "ledger.db"),
    socket: socketPath(state),
    logFile: join(state, "logs", "gateway.log"),
    releases: join(root, "releases"),
    workspace,
    adopted: workspace !== join(root, "workspace"),
    program,
    source,
  };
}

/** For a checkout, give the home: if its file does not open, the last good values count. */
function valuesIn(folder: string, home?: string): Record<string, string> {
  if (home && isStalled(folder)) return readGoodCopy(join(home, "state"))?.fromFiles ?? {};
  return readEnvFile(join(folder, ".env")).values;
}

/** The checkout or package that a program came from. A release is a copy of one. */
export function originOf(program: string): string {
  if (!existsSync(join(program, "release.json"))) return program;
  try {
    return JSON.parse(readFileSync(join(program, "../state.json"), "utf8")).origin ?? program;
  } catch {
    return program; // The supervisor writes that file anew at its next start.
  }
}

function socketPath(state: string): string {
  const usual = join(state, "gateway.sock");
  if (Buffer.byteLength(usual) <= SOCKET_PATH_BYTES) return usual;
  // Not TMPDIR: a service and a shell disagree on it.
  const name = sha256(state, 24);
  return `/tmp/spotter-${process.getuid?.() ?? "user"}/${name}.sock`;
}

/** Creates what is missing. Another user's home is refused, so that no file changes owner. */
export function createHome(home: Home): void {
  const user = process.getuid?.();
  const owner = statSync(home.root, { throwIfNoEntry: false })?.uid;
  if (user !== undefined && owner !== undefined && owner !== user) {
    throw new SettingsError(
      `${home.root} belongs to user ${owner}, and this is user ${user}. ` +
        "Run Spotter as that user, or set SPOTTER_HOME to a folder of your own.",
    );
  }
  const sockets = dirname(home.socket);
  const folders = [home.root, home.state, dirname(home.logFile), home.releases, home.workspace];
  for (const folder of [...folders, sockets]) {
    try {
      mkdirSync(folder, { recursive: true, mode: 0o700 });
    } catch (error) {
      const name = home.adopted && folder === home.workspace ? "SPOTTER_WORKSPACE" : "SPOTTER_HOME";
      const { code } = error as NodeJS.ErrnoException;
      throw new SettingsError(
        `Cannot create the folder ${folder} (${code}). Set ${name} to a folder that you can write.`,
      );
    }
  }
  // A home that was made by hand is open to other users, and so is the `.env` in it.
  if (statSync(home.root).mode & 0o077) chmodSync(home.root, 0o700);
  if (sockets === home.state) return;
  const found = lstatSync(sockets);
  if (!found.isDirectory() || found.uid !== user || (found.mode & 0o077) !== 0) {
    throw new SettingsError(
      `${sockets} is not your private folder. Remove it, or set SPOTTER_HOME to a shorter path.`,
    );
  }
}
