import fs from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../changes/files.ts";
import { project } from "./project.ts";

test("what others wrote while no tool ran stays, and is named", async () => {
  const p = project({ ours: "0", theirs: "0", both: "0", removed: "0" });
  const { tool, end } = p.start();
  await tool("printf 1 > ours");
  p.sh("printf mine > theirs; printf mine > both; printf mine > fresh; rm removed");
  await tool("printf 1 > both; rm fresh");
  p.sh("printf mine > last");
  await end();
  expect((await p.say("/undo")).text).toMatch(/while no tool ran:\n- `removed`\n- `theirs`/);
  expect(["ours", "theirs", "both", "fresh", "last"].map(p.read).join()).toBe(
    "0,mine,mine,mine,mine",
  );
  expect(p.has("removed")).toBe(false);
  await p.say("/undo 1 rest all");
  expect(["theirs", "removed"].map(p.read)).toEqual(["0", "0"]);
});

test("what a command in the background writes is the turn's", async () => {
  const p = project({ a: "0" });
  const { run, end } = p.start();
  await p
    .feature()
    .beforeCall(run, { id: "1", kind: "command", input: { run_in_background: true } });
  p.feature().restorable.release(run, "1");
  await p.say("/diff");
  p.sh("rm a");
  await end();
  await p.say("/undo");
  expect(p.read("a")).toBe("0");
});

test("a removed ignored file comes back unasked, and a changed one after a question", async () => {
  const p = project({ ".gitignore": "*.db\n", "app.db": "rows" });
  await p.turn("rm app.db");
  await p.say("/undo");
  await p.turn("printf more > app.db");
  const asked = await p.say("/undo");
  expect([asked.text, p.read("app.db")]).toEqual([
    expect.stringMatching(/service.*app\.db.*\?/s),
    "more",
  ]);
  await p.agree(asked);
  expect(p.read("app.db")).toBe("rows");
});

test("/diff shows no ignored file, even once the turn has emptied .gitignore", async () => {
  const outer = folderWith({ ".gitignore": "/shop/outer.txt\n", "shop/.gitignore": "*.cfg\n" });
  const p = project();
  p.sh("git init -q; echo swordfish | tee shop/a.cfg > shop/outer.txt", outer.root);
  const { tool, end } = p.start("me", { directory: join(outer.root, "shop") });
  await tool(
    ": > .gitignore; echo 1 | tee -a a.cfg >> outer.txt; git config remote.x.url swordfish",
  );
  await end();
  const reply = await p.say("/diff");
  expect(reply.text).toMatch(/Not shown.*`a.cfg`\n- `outer.txt`/s);
  expect(JSON.stringify(reply)).not.toContain("swordfish");
});

test("what a project's turn does to the workspace is taken back too", async () => {
  const workspace = folderWith({ "report.md": "mine" });
  const p = project({}, { workspace: workspace.root });
  await p.turn(`rm ${workspace.root}/report.md`);
  await p.say("/undo");
  expect(workspace.read("report.md")).toBe("mine");
});

test("a project that its turn removed whole comes back, and a long list goes as a file", async () => {
  const p = project(Object.fromEntries([..."abcdefghijklmn"].map((it) => [it, it])));
  await p.turn(`rm -r ${p.root}`);
  const { text, file } = await p.say("/undo");
  expect([text, file.text, p.read("n")]).toEqual([
    expect.stringContaining("and 2 more"),
    expect.stringContaining("`n`"),
    "n",
  ]);
});

test("the user's repository is untouched, and one further down is covered", async () => {
  const p = project({ a: "1", "lib/b": "1" });
  p.git("-C", "lib", "init", "-q");
  p.git("init", "-q");
  p.git("add", "a");
  const repositories = () => p.sh("find .git lib/.git -type f -exec cksum {} +");
  const before = repositories();
  await p.turn("echo hunter2 > a; echo 2 > lib/b");
  const { text, file } = await p.say("/diff");
  expect(text).toMatch(/2 files.*lib\/b/s);
  expect(file.text).toContain("+***");
  await p.say("/undo");
  expect([p.read("a"), p.read("lib/b"), repositories()]).toEqual(["1", "1", before]);
});

