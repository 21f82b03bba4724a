// Every domain in this process, on a temporary home. Nothing is started.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { onTestFinished } from "vitest";
import { createHome, locateHome } from "../../adapters/host/home/index.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { Channels } from "../../features/chat/channels/index.ts";
import { assemble } from "../../wiring/index.ts";
import { sortSecrets } from "../../wiring/secrets.ts";
import { silentLog, testKernel } from "./kernel.ts";

export async function assembled({ kernel } = testKernel()) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-names-")));
  const environment = { PATH: process.env.PATH, HOME: root, SPOTTER_PORT: "0" };
  const home = { ...locateHome(environment), program: join(import.meta.dirname, "../..") };
  createHome(home);
  const masking = createMask();
  const assembly = await assemble({
    ...{ home, environment, kernel, fromFiles: {}, log: silentLog, mask: masking.mask },
    channels: new Channels(kernel, silentLog),
    secrets: sortSecrets({ environment, fromFiles: {} }, masking),
  });
  onTestFinished(() => assembly.close().then(() => rmSync(root, { recursive: true, force: true })));
  return { ...assembly, root };
}
