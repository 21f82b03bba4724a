// One turn of Codex, from its notices and requests to the port's events.
import { isDeepStrictEqual } from "node:util";
import type { Usage } from "../../../core/kernel/index.ts";
import type { AgentSpec, Approval, ToolCall, ToolResult } from "../../../core/ports/agent.ts";
import { commandCall, toolCall } from "../calls.ts";
import type { Turn } from "../hosting.ts";
import type { End } from "../turn-events.ts";
import { callOf, mcpCall, shellCall } from "./calls.ts";
import { failureOf } from "./failures.ts";
import type { Item, Notice, Request, Window } from "./protocol.ts";
import { runOutside } from "./sandbox.ts";

const WINDOWS: Record<number, string> = { 300: "five_hour", 10080: "seven_day" };

export class CodexTurn {
  /** Codex's id for it. */
  readonly started: Promise<string>;
  readonly ended: Promise<End>;
  /** The prompts that were offered to it on the way. */
  readonly steered = new Set<string>();
  #start = (_id: string): void => {};
  #end = (_end: End): void => {};
  #id: string | undefined;
  readonly #open = new Map<string, ToolCall>();
  /** The agent's messages that have been shown. */
  readonly #said = new Set<string>();
  /** The length of the words that no finished message holds yet. */
  #unsettled = 0;
  /** The commands that asked to leave the sandbox. */
  readonly #left = new Set<string>();
  #usage: Usage | undefined;
  #total = 0;
  #resetsAt: number | undefined;

