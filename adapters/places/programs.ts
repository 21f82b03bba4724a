// Finds programs as a login shell would, also under a service manager with a bare PATH.
import { accessSync, constants, realpathSync, statSync } from "node:fs";
import { homedir } from "node:os";
import { delimiter, dirname, isAbsolute, join, resolve } from "node:path";
import type { Environment } from "../../core/ports/settings.ts";
import { expandHome } from "../../core/system/paths.ts";

export const IN_HOME = [".local/bin", ".claude/local", ".npm-global/bin", ".bun/bin", ".volta/bin"];
export const SYSTEM = ["/opt/homebrew/bin", "/usr/local/bin", "/usr/bin", "/bin"];

export const homeOf = (environment: Environment): string => environment.HOME ?? homedir();

/** A folder of Spotter's in the user's cache. */
export function cacheFolder(environment: Environment, name: string): string {
  return join(environment.XDG_CACHE_HOME ?? join(homeOf(environment), ".cache"), "spotter", name);
}

/** The absolute path of a program that is given by its name or by a path. */
export function findProgram(name: string, environment: Environment): string | undefined {
  const home = homeOf(environment);
  if (name.includes("/")) return [resolve(expandHome(name, home))].find(isProgram);
  const folders = [
    ...(environment.PATH ?? "").split(delimiter).filter(isAbsolute),
    ...IN_HOME.map((folder) => join(home, folder)),
    dirname(process.execPath),
    ...SYSTEM,
  ];
  return folders.map((folder) => join(folder, name)).find(isProgram);
}

/** A program from npm needs the packages beside it. */
export function withPackagesBeside(path: string): string {
  return /^.*?\/node_modules(?=\/)/.exec(path)?.[0] ?? path;
}

/** What a sandbox must show for this program to run. */
export const filesOf = (program: string): string[] => [
  withPackagesBeside(realpathSync(program)),
  program,
];

function isProgram(path: string): boolean {
  try {
    accessSync(path, constants.X_OK);
    return statSync(path).isFile();
  } catch {
    return false; // Missing or not executable: either way, not the one.
  }
}
