// Names that users' programs, stored rows and other releases rely on, and who may call what. A line
// may be added to these lists with `-u`. One that changes or goes needs an upgrade step.
import { mkdtempSync, realpathSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { createHome, locateHome } from "../../adapters/host/home/index.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { nameOn } from "../../core/domain/index.ts";
import { Channels } from "../../features/chat/channels/index.ts";
import { assemble } from "../../wiring/index.ts";
import { sortSecrets } from "../../wiring/secrets.ts";
import { silentLog, testKernel } from "../support/kernel.ts";

const REACHING = {
  chat: ["owner", "member"],
  tool: ["owner", "owner's run", "any run"],
  socket: ["owner", "owner's run", "any run", "ended run"],
};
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
  kernel.questions.handle = (kind) => stored.push(`question ${kind}`);
  const masking = createMask();
  const { base, runs, chat, close } = await assemble({
    ...{ home, environment, kernel, fromFiles: {}, log: silentLog, mask: masking.mask },
    channels: new Channels(kernel, silentLog),
    secrets: sortSecrets({ environment, fromFiles: {} }, masking),
  });
  onTestFinished(() => close().then(() => rmSync(root, { recursive: true, force: true })));
  const offered = ["chat", "tool", "socket"].flatMap((surface) =>
    base.actions.on(surface).flatMap((action) => {
      const aliases = (surface === "chat" && action.chat.aliases) || [];
      const who = action.who.filter((it) => REACHING[surface].includes(it));
      return [nameOn(surface, action), ...aliases].map(
        (name) => `${surface} ${surface === "chat" ? "/" : ""}${name}: ${who.join(", ")}`,
      );
    }),
  );
  stored.push(...[...runs.hooks.jobs.keys()].map((kind) => `job ${kind}`));
  const all = { ...runs.hooks, ...chat.hooks };
  const hooks = ["arrive", "read", "route", "instructions", "prepare", "present"].map(
    (hook) => `${hook}: ${all[hook].names.join(", ")}`,
  );
  await expect(list(offered)).toMatchFileSnapshot("offered.txt");
  await expect(list(stored)).toMatchFileSnapshot("stored.txt");
  await expect(list(hooks)).toMatchFileSnapshot("hooks.txt");
});
