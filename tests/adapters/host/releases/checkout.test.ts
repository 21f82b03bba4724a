import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { ensureCheckout, mergeUpdate } from "../../../../adapters/host/releases/checkout.ts";

function folder() {
  const root = fs.mkdtempSync(join(tmpdir(), "spotter-checkout-"));
  vi.stubEnv("npm_config_cache", join(root, "cache"));
  vi.stubEnv("npm_config_offline", "true");
  onTestFinished(() => fs.rmSync(root, { recursive: true }));
  return root;
}

function write(root, files) {
  for (const [name, text] of Object.entries(files)) {
    fs.mkdirSync(dirname(join(root, name)), { recursive: true });
    fs.writeFileSync(join(root, name), text);
  }
  return root;
}

const read = (root, ...names) => names.map((name) => fs.readFileSync(join(root, name), "utf8"));
const git = (cwd, ...args) =>
  execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
    cwd,
    encoding: "utf8",
  });
const version = (number) => ({
  "package.json": JSON.stringify({ name: "spotter-gateway", version: number }),
  "dist/package-lock.json": `lock ${number}`,
  "dist/gateway.js": "built",
  "footer.ts": "plain\n",
  "gateway.ts": `${number}\n`,
});

test("an install from a package gets a checkout, and an update keeps what was changed in it", async () => {
  const root = folder();
  const origin = write(join(root, "node_modules/spotter-gateway"), version("1.0.0"));
  const source = join(root, "home/source");
  await ensureCheckout(source, origin);
  expect(git(source, "ls-files")).toBe("footer.ts\ngateway.ts\npackage-lock.json\npackage.json\n");
  expect(git(source, "status", "--short")).toBe("");

  write(source, { "footer.ts": "with cost\n" });
  await ensureCheckout(source, origin);
  await expect(mergeUpdate(source, undefined)).rejects.toThrow("spotter update FROM");
  write(join(root, "package"), version("1.1.0"));
  execFileSync("tar", ["-czf", "new.tgz", "package"], { cwd: root });
  expect(await mergeUpdate(source, join(root, "new.tgz"))).toBe(true);
  expect(read(source, "footer.ts", "gateway.ts", "package-lock.json")).toEqual([
    "with cost\n",
    "1.1.0\n",
    "lock 1.1.0",
  ]);
  expect(await mergeUpdate(source, undefined)).toBe(false);
});

test("a clone takes what is upstream, and a conflict changes nothing", async () => {
  const root = folder();
  const [upstream, source] = [write(join(root, "upstream"), version("1")), join(root, "source")];
  git(upstream, "init", "-q");
  const publish = (files) =>
    git(write(upstream, files), "add", ".") + git(upstream, "commit", "-qm", "New");
  publish({});
  git(root, "clone", "-q", upstream, source);
  expect(await mergeUpdate(source, undefined)).toBe(false);

  write(source, { "footer.ts": "mine\n" });
  publish({ "gateway.ts": "2\n" });
  expect(await mergeUpdate(source, undefined)).toBe(true);
  expect(read(source, "footer.ts", "gateway.ts")).toEqual(["mine\n", "2\n"]);

  publish({ "recipes/news.md": "news\n" });
  await mergeUpdate(source, undefined);
  write(source, { "recipes/mine.md": "mine\n" });
  git(upstream, "mv", "recipes", "ready");
  publish({});
  await mergeUpdate(source, undefined);
  expect(read(source, "ready/mine.md")).toEqual(["mine\n"]);

  write(source, { "gateway.ts": "mine too\n", "new.ts": "new\n" });
  publish({ "gateway.ts": "3\n" });
  const state = () => git(source, "rev-parse", "HEAD") + git(source, "status", "--short");
  const before = state();
  await expect(mergeUpdate(source, undefined)).rejects.toThrow(/conflict.*\ngateway\.ts/);
  expect(state()).toBe(before);
  expect(read(source, "gateway.ts", "new.ts")).toEqual(["mine too\n", "new\n"]);
});
