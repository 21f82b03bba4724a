import { join } from "node:path";
import { createRequests, TERMINAL, TerminalChannel } from "../adapters/channels/terminal/index.ts";
import type { Feature, Request } from "../core/ports/feature.ts";
import type { Core } from "./core.ts";

export const settings = {};

export function wire({ home, kernel, addChannel }: Core): Feature[] {
  const channel = new TerminalChannel(join(home.state, TERMINAL));
  addChannel(channel);
  // A command that reads the home's files asks this first, when it is typed under a run.
  const mayRead: Request = { runs: "owner", handle: () => true };
  return [
    { name: TERMINAL, requests: { ...createRequests(channel, kernel), "home.read": mayRead } },
  ];
}
