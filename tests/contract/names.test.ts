// Names that users' programs, stored rows and other releases rely on, and who may call what. A line
// may be added to these lists with `-u`. One that changes or goes needs an upgrade step.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createHome, locateHome } from "../../adapters/host/home/index.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { Channels } from "../../features/chat/channels/index.ts";
import { assemble } from "../../wiring/index.ts";
import { sortSecrets } from "../../wiring/secrets.ts";
import { silentLog, testKernel } from "../support/kernel.ts";

const list = (lines) => `${[...new Set(lines)].sort().join("\n")}\n`;

test("public names, stored names and the order of hooks stay as they are", async () => {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-names-")));
  const environment = { PATH: process.env.PATH, HOME: root, SPOTTER_PORT: "0" };
  const home = { ...locateHome(environment), program: join(import.meta.dirname, "../..") };
  createHome(home);
  const { kernel } = testKernel();
  const stored = [];
  const { records } = kernel;
  kernel.records = (name) => stored.push(`collection ${name.replace(root, "~")}`) && records(name);
  const masking = createMask();
  const { features, close } = await assemble({
    ...{ home, environment, kernel, fromFiles: {}, log: silentLog, mask: masking.mask },
    channels: new Channels(kernel, silentLog),
    secrets: sortSecrets({ environment, fromFiles: {} }, masking),
  });
  onTestFinished(() => close().then(() => rmSync(root, { recursive: true, force: true })));
  const RUNS = { owner: ", owner's run", any: ", any run", ended: ", any run, ended run" };
  const offered = features.flatMap(({ commands = [], tools = [], requests = {} }) => [
    ...commands.flatMap(({ name, aliases = [], members }) =>
      [name, ...aliases].map((it) => `chat /${it}: owner${members ? ", member" : ""}`),
    ),
    ...tools.map(({ name, audience }) => `tool ${name}: owner${RUNS[audience ? "any" : "owner"]}`),
    ...Object.entries(requests).map(([name, it]) => `socket ${name}: owner${RUNS[it.runs] ?? ""}`),
  ]);
  for (const { jobs = {}, answers = {} } of features) {
    stored.push(...Object.keys(jobs).map((kind) => `job ${kind}`));
    stored.push(...Object.keys(answers).map((kind) => `question ${kind}`));
  }
  const hooks = ["arrive", "read", "route", "instructions", "prepare", "present"].map(
    (hook) => `${hook}: ${features.flatMap((it) => (it[hook] ? it.name : [])).join(", ")}`,
  );
  await expect(list(offered)).toMatchFileSnapshot("offered.txt");
  await expect(list(stored)).toMatchFileSnapshot("stored.txt");
  await expect(list(hooks)).toMatchFileSnapshot("hooks.txt");
});
