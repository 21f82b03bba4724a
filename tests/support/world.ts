// A temporary home with the built product, the real `claude` against a scripted model, and a chat
// service on loopback. Nothing of the developer's own environment is in it.
import { type ChildProcess, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { callGateway } from "../../adapters/host/control/client.ts";
import { locateHome } from "../../adapters/host/home/index.ts";
import type { ChatService, Shown, Where } from "./chat-service.ts";
import type { Steps } from "./model-script.ts";
import { CLAUDE_BIN, say, script, startModel } from "./model-server.ts";
import { startTelegram } from "./telegram-server.ts";

export * from "./model-server.ts";

export const OWNER = 101;
export const MEMBER = 102;
export const STRANGER = 666;
export const CHECKOUT = fileURLToPath(new URL("../..", import.meta.url));

/** A word that occurs nowhere else. */
export const word = () =>
  `zq${randomBytes(4)
    .toString("hex")
    .replace(/\d/g, (digit) => "ghijklmnop"[digit])}`;

export function isAlive(pid: number) {
  try {
    process.kill(pid, 0);
    const stat = `/proc/${pid}/stat`;
    return !fs.existsSync(stat) || !/\) Z /.test(fs.readFileSync(stat, "utf8"));
  } catch {
    return false;
  }
}

export interface WorldOptions<Chat> {
  /** Starts the chat service. Default: Telegram. */
  service?: () => Promise<Chat>;
  /** `undefined` removes a variable. */
  env?: Record<string, string | undefined>;
  /** The content of rules.json. */
  rules?: object;
  /** The checkout or installed package whose bin/spotter.js is run. */
  source?: string;
  /** With `false`, call `start` yourself. */
  start?: boolean;
}

export type World<Chat extends ChatService = Telegram> = Awaited<
  ReturnType<typeof createWorld<Chat>>
>;
type Telegram = Awaited<ReturnType<typeof startTelegram>>;

