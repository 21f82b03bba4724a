// One turn of an ACP agent, from its updates and requests to the port's events.
import type * as acp from "@agentclientprotocol/sdk";
import type { AgentSpec } from "../../../core/ports/agent.ts";
import type { Turn } from "../hosting.ts";
import type { End } from "../turn-events.ts";
import { callOf } from "./calls.ts";

const CUT_SHORT: Partial<Record<acp.StopReason, string>> = {
  max_tokens: "reached its limit on the length of an answer",
  max_turn_requests: "reached its limit on the steps of a turn",
  refusal: "refused to go on",
  cancelled: "cancelled the turn",
};

export class AcpTurn {
  /** Each update names only what has changed. */
  readonly #calls = new Map<string, acp.ToolCallUpdate>();
  readonly #announced = new Set<string>();
  #context: number | undefined;

  constructor(
    private readonly spec: AgentSpec,
    private readonly turn: Turn,
  ) {}

  update(update: acp.SessionUpdate): void {
    const { events } = this.turn;
    if (update.sessionUpdate === "agent_message_chunk" && update.content.type === "text") {
      return events.push({ type: "text", text: update.content.text });
    }
    if (update.sessionUpdate === "tool_call" || update.sessionUpdate === "tool_call_update") {
      this.#follow(this.#merge(update));
    }
    if (update.sessionUpdate === "usage_update" && update.size > 0) {
      this.#context = Math.min(1, update.used / update.size);
    }
    events.push({ type: "activity" });
  }

  /** Only ever allows once: what Always covers is kept by Spotter, where it can be revoked. */
  async permit(request: acp.RequestPermissionRequest): Promise<acp.RequestPermissionOutcome> {
    const call = callOf(this.#merge(request.toolCall), this.spec);
    this.#announced.add(call.id);
    const { allow } = await this.turn.consent.decide(call);
    const option = request.options.find((it) => it.kind === (allow ? "allow_once" : "reject_once"));
    if (!option || this.turn.signal.aborted) return { outcome: "cancelled" };
    return { outcome: "selected", optionId: option.optionId };
  }

  end(response: acp.PromptResponse, name: string): End {
    // Not yet a stable part of the protocol.
    const { inputTokens, outputTokens } = Object(Object(response).usage);
    const { model } = this.spec;
    const usage = {
      model,
      dollars: 0,
      guessed: 0,
      inputTokens,
      outputTokens,
      context: this.#context,
    };
    const cause = CUT_SHORT[response.stopReason];
    return { usage, failure: cause ? { kind: "other", message: `${name} ${cause}.` } : undefined };
  }

  #merge(update: acp.ToolCallUpdate): acp.ToolCallUpdate {
    const given = Object.entries(update).filter(([, value]) => value != null);
    const { toolCallId } = update;
    const merged = { ...this.#calls.get(toolCallId), ...Object.fromEntries(given), toolCallId };
    this.#calls.set(toolCallId, merged);
    return merged;
  }

  /** A pending call may still lack its input, so it is announced when it is asked about or runs. */
  #follow(call: acp.ToolCallUpdate): void {
    const { toolCallId: id, status } = call;
    if (!status || status === "pending") return;
    if (!this.#announced.has(id)) void this.turn.consent.announce(callOf(call, this.spec));
    this.#announced.add(id);
    if (status === "in_progress") return;
    this.turn.consent.settle(id, status === "failed");
    this.#calls.delete(id);
  }
}
