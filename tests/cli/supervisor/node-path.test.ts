import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writeLauncher } from "../../../cli/supervisor/node-path.ts";
import { scratchHome } from "../../support/scratch-home.ts";
import { bash, createWorld } from "../../support/world.ts";

test.each(["it's/Cellar/node/VERSION_1/bin/node", ".nvm/versions/node/vVERSION/bin/node"])(
  "a launcher outlives upgrades of %s, and keeps to its major version while it can",
  (layout) => {
    const { folder } = scratchHome();
    const at = (version: string) => join(folder, layout.replace("VERSION", version));
    const versions = ["22.1.0", "22.3.0", "24.0.0", "8.0.0"];
    for (const version of versions) {
      fs.mkdirSync(dirname(at(version)), { recursive: true });
      fs.writeFileSync(at(version), `#!/bin/sh\necho ${version} "$@"`, { mode: 0o755 });
    }
    const launcher = writeLauncher(join(folder, "run"), ["$one"], at("22.1.0"));
    for (const version of versions.slice(0, 3)) {
      expect(execFileSync(launcher, ["two"], { encoding: "utf8" })).toBe(`${version} $one two\n`);
      fs.rmSync(at(version));
    }
  },
);

test("with its Node's folder gone, the agent still finds spotter, and /restart comes back", async () => {
  const w = await createWorld({ start: false });
  onTestFinished(async () => {
    await w.cli(["stop"]);
    await w.close();
  });
  const node = join(w.root, "node/v22.1.0/bin/node");
  fs.mkdirSync(dirname(node), { recursive: true });
  fs.copyFileSync(process.execPath, node, fs.constants.COPYFILE_FICLONE);
  fs.symlinkSync(join(dirname(process.execPath), "../lib"), join(dirname(node), "../lib"));
  execFileSync(node, ["bin/spotter.js", "start"], { env: w.env });
  fs.renameSync(join(w.root, "node/v22.1.0"), join(w.root, "node/v22.2.0"));
  const { requests } = await w.turn("look", [bash("spotter --version")]);
  expect(requests.at(-1).toolResults).toMatchObject([{ failed: false }]);
  await w.command("/restart plain", "no change to the code");
});
