// What Spotter relies on in any agent, as checks that run under any test framework:
//
//   for (const check of agentChecks(["sessions", "commands"])) {
//     test(check.name, async () => check.run(await startMyDriver()));
//   }
import assert from "node:assert/strict";
import { randomUUID } from "node:crypto";
import {
  existsSync,
  mkdtempSync,
  readFileSync,
  realpathSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { Agent, AgentEvent, AgentProcess, AgentSpec, Prompt } from "../../core/ports/agent.ts";
import type { Place } from "../../core/ports/place.ts";
import { sleeper } from "./outcomes.ts";

/** What an agent may lack. A check that needs it is then left out. */
export type AgentAbility =
  | "streaming"
  | "sessions"
  | "commands"
  | "approvals"
  | "steering"
  | "tools"
  | "images"
  | "usage"
  | "failures";

/** Say this; run a shell line; call one of Spotter's tools; stay silent until a gate is opened. */
export type AgentStep =
  { say: string } | { run: string } | { tool: string; input: unknown } | { gate: string };

/** Plays the far end of one agent, usually its model. Each check gets a driver of its own. */
export interface AgentDriver {
  agent: Agent;
  place: Place;
  /** Overrides, such as `command` and `env`. */
  spec?: Partial<AgentSpec>;
  /** The text of a prompt on which the agent takes these steps. It does not hold their words. */
  script(...steps: AgentStep[]): string;
  open(gate: string): void;
  /** All the text that the far end was last given: instructions, history and tool results. */
  heard(): string;
  /** For `images`: the far end was last given a picture. */
  sawImage?(): boolean;
  /** For `failures`: makes the far end refuse every request, or stop doing so. */
  refuse?(refusing: boolean): void;
}

export interface AgentCheck {
  name: string;
  run(driver: AgentDriver): Promise<void>;
}

type Of<Type> = Extract<AgentEvent, { type: Type }>;
export type Reactions = { [Type in AgentEvent["type"]]?: (event: Of<Type>) => unknown };

export interface TurnRecord {
  events: AgentEvent[];
  text: string;
  end: Of<"end">;
  of<Type extends AgentEvent["type"]>(type: Type): Of<Type>[];
}

/** Reads a turn to its end. Unless `reactions` say otherwise, every call is allowed. */
export async function recordTurn(
  turn: AsyncIterable<AgentEvent>,
  reactions: Reactions = {},
): Promise<TurnRecord> {
  const react: Reactions = {
    call: (event) => event.proceed({ decision: "usual" }),
    approval: (event) => event.answer({ allow: true }),
    ...reactions,
  };
  const events: AgentEvent[] = [];
  for await (const event of turn) {
    events.push(event);
    await (react[event.type] as ((event: AgentEvent) => unknown) | undefined)?.(event);
  }
  const of: TurnRecord["of"] = (type) => events.filter((it) => it.type === type) as never;
  const [end, ...more] = of("end");
  assert.ok(end && end === events.at(-1) && more.length === 0, "A turn has one end, at its end.");
  const text = events.reduce((said, event) => {
    if (event.type === "retracted") return said.slice(0, -event.length);
    return event.type === "text" ? said + event.text : said;
  }, "");
  return { events, of, end, text };
}

/** One conversation with the agent, in a directory of its own. */
class AgentScene {
  readonly directory = realpathSync(mkdtempSync(join(tmpdir(), "spotter-agent-")));
  readonly toolCalls: unknown[] = [];
  session: AgentSpec["session"] = { id: randomUUID(), state: "new" };
  private stopper = new AbortController();
  private running?: AgentProcess;

  constructor(
    readonly driver: AgentDriver,
    readonly abilities: AgentAbility[],
  ) {}

  get process(): AgentProcess {
    return this.running ?? this.start();
  }

  start(changes: Partial<AgentSpec> = {}): AgentProcess {
    const { agent, place, spec } = this.driver;
    const inputSchema = { type: "object", properties: { text: { type: "string" } } };
    this.running = agent.start({
      session: this.session,
      place,
      directory: this.directory,
      permissions: "ask",
      allowed: [],
      instructions: "",
      env: {},
      tools: {
        list: () => [{ name: "notify", description: "Tells the person.", inputSchema }],
        call: async (name, input) => {
          this.toolCalls.push({ name, input });
          return { text: "the person was told", failed: false };
        },
        server: { command: process.execPath, args: ["-e", TOOL_SERVER], env: {} },
      },
      onUnprompted() {},
      ...spec,
      ...changes,
    });
    return this.running;
  }

  async restart(changes: Partial<AgentSpec> = {}): Promise<void> {
    await this.process.close();
    this.start(changes);
  }

  /** As the gateway does, replaces a process that can take no more turns. */
  async turn(given: string | Prompt, reactions?: Reactions): Promise<TurnRecord> {
    if (this.running && this.session.state !== "new" && !this.running.usable())
      await this.restart();
    const prompt = typeof given === "string" ? { id: randomUUID(), text: given } : given;
    this.stopper = new AbortController();
    const record = await recordTurn(this.process.turn(prompt, this.stopper.signal), reactions);
    const id = record.of("session").at(-1)?.id;
    if (id) this.session = { id, state: "saved" };
    else if (this.session.state === "new") this.session = { ...this.session, state: "unsure" };
    return record;
  }

  play(steps: AgentStep[], reactions?: Reactions): Promise<TurnRecord> {
    return this.turn(this.driver.script(...steps), reactions);
  }

  stop(): void {
    this.stopper.abort();
  }

  path(name: string): string {
    return join(this.directory, name);
  }

  async close(): Promise<void> {
    await this.running?.close();
    rmSync(this.directory, { recursive: true, force: true, maxRetries: 3 });
  }
}

/** The same tool, for agents that start Spotter's tools as a program. */
const TOOL_SERVER = `require("readline").createInterface({ input: process.stdin }).on("line", (line) => {
  const { id, method, params } = JSON.parse(line);
  const result = {
    initialize: { protocolVersion: params?.protocolVersion, capabilities: { tools: {} }, serverInfo: { name: "spotter", version: "1" } },
    "tools/list": { tools: [{ name: "notify", description: "Tells the person.", inputSchema: { type: "object", properties: { text: { type: "string" } } } }] },
    "tools/call": { content: [{ type: "text", text: "the person was told" }] },
  }[method] ?? {};
  if (id !== undefined) console.log(JSON.stringify({ jsonrpc: "2.0", id, result }));
})`;
const PIXEL =
  "iVBORw0KGgoAAAANSUhEUgAAAAEAAAABCAYAAAAfFcSJAAAADUlEQVR42mNk+M9QDwADhgGAWjR9awAAAABJRU5ErkJggg==";
const EFFECT = { run: "sh -c 'echo ran >> effects'" };

function assertDone({ end }: TurnRecord): void {
  assert.equal(end.failure, undefined);
  assert.ok(!end.stopped);
}

type Step = [
  name: string,
  needs: AgentAbility[],
  check: (scene: AgentScene, driver: AgentDriver) => Promise<void>,
];

/** These follow each other in one conversation, since an agent can take seconds to start. */
const CONVERSATION: Step[] = [
  [
    "a prompt and the instructions arrive as written, and the answer comes back whole",
    [],
    async (scene, driver) => {
      const words = "部署 $(touch planted) `id` it's dev@example.com 🚀";
      scene.start({ instructions: "Call the person Captain." });
      const turn = await scene.turn(`${words} ${driver.script({ say: "好的 ✅\n\n- done" })}`);
      assertDone(turn);
      assert.equal(turn.text.trim(), "好的 ✅\n\n- done");
      assert.ok(driver.heard().includes(words));
      assert.match(driver.heard(), /Call the person Captain/);
      assert.ok(!existsSync(scene.path("planted")));
    },
  ],
  [
    "text arrives while the turn is under way",
    ["streaming"],
    async (scene, driver) => {
      const steps = [{ say: "one" }, { gate: "seen" }, { say: " two" }];
      const turn = await scene.play(steps, { text: () => driver.open("seen") });
      assert.match(turn.text, /one\s+two/);
    },
  ],
  [
    "an approval given after a stop runs nothing",
    ["approvals"],
    async (scene) => {
      const turn = await scene.play([EFFECT], { approval: () => scene.stop() });
      assert.ok(turn.end.stopped);
      turn.of("approval")[0]?.answer({ allow: true });
      assertDone(await scene.play([{ say: "next" }]));
      assert.ok(!existsSync(scene.path("effects")));
    },
  ],
  [
    "a command is shown before it runs: denied it does not run, and allowed it runs once",
    ["approvals"],
    async (scene, driver) => {
      const denied = await scene.play([EFFECT], {
        approval: (event) => event.answer({ allow: false, reason: "Not now." }),
      });
      const [asked] = denied.of("approval");
      assert.ok(asked, "It asks.");
      assert.equal(asked.call.kind, "command");
      assert.match(asked.call.detail, /echo ran >> effects/);
      const announced = denied.events.slice(0, denied.events.indexOf(asked));
      assert.ok(announced.some((it) => it.type === "call" && it.call.id === asked.call.id));
      if (driver.agent.announcesCalls) {
        const reason = "Not at all.";
        await scene.play([EFFECT], { call: (it) => it.proceed({ decision: "deny", reason }) });
      }
      assert.ok(!existsSync(scene.path("effects")));

      const allowed = await scene.play([EFFECT, { say: "done" }]);
      assertDone(allowed);
      assert.equal(readFileSync(scene.path("effects"), "utf8"), "ran\n");
      const id = allowed.of("approval")[0]?.call.id;
      assert.deepEqual(allowed.of("result"), [{ type: "result", id, failed: false }]);
    },
  ],
  [
    "a steered prompt reaches the model once, in this turn or as the next",
    ["steering", "streaming", "commands"],
    async (scene, driver) => {
      for (const [word, after] of Object.entries({ walrus: EFFECT, heron: { say: " end" } })) {
        const prompt = { id: randomUUID(), text: `not that ${word}` };
        let sent = false;
        const turn = await scene.play([{ say: "working" }, { gate: word }, after], {
          text() {
            if (!sent) scene.process.steer?.(prompt);
            sent = true;
            driver.open(word);
          },
        });
        assertDone(turn);
        if (!turn.of("taken").some((it) => it.id === prompt.id)) await scene.turn(prompt);
        await scene.play([{ say: "last" }]);
        assert.equal(driver.heard().split(prompt.text).length, 2);
      }
    },
  ],
  [
    "Spotter's tools work without an approval",
    ["tools"],
    async (scene, driver) => {
      const turn = await scene.play([{ tool: "notify", input: { text: "hi" } }, { say: "sent" }]);
      assertDone(turn);
      assert.deepEqual(turn.of("approval"), []);
      assert.match(driver.heard(), /the person was told/);
      assert.ok(scene.toolCalls.length <= 1, "It calls the tool once.");
    },
  ],
  [
    "a picture reaches the model",
    ["images"],
    async (scene, driver) => {
      const images = [scene.path("pixel.png")];
      writeFileSync(scene.path("pixel.png"), PIXEL, "base64");
      assertDone(
        await scene.turn({ id: randomUUID(), text: driver.script({ say: "a dot" }), images }),
      );
      assert.ok(driver.sawImage?.());
    },
  ],
  [
    "an error is a failure and never the answer, and the next turn works",
    ["failures"],
    async (scene, driver) => {
      driver.refuse?.(true);
      const { end, text } = await scene.turn("hello");
      assert.ok(end.failure?.message);
      assert.equal(text, "");
      driver.refuse?.(false);
      assert.equal((await scene.play([{ say: "back" }])).text.trim(), "back");
    },
  ],
  [
    "stopping ends the running command, and the next turn works",
    ["commands"],
    async (scene) => {
      const call = sleeper();
      const turn = scene.play([{ run: `sh -c 'exec ${call.command}'` }]);
      await call.begun();
      scene.stop();
      const { end } = await turn;
      assert.ok(end.stopped && !end.failure);
      await call.gone();
      assert.equal((await scene.play([{ say: "next" }])).text.trim(), "next");
    },
  ],
  [
    "closing ends the turn under way and its command, and the process takes no more",
    [],
    async (scene) => {
      const call = scene.abilities.includes("commands") ? sleeper() : undefined;
      const turn = call && scene.play([{ run: `sh -c 'exec ${call.command}'` }]);
      await call?.begun();
      await scene.process.close();
      assert.ok(!scene.process.usable());
      const end = (await turn)?.end;
      assert.ok(!end || end.stopped || end.failure);
      await call?.gone();
    },
  ],
];

const APART: Step[] = [
  [
    "a program that cannot start is a failed turn that says why",
    [],
    async (scene) => {
      scene.start({ directory: scene.path("gone") });
      const { end, text } = await scene.play([{ say: "never" }]);
      assert.match(end.failure?.message ?? "", /gone/);
      assert.equal(text, "");
    },
  ],
  [
    "a later process knows the session and its new instructions; a lost session is reported, and one that may never have been saved begins afresh",
    ["sessions"],
    async (scene, driver) => {
      assertDone(await scene.turn(`the word is walrus ${driver.script({ say: "noted" })}`));
      assert.equal(scene.session.state, "saved");
      await scene.restart({ instructions: "Speak like a pirate." });
      assert.equal((await scene.play([{ say: "again" }])).text.trim(), "again");
      assert.match(driver.heard(), /walrus/);
      assert.match(driver.heard(), /like a pirate/);

      await scene.restart({ session: { id: randomUUID(), state: "saved" } });
      assert.equal((await scene.play([{ say: "never" }])).end.failure?.kind, "session_lost");
      await scene.restart({ session: { id: randomUUID(), state: "unsure" } });
      assert.equal((await scene.play([{ say: "begun" }])).text.trim(), "begun");
      assert.doesNotMatch(driver.heard(), /walrus/);
    },
  ],
  [
    "a stop during the very first turn keeps the session",
    ["sessions", "streaming"],
    async (scene, driver) => {
      const prompt = `the word is walrus ${driver.script({ say: "well" }, { gate: "never" })}`;
      assert.ok((await scene.turn(prompt, { text: () => scene.stop() })).end.stopped);
      await scene.restart();
      assertDone(await scene.play([{ say: "next" }]));
      assert.match(driver.heard(), /walrus/);
    },
  ],
  [
    "a turn's figures are its own, not the session's",
    ["usage"],
    async (scene) => {
      const first = (await scene.play([{ say: "one" }])).end.usage;
      await scene.restart();
      const second = (await scene.play([{ say: "two" }])).end.usage;
      assert.ok(first?.outputTokens || first?.dollars);
      assert.equal(second?.outputTokens, first.outputTokens);
      assert.ok(Math.abs((second?.dollars ?? 0) - first.dollars) < 1e-9);
    },
  ],
];

/** The checks for an agent with these abilities. */
export function agentChecks(abilities: AgentAbility[]): AgentCheck[] {
  const fits = ([, needs]: Step): boolean => needs.every((it) => abilities.includes(it));
  const checkOf = (name: string, steps: Step[]): AgentCheck => ({
    name,
    async run(driver) {
      const scene = new AgentScene(driver, abilities);
      try {
        for (const [step, , check] of steps) {
          await check(scene, driver).catch((cause) => {
            throw new Error(`Not so: ${step}.\n${cause?.message}`, { cause });
          });
        }
      } finally {
        await scene.close();
      }
    },
  });
  return [
    checkOf("one conversation, from its first prompt to its close", CONVERSATION.filter(fits)),
    ...APART.filter(fits).map((step) => checkOf(step[0], [step])),
  ];
}
