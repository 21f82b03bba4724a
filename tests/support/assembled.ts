// Every domain in this process, on a temporary home. Nothing is started.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createHome, locateHome } from "../../adapters/host/home/index.ts";
import { sortSecrets } from "../../adapters/host/secrets/environment.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { Channels } from "../../features/chat/channels/index.ts";
import { createGateway } from "../../gateway.ts";
import { silentLog, testKernel } from "./kernel.ts";

export async function assembled({ kernel } = testKernel()) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-names-")));
  const environment = { PATH: process.env.PATH, HOME: root, SPOTTER_PORT: "0" };
  const home = { ...locateHome(environment), program: join(import.meta.dirname, "../..") };
  createHome(home);
  const settled = { environment, fromFiles: {} };
  const assembly = await createGateway({
    ...{ home, settled, misspelt: [], kernel, log: silentLog },
    channels: new Channels(kernel, silentLog),
    secrets: sortSecrets(settled, createMask()),
  });
  onTestFinished(() => assembly.close().then(() => rmSync(root, { recursive: true, force: true })));
  return { ...assembly, root };
}
