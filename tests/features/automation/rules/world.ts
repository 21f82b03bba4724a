import { afterAll, afterEach } from "vitest";
import { createWorld } from "../../../support/world.ts";

/** One gateway for a file's tests, each of which puts its own rules in force. */
export async function rulesWorld(env: Record<string, string> = {}) {
  const world = await createWorld({ env });
  async function use(...rules: object[]) {
    world.setRules({ rules });
    await world.request("rules.command", { args: "reload" });
  }
  afterEach(() => use());
  afterAll(() => world.close());
  return {
    ...world,
    use,
    emit: (type: string, payload?: unknown) => world.request("events.emit", { type, payload }),
    rule: async (name: string) =>
      (await world.request("rules.list")).rules.find((it: { name: string }) => it.name === name),
    /** Emits, and waits for all that follows from it. */
    async settle(type: string, payload?: unknown) {
      const receipt = await world.request("events.emit", { type, payload });
      await world.idle();
      return receipt;
    },
    /** Letters leave in order, so all that was posted before this has arrived. */
    flush: () => world.command("/quiet", /as they come|Quiet until/),
  };
}
