// Makes agent.sh an agent. It acts on each `order:ID:KIND` in its prompt, quoted or not, so only the
// gateway stands between it and doing a thing twice.
import { readFileSync } from "node:fs";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

const CALLS = { plain: [], tools: ["a", "b", "c"], approve: ["a", "ask"], delegate: ["delegate"] };
const CONTEXT = /<system-reminder>.*?<\/system-reminder>/gs;
const SCRIPT = fileURLToPath(new URL("agent.sh", import.meta.url));

/** Yields an event with a callback, and gives what that is called with, or nothing on an abort. */
async function* wait(event, callback, signal) {
  let settle;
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

async function* isAllowed(name, signal) {
  const call = { id: name, tool: "Do", kind: "other", input: name, paths: [] };
  Object.assign(call, { summary: name, detail: name });
  const verdict = yield* wait({ type: "call", call }, "proceed", signal);
  if (!verdict || verdict.decision === "deny") return false;
  const mustAsk = verdict.decision === "usual" ? name.endsWith("ask") : verdict.decision === "ask";
  return !mustAsk || (yield* wait({ type: "approval", call }, "answer", signal))?.allow;
}

function start({ place, directory, session, tools }) {
  const child = place.launch({ program: "/bin/sh", args: [SCRIPT], directory });
  const lines = createInterface({ input: child.stdout })[Symbol.asyncIterator]();
  child.stdin.on("error", () => {}); // Its end shows in its output.
  let isAlive = true;

  async function* turn(prompt, signal) {
    const file = /is in (\S+\.json)/.exec(prompt.text)?.[1];
    const text = prompt.text.replace(CONTEXT, "") + (file ? readFileSync(file) : "");
    const orders = [...new Set(text.match(/order:\w+:\w+/g))].map((order) => order.split(":"));
    const calls = orders.flatMap(([, id, kind]) => CALLS[kind].map((call) => `${id}.${call}`));
    yield { type: "session", id: session.id };
    child.stdin.write(`${calls.join(" ")}\n`);
    for (;;) {
      const [word, name] = (await lines.next()).value?.split(" ") ?? [];
      if (word === "end") break;
      if (!word || signal.aborted) {
        isAlive = false;
        await child.end();
        return yield { type: "end", failure: { kind: "crash", message: "The script ended." } };
      }
      if (word === "result") yield { type: "result", id: name, failed: false };
      else {
        const mayGo = yield* isAllowed(name, signal);
        if (mayGo && name.endsWith("delegate")) {
          const goal = `order:${name.split(".")[0]}task:tools`;
          const { failed, text } = await tools.call("delegate", { title: "A task", goal });
          if (failed) throw new Error(text);
        }
        child.stdin.write(mayGo ? "go\n" : "no\n");
      }
    }
    const done = [...orders.map(([, id]) => `done:${id}`), ...(text.match(/done:\w+/g) ?? [])];
    yield { type: "text", text: done.join(" ") };
    yield { type: "end" };
  }
  return { turn, usable: () => isAlive, busy: () => false, close: () => child.end() };
}

const agent = { announcesCalls: true, inspect: async () => ({ ready: true, detail: "" }), start };

export default () => ({ agents: [{ name: "scripted", settings: {}, open: async () => agent }] });