export async function createWorld<Chat extends ChatService = Telegram>(
  options: WorldOptions<Chat> = {},
) {
  const root = fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "spotter-test-")));
  const home = join(root, "spotter");
  const [model, chat] = await Promise.all([
    startModel(),
    (options.service ?? startTelegram)() as Promise<Chat>,
  ]);
  const env: Record<string, string | undefined> = {
    PATH: process.env.PATH,
    HOME: root,
    ...model.env,
    SPOTTER_HOME: home,
    SPOTTER_CLAUDE_BIN: CLAUDE_BIN,
    SPOTTER_PERMISSIONS: "full",
    SPOTTER_LANGUAGE: "en",
    SPOTTER_TIMEZONE: "UTC",
    SPOTTER_PORT: "0",
    SPOTTER_SNAPSHOT_AFTER: "1d",
    SPOTTER_KEEP_AWAKE: "off",
    ...chat.env([OWNER, MEMBER]),
    ...options.env,
  };
  const bin = join(options.source ?? CHECKOUT, "bin/spotter.js");
  let supervisor: ChildProcess | undefined;
  let output = "";

  const isRunning = () => supervisor?.exitCode === null && supervisor.signalCode === null;
  const file = (name: string) => join(env.SPOTTER_WORKSPACE ?? join(home, "workspace"), name);
  const readOr = (path: string) => (fs.existsSync(path) ? fs.readFileSync(path, "utf8") : "");
  const shown = (): Shown[] => chat.messages().filter(({ deleted }) => !deleted);
  const log = () => readOr(join(home, "state/logs/gateway.log"));
  const holds = (message: Shown, text: string | RegExp) => {
    const all = `${message.text}\n${Buffer.from(message.file?.data ?? "")}`;
    return typeof text === "string" ? all.includes(text) : text.test(all);
  };

  /** Polls until `probe` gives something. A failure shows the chat and the log. */
  async function until<T>(what: string, probe: () => T | Promise<T>, ms = 60_000) {
    for (const deadline = Date.now() + ms; Date.now() < deadline; await sleep(20)) {
      const found = await probe();
      if (found) return found;
    }
    const screen = shown()
      .slice(-8)
      .map(
        ({ text, buttons }) => `${text.slice(0, 400)} ${buttons.map(({ label }) => `[${label}]`)}`,
      );
    throw new Error(
      `Waited for ${what}.\nChat:\n${screen.join("\n--\n")}\nLog:\n${log().slice(-3000)}\n${output.slice(-2000)}`,
    );
  }

  const world = {
    root,
    home,
    env,
    model,
    chat,
    until,
    log,
    shown,
    /** What supervisor and gateway have printed. */
    output: () => output,
    /** A path in the workspace. */
    file,
    read: (name: string) => readOr(file(name)),
    write(name: string, text: string) {
      fs.mkdirSync(dirname(file(name)), { recursive: true });
      fs.writeFileSync(file(name), text);
    },
    setRules(rules: object) {
      fs.mkdirSync(home, { recursive: true, mode: 0o700 });
      fs.writeFileSync(join(home, "rules.json"), JSON.stringify(rules, null, 2));
    },
    /** Calls the gateway as the owner, without the cost of starting the CLI. */
    request: (name: string, input?: unknown) =>
      callGateway<ReturnType<typeof JSON.parse>>(locateHome(env).socket, name, input),
    pid: (): Promise<number | undefined> =>
      world.request("ping").then(
        ({ pid }) => pid,
        () => undefined,
      ),
    /** The base address of the loopback port. */
    url: async () => `http://127.0.0.1:${(await world.request("status")).port}`,
    async cli(args: string[], input = "", more: Record<string, string> = {}) {
      const child = spawn(process.execPath, [bin, ...args], {
        env: { ...env, ...more },
        cwd: root,
      });
      const result = { stdout: "", stderr: "" };
      child.stdout.on("data", (data) => (result.stdout += data));
      child.stderr.on("data", (data) => (result.stderr += data));
      child.stdin.on("error", () => {}).end(input); // A command need not read its input.
      const [code] = await once(child, "close");
      return { ...result, code: code as number };
    },

    async start() {
      supervisor = spawn(process.execPath, [bin, "run"], {
        env,
        cwd: root,
        stdio: ["ignore", "pipe", "pipe"],
      });
      for (const stream of [supervisor.stdout, supervisor.stderr])
        stream?.on("data", (data) => (output += data));
      await until("the gateway to run", () => {
        if (!isRunning()) throw new Error(`spotter run ended:\n${output}`);
        return world.pid();
      });
    },
    async stop() {
      if (!supervisor || !isRunning()) return;
      supervisor.kill("SIGTERM");
      await once(supervisor, "exit");
    },
    /** Kills supervisor and gateway outright, and nothing below them. */
    async kill() {
      const gateway = await until("the gateway's id", world.pid);
      supervisor?.kill("SIGKILL");
      process.kill(gateway, "SIGKILL");
      await until("both to end", () => !isAlive(gateway) && !isRunning());
    },
    async restart() {
      await world.stop();
      await world.start();
    },

    /** Gives a function that lists the messages which the bot sends from now on. */
    watch() {
      const old = new Set(chat.messages().map(({ id }) => id));
      return () => shown().filter(({ id }) => !old.has(id));
    },
    sees: (text: string | RegExp) =>
      until(`${text} in the chat`, () => shown().findLast((it) => holds(it, text))),
    /** Waits for a final answer, which has a footer. */
    answered: (text: string) =>
      until(`the answer ${text}`, () =>
        shown().findLast((it) => holds(it, text) && /\$\d.*\]/.test(it.text)),
      ),
    /** Sends a message on which the model takes these steps, and waits for its answer. */
    async turn(
      text = "hello",
      steps: Steps = [],
      { user = OWNER, ...where }: Where & { user?: number } = {},
    ) {
      const answer = word();
      const name = script(...steps, say(answer));
      const said = chat.say(user, `${text} ${name}`, where);
      const message = await world.answered(answer);
      const requests = model.requests.filter((request) => request.text.includes(name));
      return { said, message, answer, request: requests[0], requests };
    },
    /** Sends a command, and gives the first message after it that holds `expected`. */
    command(
      text: string,
      expected: string | RegExp = "",
      { user = OWNER, ...where }: Where & { user?: number } = {},
    ) {
      const sent = world.watch();
      chat.say(user, text, where);
      return until(`a reply to ${text}`, () => sent().find((it) => holds(it, expected)));
    },
    /** Waits for a button under a message that holds `text`, and gives the function that taps it. */
    async button(label: string, text: string | RegExp = "") {
      const fits = (it: Shown) =>
        holds(it, text) && it.buttons.some((button) => button.label.includes(label));
      const message = await until(`a button ${label}`, () => shown().findLast(fits));
      return Object.assign((user = OWNER) => chat.tap(user, message, label), { message });
    },
    /** Waits until no run is queued or running. */
    idle: () =>
      until("the runs to rest", async () =>
        (await world.request("runs.list")).every(
          ({ state }) => state !== "queued" && state !== "running",
        ),
      ),

    async close() {
      await world.stop();
      await Promise.all([chat.close(), model.close()]);
      await fs.promises.rm(root, { recursive: true, force: true, maxRetries: 10 });
    },
  };
  if (options.rules) world.setRules(options.rules);
  if (options.start !== false) await world.start();
  return world;
}
