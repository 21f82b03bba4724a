// How the CLI is started. Nothing private is in its arguments, which every user of a machine can
// read, and nothing is written to the user's settings or to the workspace.
import {
  existsSync,
  mkdirSync,
  readFileSync,
  realpathSync,
  symlinkSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import type { AgentSpec } from "../../../core/ports/agent.ts";
import type { Launch } from "../../../core/ports/place.ts";
import type { Environment } from "../../../core/ports/settings.ts";
import { sha256 } from "../../../core/system/hash.ts";
import { cacheFolder, homeOf } from "../../places/programs.ts";
import type { Installation } from "./installation.ts";
import { userSettings } from "./provider.ts";
import { Sandbox } from "./sandbox.ts";
import { configFolder, projectName, transcriptsOf } from "./transcripts.ts";

export interface Machine {
  installation: Installation;
  environment: Environment;
  proxy: Environment;
}

/** About eight seconds. The CLI's own ten keep a person waiting for three minutes. */
const RETRIES = "4";
/** The longest that a timer can be. A hook that times out would let the call go unrecorded. */
const HOOK_SECONDS = 2_000_000;
/** The shell of every Bash call ends by noting its directory. */
const CALL_MARK = "pwd -P >|";
/** The model, and where a subscription's sign-in is renewed. */
const ANTHROPIC = ["https://api.anthropic.com", "https://platform.claude.com"];
const CLOUD_SWITCH = /^CLAUDE_CODE_USE_(BEDROCK|VERTEX|FOUNDRY)$/;
const USER_FILES = [
  "settings.json",
  "CLAUDE.md",
  "skills",
  "agents",
  "commands",
  "plugins",
  "rules",
];

export interface Start {
  /** Without the arguments that name the session. */
  launch: Launch;
  /** The request to send first. */
  greeting: object;
  /** Folders with skills, to take to another machine and add there. */
  luggage: string[];
  sandbox?: Sandbox;
}

export const addDirectory = (folder: string): string => `--add-dir=${folder}`;
const skillsIn = (root: string): string => join(root, ".claude", "skills");

export function prepare(spec: AgentSpec, machine: Machine): Start {
  const environment = { ...machine.environment, ...spec.env };
  const workspace = shareWorkspace(spec, environment);
  const roots = (spec.skillRoots ?? []).filter((root) => existsSync(skillsIn(root)));
  const servers = mcpServers(spec);
  const { scope } = spec;
  // `acceptEdits` would also let `rm -rf` through, of files that no checkpoint holds.
  const edits = !scope && (spec.permissions === "edits" || spec.permissions === "full");
  const sandbox = scope?.sandboxed
    ? new Sandbox(
        spec,
        { ...environment, ...servers.env },
        [spec.directory, ...workspace.folders, ...roots],
        machine.installation.path ?? "",
      )
    : undefined;
  const options = {
    "input-format": "stream-json",
    "output-format": "stream-json",
    "permission-prompt-tool": "stdio",
    "permission-mode": spec.mode ?? (edits ? "acceptEdits" : "default"),
    "system-prompt-snapshot": "off",
    settings: JSON.stringify({
      // `ScheduleWakeup` would be refused, and its definition is long and in every request.
      permissions: { allow: ["mcp__spotter", ...spec.allowed], deny: ["ScheduleWakeup"] },
      // Or, while the agent plans, a model would decide on its commands in place of the person.
      useAutoModeDuringPlan: false,
      sandbox: scope && sandbox?.settings(scope),
    }),
    model: spec.model,
    effort: spec.effort,
    "max-budget-usd": spec.budget,
    "mcp-config": servers.config,
  };
  const args = [
    ...["--print", "--verbose", "--include-partial-messages", "--replay-user-messages"],
    ...Object.entries(options).flatMap(([name, it]) => (it === undefined ? [] : `--${name}=${it}`)),
    ...(spec.place.sharesFiles ? [...workspace.folders, ...roots].map(addDirectory) : []),
  ];
  const access = spec.place.confines ? confinedAccess(spec, environment) : undefined;
  const launch = {
    program: (spec.place.sharesFiles && machine.installation.path) || "claude",
    args,
    directory: spec.directory,
    env: {
      // Inherited when Spotter was started from inside Claude Code.
      CLAUDECODE: undefined,
      // There is one memory, Spotter's, which takes in what the CLI has noted by itself.
      CLAUDE_CODE_DISABLE_AUTO_MEMORY: "1",
      CLAUDE_CODE_MAX_RETRIES: environment.CLAUDE_CODE_MAX_RETRIES ?? RETRIES,
      ...(spec.place.sharesFiles ? machine.proxy : {}),
      ...servers.env,
      ...spec.env,
      ...sandbox?.variables(),
    },
    callMark: CALL_MARK,
    preambleVariable: "CLAUDE_ENV_FILE",
    ...access,
    reads: [...workspace.reads, ...roots, ...roots.map(skillsIn), ...(access?.reads ?? [])],
  };
  const greeting = {
    subtype: "initialize",
    hooks: {
      PreToolUse: [{ hookCallbackIds: ["call"], timeout: HOOK_SECONDS, onFailure: "block" }],
    },
    sdkMcpServers: ["spotter"],
    appendSystemPrompt: [workspace.instructions, spec.instructions].filter(Boolean).join("\n\n"),
  };
  const luggage = spec.place.sharesFiles
    ? []
    : [...workspace.folders, ...roots.map((root) => skillsLink(skillsIn(root), environment))];
  return { launch, greeting, luggage, sandbox };
}

const real = (path: string): string => (existsSync(path) ? realpathSync(path) : path);

/** What makes the workspace's skills and CLAUDE.md count in the run's directory. */
function shareWorkspace(
  { workspace, directory, permissions, place }: AgentSpec,
  environment: Environment,
): { folders: string[]; reads: string[]; instructions?: string } {
  if (!workspace || !existsSync(workspace)) return { folders: [], reads: [] };
  const here = place.sharesFiles && real(directory) === real(workspace);
  const inside = here || (place.sharesFiles && real(directory).startsWith(`${real(workspace)}/`));
  const manual = join(workspace, "CLAUDE.md");
  const loaded = here || (inside && !place.confines);
  const instructions = !loaded && existsSync(manual) ? readFileSync(manual, "utf8") : undefined;

  // An added folder is read unasked, and a run fed by outside text must not read the memory.
  const folders = here || permissions === "read" || !place.sharesFiles ? [] : [workspace];
  const skills = join(workspace, "skills");
  if (!existsSync(skills)) return { folders, reads: folders, instructions };
  const linked = real(skillsIn(workspace)) === real(skills);
  if (!linked || (!here && folders.length === 0)) folders.push(skillsLink(skills, environment));
  return { folders, reads: [...folders, skills], instructions };
}

/** A folder of our own in which the CLI finds these skills under their plain names. */
function skillsLink(skills: string, environment: Environment): string {
  const folder = cacheFolder(environment, `skills-${sha256(skills, 16)}`);
  const link = skillsIn(folder);
  mkdirSync(join(folder, ".claude"), { recursive: true, mode: 0o700 });
  if (!existsSync(link)) symlinkSync(skills, link);
  return folder;
}

/** The servers' variables may be secrets, so the CLI is told to take them from its environment. */
function mcpServers({ mcpServers = {} }: AgentSpec): { config?: string; env: Environment } {
  const env: Record<string, string> = {};
  const refer = ([name, value]: [string, string]): [string, string] => {
    if (value.includes("${")) return [name, value];
    const variable = `SPOTTER_MCP_${Object.keys(env).length}`;
    env[variable] = value;
    return [name, `\${${variable}}`];
  };
  const servers = Object.entries(mcpServers).map(([name, server]) => [
    name,
    { ...server, env: Object.fromEntries(Object.entries(server.env ?? {}).map(refer)) },
  ]);
  if (servers.length === 0) return { env };
  return { config: JSON.stringify({ mcpServers: Object.fromEntries(servers) }), env };
}

/** A confined CLI reads the user's settings, and keeps only its sign-in and its own session. */
function confinedAccess(
  { directory, session }: AgentSpec,
  environment: Environment,
): Pick<Launch, "reads" | "writes" | "substitutes" | "reaches" | "keeps"> {
  const config = configFolder(environment);
  // The usual folder holds the directory's other sessions, and notes that those will read.
  const usual = join(config, "projects", projectName(real(directory)));
  const own = `${usual}-${session.id}`;
  const earlier = transcriptsOf(config, session.id).filter((path) => dirname(path) !== own);
  const begunOutside = earlier.some((path) => dirname(path) === usual);
  if (!begunOutside) {
    mkdirSync(own, { recursive: true, mode: 0o700 });
    // Left empty, the folder may be tidied away before the sandbox has mounted it.
    writeFileSync(join(own, ".keep"), "");
  }
  const account = join(environment.CLAUDE_CONFIG_DIR ?? homeOf(environment), ".claude.json");
  const variables = { ...environment, ...userSettings(environment).env };
  const usesCloud = Object.keys(variables).some((name) => CLOUD_SWITCH.test(name));
  return {
    keeps: usesCloud ? /^(ANTHROPIC|CLAUDE|AWS|GOOGLE|AZURE)_/ : /^(ANTHROPIC|CLAUDE)_/,
    reads: [account, ...USER_FILES.map((name) => join(config, name))],
    writes: [join(config, ".credentials.json"), ...earlier],
    substitutes: begunOutside ? {} : { [usual]: own },
    reaches: modelAddresses(variables),
  };
}

function modelAddresses(environment: Environment): string[] {
  const named = Object.entries(environment).flatMap(([name, value]) =>
    /^ANTHROPIC_(\w+_)?BASE_URL$/.test(name) && value ? value : [],
  );
  return named.length > 0 ? named : ANTHROPIC;
}
