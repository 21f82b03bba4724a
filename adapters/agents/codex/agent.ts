// Codex: the user's own CLI, with their sign-in, config.toml and MCP servers.
import {
  existsSync,
  lstatSync,
  mkdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  symlinkSync,
} from "node:fs";
import { join } from "node:path";
import type { Agent, AgentHealth, AgentSpec, Profile } from "../../../core/ports/agent.ts";
import { type Log, reasonOf } from "../../../core/ports/log.ts";
import type { Launch } from "../../../core/ports/place.ts";
import { type Environment, readSettings } from "../../../core/ports/settings.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { runProgram } from "../../../core/system/process.ts";
import { cacheFolder, filesOf, homeOf } from "../../places/programs.ts";
import { shellLine } from "../../places/shell.ts";
import { host, unavailable } from "../hosting.ts";
import { startProgram, wordsOf } from "../program.ts";
import { sandboxProbe } from "../sandbox.ts";
import { isOlder, OLDEST, versionIn } from "../versions.ts";
import { CodexDialogue } from "./dialogue.ts";
import { SIGN_IN } from "./failures.ts";
import { settings } from "./settings.ts";
import { INSTALL, type Words, wording } from "./wording.ts";

const WORDS = { name: "Codex", ifMissing: `To install it, run: ${INSTALL}` };
const OPENAI = ["https://api.openai.com", "https://chatgpt.com", "https://auth.openai.com"];
const BASE_URL = /(?<=base_url[ \t]{0,40}=[ \t]{0,40}["']?)https?:[^\s"',}]+/g;
const KEY_NAME = /(?<=env_key[ \t]{0,40}=[ \t]{0,40}["']?)\w+/g;
const USER_FILES = ["config.toml", "AGENTS.md", "skills"];

type Line = (more: string[], profile?: Pick<Profile, "command">) => string | string[];

export function openCodex(environment: Environment, log: Log): Agent {
  const { SPOTTER_CODEX_BIN } = readSettings(settings, environment);
  const told = new Map<string, string>();
  const line: Line = (more, { command = [SPOTTER_CODEX_BIN] } = {}) =>
    typeof command === "string" ? `${command} ${shellLine(more)}` : [...command, ...more];
  return {
    // It asks about commands and edits, but not about searches or what the user's rules allow.
    announcesCalls: false,
    start(given) {
      const spec = { ...given }; // On another machine, its directory becomes the one there.
      try {
        const access = spec.place.confines ? confined(spec, { ...environment, ...spec.env }) : {};
        const program = startProgram(spec, environment, line(["app-server"], spec), access);
        // Its sandbox starts each command through Codex's own executable.
        const { program: path, reads = existsSync(path) ? filesOf(path) : [] } = wordsOf(
          line([], spec),
          environment,
        );
        const machine = { environment: { ...environment, ...spec.env }, programs: reads };
        return host(WORDS, spec, program, new CodexDialogue(spec, program, log, told, machine));
      } catch (error) {
        return unavailable(`Codex could not start: ${reasonOf(error)}`);
      }
    },
    inspect: (profile, language = "en") =>
      inspect(line, profile, { ...environment, ...profile?.env }, wording[language]),
    sandboxObstacle: sandboxProbe(["bwrap"], environment),
    deskCommand: (session, directory) =>
      `${shellLine(["cd", directory])} && ${shellLine([SPOTTER_CODEX_BIN, "resume", session])}`,
  };
}

const codexHome = (environment: Environment): string =>
  environment.CODEX_HOME ?? join(homeOf(environment), ".codex");

/** The text of config.toml, and of the overrides in the profile's command. */
function configOf(profile: Pick<Profile, "command"> | undefined, environment: Environment): string {
  const file = join(codexHome(environment), "config.toml");
  return [existsSync(file) ? readFileSync(file, "utf8") : "", profile?.command]
    .flat()
    .join("\n")
    .replace(/#.*/g, "");
}

/**
 * A confined Codex has a home of its own for each project, and another where outside text feeds it.
 * It can write there, so whatever it left in place of the user's settings is removed.
 */
function confined(spec: AgentSpec, environment: Environment): Partial<Launch> {
  const usual = codexHome(environment);
  const owner = [usual, spec.directory, spec.permissions === "read"].join("\n");
  const own = cacheFolder(environment, `codex-${sha256(owner, 16)}`);
  mkdirSync(own, { recursive: true, mode: 0o700 });
  for (const file of [...USER_FILES, "auth.json"]) {
    const [link, target] = [join(own, file), join(usual, file)];
    const isLink = lstatSync(link, { throwIfNoEntry: false })?.isSymbolicLink();
    if (isLink && readlinkSync(link) === target) continue;
    rmSync(link, { recursive: true, force: true });
    if (existsSync(target)) symlinkSync(target, link);
  }
  // A rule there would let a command run unasked.
  rmSync(join(own, "rules"), { recursive: true, force: true });
  const config = configOf(spec, environment);
  const keys = (config.match(KEY_NAME) ?? []).map((key) => `|${key}$`).join("");
  return {
    env: { CODEX_HOME: own },
    keeps: new RegExp(`^(OPENAI_|CODEX_${keys})`),
    reaches: [...OPENAI, ...(config.match(BASE_URL) ?? [])],
    reads: USER_FILES.map((file) => join(usual, file)),
    writes: [own, join(usual, "auth.json")],
  };
}

async function inspect(
  line: Line,
  profile: Profile | undefined,
  env: Environment,
  words: Words,
): Promise<AgentHealth> {
  const run = (...more: string[]) => {
    const { program, args } = wordsOf(line(more, profile), env);
    return runProgram([program, ...args], { env, timeoutMs: 30_000 });
  };
  const version = await run("--version");
  if (version.failed) {
    const detail = version.code === "ENOENT" ? words.missing : words.broken(version.stderr);
    return { ready: false, detail, fix: INSTALL };
  }
  const name = `Codex ${version.stdout.trim().split(" ").at(-1)}`;
  if (isOlder(versionIn(version.stdout), OLDEST.codex)) {
    return { ready: false, detail: words.tooOld(name), fix: INSTALL };
  }
  const { failed, stderr } = await run("login", "status");
  if (!failed) {
    return { ready: true, detail: (/ChatGPT/.test(stderr) ? words.subscription : words.key)(name) };
  }
  return /\bmodel_provider\s*=\s*(?!\s|["']?openai\b)/.test(configOf(profile, env))
    ? { ready: true, detail: words.provider(name) }
    : { ready: false, detail: words.signedOut(name), fix: SIGN_IN };
}
