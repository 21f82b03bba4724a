import { spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import fs from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { folderWith } from "../../changes/files.ts";
import { project } from "./project.ts";

/** A directory may take 400 KB of it, and a file 50 KB. */
const SMALL = { mostBytes: 1e6 };
const many = (folder, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, at) => [`${folder}/${at}`, randomBytes(30e3)]),
  );

test("what is too large is read-only, and a cache is neither kept nor read-only", async () => {
  const caches = { "node_modules/a": "1", "target/CACHEDIR.TAG": "", "target/a": "1" };
  const p = project({ ...many("data", 20), ...caches, film: randomBytes(60e3), a: "1" }, SMALL);
  const { tool, end } = p.start();
  const readOnly = ["data", "film"].map((it) => join(p.root, it));
  expect(await tool("rm -r a film target")).toEqual({ directories: [p.root], readOnly });
  await end();
  expect(p.feature().restorable.expected(p.root).readOnly).toEqual(readOnly.slice(0, 1));
  expect((await p.say("/undo")).text).toMatch(
    /`a` brought back.*Not taken back.*`film`\n- `target`/s,
  );
});

test("a turn cannot put a file beyond undo by making it large, or its folder a cache", async () => {
  const p = project({ grows: "1", "src/a": "1" }, SMALL);
  await p.turn("yes | head -c 60000 > grows; cp grows new; touch src/CACHEDIR.TAG; rm src/a");
  expect((await p.say("/undo")).text).toMatch(/renamed.*`grows.undone`.*Not taken back.*`new`/s);
  const sizes = ["grows", "src/a", "grows.undone", "new"].map((it) => p.read(it).length);
  expect(sizes).toEqual([1, 1, 60000, 60000]);
});

test("a database is read-only while another process holds it open, whatever its name", async () => {
  const header = "SQLite format 3\0";
  const p = project({ store: header, "store-wal": "1", "app.db": "1", "idle.db": header, log: "" });
  const line = "exec 3<>store 4<>app.db 5>>log; echo; read end";
  const holder = spawn("sh", ["-c", line], { cwd: p.root });
  onTestFinished(() => void holder.kill());
  await once(holder.stdout, "data");
  const { tool } = p.start();
  await tool("true");
  const held = ["app.db", "store", "store-wal"].map((it) => join(p.root, it));
  expect((await tool("true")).readOnly).toEqual(held);
  holder.kill();
  await once(holder, "exit");
  expect((await tool("true")).readOnly).toEqual([]);
});

test.each([
  ["home folder", (root) => ({ userHome: root })],
  ["too large", { mostFiles: 2 }],
])("with no checkpoint nothing is covered, and undo says: %s", async (why, more) => {
  const p = project({ a: "", b: "", c: "" }, more);
  const { tool, end } = p.start();
  expect((await tool("echo 1 > a")).directories).toEqual([]);
  await end();
  expect(p.feature().restorable.expected(p.root).directories).toEqual([]);
  expect((await p.say("/undo")).text).toContain(why);
});

test("the oldest checkpoints go to keep the total within its limit", async () => {
  const p = project({}, SMALL);
  for (let turn = 0; turn < 5; turn += 1) {
    await p.turn(`echo ${turn} > n; for i in $(seq 10); do head -c 30000 /dev/urandom > $i; done`);
    expect(p.stored()).toBeLessThan(1e6);
  }
  expect((await p.say("/undo 1")).text).toContain("no file changes");
  await p.say("/undo");
  expect(p.read("n")).toBe("3\n");
});

test("old checkpoints leave the disk, and the newest still work", async () => {
  const p = project({ a: randomBytes(1e5) });
  await p.turn("printf 1 > a");
  expect(p.stored()).toBeGreaterThan(1e5);
  p.clock.now += 31 * 864e5;
  await p.turn("printf 2 > a");
  expect(p.stored()).toBeLessThan(1e4);
  await p.say("/undo");
  expect(p.read("a")).toBe("1");
});

test("a copy of a project shares its contents, and its own go when it does", async () => {
  const shared = { a: randomBytes(2e5) };
  const [p, copy] = [project(shared), folderWith({ ...shared, own: randomBytes(1e5) })];
  const { tool, end } = p.start("task", { directory: copy.root });
  await tool("echo 1 > note");
  await end();
  expect(p.stored()).toBeLessThan(3.2e5);
  fs.rmSync(copy.root, { recursive: true });
  await p.turn("echo 1 > note");
  expect(p.stored()).toBeLessThan(2.2e5);
});

test("only the user can read a checkpoint, and Spotter's own files are in none", async () => {
  const p = project({ ".env": "token", a: "1" }, (root) => ({ hidden: [join(root, ".env")] }));
  expect((await p.start().tool("true")).readOnly).toEqual([join(p.root, ".env")]);
  expect(
    p.sh(`find ${p.folder} -perm -004 -o -perm -040; grep -rl token ${p.folder} || true`),
  ).toBe("");
});

test("after a restore from a backup, undo says that it has no copy, and turns go on", async () => {
  const p = project({ a: "0" });
  await p.turn("printf 1 > a");
  fs.rmSync(p.folder, { recursive: true });
  expect((await p.say("/undo")).text).toContain("A backup holds no checkpoints");
  await p.turn("printf 2 > a");
  await p.say("/undo");
  expect(p.read("a")).toBe("1");
});

test("forgotten words leave the checkpoints, and the rest of a turn is still undone", async () => {
  const p = project({ "memory/note.md": "swordfish", a: "0" });
  await p.turn("printf 1 > a; echo more >> memory/note.md");
  p.write("memory/note.md", "more");
  await p.feature().restorable.forget(join(p.root, "memory"), (text) => text.includes("swordfish"));
  expect(p.sh(`grep -rl swordfish ${p.folder} || true`)).toBe("");
  expect((await p.say("/diff")).text).toMatch(/Not shown.*note.md/s);
  expect((await p.say("/undo")).text).toMatch(/Not taken back.*note.md/s);
  expect([p.read("a"), p.read("memory/note.md")]).toEqual(["0", "more"]);
});
