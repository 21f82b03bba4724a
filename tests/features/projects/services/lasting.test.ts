import { execFileSync, spawn, spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { buildSync } from "esbuild";
import { expect, onTestFinished, test } from "vitest";
import { sleeper } from "../../../../adapters/conformance/outcomes.ts";
import { installed } from "../../../support/programs.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

const recipe = /```make\n(.*?)```/s.exec(readFileSync("skills/services/SKILL.md", "utf8"))[1];

function project(command: string) {
  const { folder } = scratchHome();
  writeFileSync(join(folder, "Makefile"), recipe.replace("./serve", command));
  const make = (target: string) => spawnSync("make", ["-s", target], { cwd: folder }).status;
  return { folder, make };
}

test.runIf(installed("procps"))(
  "the skill's stop ends the server that a script started",
  async () => {
    const server = sleeper();
    const { folder, make } = project("PORT=1 sh dev.sh");
    writeFileSync(join(folder, "dev.sh"), `${server.command} &\nwait\n`);
    expect([make("web-start"), make("web-start")]).toEqual([0, 0]);
    await server.begun();
    expect([make("web-status"), server.pids().length]).toEqual([0, 1]);
    expect(make("web-stop")).toBe(0);
    expect([make("web-status"), server.pids()]).toEqual([2, []]);
  },
);

test("after a reboot, the skill's targets leave alone a process that has the old id", () => {
  const other = spawn("sleep", ["60"], { detached: true, stdio: "ignore" });
  onTestFinished(() => void other.kill());
  const { folder, make } = project("true");
  writeFileSync(join(folder, "web.pid"), `${other.pid}\n`);
  expect([make("web-status"), make("web-stop")]).toEqual([2, 0]);
});

test("a service that prints outlives the process that started it", async () => {
  const { folder } = scratchHome();
  const service = `(until [ -e gone ]; do sleep 0.05; done; echo one; echo two >&2; echo yes > lived) &`;
  const contents = `import { openLocal } from "./adapters/places/local/index.ts";
    const place = await openLocal("records", process.env);
    await place.launch({ program: "sh", args: ["-c", ${JSON.stringify(service)}], directory: "." }).exited;
    process.exit();`;
  const banner = `import { createRequire } from "node:module"; const require = createRequire(import.meta.url);`;
  buildSync({
    stdin: { contents, resolveDir: resolve() },
    ...{ bundle: true, platform: "node", format: "esm", banner: { js: banner } },
    outfile: join(folder, "starter.mjs"),
  });
  execFileSync(process.execPath, ["starter.mjs"], { cwd: folder });
  writeFileSync(join(folder, "gone"), "");
  await expect.poll(() => readFileSync(join(folder, "lived"), "utf8")).toBe("yes\n");
});