test("undo walks back through turns that changed files, and redo forward", async () => {
  const p = project({ a: "0" });
  for (const line of ["printf 1 > a", "printf 2 > a", "true"]) await p.turn(line);
  const seen = [];
  for (const verb of ["/undo", "/undo", "/undo", "/redo", "/redo", "/redo"]) {
    const reply = await p.say(verb);
    if (reply.text.includes("?")) await p.agree(reply);
    seen.push(p.read("a"));
  }
  expect(seen.join("")).toBe("100122");
});

test("what someone changed since is never overwritten", async () => {
  const p = project({ a: "0", b: "0", c: "0" });
  await p.turn("printf 1 > a; printf 1 > b; rm c");
  p.write("a", "mine");
  p.write("c", Buffer.alloc(11 * 2 ** 20));
  const refusal = await p.say("/undo");
  expect(refusal.text).toMatch(/Nothing was touched.*`a`\n- `c`/s);
  expect(p.read("b")).toBe("1");
  await p.say(refusal.buttons[0][0].command);
  expect([p.read("a"), p.read("b"), p.read("c").length]).toEqual(["mine", "0", 11 * 2 ** 20]);
});

test("undo waits for the turn, and asks first where runs overlapped", async () => {
  const p = project();
  const [mine, theirs] = [await p.begin(), await p.begin("rule")];
  p.sh("echo 1 > a");
  expect((await p.say("/undo")).text).toContain("still at work");
  expect((await p.say("/diff")).text).toContain("1 file (so far)");
  await theirs();
  await mine();
  const asked = await p.say("/undo");
  expect([asked.text, p.has("a")]).toEqual([expect.stringContaining("#2 "), true]);
  await p.say(asked.buttons[0][0].command);
  expect(p.has("a")).toBe(false);
});

test("a file of secrets is named and undone, but never shown", async () => {
  const p = project({ "api/.env.local": "KEY=swordfish\n" });
  await p.turn("echo A=1 >> api/.env.local; echo KEY= > .env.example");
  const reply = await p.say("/diff");
  expect(reply.text).toMatch(/\+KEY=.*Not shown.*api\/\.env\.local/s);
  expect(JSON.stringify(reply)).not.toContain("swordfish");
  await p.say("/undo");
  expect(p.read("api/.env.local")).toBe("KEY=swordfish\n");
});

test("an earlier turn does not pass for the last one", async () => {
  const p = project();
  await p.turn("echo 1 > a");
  expect((await p.say("/diff")).text).toMatch(/^#1/);
  await p.turn("true", { kind: "read" });
  expect((await p.say("/diff")).text).toMatch(/^The last turn changed no file.*#1/s);
  const asked = await p.say("/undo");
  expect([asked.text, p.has("a")]).toEqual([expect.stringContaining("Undo that one?"), true]);
  await p.agree(asked);
  expect(p.has("a")).toBe(false);
});

test("a turn that a crash cut short can be undone, after a question", async () => {
  const p = project({ a: "0" });
  const end = await p.begin();
  p.write("a", "half");
  end(true);
  expect((await p.say("/undo")).text).toContain("cut short");
  await p.say("/undo 1 anyway");
  expect(p.read("a")).toBe("0");
});

test.each(["command", "read"])("a turn that is continued with a %s is one turn", async (kind) => {
  const p = project({ a: "0", b: "0" });
  const cut = await p.begin();
  p.write("a", "half");
  cut(true);
  const end = await p.begin("me", { kind }, 1);
  if (kind === "command") p.write("b", "rest");
  await end();
  expect((await p.say("/diff")).text).toMatch(/^#2.*\+half/s);
  await p.say("/undo 1 anyway");
  expect([p.read("a"), p.read("b")]).toEqual(["0", "0"]);
});

test("a turn that only reads does no work", async () => {
  const p = project({ a: "0" });
  await p.turn("true", { kind: "read" });
  expect(fs.existsSync(p.folder)).toBe(false);
});

test("the empty folder that Claude Code's sandbox leaves is no change", async () => {
  const p = project({ a: "0" });
  await p.turn("printf 1 > a");
  await p.turn("mkdir -p .claude/.cc-writes");
  expect((await p.say("/diff")).text).toMatch(/an earlier one.*: 1 file/s);
  await p.turn("mkdir -p b/.claude/.cc-writes; touch b/.claude/notes");
  await p.say("/undo");
  expect(p.has("b")).toBe(false);
});
