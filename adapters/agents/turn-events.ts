import type { AgentEvent } from "../../core/ports/agent.ts";

export type End = Omit<Extract<AgentEvent, { type: "end" }>, "type">;

/** The events of one turn, in order. The first `end` is the last event, whatever follows it. */
export class TurnEvents implements AsyncIterable<AgentEvent> {
  readonly #unread: AgentEvent[] = [];
  #wake = (): void => {};
  #ended = false;

  get ended(): boolean {
    return this.#ended;
  }

  push(event: AgentEvent): void {
    if (this.#ended) return;
    this.#ended = event.type === "end";
    this.#unread.push(event);
    this.#wake();
  }

  end(end: End): void {
    this.push({ type: "end", ...end });
  }

  async *[Symbol.asyncIterator](): AsyncIterator<AgentEvent> {
    while (!this.#ended || this.#unread.length > 0) {
      const event = this.#unread.shift();
      if (event) yield event;
      else await new Promise<void>((resolve) => (this.#wake = resolve));
    }
  }
}
