// A loopback Messages API for the real Claude Code CLI. It remembers no conversation: each answer
// follows from the history in the request, so a prompt that is sent twice is obeyed twice.
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { createServer, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { fileURLToPath } from "node:url";
import { flatten, type Step, type Steps, say, scriptIn } from "./model-script.ts";

export * from "./model-script.ts";

export const CLAUDE_BIN = fileURLToPath(new URL("../../node_modules/.bin/claude", import.meta.url));

export interface ModelRequest {
  at: number;
  model: string;
  system: string;
  /** Every message, with tool calls, their results and CLAUDE.md. */
  history: string;
  /** The newest human message. */
  text: string;
  tools: string[];
  /** The results that this request brings. */
  toolResults: { text: string; failed: boolean }[];
  hasImage: boolean;
  imageTypes: string[];
  faulted: boolean;
  /** As it was sent. */
  body: Body;
}

export interface Fault {
  status: number;
  type: string;
  message: string;
  headers?: Record<string, string>;
}

const fault = (status: number, type: string, message: string, headers = {}): Fault => ({
  status,
  type,
  message,
  headers,
});

/** A subscription's five-hour window, as response headers. */
function allowanceHeaders(used: number, resetsAt: number) {
  const reset = String(Math.ceil(resetsAt / 1000));
  const status = used >= 1 ? "rejected" : used >= 0.8 ? "allowed_warning" : "allowed";
  const fields = {
    status,
    reset,
    "representative-claim": "five_hour",
    "5h-status": status,
    "5h-reset": reset,
    "5h-utilization": String(used),
  };
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [`anthropic-ratelimit-unified-${name}`, value]),
  );
}

export const faults = {
  /** The CLI takes it for a usage limit only with `model.subscriptionEnv`. */
  usageLimit: (resetsAt = Date.now() + 3_600_000) =>
    fault(429, "rate_limit_error", "Limit reached.", allowanceHeaders(1, resetsAt)),
  rateLimit: (seconds = 0) =>
    fault(429, "rate_limit_error", "Too many requests.", { "retry-after": String(seconds) }),
  overload: () => fault(529, "overloaded_error", "Overloaded"),
  signIn: () => fault(401, "authentication_error", "invalid x-api-key"),
  tooLong: () =>
    fault(400, "invalid_request_error", "prompt is too long: 1200000 tokens > 1000000 maximum"),
  noCredit: () =>
    fault(400, "invalid_request_error", "Your credit balance is too low to access the API."),
  refusedModel: () => fault(404, "not_found_error", "model: no such model"),
};

interface Block {
  type: string;
  id?: string;
  text?: string;
  input?: unknown;
  content?: Content;
  tool_use_id?: string;
  is_error?: boolean;
  source?: { media_type: string };
}
type Content = string | Block[];
type Message = { role: string; content: Content };
type Body = { model: string; system?: Content; messages: Message[]; tools?: { name: string }[] };
type Matcher = string | RegExp | ((request: ModelRequest) => boolean);
type Reaction = Step | Steps | ((request: ModelRequest) => Step | Steps);

const blocks = (content: Content = []): Block[] =>
  typeof content === "string" ? [{ type: "text", text: content }] : content;
const leaves = (content?: Content): Block[] =>
  blocks(content).flatMap((it) => (it.type === "tool_result" ? leaves(it.content) : [it]));
const words = (content?: Content) =>
  leaves(content)
    .map((it) => it.text ?? JSON.stringify(it.input) ?? "")
    .join("\n");

const STEERED =
  /The user sent a new message while you were working:\n([\s\S]*?)(?:\n\nThis is how|\n\nIMPORTANT|<\/system-reminder>|$)/g;