  constructor(
    private readonly spec: AgentSpec,
    private readonly thread: { id: string; model: string },
    private readonly turn: Turn,
    /** Set if commands run in the sandbox. `tell` adds words to the turn. */
    private readonly sandbox?: { tell(text: string): Promise<void> },
  ) {
    this.started = new Promise((resolve) => (this.#start = resolve));
    this.ended = new Promise((resolve) => (this.#end = resolve));
  }

  notice(notice: Notice): void {
    const { events } = this.turn;
    const { method, params } = notice;
    if (method === "item/started" || method === "item/completed") {
      this.#call(params.item, method === "item/completed");
    }
    // A subagent's calls count, but not its words, nor its end.
    const isOwn = (params.threadId ?? this.thread.id) === this.thread.id;
    if (!isOwn) return events.push({ type: "activity" });
    switch (method) {
      case "turn/started":
        this.#id = params.turn.id;
        return this.#start(params.turn.id);
      case "item/agentMessage/delta":
        return this.#say(params.itemId, params.delta);
      case "item/completed":
        return this.#completed(params.item);
      case "thread/tokenUsage/updated":
        return this.#count(params);
      case "account/rateLimits/updated":
        this.#allowance(params.rateLimits.primary);
        return this.#allowance(params.rateLimits.secondary);
      case "error":
        if (!params.willRetry) return;
        if (this.#unsettled > 0) events.push({ type: "retracted", length: this.#unsettled });
        this.#unsettled = 0;
        return events.push({ type: "retry", reason: params.error.message, waitMs: 0 });
      case "turn/completed": {
        const { status, error } = params.turn;
        const cause = error ?? { message: `Codex's turn was ${status}.`, codexErrorInfo: null };
        const failure = status === "completed" ? undefined : failureOf(cause, this.#resetsAt);
        return this.#end({ failure, usage: this.#usage });
      }
      default:
        events.push({ type: "activity" });
    }
  }

  async answer({ method, params }: Request): Promise<object> {
    const { directory, tools } = this.spec;
    switch (method) {
      case "item/commandExecution/requestApproval": {
        const { itemId, kind = "command", command, cwd, reason } = params;
        // Other kinds, such as input for a running program, are never mere reading.
        const call =
          kind === "command" && command
            ? shellCall(itemId, command, cwd ?? directory, directory)
            : commandCall(itemId, command ?? reason ?? kind, [kind]);
        if (this.sandbox && kind === "command" && command)
          return this.#leave(
            { ...call, kind: "command", paths: [], description: reason ?? undefined },
            cwd ?? directory,
          );
        return { decision: (await this.#decide(call)).allow ? "accept" : "decline" };
      }
      case "item/fileChange/requestApproval": {
        const { allow } = await this.#decide(this.#open.get(params.itemId));
        return { decision: allow ? "accept" : "decline" };
      }
      case "mcpServer/elicitation/request": {
        const { allow } = await this.#decide(this.#mcpCall(params));
        return allow ? { action: "accept", content: {} } : { action: "decline" };
      }
      case "item/tool/call": {
        const { callId: id, tool, arguments: input } = params;
        const approval = await this.#decide(toolCall({ id, tool, kind: "spotter", input }));
        const { text, failed, picture }: ToolResult = approval.allow
          ? await tools.call(tool, input)
          : { text: approval.reason, failed: true };
        const shown = picture
          ? [{ type: "inputImage", imageUrl: `data:image/png;base64,${picture}` }]
          : [];
        return { success: !failed, contentItems: [{ type: "inputText", text }, ...shown] };
      }
      case "item/tool/requestUserInput":
        return this.#choose(params);
      default:
        throw new Error(`Spotter does not offer ${method}.`);
    }
  }

  async #decide(call: ToolCall | undefined): Promise<Approval> {
    return call ? this.turn.consent.decide(call) : { allow: false, reason: "It was not shown." };
  }

  async #leave(call: ToolCall, directory: string): Promise<object> {
    const { consent, signal } = this.turn;
    this.#left.add(call.id);
    if ((await this.#decide({ ...call, directory })).allow) {
      const line = { command: call.command ?? "", directory };
      const { report, failed } = await runOutside(this.spec, line, signal);
      consent.settle(call.id, failed);
      await this.sandbox?.tell(report);
    }
    return { decision: "decline" };
  }

  /** The request names no item, so the call is found by what it does. A server's form is none. */
  #mcpCall({ serverName, _meta }: Params<"mcpServer/elicitation/request">): ToolCall | undefined {
    if (_meta?.codex_approval_kind !== "mcp_tool_call") return undefined;
    const { tool, input } = mcpCall("", serverName, _meta.tool_name ?? "", _meta.tool_params);
    const same = [...this.#open.values()].filter((call) => call.tool === tool);
    const isIt = (call: ToolCall): boolean => isDeepStrictEqual(call.input ?? {}, input ?? {});
    return same.find(isIt);
  }

  async #choose({ itemId: id, questions }: Params<"item/tool/requestUserInput">): Promise<object> {
    const choices = questions.map(({ question, options }) => ({
      question,
      options: options ?? [],
    }));
    const reply = await new Promise<string[] | string>((answer) =>
      this.turn.events.push({ type: "choice", id, choices, answer }),
    );
    const answers = questions.map((question, index) => [
      question.id,
      { answers: [typeof reply === "string" ? reply : reply[index]] },
    ]);
    return { answers: Object.fromEntries(answers) };
  }

  #call(item: Item, isOver: boolean): void {
    // Whether a command stays in the sandbox is known only once it has asked to leave, or ended.
    if (this.sandbox && item.type === "commandExecution" && !this.#left.has(item.id)) {
      if (!isOver) return;
      const call = shellCall(item.id, item.command, item.cwd, this.spec.directory);
      const { consent } = this.turn;
      const failed = item.status !== "completed";
      void consent
        .announce({ ...call, sandbox: "inside" })
        .then(() => consent.settle(item.id, failed));
      return;
    }
    if (isOver) {
      this.#open.delete(item.id);
      return this.turn.consent.settle(item.id, (item.status ?? "completed") !== "completed");
    }
    const call = callOf(item, this.spec.directory);
    if (!call) return;
    this.#open.set(item.id, call);
    void this.turn.consent.announce(call);
  }

  #completed(item: Item): void {
    const { events } = this.turn;
    if (item.type === "agentMessage" && !this.#said.has(item.id)) this.#say(item.id, item.text);
    if (item.type === "agentMessage") this.#unsettled = 0;
    if (item.type === "contextCompaction") events.push({ type: "compacted" });
    if (item.type === "userMessage" && item.clientId && this.steered.has(item.clientId)) {
      events.push({ type: "taken", id: item.clientId });
    }
  }

  #say(message: string, text: string): void {
    const gap = this.#said.size > 0 && !this.#said.has(message) ? "\n\n" : "";
    this.#said.add(message);
    this.#unsettled += gap.length + text.length;
    this.turn.events.push({ type: "text", text: gap + text });
  }

  #count({ turnId, tokenUsage }: Params<"thread/tokenUsage/updated">): void {
    const { total, last, modelContextWindow: room } = tokenUsage;
    // Codex repeats its last figures on a resume, and with each change of allowance.
    if (turnId !== this.#id || total.totalTokens === this.#total) return;
    this.#total = total.totalTokens;
    this.#usage = {
      model: this.thread.model,
      dollars: 0,
      guessed: 0,
      inputTokens: (this.#usage?.inputTokens ?? 0) + last.inputTokens,
      outputTokens: (this.#usage?.outputTokens ?? 0) + last.outputTokens,
      context: room ? Math.min(1, last.totalTokens / room) : undefined,
    };
  }

  #allowance(given: Window | null): void {
    if (!given) return;
    const minutes = given.windowDurationMins ?? 0;
    const [used, resetsAt] = [given.usedPercent / 100, (given.resetsAt ?? 0) * 1000 || undefined];
    if (used >= 1 && resetsAt) this.#resetsAt = Math.max(this.#resetsAt ?? 0, resetsAt);
    const window = WINDOWS[minutes] ?? `${minutes}_minute`;
    this.turn.events.push({ type: "allowance", allowance: { window, used, resetsAt } });
  }
}

type Params<Method> = Extract<Notice | Request, { method: Method }>["params"];
