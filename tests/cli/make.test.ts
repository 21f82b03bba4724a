import { spawnSync } from "node:child_process";
import { mkdirSync, symlinkSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { scratchHome } from "../support/scratch-home.ts";

/** A checkout with nothing installed, and an npm that fails with these words. */
function checkout(words: string) {
  const { folder } = scratchHome();
  mkdirSync(join(folder, "bin"));
  writeFileSync(join(folder, "bin/npm"), `#!/bin/sh\necho "${words}" >&2; exit 1`, { mode: 0o755 });
  writeFileSync(join(folder, "package-lock.json"), "{}");
  const options = { cwd: folder, env: { PATH: join(folder, "bin") }, encoding: "utf8" } as const;
  return {
    folder,
    install: () => spawnSync(process.execPath, [resolve("scripts/install.js")], options),
  };
}

test("make alone lists the targets", () => {
  const { stdout } = spawnSync("make", { encoding: "utf8" });
  const targets = ["start", "test", "dev", "bench", "soak", "gateway-start", "gateway-restart"];
  expect(targets.filter((target) => !stdout.includes(`make ${target} `))).toEqual([]);
});

test("an install that lacks a compiler says what to install, and one that is offline does not", () => {
  const compiling = checkout("npm error gyp ERR! stack Error: not found: g++").install();
  expect([compiling.status, compiling.stderr]).toEqual([
    1,
    expect.stringContaining("build-essential"),
  ]);
  const offline = checkout("npm error code ENOTFOUND").install();
  expect([offline.status, offline.stderr.includes("build-essential")]).toEqual([1, false]);
});

test("packages that are linked from elsewhere are left alone", () => {
  const { folder, install } = checkout("npm was called");
  symlinkSync(join(folder, "source"), join(folder, "node_modules"));
  expect(install()).toMatchObject({ status: 0, stderr: "" });
});

test("on an old glibc the older SQLite module serves, and without one the cause is named", () => {
  const { folder } = checkout("");
  const write = (name: string, text: string) => {
    mkdirSync(join(folder, name, ".."), { recursive: true });
    writeFileSync(join(folder, name), text);
  };
  write("bin/npm", "#!/bin/sh");
  write("node24.cjs", 'Object.defineProperty(process.versions, "node", { value: "24.0.0" });');
  write("node_modules/better-sqlite3-13/index.js", 'throw new Error("GLIBC_2.34 not found");');
  const options = { cwd: folder, env: { PATH: join(folder, "bin") }, encoding: "utf8" } as const;
  const install = () =>
    spawnSync(process.execPath, ["-r", "./node24.cjs", resolve("scripts/install.js")], options);
  expect(install()).toMatchObject({ status: 1, stderr: expect.stringContaining("Use Node 24") });
  write("node_modules/better-sqlite3/index.js", "module.exports = class {};");
  expect(install().status).toBe(0);
});
