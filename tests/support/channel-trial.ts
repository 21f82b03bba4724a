// A started channel on its loopback server, for the length of one test.
import { expect, onTestFinished } from "vitest";
import { openTrial, until } from "../../adapters/conformance/channel-trial.ts";
import type { ChannelPlugin } from "../../core/ports/channel.ts";

export const USER = 1001;
export const GROUP = 5001;

/** `wait: false` is for a channel that will not manage to connect. */
export async function tryChannel<Server>(
  plugin: ChannelPlugin,
  server: Server,
  { env = {}, wait = true } = {},
) {
  const far = {
    ...server,
    env: (users) => ({ ...server.env(users), ...env }),
    ready: async () => wait && server.ready(),
  };
  const trial = await openTrial({ plugin, startFarEnd: async () => far }, [USER]);
  onTestFinished(async () => {
    await trial.close();
    trial.assertNoSecret();
    expect(server.violations).toEqual([]);
  });
  // The server knows of the connection a moment before the channel does.
  if (wait) await until("the channel's first report", () => trial.health.length);
  return {
    ...trial,
    server,
    state: () => trial.health.at(-1),
    /** One try, whose reason must hold no secret. */
    async send(part, to = trial.home, options = {}) {
      const sent = await trial.channel.send(to, part, { key: "key", ...options });
      trial.said.push(JSON.stringify(sent));
      return sent;
    },
  };
}