const CLI_WORDS = /^(Base directory for this skill|Continue from where you left off\.$|\[Image)/;
const STOPPED = "[Request interrupted by user";

/** What a person wrote in a message, without the CLI's additions and what a stop cancelled. */
function humanText({ role, content }: Message) {
  if (role === "assistant") return "";
  const steered = [...words(content).matchAll(STEERED)].map((match) => match[1]);
  if (steered.length > 0) return steered.join("\n");
  const own = blocks(role === "user" ? content : [])
    .map((it) => it.text?.replace(/<system-reminder>.*?<\/system-reminder>/gs, "").trim() ?? "")
    .filter((text) => text && !CLI_WORDS.test(text));
  const start = own.findLastIndex((text) => text.startsWith(STOPPED)) + 1;
  return own.slice(start).join("\n");
}

function describe(body: Body): ModelRequest {
  const { model, system, messages, tools = [] } = body;
  const newest = messages.findLastIndex(humanText);
  const images = messages.slice(Math.max(newest, 0)).flatMap((it) => leaves(it.content));
  const imageTypes = images.flatMap((it) => it.source?.media_type ?? []);
  const last = messages.findLastIndex((it) => it.role === "assistant");
  const brought = messages.slice(last + 1).flatMap((it) => blocks(it.content));
  const inline = messages
    .filter((it) => it.role === "system" && !humanText(it))
    .map((it) => it.content);
  return {
    at: Date.now(),
    model,
    system: [system, ...inline].map(words).join("\n"),
    history: messages.map((it) => words(it.content)).join("\n"),
    text: newest < 0 ? "" : humanText(messages[newest]),
    tools: tools.map((it) => it.name),
    // In the order of the calls, since parallel ones finish in any order.
    toolResults: blocks(messages[last]?.content)
      .flatMap(({ id }) => brought.filter((it) => id && it.tool_use_id === id))
      .map((it) => ({ text: words(it.content), failed: it.is_error === true })),
    hasImage: imageTypes.length > 0,
    imageTypes,
    faulted: false,
    body,
  };
}

/** The part of a script that is due, given the messages since it was given. */
function due(steps: Step[], since: Message[]): Step[] {
  const rounds: Step[][] = [[]];
  for (const step of steps) {
    rounds.at(-1)?.push(step);
    if ("calls" in step) rounds.push([]);
  }
  let round = 0;
  let over = false;
  let owed = false;
  let again = false;
  const insisted = () => rounds[round - 1]?.some((step) => "insist" in step) ?? false;
  for (const message of since) {
    const content = blocks(message.content);
    if (message.role === "assistant") {
      over = !content.some((it) => it.type === "tool_use");
      if (!over && !again) round += 1;
      if (!over) owed = insisted();
      again = false;
      continue;
    }
    if (content.some((it) => it.type === "tool_result" && !it.is_error)) owed = false;
    if (words(message.content).includes(STOPPED)) over = true;
    if (owed && humanText(message)) again = true;
  }
  if (again) return rounds[round - 1].slice(-1);
  return over ? [] : (rounds[round] ?? []);
}

export type Model = Awaited<ReturnType<typeof startModel>>;

export async function startModel() {
  const requests: ModelRequest[] = [];
  const reactions: { matcher: Matcher; steps: Reaction[] }[] = [];
  const opened = new Set<string>();
  const reached = new Set<string>();
  const gates = new EventEmitter().setMaxListeners(0);
  const usage = { input_tokens: 1000, output_tokens: 200 };
  let failing: { fault: Fault; only?: Matcher } | undefined;
  let headers = {};

  function matches(matcher: Matcher, request: ModelRequest) {
    if (typeof matcher === "function") return matcher(request);
    return typeof matcher === "string"
      ? request.text.includes(matcher)
      : matcher.test(request.text);
  }

  function plan({ messages }: Body, request: ModelRequest): Step[] {
    const reaction = reactions.findLast(({ matcher }) => matches(matcher, request));
    const start = messages.findLastIndex((it) =>
      reaction ? humanText(it) : scriptIn(humanText(it)),
    );
    if (start < 0) return [];
    const steps = reaction
      ? flatten(reaction.steps.map((it) => (typeof it === "function" ? it(request) : it)))
      : (scriptIn(humanText(messages[start])) ?? []);
    return due(steps, messages.slice(start + 1));
  }

  async function stream(response: ServerResponse, request: ModelRequest, steps: Step[]) {
    const gone = new AbortController();
    const { signal } = gone;
    response.once("close", () => gone.abort());
    const emit = (type: string, fields = {}) =>
      response.write(`event: ${type}\ndata: ${JSON.stringify({ type, ...fields })}\n\n`);
    let index = -1;
    let open: string | undefined;
    const write = (block: Block & { name?: string }, delta: object) => {
      if (open !== "text" || block.type !== "text") {
        if (open) emit("content_block_stop", { index });
        emit("content_block_start", { index: ++index, content_block: block });
        open = block.type;
      }
      emit("content_block_delta", { index, delta });
    };
    const writeText = (text: string) =>
      write({ type: "text", text: "" }, { type: "text_delta", text });

    response.writeHead(200, { "content-type": "text/event-stream", ...headers });
    const message = { id: `msg_${randomUUID()}`, type: "message", role: "assistant", content: [] };
    emit("message_start", { message: { ...message, model: request.model, usage } });
    for (const step of steps) {
      if ("text" in step) writeText(step.text);
      else if ("sayResult" in step) writeText(request.toolResults.map((it) => it.text).join("\n"));
      else if ("pause" in step) await sleep(step.pause, undefined, { signal });
      else if ("gate" in step) {
        reached.add(step.gate);
        if (!opened.has(step.gate)) await once(gates, `open ${step.gate}`, { signal });
      } else {
        for (const { tool, input } of step.calls) {
          const id = `toolu_${randomUUID().replaceAll("-", "")}`;
          const delta = { type: "input_json_delta", partial_json: JSON.stringify(input) };
          write({ type: "tool_use", id, name: tool, input: {} }, delta);
        }
      }
    }
    if (!open) writeText("ok");
    emit("content_block_stop", { index });
    const delta = { stop_reason: open === "tool_use" ? "tool_use" : "end_turn" };
    emit("message_delta", { delta, usage });
    emit("message_stop");
    response.end();
  }

  function refuse(response: ServerResponse, { status, type, message, headers }: Fault) {
    response.writeHead(status, { "content-type": "application/json", ...headers });
    response.end(JSON.stringify({ type: "error", error: { type, message } }));
  }

  async function answer(body: Body, response: ServerResponse) {
    const request = describe(body);
    const compacts = request.text.includes("create a detailed summary of");
    // The CLI's own side requests, such as for a title, come without tools.
    const aside = compacts || request.tools.length === 0;
    if (!aside) requests.push(request);
    if (failing && matches(failing.only ?? "", request)) {
      request.faulted = true;
      return refuse(response, failing.fault);
    }
    if (compacts) return stream(response, request, [say("<summary>Earlier talk.</summary>")]);
    return stream(response, request, aside ? [] : plan(body, request));
  }

  const server = createServer({ noDelay: true }, async (request, response) => {
    try {
      if (!/\/v1\/messages(\?|$)/.test(request.url ?? "")) {
        request.resume();
        response.setHeader("content-type", "application/json");
        return void response.end(JSON.stringify({ input_tokens: usage.input_tokens }));
      }
      await answer((await json(request)) as Body, response);
    } catch (error) {
      // A CLI that was stopped has hung up, and cannot be told.
      if (response.headersSent || response.destroyed) response.destroy();
      else refuse(response, fault(400, "invalid_request_error", String(error)));
    }
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const quiet = { ANTHROPIC_BASE_URL: url, CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: "1" };

  return {
    url,
    /** All that the CLI needs beside PATH and a temporary HOME. */
    env: { ...quiet, ANTHROPIC_API_KEY: "sk-ant-dummy" },
    /** Use it in place of `env`. */
    subscriptionEnv: { ...quiet, CLAUDE_CODE_OAUTH_TOKEN: "sk-ant-oat01-dummy" },
    /** The agent's requests as they arrive, retries included. */
    requests,
    /** The tokens that each answer reports. Change them to fill the context or raise the cost. */
    usage,
    /** Scripts each prompt that matches, whatever it quotes. The latest matching call wins. */
    when(matcher: Matcher, ...steps: Reaction[]) {
      reactions.push({ matcher, steps });
    },
    open(name: string) {
      opened.add(name);
      gates.emit(`open ${name}`);
    },
    /** Whether an answer has come to this gate. */
    reached: (name: string) => reached.has(name),
    /** Fails every request, or those that match, until it is called with no fault. */
    fail(fault?: Fault, only?: Matcher) {
      failing = fault && { fault, only };
    },
    /** Reports this share of a subscription's five-hour window as used. */
    allowance(used: number, resetsAt = Date.now() + 3_600_000) {
      headers = allowanceHeaders(used, resetsAt);
    },
    async close() {
      const closed = once(server.close(), "close");
      server.closeAllConnections();
      await closed;
    },
  };
}
