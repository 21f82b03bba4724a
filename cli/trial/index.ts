// `spotter trial`: the real supervisor, gateway and Claude Code in a temporary home, with a scripted
// model. It takes nothing from the user's own home, sign-in or settings.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { INSTALL, locate } from "../../adapters/agents/claude/installation.ts";
import type { Shown } from "../../adapters/channels/terminal/index.ts";
import { originOf } from "../../adapters/host/home/index.ts";
import { type Context, createContext } from "../context.ts";
import { renderMarkdown } from "../markdown.ts";
import { awaitGateway } from "../self/background.ts";
import { createModel, listen } from "./model.ts";

const HELLO = { cue: "Are you there?", answer: "Yes. This answer is scripted." };
const ORDER = { cue: "Order the chalk.", command: "echo chalk >> orders.txt", answer: "Ordered." };
const CRASH = {
  cue: "Pay the invoice.",
  command: "echo paid >> payments.txt && sleep 100",
  answer: "The payment had already begun, so I did not send it again.",
};
const TICK = "Time to stretch.";
const PATIENCE = 90_000;

export async function trial(context: Context): Promise<void> {
  const { environment, print, paint } = context;
  const claude = locate(environment.SPOTTER_CLAUDE_BIN, environment);
  if (!claude.path)
    throw new Error(`${claude.missing} The trial needs it, signed in or not:\n${INSTALL}`);
  print(
    paint(
      "bold",
      "TRIAL: the model's words are scripted. No account is used, and nothing is paid.",
    ),
  );
  print("The gateway, Claude Code and the commands are real, in a temporary home.");

  const folder = mkdtempSync(join(tmpdir(), "spotter-trial-"));
  const model = createModel([HELLO, ORDER, CRASH]);
  const env = {
    PATH: environment.PATH,
    HOME: folder,
    SPOTTER_HOME: join(folder, "home"),
    SPOTTER_SOURCE: join(folder, "source"),
    SPOTTER_PORT: "0",
    SPOTTER_CLAUDE_BIN: claude.path,
    SPOTTER_PERMISSIONS: "ask",
    SPOTTER_LANGUAGE: "en",
    ANTHROPIC_BASE_URL: `http://127.0.0.1:${await listen(model)}`,
    ANTHROPIC_API_KEY: "trial",
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1",
  };
  mkdirSync(env.SPOTTER_SOURCE);
  const command = join(originOf(context.home.program), "bin/spotter.js");
  const supervisor = spawn(process.execPath, [command, "run"], {
    env,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const ended = once(supervisor, "exit");
  let errors = "";
  supervisor.stderr.on("data", (chunk) => {
    errors = `${errors}${chunk}`.slice(-2000);
  });
  const over = new AbortController();
  for (const name of ["SIGINT", "SIGTERM"]) process.once(name, () => over.abort());
  void ended.then(() => over.abort());
  try {
    await new Play(createContext(env), context, over.signal).perform();
    print(paint("green", "\nThe trial passed. To connect your phone: spotter setup"));
  } catch (error) {
    throw new Error(`\nThe trial failed. ${(error as Error).message}\n${errors}`);
  } finally {
    supervisor.kill();
    await ended;
    model.close().closeAllConnections();
    rmSync(folder, { recursive: true, force: true, maxRetries: 5 });
  }
}

class Play {
  /** What has arrived in the chat and has not been expected yet. */
  readonly #heard: Shown[] = [];

  constructor(
    private readonly stage: Context,
    private readonly out: Context,
    private readonly signal: AbortSignal,
  ) {}

  async perform(): Promise<void> {
    const { home } = this.stage;
    const pid = await this.#connect();

    this.#heading("1. A message is answered");
    await this.#say(HELLO.cue, HELLO.answer);

    this.#heading("2. A command waits for your approval");
    await this.#say(ORDER.cue, ORDER.command);
    this.#verify(this.#lines("orders.txt") === 0, "nothing has run yet");
    await this.#say("1", ORDER.answer);
    this.#verify(this.#lines("orders.txt") === 1, "the command ran once");

    this.#heading("3. A schedule writes to you");
    const rule = { name: "stretch", on: { cron: "*/2 * * * * *" }, command: `echo ${TICK}` };
    this.out.print(this.out.paint("dim", `rules.json: ${JSON.stringify(rule)}`));
    writeFileSync(home.rulesFile, JSON.stringify({ rules: [rule] }));
    await this.#expect(TICK);
    writeFileSync(home.rulesFile, JSON.stringify({ rules: [] }));

    this.#heading("4. A crash in the middle of a command repeats nothing");
    await this.#say(CRASH.cue, "payments.txt");
    await this.#say("1");
    await this.#until("the command to begin", () => this.#lines("payments.txt") > 0);
    this.out.print(this.out.paint("red", `kill -9 ${pid} (the gateway)`));
    process.kill(pid, "SIGKILL");
    await this.#connect(pid);
    await this.#expect("Continue");
    await this.#say("1", CRASH.answer);
    this.#verify(this.#lines("payments.txt") === 1, "the payment was made once");
  }

  async #connect(old?: number): Promise<number> {
    const { stage, signal } = this;
    const pid = await awaitGateway(stage, () => !signal.aborted, old);
    if (!pid) throw new Error("The gateway did not start.");
    const onEmit = (value: unknown): void => {
      if ((value as Shown).kind !== "live") this.#heard.push(value as Shown);
    };
    // The watch ends with its gateway, which the trial itself brings about.
    stage.request("terminal.watch", {}, { onEmit, signal }).catch(() => {});
    return pid;
  }

  async #say(text: string, reply?: string): Promise<void> {
    this.out.print(`${this.out.paint("green", ">")} ${text}`);
    // What counts is the reply, which is expected next.
    this.stage.request("terminal.say", { text }, { signal: this.signal }).catch(() => {});
    if (reply) await this.#expect(reply);
  }

  async #expect(words: string): Promise<void> {
    const { print, paint } = this.out;
    const find = (): Shown | undefined => this.#heard.find(({ text }) => text.includes(words));
    await this.#until(`"${words}"`, () => Boolean(find()));
    const { text = "", footer } = find() ?? {};
    this.#heard.length = 0;
    print(
      [renderMarkdown(text, paint), footer && paint("dim", footer)]
        .filter(Boolean)
        .join("\n")
        .replace(/^(?=.)/gm, "  "),
    );
  }

  async #until(what: string, holds: () => boolean): Promise<void> {
    for (const deadline = Date.now() + PATIENCE; !holds(); await sleep(25)) {
      if (Date.now() < deadline && !this.signal.aborted) continue;
      const heard = this.#heard.map(({ text }) => `\n${text}`).join("");
      throw new Error(`It was waiting for ${what}.${heard}`);
    }
  }

  #lines(name: string): number {
    const file = join(this.stage.home.workspace, name);
    return existsSync(file) ? readFileSync(file, "utf8").split("\n").length - 1 : 0;
  }

  #heading(text: string): void {
    this.out.print(`\n${this.out.paint("bold", text)}`);
  }

  #verify(holds: boolean, claim: string): void {
    if (!holds) throw new Error(`It is not true that ${claim}.`);
    this.out.print(this.out.paint("green", `✓ Checked on disk: ${claim}.`));
  }
}
