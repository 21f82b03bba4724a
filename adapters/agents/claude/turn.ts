// One turn as its reader sees it: the agent's words, this turn's figures, and exactly one `end`.
import { EventEmitter, on } from "node:events";
import type { Failure, Usage } from "../../../core/kernel/index.ts";
import type { AgentEvent, Prompt } from "../../../core/ports/agent.ts";
import { type Spent, sum, tokensIn } from "./costs.ts";
import type { Assistant, Limits, Result, StreamEvent, Tokens } from "./protocol.ts";

/** Thinking streams in many small pieces, which all say the same. */
const ACTIVITY_EVERY_MS = 1000;

export interface Outcome {
  stopped?: boolean;
  failure?: Failure;
}

/** `claude-opus-5-6[1m]` is `opus`. Other providers' names stay whole. */
export function shortModel(model: string): string {
  return /claude-(?:[\d-]+-)?([a-z]+)/.exec(model)?.[1] ?? model;
}

export class Turn {
  /** The id on the wire of the prompt whose result ends the turn. */
  awaited?: string;
  /** The CLI has started on that prompt. */
  started = false;
  stopping = false;
  ended = false;
  /** How it ends, unless a steered prompt turns out to have been taken. */
  outcome?: Outcome;
  /** Steered prompts that wait for a tool boundary, and those written, by their ids on the wire. */
  readonly held: Prompt[] = [];
  readonly offered = new Map<string, string>();
  /** Calls without a result yet. */
  readonly calls = new Map<string, { cwd: string; allowed?: boolean }>();
  /** The CLI plans, and so wants a question for all that writes. */
  isPlanning = false;
  error?: string;
  resetsAt?: number;
  model?: string;
  usage?: Usage;

  private readonly emitter = new EventEmitter();
  private readonly queue = on(this.emitter, "event");
  private streamed?: string;
  private tokens?: Tokens;
  private spoke = false;
  private inText = false;
  private gap = "";
  /** The words of the message being streamed that the CLI has not kept yet. */
  private unsettled = "";
  private activeAt = -Infinity;

  async *events(): AsyncGenerator<AgentEvent> {
    for await (const [event] of this.queue as AsyncIterable<[AgentEvent]>) {
      yield event;
      if (event.type === "end") return;
    }
  }

  emit(event: AgentEvent): void {
    if (this.ended) return;
    if (event.type === "call") [this.inText, this.gap, this.unsettled] = [false, "", ""];
    if (event.type === "compacted") this.tokens = undefined;
    this.ended = event.type === "end";
    this.emitter.emit("event", event);
  }

  active(): void {
    if (performance.now() - this.activeAt < ACTIVITY_EVERY_MS) return;
    this.activeAt = performance.now();
    this.emit({ type: "activity" });
  }

  stream({ event, parent_tool_use_id: subagent }: StreamEvent): void {
    if (!subagent && event.type === "message_start") {
      this.streamed = event.message?.id;
      this.begin();
    }
    if (subagent || !event.delta?.text) return this.active();
    this.unsettled += this.gap + event.delta.text;
    this.say(event.delta.text);
  }

  message({ message, error, parent_tool_use_id: subagent }: Assistant): void {
    if (subagent) return void this.active();
    this.error = error;
    if (error || message.model === "<synthetic>") return;
    this.model = message.model;
    this.tokens = message.usage;
    if (message.id === this.streamed) {
      this.unsettled = "";
      return;
    }
    // When a stream breaks, the CLI may ask again for the message in one piece.
    this.begin();
    for (const { text } of message.content) if (text) this.say(text);
  }

  limits({ status, resetsAt, rateLimitType, utilization, unifiedWindows }: Limits): void {
    const rejected = status === "rejected";
    this.resetsAt = rejected && resetsAt ? resetsAt * 1000 : undefined;
    const named = rateLimitType
      ? { [rateLimitType]: { utilization: utilization ?? (rejected ? 1 : undefined), resetsAt } }
      : {};
    for (const [window, it] of Object.entries({ ...named, ...unifiedWindows })) {
      const allowance = {
        window,
        used: it.utilization,
        resetsAt: it.resetsAt && it.resetsAt * 1000,
      };
      this.emit({ type: "allowance", allowance });
    }
  }

  /** A command such as `/context` answers in its result alone. */
  conclude(result: Result): void {
    if (!this.spoke && !result.is_error && result.result) this.say(result.result);
  }

  charge(result: Result, spent: Spent, estimated: boolean): void {
    const usage = { ...sum(this.usage, spent), estimated };
    const { model = "", tokens } = this;
    const models = Object.entries(result.modelUsage ?? {});
    const window = models.findLast(([name]) => name.startsWith(model))?.[1].contextWindow;
    const context = tokens && window ? Math.min(1, tokensIn(tokens) / window) : undefined;
    this.usage = { ...usage, model: shortModel(model) || undefined, context };
  }

  /** A message begins. If the one before it broke off, this one takes its place. */
  private begin(): void {
    if (this.unsettled) {
      this.emit({ type: "retracted", length: this.unsettled.length });
      [this.inText, this.unsettled] = [this.unsettled.startsWith("\n\n"), ""];
    }
    if (this.inText) this.gap = "\n\n";
  }

  private say(text: string): void {
    this.emit({ type: "text", text: this.gap + text });
    [this.spoke, this.inText, this.gap] = [true, true, ""];
  }
}
