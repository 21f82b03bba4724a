// A world whose gateway runs in the test's own process, which is cheap enough for one in each test.
import { createHome, locateHome } from "../../../../../adapters/host/home/index.ts";
import { createLog } from "../../../../../adapters/host/log/index.ts";
import { sortSecrets } from "../../../../../adapters/host/secrets/environment.ts";
import { createMask } from "../../../../../adapters/host/secrets/index.ts";
import { openLedger } from "../../../../../adapters/host/sqlite/index.ts";
import { createKernel } from "../../../../../core/kernel/index.ts";
import { Channels } from "../../../../../features/chat/index.ts";
import { createGateway } from "../../../../../gateway.ts";
import { createSample } from "../sample.ts";
import { scriptedAgent } from "./agent.ts";

/** A gateway would take the test runner for its supervisor. */
const PROCESS_EVENTS = ["message", "disconnect"];

export async function hostedSample(env: Record<string, string>) {
  const world = await createSample({ SPOTTER_AGENT: "scripted", ...env });
  const home = locateHome(world.env);
  createHome(home);
  const database = openLedger(home.ledger);
  const agent = scriptedAgent();
  const undo: (() => unknown)[] = [];
  const hosted = Object.assign(world, {
    agent,
    kernel: createKernel({ database, now: Date.now, soon: setImmediate }),
    async start() {
      const { kernel } = hosted;
      const settled = { environment: world.env, fromFiles: {} };
      const secrets = sortSecrets(settled, createMask());
      const log = createLog({ file: home.logFile, mask: secrets.mask });
      const channels = new Channels(kernel, log);
      const own = PROCESS_EVENTS.flatMap((name) => process.listeners(name));
      const gateway = await createGateway({
        ...{ home, settled, misspelt: [], kernel, channels, secrets, log },
        exit: () => Promise.reject(new Error("This gateway has no process to end.")),
      });
      for (const name of PROCESS_EVENTS)
        for (const it of process.listeners(name)) if (!own.includes(it)) process.off(name, it);
      gateway.runs.agents.add(agent.plugin);
      undo.push(gateway.close);
      for (const service of gateway.base.lifecycle) {
        await service.start?.();
        undo.push(() => service.stop?.());
      }
      await gateway.open();
      undo.push(() => channels.stop());
      world.env.SPOTTER_PORT = new URL(await world.url()).port;
    },
    async stop() {
      for (const step of undo.splice(0).reverse()) await step();
      // Nothing that listened to the old kernel hears the next gateway.
      hosted.kernel = createKernel({ database, now: Date.now, soon: setImmediate });
    },
  });
  await hosted.start();
  return hosted;
}

export type Hosted = Awaited<ReturnType<typeof hostedSample>>;
