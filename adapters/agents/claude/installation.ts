// Which CLI runs: the person's own if it works and is new enough, or else the packaged copy.
import { spawnSync } from "node:child_process";
import { statSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import type { Environment } from "../../../core/ports/settings.ts";
import { findProgram } from "../../places/programs.ts";
import { shellLine } from "../../places/shell.ts";
import { isOlder, OLDEST, OLDEST_READ_ONLY, versionIn } from "../versions.ts";
import { type Words, wording } from "./wording.ts";

const PACKAGE = "@anthropic-ai/claude-code";
/** Without the flag, npm 12 installs a stub. */
export const INSTALL = `npm install -g --allow-scripts=${PACKAGE} ${PACKAGE}`;
const VERSION_LIMIT_MS = 5000;

export interface Installation {
  path?: string;
  /** What a person types to run it. */
  typed: string;
  /** What to say if there is no path. */
  missing: string;
  /** Why the person's own is not used. */
  passedOver?: string;
  /** The command that installs or mends the person's own. */
  fix: string;
}

interface Probed {
  fails: boolean;
  version?: string;
}

/** By path. An update changes the file, so each version is asked once. */
const probed = new Map<string, Probed & { changedAt?: number }>();

/** A version manager's shim stays the same file across updates. */
export const forgetVersions = (): void => probed.clear();

function probe(path: string, env: Environment): Probed {
  const changedAt = statSync(path, { throwIfNoEntry: false })?.ctimeMs;
  const known = probed.get(path);
  if (known && known.changedAt === changedAt) return known;
  const { status, signal, stdout } = spawnSync(path, ["--version"], {
    env,
    encoding: "utf8",
    stdio: ["ignore", "pipe", "ignore"],
    timeout: VERSION_LIMIT_MS,
    killSignal: "SIGKILL",
  });
  // One that is only slow is not called broken.
  const fails = status !== 0 && signal !== "SIGKILL";
  const found = { changedAt, fails, version: fails ? undefined : versionIn(stdout) };
  probed.set(path, found);
  return found;
}

export function locate(
  configured: string | undefined,
  environment: Environment,
  words: Words = wording.en,
): Installation {
  const usual = findProgram("claude", environment);
  const own = configured ? findProgram(configured, environment) : usual;
  // npm puts its own folder on PATH, but the person's terminal does not.
  const typedAs = (path?: string): string =>
    !path || (path === usual && !path.includes("/node_modules/.bin/")) ? "claude" : path;
  const at = (path?: string): Installation => ({
    path,
    typed: typedAs(path),
    missing: configured ? words.missingAt(configured) : words.missing,
    fix: INSTALL,
  });
  if (!own) return at(configured ? undefined : packaged(environment));
  const { fails, version = OLDEST.claude } = probe(own, environment);
  if (isOlder(version, OLDEST.claude)) {
    const passedOver = words.tooOld(own, version);
    const fix = shellLine([typedAs(own), "update"]);
    return { ...at(packaged(environment)), missing: passedOver, passedOver, fix };
  }
  // What the setting names may be a wrapper that must not be gone round.
  const other = fails && !configured && packaged(environment);
  return other ? { ...at(other), passedOver: words.stub(own) } : at(own);
}

/** For a run that may see little or write nothing, whose commands an older CLI cannot start. */
export function forReadOnly(usual: Installation, environment: Environment): Installation {
  const isOld = usual.path && isOlder(probe(usual.path, environment).version, OLDEST_READ_ONLY);
  return isOld ? { ...usual, path: packaged(environment) ?? usual.path } : usual;
}

/** Where npm ran no install script, the package holds a stub, and the platform's the program. */
function packaged(environment: Environment): string | undefined {
  let manifest: string;
  try {
    manifest = createRequire(import.meta.url).resolve(`${PACKAGE}/package.json`);
  } catch {
    return undefined; // The package is optional.
  }
  const require = createRequire(manifest);
  const { bin, optionalDependencies = {} } = require(manifest);
  const native = Object.keys(optionalDependencies).flatMap((name) =>
    (require.resolve.paths(name) ?? []).map((folder) => join(folder, name, "claude")),
  );
  return [join(dirname(manifest), bin.claude), ...native].find(
    (path) => findProgram(path, {}) && !probe(path, environment).fails,
  );
}

export const signInCommand = ({ typed }: Installation): string =>
  shellLine([typed, "auth", "login"]);
