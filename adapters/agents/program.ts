// Starts an agent's program in its place, and says in words why it ended.
import { dirname } from "node:path";
import { stripVTControlCharacters } from "node:util";
import type { Language } from "../../core/kernel/index.ts";
import type { AgentHealth, AgentSpec, Profile } from "../../core/ports/agent.ts";
import type { Exit, Launch, Launched } from "../../core/ports/place.ts";
import { type Environment, readSettings } from "../../core/ports/settings.ts";
import { literal } from "../../core/ports/wording.ts";
import { filesOf, findProgram } from "../places/programs.ts";
import { shellLine } from "../places/shell.ts";
import { skillFolders } from "./briefing.ts";
import { agentSettings, proxyVariables } from "./settings.ts";

type CommandLine = NonNullable<Profile["command"]>;
type Words = Pick<Launch, "program" | "args" | "reads">;

const STDERR_KEPT = 2000;
const STDERR_LINES = 5;
const NOT_FOUND = 127;
/** The shell's own words, and the command that every run finds on its PATH. */
const ALWAYS_THERE = /^(case|cd|eval|exec|exit|export|for|if|read|set|trap|unset|while|spotter)$/;

export interface Ending extends Exit {
  /** Markdown, such as "exited with code 1: no such model". */
  how: string;
  /** The program is not there, or may not be run. */
  missing: boolean;
  /** It wrote to stderr. */
  complained: boolean;
}

export interface Program extends Omit<Launched, "stderr" | "exited"> {
  /** Never rejects. */
  exited: Promise<Ending>;
}

export const shown = (line: CommandLine): string =>
  typeof line === "string" ? line : shellLine(line);

/** Text is the owner's own shell line. A list is a program and its arguments. */
export function wordsOf(line: CommandLine, environment: Environment, isHere = true): Words {
  const name = programOf(line);
  const found = name && isHere ? findProgram(name, environment) : undefined;
  if (typeof line !== "string") return { program: found ?? line[0] ?? "", args: line.slice(1) };
  if (!found) return { program: "/bin/sh", args: ["-c", line] };
  // The shell would not look where a login shell does, and a sandbox would show it only itself.
  const path = `PATH="$PATH":${shellLine([dirname(found)])}; `;
  return { program: "/bin/sh", args: ["-c", path + line], reads: filesOf(found) };
}

/** The program that a command begins with, where that can be told without running it. */
function programOf(line: CommandLine): string | undefined {
  const name = typeof line === "string" ? /^\s*([\w/~][\w/.~-]*)(\s|$)/.exec(line)?.[1] : line[0];
  return name && !ALWAYS_THERE.test(name) && /^([/~]|[^/]+$)/.test(name) ? name : undefined;
}

export function needsCommand(agent: string, language: Language = "en"): string {
  const entry = `"NAME": { "agent": "${agent}", "command": "PROGRAM" }`;
  return {
    en: `The ${agent} agent needs a profile that names its program. In rules.json, add under "profiles": ${entry}`,
    zh: `${agent} 智能体需要一个写明程序的配置。请在 rules.json 的 "profiles" 下加上：${entry}`,
  }[language];
}

/** Looks for a profile's program without running it. */
export function inspectCommand(
  agent: string,
  profile: Profile | undefined,
  environment: Environment,
  language: Language = "en",
): AgentHealth {
  const line = profile?.command;
  if (!line?.length) return { ready: false, detail: needsCommand(agent, language) };
  const name = programOf(line);
  if (name && !findProgram(name, { ...environment, ...profile?.env })) {
    const detail = {
      en: `${name} was not found. Install it, or give its whole path.`,
      zh: `没有找到 ${name}。请安装它，或写出它的完整路径。`,
    }[language];
    return { ready: false, detail };
  }
  return { ready: true, detail: shown(line) };
}

export function startProgram(
  spec: AgentSpec,
  environment: Environment,
  line: CommandLine,
  more: Partial<Launch> = {},
): Program {
  const { SPOTTER_AGENT_PROXY } = readSettings(agentSettings, environment);
  const proxy = spec.place.sharesFiles ? proxyVariables(SPOTTER_AGENT_PROXY) : {};
  const words = wordsOf(line, { ...environment, ...spec.env }, spec.place.sharesFiles);
  const launched = spec.place.launch({
    ...words,
    ...more,
    directory: spec.directory,
    env: { ...proxy, ...more.env, ...spec.env },
    reads: [...(words.reads ?? []), ...(more.reads ?? []), ...skillFolders(spec)],
  });
  let stderr = "";
  launched.stdin.on("error", () => {}); // A broken pipe is reported as the exit that caused it.
  const read = new Promise((resolve) => {
    launched.stderr.once("end", resolve).once("close", resolve).setEncoding("utf8");
    launched.stderr.on("data", (text: string) => {
      stderr = (stderr + text).slice(-STDERR_KEPT);
    });
  });
  return {
    stdin: launched.stdin,
    stdout: launched.stdout,
    end: () => launched.end(),
    exited: Promise.all([launched.exited, read]).then(([exit]) => endingOf(exit, stderr)),
  };
}

function endingOf(exit: Exit, stderr: string): Ending {
  const { code, signal, error } = exit;
  const lines = stripVTControlCharacters(stderr).trim().split("\n");
  const words = literal(lines.slice(-STDERR_LINES).join("\n"));
  const exited = signal ? `was killed (${signal})` : `exited with code ${code}`;
  const how = error ? `failed: ${error}` : `${exited}${words ? `: ${words}` : "."}`;
  const missing = code === NOT_FOUND || /could not start|does not exist/.test(error ?? "");
  return { ...exit, how, missing, complained: words !== "" };
}
