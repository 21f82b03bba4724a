// A message that goes the whole way: in by a channel, through the chat, the ledger and the runner,
// and out by the outbox. Its two ends are stand-ins, so no outage and no spent quota can fail it.
import { randomUUID } from "node:crypto";
import type { Kernel, Work } from "../../core/kernel/index.ts";
import type { Agent, AgentEvent, AgentPlugin } from "../../core/ports/agent.ts";
import type { Channel, ChannelHost } from "../../core/ports/channel.ts";

export interface ProbeNeeds {
  kernel: Kernel;
  addChannel(channel: Channel): void;
  addAgent(plugin: AgentPlugin): void;
}

export const PROBE = "probe";
const AT = { channel: PROBE, chat: PROBE };

export class Probe {
  readonly #needs: ProbeNeeds;
  readonly #answer = `answer${randomUUID().slice(0, 8)}`;
  #host: Promise<ChannelHost> | undefined;
  #arrived = (): void => {};

  constructor(needs: ProbeNeeds) {
    this.#needs = needs;
  }

  /** Resolves when the answer has come back, which may be never. */
  async send(): Promise<void> {
    const { kernel, addAgent, addChannel } = this.#needs;
    this.#host ??= new Promise((resolve) => {
      addAgent({ name: PROBE, settings: {}, open: async () => this.#agent() });
      addChannel(this.#channel(resolve));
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
    return { ...work, profile: PROBE, session: "fresh", labels: { ...work.labels, [PROBE]: true } };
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
