// An agent as careless as one can be. It acts on each `order:ID:KIND` that it reads, quoted or not,
// and remembers nothing, so only the gateway stands between it and doing a thing twice.

import { PassThrough } from "node:stream";
import type { Failure } from "../../../../core/kernel/index.ts";
import type { Agent, AgentSpec, Prompt, ToolCall } from "../../../../core/ports/agent.ts";
import type { Place } from "../../../../core/ports/place.ts";
import type { Ground } from "./ground.ts";
import { marksIn } from "./privacy.ts";

export const CALLS = {
  plain: [],
  tools: ["first", "second"],
  approve: ["first", "guarded"],
  ask: [],
  pry: [],
  delegate: ["delegate"],
  verified: ["delegate"],
};
const FAILURES = ["crash", "crash", "overload", "rate_limit", "session_lost", "context"] as const;

const withoutContext = (text: string) =>
  text.replace(/<system-reminder>.*?<\/system-reminder>/gs, "");
const ordersIn = ({ text }: Prompt) =>
  [...new Set(withoutContext(text).match(/order:\w+:\w+/g))].map((it) => it.split(":"));

/** Yields an event with a callback, and gives what that is called with, or nothing on an abort. */
async function* wait(event: object, callback: string, signal: AbortSignal) {
  let settle = (_reply?: unknown) => {};
  const reply = new Promise((resolve) => {
    settle = resolve;
  });
  const abort = () => settle();
  signal.addEventListener("abort", abort);
  yield { ...event, [callback]: settle };
  const value = signal.aborted ? undefined : await reply;
  signal.removeEventListener("abort", abort);
  return value;
}

async function* isAllowed(name: string, signal: AbortSignal) {
  const texts = { id: name, input: name, summary: name, detail: name };
  const call: ToolCall = { ...texts, tool: "Do", kind: "other", paths: [] };
  const verdict = yield* wait({ type: "call", call }, "proceed", signal);
  if (!verdict || verdict.decision === "deny") return false;
  const asks = verdict.decision === "usual" ? name.endsWith("guarded") : verdict.decision === "ask";
  return !asks || (yield* wait({ type: "approval", call }, "answer", signal))?.allow;
}

export function carelessAgent(ground: Ground): Agent {
  const { clock, delay, mishap, pick } = ground;
  let spentUntil = 0;

  function trouble(): Failure | undefined {
    if (mishap(0.004)) spentUntil = clock.now() + pick([20_000, 90_000]);
    if (!ground.isCalm && spentUntil > clock.now()) {
      return { kind: "usage_limit", message: "Spent.", resetsAt: spentUntil };
    }
    return mishap(0.03) ? { kind: pick(FAILURES), message: "Trouble." } : undefined;
  }

  function start({ session, tools, instructions }: AgentSpec) {
    let steered: Prompt[] = [];
    let isClosed = false;

    async function* work(prompt: Prompt, signal: AbortSignal) {
      const orders = ordersIn(prompt);
      const said: string[] = withoutContext(prompt.text).match(/done:\w+/g) ?? [];
      said.push(...marksIn(`${instructions} ${prompt.text}`));
      yield { type: "session", id: session.id };
      for (const [, id, kind] of orders) {
        for (const name of CALLS[kind].map((call) => `${id}.${call}`)) {
          const mayGo = yield* isAllowed(name, signal);
          await delay();
          if (signal.aborted) return;
          if (mayGo) ground.affect(name);
          if (mayGo && name.endsWith("delegate")) {
            // A task that fails its verification is told to work again, so that one has no effects.
            const goal = `order:${id}task:${kind === "verified" ? "plain" : "tools"}`;
            const verify = kind === "verified" ? "verify" : undefined;
            const title = ["A task", ...marksIn(prompt.text)].join(" ");
            await tools.call("delegate", { title, goal, verify });
          }
          await delay();
          const failure = trouble();
          if (failure || signal.aborted) return failure;
          yield { type: "result", id: name, failed: false };
          for (const taken of steered.splice(0)) {
            yield { type: "taken", id: taken.id };
            orders.push(...ordersIn(taken));
          }
        }
        if (kind === "pry") {
          const found = [
            await tools.call("diary", {}),
            await tools.call("task", { action: "list" }),
          ];
          said.push(...marksIn(JSON.stringify(found)));
        }
        const question = { title: "Which?", options: ["This", "That"], key: id };
        const reply = kind === "ask" ? await tools.call("ask", question) : undefined;
        if (!reply?.text.startsWith("Asked.")) said.push(`done:${id}`);
      }
      yield { type: "text", text: said.join(" ") };
      await delay();
      return undefined;
    }

    return {
      async *turn(prompt: Prompt, signal: AbortSignal) {
        steered = [];
        await delay();
        const failure = trouble() ?? (yield* work(prompt, signal));
        isClosed ||= failure?.kind === "crash";
        if (failure) ground.count(failure.kind);
        yield { type: "end", failure, stopped: signal.aborted, usage: { dollars: 0.01 } };
      },
      steer: (prompt: Prompt) => void steered.push(prompt),
      usable: () => !isClosed,
      busy: () => false,
      async close() {
        isClosed = true;
      },
    };
  }
  return { announcesCalls: true, inspect: async () => ({ ready: true, detail: "" }), start };
}

/** A rule's command has one effect for each of its events. A verification often fails. */
export function shell(ground: Ground): Place {
  return {
    name: "local",
    sharesFiles: true,
    launch({ args, env }) {
      const [stdin, stdout, stderr] = [0, 1, 2].map(() => new PassThrough());
      const exited = (async () => {
        await ground.delay();
        for (const id of env.EVENTS?.split(" ") ?? []) ground.affect(`${id}.command`);
        // A clock that is set far back is believed, and its times come again.
        const era = ground.counts["clock jumps"] ?? 0;
        for (const due of env.TICKS?.split(" ") ?? []) ground.affect(`${due}.${era}.tick`);
        await ground.delay();
        stdout.end(env.EVENTS?.replace(/\w+/g, "done:$&"));
        stderr.end();
        return { code: args.includes("verify") && ground.mishap(0.6) ? 1 : 0 };
      })();
      return { stdin, stdout, stderr, exited, end: async () => void (await exited) };
    },
  };
}
