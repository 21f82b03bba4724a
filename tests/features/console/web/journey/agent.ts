// An agent that follows a script of tests/support/model-script.ts by itself, with no model and no
// process. Its commands pass the gateway's gate, and really run.
import { exec } from "node:child_process";
import { randomUUID } from "node:crypto";
import { EventEmitter, once } from "node:events";
import { promisify } from "node:util";
import { commandCall } from "../../../../../adapters/agents/calls.ts";
import { TurnEvents } from "../../../../../adapters/agents/turn-events.ts";
import type { Agent, AgentSpec, Approval, Prompt } from "../../../../../core/ports/agent.ts";
import { type Call, say, scriptIn } from "../../../../support/model-script.ts";

export function scriptedAgent() {
  const prompts: Prompt[] = [];
  const opened = new Set<string>();
  const gates = new EventEmitter();

  async function use({ tool, input }: Call, spec: AgentSpec, events: TurnEvents) {
    if (tool !== "Bash") return spec.tools.call(tool, input);
    const { command } = input as { command: string };
    const call = commandCall(randomUUID(), command, []);
    await new Promise((proceed) => events.push({ type: "call", call, proceed }));
    const { allow } = await new Promise<Approval>((answer) =>
      events.push({ type: "approval", call, answer }),
    );
    if (allow) await promisify(exec)(command, { cwd: spec.directory });
    events.push({ type: "result", id: call.id, failed: !allow });
  }

  async function follow(text: string, spec: AgentSpec, events: TurnEvents, signal: AbortSignal) {
    events.push({ type: "session", id: spec.session.id });
    for (const step of scriptIn(text) ?? [say("ok")]) {
      signal.throwIfAborted();
      if ("text" in step) events.push({ type: "text", text: step.text });
      if ("gate" in step && !opened.has(step.gate)) await once(gates, step.gate, { signal });
      if ("calls" in step) for (const call of step.calls) await use(call, spec, events);
    }
  }

  const agent: Agent = {
    announcesCalls: true,
    inspect: async () => ({ ready: true, detail: "scripted" }),
    start(spec) {
      let events = new TurnEvents();
      return {
        turn(prompt, signal) {
          const own = new TurnEvents();
          events = own;
          if (prompt) prompts.push(prompt);
          signal.addEventListener("abort", () => own.end({ stopped: true }));
          follow(prompt?.text ?? "", spec, own, signal).then(
            () => own.end({ usage: { dollars: 0.01 } }),
            (error) => own.end({ failure: { kind: "other", message: String(error) } }),
          );
          return own;
        },
        usable: () => true,
        busy: () => false,
        close: async () => events.end({ stopped: true }),
      };
    },
  };
  return {
    plugin: { name: "scripted", settings: {}, open: async () => agent },
    heard: (text: string) => prompts.filter((it) => it.text.includes(text)),
    /** An opened gate stays open. */
    open(gate: string) {
      opened.add(gate);
      gates.emit(gate);
    },
  };
}
