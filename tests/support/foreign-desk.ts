// The real Codex and Gemini CLI with a temporary home and a loopback model. Their settings turn off
// everything else that would use the network: telemetry, update checks and plugin catalogues.
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { onTestFinished } from "vitest";
import { type AgentDriver, type Reactions, recordTurn } from "../../adapters/conformance/agent.ts";
import { createPlaces } from "../../adapters/places/index.ts";
import type { AgentPlugin, AgentProcess, AgentSpec } from "../../core/ports/agent.ts";
import type { Place, PlaceSetting } from "../../core/ports/place.ts";
import { startForeignModel } from "./foreign-model.ts";
import { call, gate, say, script } from "./model-script.ts";

const log = { debug() {}, info() {}, warn() {}, error() {} };

/** Two versions of Codex are installed, and either may have got the link in `.bin`. */
const PATHS: Record<string, string> = {
  codex: "@openai/codex/bin/codex.js",
  "codex-oldest": "codex-oldest/bin/codex.js",
  // No install script has run, so only the platform's package holds the program.
  "claude-oldest": `@anthropic-ai/claude-code-${process.platform}-${process.arch}/claude`,
};

export const binOf = (name: string) =>
  fileURLToPath(
    new URL(`../programs/node_modules/${PATHS[name] ?? `.bin/${name}`}`, import.meta.url),
  );

export function write(path: string, text: string) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
  return path;
}

export const CODEX = {
  shell: (cmd: string) => call("exec_command", { cmd, login: false }),
  outside: (cmd: string, justification = "It needs more.") =>
    call("exec_command", {
      cmd,
      login: false,
      sandbox_permissions: "require_escalated",
      justification,
    }),
  tool: (name: string, input: unknown) => call(`spotter.${name}`, input),
  /** Gives the fields of a profile. */
  install(home: string, url: string) {
    write(
      join(home, ".codex", "config.toml"),
      `model = "gpt-5.5"
model_provider = "loopback"
check_for_update_on_startup = false
analytics = { enabled = false }
features = { plugins = false, apps = false, shell_snapshot = false }
skills = { bundled = { enabled = false } }
[model_providers.loopback]
name = "loopback"
base_url = "${url}/v1"
env_key = "LOOPBACK_KEY"
request_max_retries = 0
stream_max_retries = 0
`,
    );
    return { command: [binOf("codex")], env: { LOOPBACK_KEY: "dummy" } };
  },
};

export const GEMINI = {
  shell: (command: string) => call("run_shell_command", { command }),
  tool: (name: string, input: unknown) => call(`mcp_spotter_${name}`, input),
  install(home: string, url: string) {
    const settings = {
      general: { enableAutoUpdate: false, enableAutoUpdateNotification: false },
      privacy: { usageStatisticsEnabled: false },
      telemetry: { enabled: false },
      security: { auth: { selectedType: "gemini-api-key" }, folderTrust: { enabled: false } },
      model: { name: "gemini-2.5-pro" },
      tools: { useRipgrep: false },
    };
    write(join(home, ".gemini", "settings.json"), JSON.stringify(settings));
    const key = { GEMINI_API_KEY: "dummy", GOOGLE_GEMINI_BASE_URL: url };
    const env = { ...key, GEMINI_CLI_NO_RELAUNCH: "true", TMPDIR: home };
    return { command: [binOf("gemini"), "--acp"], env };
  },
};

/** An agent without a gateway around it. */
export async function openDesk(plugin: AgentPlugin) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "spotter-desk-")));
  const directory = join(home, "project");
  mkdirSync(directory);
  const environment = { PATH: process.env.PATH, HOME: home };
  const stateDirectory = join(home, "state");
  const places = createPlaces({ stateDirectory, environment, log });
  const choose = async (setting: PlaceSetting) => (await places.choose(setting)) as Place;
  const place = await choose({ kind: "local" });
  const agent = await plugin.open(environment, log);
  const started: AgentProcess[] = [];
  const usual: Partial<AgentSpec> = {};
  onTestFinished(async () => {
    await Promise.all(started.map((it) => it.close()));
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });

  function start(changes: Partial<AgentSpec> = {}) {
    const process = agent.start({
      session: { id: randomUUID(), state: "new" },
      place,
      directory,
      permissions: "edits",
      allowed: [],
      instructions: "",
      env: {},
      tools: {
        list: () => [{ name: "notify", description: "Tells.", inputSchema: { type: "object" } }],
        call: async (name) => ({ text: `${name} was called`, failed: false }),
        server: { command: "false", args: [], env: {} },
      },
      onUnprompted() {},
      ...usual,
      ...changes,
    });
    started.push(process);
    const turn = (text: string, on?: Reactions, stop = new AbortController()) =>
      recordTurn(process.turn({ id: randomUUID(), text }, stop.signal), on);
    return { process, turn };
  }

  return { home, environment, directory, agent, place, choose, usual, start };
}

export async function foreignDesk(plugin: AgentPlugin, program: typeof CODEX | typeof GEMINI) {
  const model = await startForeignModel();
  onTestFinished(model.close);
  const desk = await openDesk(plugin);
  Object.assign(desk.usual, program.install(desk.home, model.url));
  const driver: AgentDriver = {
    agent: desk.agent,
    place: desk.place,
    spec: desk.usual,
    script: (...steps) =>
      script(
        steps.map((step) => {
          if ("say" in step) return say(step.say);
          if ("run" in step) return program.shell(step.run);
          return "gate" in step ? gate(step.gate) : program.tool(step.tool, step.input);
        }),
      ),
    open: model.open,
    heard: () => model.last().text,
    sawImage: () => model.last().hasImage,
    refuse: (refusing) =>
      model.refuse(refusing ? { status: 400, error: { code: 400, message: "No." } } : undefined),
  };
  return { ...desk, model, driver };
}
