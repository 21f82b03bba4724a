// What the console and the terminal share: one chat, the owner's, with no connection to make.
import type { Address } from "../../core/kernel/index.ts";
import type { ChannelHost, Outgoing } from "../../core/ports/channel.ts";

export const OWNER = "owner";

export abstract class LocalChannel {
  abstract readonly name: string;
  readonly local = true;
  protected host: ChannelHost | undefined;

  start(host: ChannelHost): void {
    this.host = host;
    host.report({ state: "connected" });
  }

  async stop(): Promise<void> {
    this.host = undefined;
  }

  directChat(): Address {
    return { channel: this.name, chat: OWNER };
  }

  split(message: Outgoing): Outgoing[] {
    return [message];
  }
}
