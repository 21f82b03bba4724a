// A message that goes the whole way: in by a channel, through the chat, the ledger and the runner,
// and out by the outbox. Its two ends are stand-ins, so no outage and no spent quota can fail it.
import { randomUUID } from "node:crypto";
import { mark } from "../../core/domain/index.ts";
import type { Work } from "../../core/kernel/index.ts";
import type { Agent, AgentEvent } from "../../core/ports/agent.ts";
import type { Channel, ChannelHost } from "../../core/ports/channel.ts";
import type { Runs } from "../runs/index.ts";
import type { Context } from "./context.ts";

export const PROBE = "probe";
export const isProbe = mark(PROBE);
const AT = { channel: PROBE, chat: PROBE };

export class Probe {
  readonly #context: Context;
  readonly #runs: Runs;
  readonly #answer = `answer${randomUUID().slice(0, 8)}`;
  #host: Promise<ChannelHost> | undefined;
  #arrived = (): void => {};

  constructor(context: Context, runs: Runs) {
    this.#context = context;
    this.#runs = runs;
  }

  /** Resolves when the answer has come back, which may be never. */
  async send(): Promise<void> {
    const { kernel, channels } = this.#context;
    this.#host ??= new Promise((resolve) => {
      this.#runs.agents.add({ name: PROBE, settings: {}, open: async () => this.#agent() });
      channels.add(this.#channel(resolve));
    });
    const arrived = new Promise<void>((resolve) => {
      this.#arrived = resolve;
    });
    const key = randomUUID();
    await (await this.#host).receive({
      kind: "message",
      key,
      id: key,
      from: { id: PROBE, name: "Spotter" },
      at: AT,
      direct: true,
      sentAt: kernel.now(),
      text: "Does this release answer?",
      attachments: [],
    });
    await arrived;
  }

  route(work: Work): Work | undefined {
    if (work.to?.channel !== PROBE) return undefined;
    return { ...work, profile: PROBE, session: "fresh", labels: isProbe.set(true, work) };
  }

  /** A test message that a crash cut short has no channel to come back to. */
  forgetEarlier(): void {
    const { events, runs, outbox, transaction } = this.#context.kernel;
    transaction(() => {
      for (const { id, source } of events.inbox()) {
        if (source === PROBE) events.settle(id, { outcome: "its gateway ended" });
      }
      for (const { id } of runs.open().filter(isProbe.of)) runs.end(id, { state: "stopped" });
      for (const { id, to } of outbox.inState("pending")) if (to.channel === PROBE) outbox.fold(id);
    });
  }

  #channel(started: (host: ChannelHost) => void): Channel {
    return {
      name: PROBE,
      buttons: true,
      local: true,
      hidden: true,
      uploadBytes: 0,
      start(host) {
        host.report({ state: "connected" });
        started(host);
      },
      stop: async () => {},
      directChat: () => AT,
      split: (message) => [message],
      send: async (_to, { text }, { key }) => {
        if (text.includes(this.#answer)) this.#arrived();
        return { ok: true, id: key };
      },
    };
  }

  #agent(): Agent {
    const text = this.#answer;
    async function* turn(): AsyncIterable<AgentEvent> {
      yield { type: "text", text };
      yield { type: "end", usage: { dollars: 0 } };
    }
    return {
      announcesCalls: true,
      start: () => ({ turn, usable: () => true, busy: () => false, close: async () => {} }),
      inspect: async () => ({ ready: true, detail: "Answers the test message of a new release." }),
    };
  }
}
