// The real CLI with a temporary home and a loopback model, without a gateway around it.
import { randomUUID } from "node:crypto";
import { mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { claude } from "../../adapters/agents/claude/index.ts";
import { type AgentDriver, type Reactions, recordTurn } from "../../adapters/conformance/agent.ts";
import { createPlaces } from "../../adapters/places/index.ts";
import type { AgentProcess, AgentSpec, Prompt } from "../../core/ports/agent.ts";
import type { Place, PlaceSetting } from "../../core/ports/place.ts";
import { bash, CLAUDE_BIN, call, faults, gate, say, script, startModel } from "./model-server.ts";

const LOCAL: PlaceSetting = { kind: "local" };
const log = { debug() {}, info() {}, warn() {}, error() {} };

export async function claudeDesk({ subscription = false, env = {}, where = LOCAL } = {}) {
  const home = realpathSync(mkdtempSync(join(tmpdir(), "spotter-claude-")));
  const directory = join(home, ".spotter", "workspace");
  mkdirSync(directory, { recursive: true });
  const model = await startModel();
  const environment = {
    PATH: process.env.PATH,
    HOME: home,
    SPOTTER_CLAUDE_BIN: CLAUDE_BIN,
    ...(subscription ? model.subscriptionEnv : model.env),
    ...env,
  };
  const stateDirectory = join(home, ".spotter", "state");
  const hidden = [stateDirectory, join(home, ".spotter", ".env")];
  const places = createPlaces({ stateDirectory, environment, hidden, log });
  const choose = async (setting: PlaceSetting) => (await places.choose(setting)) as Place;
  const place = await choose(where);
  const agent = await claude.open(environment, log);
  const started: AgentProcess[] = [];
  onTestFinished(async () => {
    await Promise.all(started.map((it) => it.close()));
    await model.close();
    rmSync(home, { recursive: true, force: true, maxRetries: 3 });
  });
  const last = () => model.requests[model.requests.length - 1];

  function start(changes: Partial<AgentSpec> = {}) {
    const session = changes.session ?? { id: randomUUID(), state: "new" };
    const unprompted = { count: 0 };
    const process = agent.start({
      session,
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
      onUnprompted: () => unprompted.count++,
      ...changes,
    });
    started.push(process);
    const turn = (given?: string | Prompt, on?: Reactions, stop = new AbortController()) => {
      const prompt = typeof given === "string" ? { id: randomUUID(), text: given } : given;
      return recordTurn(process.turn(prompt, stop.signal), on);
    };
    return { process, turn, unprompted, saved: { id: session.id, state: "saved" as const } };
  }

  const driver: AgentDriver = {
    agent,
    place,
    script: (...steps) =>
      script(
        steps.map((step) => {
          if ("say" in step) return say(step.say);
          if ("run" in step) return bash(step.run);
          return "gate" in step ? gate(step.gate) : call(`mcp__spotter__${step.tool}`, step.input);
        }),
      ),
    open: model.open,
    heard: () => `${last().system}\n${last().history}`,
    sawImage: () => last().hasImage,
    refuse: (refusing) => model.fail(refusing ? faults.noCredit() : undefined),
  };

  /** Writes a file, by its path from the home, and gives its whole path. */
  function write(name: string, content: string | Buffer) {
    const path = join(home, name);
    mkdirSync(dirname(path), { recursive: true });
    writeFileSync(path, content);
    return path;
  }

  return { home, directory, environment, model, agent, choose, driver, start, last, write };
}
