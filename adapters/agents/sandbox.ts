// What the agents' own sandboxes have in common: what they need of the machine, a folder of their
// own for temporary files and package caches, and the variables that their commands must not see.
import { mkdirSync, utimesSync, writeFileSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Language } from "../../core/kernel/index.ts";
import type { AgentSpec, SandboxObstacle } from "../../core/ports/agent.ts";
import type { Environment } from "../../core/ports/settings.ts";
import { removeOlder } from "../../core/system/files.ts";
import { sha256 } from "../../core/system/hash.ts";
import { realPath } from "../../core/system/paths.ts";
import { runProgram } from "../../core/system/process.ts";
import { isSecretName, maskShapes } from "../../core/system/secrets.ts";
import { cacheFolder, findProgram } from "../places/programs.ts";
import serviceGuard from "./sandbox.mk?raw";

const PACKAGES = { bwrap: "bubblewrap", socat: "socat" };
const INSTALLERS = {
  "apt-get": "apt-get install",
  dnf: "dnf install",
  pacman: "pacman -S",
  zypper: "zypper install",
  apk: "apk add",
};
const CACHES = {
  npm_config_cache: "npm",
  YARN_CACHE_FOLDER: "yarn",
  BUN_INSTALL_CACHE_DIR: "bun",
  PIP_CACHE_DIR: "pip",
  UV_CACHE_DIR: "uv",
  POETRY_CACHE_DIR: "poetry",
  GOCACHE: "go",
  COMPOSER_CACHE_DIR: "composer",
  CCACHE_DIR: "ccache",
};
const KEPT_MS = 30 * 864e5;
const AGENTS_OWN = /^(ANTHROPIC|CLAUDE|OPENAI|CODEX)_/;

const wording = {
  en: {
    missing: (names: string) => `The sandbox needs ${names}.`,
    refused: "This machine does not let bubblewrap create namespaces.",
    allow: "Allow user namespaces: see docs/security.md.",
  },
  zh: {
    missing: (names: string) => `沙箱需要 ${names}。`,
    refused: "这台机器不允许 bubblewrap 创建命名空间。",
    allow: "请允许用户命名空间，参见 docs/security.md。",
  },
};

/** Gives `Agent.sandboxObstacle`. Only success is remembered, so that a fix needs no restart. */
export function sandboxProbe(
  programs: (keyof typeof PACKAGES)[],
  environment: Environment,
): (language?: Language) => Promise<SandboxObstacle | undefined> {
  let works = process.platform === "darwin";
  return async (language = "en") => {
    if (works) return undefined;
    const words = wording[language];
    // The agent looks on its PATH and nowhere else.
    const onPath = (name: string): string | undefined =>
      (environment.PATH ?? "")
        .split(":")
        .map((folder) => findProgram(`${folder}/${name}`, environment))
        .find(Boolean);
    const missing = programs.filter((name) => !onPath(name)).map((name) => PACKAGES[name]);
    if (missing.length > 0) {
      const [, install = INSTALLERS["apt-get"]] =
        Object.entries(INSTALLERS).find(([name]) => findProgram(name, environment)) ?? [];
      const fix = `sudo ${install} ${missing.join(" ")}`;
      return { detail: words.missing(missing.join(", ")), fix };
    }
    // The filter that keeps a command from Unix sockets needs namespaces inside the first ones.
    const unshare = findProgram("unshare", environment);
    const inner = unshare ? [unshare, "-Urpf", "/bin/sh"] : ["/bin/sh"];
    const args = ["--unshare-all", "--ro-bind", "/", "/", "--proc", "/proc", ...inner, "-c", ":"];
    const tried = await runProgram([onPath("bwrap") ?? "bwrap", ...args], { timeoutMs: 10_000 });
    works = !tried.failed;
    return works ? undefined : { detail: words.refused, fix: words.allow };
  };
}

export interface Scratch {
  /** Commands may read it, and write only its two subfolders. */
  folder: string;
  temporary: string;
  caches: string;
  /** For commands in the sandbox. */
  variables: Record<string, string>;
}

/** One for each project, and another where outside text feeds the run. */
export function scratchFor({ directory, scope }: AgentSpec, environment: Environment): Scratch {
  const name = sha256(`${scope?.narrow} ${directory}`, 12);
  const folder = realPath(cacheFolder(environment, `sandbox-${name}`));
  const [temporary, caches] = [join(folder, "tmp"), join(folder, "caches")];
  for (const path of [temporary, caches]) mkdirSync(path, { recursive: true, mode: 0o700 });
  const guard = join(folder, "services.mk");
  writeFileSync(guard, serviceGuard);
  // A folder's age is the time since its last use.
  utimesSync(folder, new Date(), new Date());
  const isOther = (name: string): boolean => !/^sandbox-[0-9a-f]{12}$/.test(name);
  removeOlder(dirname(folder), Date.now() - KEPT_MS, isOther).catch(() => {}); // The next start tries again.
  const variables = {
    ...Object.fromEntries(Object.entries(CACHES).map(([it, sub]) => [it, join(caches, sub)])),
    MAKEFILES: guard.replaceAll(" ", "\\ "),
    // Each would ask for a host that the work does not need.
    npm_config_update_notifier: "false",
    PIP_DISABLE_PIP_VERSION_CHECK: "1",
    NEXT_TELEMETRY_DISABLED: "1",
    DO_NOT_TRACK: "1",
  };
  return { folder, temporary, caches, variables };
}

/** Credentials in the environment. What a profile names is meant for its owner's commands. */
export function withheldVariables({ env, scope }: AgentSpec, environment: Environment): string[] {
  const isSecret = (name: string, value: string): boolean =>
    isSecretName(name) ||
    name.startsWith("SPOTTER_MCP_") ||
    (maskShapes(value) !== value && !/_proxy$/i.test(name));
  // Without its token, `spotter` would take a command for the owner.
  const isMeant = (name: string): boolean =>
    name === "SPOTTER_TOKEN" || (name in env && !scope?.narrow && !AGENTS_OWN.test(name));
  return Object.entries({ ...environment, ...env })
    .filter(([name, value = ""]) => isSecret(name, value) && !isMeant(name))
    .map(([name]) => name);
}
