// `spotter chat`: one message and its answer, or a conversation.
import { createInterface } from "node:readline";
import { setTimeout as sleep } from "node:timers/promises";
import type { Said, Shown } from "../../adapters/channels/terminal/index.ts";
import { GatewayDown } from "../../adapters/host/control/client.ts";
import { reasonOf } from "../../core/ports/log.ts";
import { type Context, UsageError } from "../context.ts";
import { renderMarkdown } from "../markdown.ts";
import { Screen } from "./screen.ts";

/** Lines that arrive closer together than this were pasted, and are one message. */
const PASTE_GAP = 25;
const RECONNECT_PAUSE = 500;

export async function chat(context: Context, words: string[]): Promise<void> {
  if (words.length === 0 && process.stdin.isTTY) return converse(context);
  const text = words.length === 0 || words.join() === "-" ? await context.stdin() : words.join(" ");
  if (!text.trim()) throw new UsageError('Give a message: spotter chat "What is on my list?"');
  return askOnce(context, text);
}

function languageOf({ environment: { LC_ALL, LC_MESSAGES, LANG } }: Context): string | undefined {
  return (LC_ALL || LC_MESSAGES || LANG)?.slice(0, 2);
}

function render({ text, footer, file }: Shown, { paint }: Context): string {
  const parts = [renderMarkdown(text, paint), file && paint("cyan", file)];
  return [...parts, footer && paint("dim", footer)].filter(Boolean).join("\n");
}

async function askOnce(context: Context, text: string): Promise<void> {
  const { request, print, warn, paint } = context;
  const screen = new Screen(process.stderr, paint);
  const onEmit = (value: unknown): void => {
    const shown = value as Shown;
    screen.progress(shown.kind === "live" ? render(shown, context) : "");
    if (shown.kind === "missed") warn(`Earlier: ${render(shown, context)}\n`);
    if (shown.kind === "message") print(render(shown, context));
  };
  const input = { text, watch: true, language: languageOf(context) };
  const { states } = await request<Said>("terminal.say", input, { onEmit }).finally(() =>
    screen.progress(""),
  );
  if (states.includes("waiting")) warn("\nTo answer: spotter chat NUMBER");
  if (states.includes("queued")) warn("It is queued. Its answer will be in `spotter chat`.");
  if (states.some((state) => ["failed", "interrupted", "held"].includes(state)))
    process.exitCode = 1;
}

async function converse(context: Context): Promise<void> {
  const { request, print, paint } = context;
  await request("ping");
  print(paint("dim", "/help lists the commands. Ctrl-C stops a run; Ctrl-D leaves it working.\n"));
  const prompt = paint("green", "> ");
  const input = createInterface({ input: process.stdin, output: process.stdout, prompt });
  const screen = new Screen(process.stdout, paint, input);
  const left = new AbortController();
  const { signal } = left;
  const notice = (text: string): void => screen.above(() => print(paint("yellow", text)));
  let unanswered = 0;

  async function say(text: string): Promise<void> {
    if (unanswered++ === 0) screen.progress("…");
    try {
      await request("terminal.say", { text, language: languageOf(context) }, { signal });
    } catch (error) {
      const taken = error instanceof GatewayDown && error.midway;
      if (!signal.aborted && !taken) notice(`Not sent. ${reasonOf(error)}`);
    }
    if (--unanswered === 0 && !signal.aborted) screen.progress("");
  }

  let lines: string[] = [];
  let pause: NodeJS.Timeout | undefined;
  input.on("line", (line) => {
    screen.entered(prompt + line);
    clearTimeout(pause);
    lines.push(line);
    pause = setTimeout(() => {
      if (input.line) return; // A paste that ends in mid-line waits for Enter.
      const text = lines.join("\n").trim();
      lines = [];
      if (/^\/(exit|quit)$/.test(text)) input.close();
      else if (text) void say(text);
    }, PASTE_GAP);
  });
  input.on("SIGINT", () => {
    lines = [];
    if (input.line) input.write("", { ctrl: true, name: "u" });
    else if (screen.showsProgress || unanswered > 0) void say("/stop");
    else input.close();
  });
  input.on("close", () => left.abort());

  let connected = true;
  const onEmit = (value: unknown): void => {
    const shown = value as Shown;
    if (!connected) notice("Spotter is back.");
    connected = true;
    screen.progress(shown.kind === "live" ? render(shown, context) : "");
    if (shown.kind === "missed") screen.above(() => print(paint("dim", "While you were away:")));
    if (shown.kind !== "live") screen.above(() => print(`${render(shown, context)}\n`));
  };
  while (!signal.aborted) {
    // Whatever ended the watch, the remedy is to try again.
    await request("terminal.watch", {}, { onEmit, signal }).catch(() => {});
    if (signal.aborted) break;
    if (connected) notice("Spotter has gone away. Waiting for it to come back.");
    connected = false;
    await sleep(RECONNECT_PAUSE);
  }
  print("");
}
