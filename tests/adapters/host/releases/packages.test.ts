import fs from "node:fs";
import { createRequire } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { ownPackages } from "../../../../adapters/host/releases/packages.ts";

test("a release keeps each version that it needs, once the checkout's packages are gone", async () => {
  const root = fs.mkdtempSync(join(tmpdir(), "spotter-packages-"));
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  function add(at, version, dependencies = {}) {
    const needed = Object.keys(dependencies).map((name) => `require("${name}")`);
    fs.mkdirSync(join(root, at), { recursive: true });
    fs.writeFileSync(join(root, at, "package.json"), JSON.stringify({ version, dependencies }));
    fs.writeFileSync(join(root, at, "index.js"), `module.exports = ["${version}", ${needed}];`);
  }
  add("source/node_modules/a", "a1", { c: "1" });
  add("source/node_modules/b", "b1", { c: "2" });
  add("source/node_modules/b/node_modules/c", "c2");
  add("source/node_modules/c", "c1");
  add("source/node_modules/compiler", "x");
  for (const name of ["one", "two"]) {
    add(`releases/${name}`, name, { a: "1", b: "1" });
    fs.symlinkSync(join(root, "source/node_modules"), join(root, "releases", name, "node_modules"));
    await ownPackages(join(root, "releases", name));
  }
  fs.writeFileSync(join(root, "source/node_modules/a/index.js"), "wrecked");
  fs.rmSync(join(root, "source"), { recursive: true });

  const loaded = createRequire(import.meta.url)(join(root, "releases/two"));
  expect(loaded).toEqual(["two", ["a1", ["c1"]], ["b1", ["c2"]]]);
  expect(fs.readdirSync(join(root, "releases/packages"))).toHaveLength(1);
  expect(fs.existsSync(join(root, "releases/two/node_modules/compiler"))).toBe(false);
});
