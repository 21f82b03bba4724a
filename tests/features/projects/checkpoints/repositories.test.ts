import { join } from "node:path";
import { expect, test } from "vitest";
import { folderWith } from "../../changes/files.ts";
import { project } from "./project.ts";

const FIX = "echo fixed > a; git commit -qam fix";

function repository() {
  const p = project({ a: "0\n", b: "0\n" });
  const remote = folderWith().root;
  p.sh(`git init -qb main; git add .; git commit -qm first; git init -q --bare ${remote}
    git remote add origin ${remote}; git push -q origin main`);
  const log = (of = "") => p.sh(`git log --format=%s ${of} --`).trim().split("\n").join();
  return { ...p, log, status: () => p.sh("git status --short") };
}

test("a commit is taken back, also after the person's editor refreshed the index", async () => {
  const p = repository();
  p.sh("echo staged > b; git add b");
  const { tool, end } = p.start();
  await tool("echo fixed > a; git add a");
  p.sh("touch -d 2001-01-01 a; git status");
  await tool("git commit -qm fix");
  await end();
  p.sh("echo mine > c; git add c");
  expect((await p.say("/undo")).text).toContain("`main`: 1 commit taken back");
  expect([p.log(), p.status(), p.read("a")]).toEqual(["first", "M  b\nA  c\n", "0\n"]);
  expect(p.notes[0]).toContain("refs/heads/main");
  await p.say("/redo");
  expect([p.log(), p.status()]).toEqual(["fix,first", "A  c\n"]);
});

test("a new branch and the switch to it are taken back, also once refs were packed", async () => {
  const p = repository();
  await p.turn(`git checkout -qb idea; ${FIX}`);
  p.sh("git branch mine main; git gc -q");
  await p.say("/undo");
  expect([p.sh("git branch"), p.status()]).toEqual(["* main\n  mine\n", ""]);
});

test.each([
  ["in the turn", `${FIX}; git push -q origin main`, "true"],
  ["afterwards", FIX, "git push -q origin main"],
])("a commit that was pushed %s stays, and the reply says so", async (_, turn, later) => {
  const p = repository();
  p.sh("git branch old");
  await p.turn(`git branch -D old; ${turn}`);
  p.sh(later);
  expect((await p.say("/undo")).text).toContain("`main`: stays, because its commits were pushed");
  const logs = ["main", "origin/main", "old"].map(p.log);
  expect([...logs, p.status()]).toEqual(["fix,first", "fix,first", "first", " M a\n"]);
});

test.each([
  ["its branch", "echo 1 > b; git commit -qam mine"],
  ["another branch", "git checkout -qb other; echo 1 > b; git commit -qam mine"],
])("a commit that was built upon on %s stays", async (_, later) => {
  const p = repository();
  await p.turn(FIX);
  p.sh(later);
  expect((await p.say("/undo")).text).toMatch(/`main`: stays, because .*built upon/);
  expect([p.log(), p.log("main"), p.read("b")]).toEqual([
    "mine,fix,first",
    expect.stringContaining("fix"),
    "1\n",
  ]);
});

test("a clone is removed, unless the person has committed in it", async () => {
  const p = repository();
  await p.turn("git clone -q . one; git clone -q . two");
  p.sh("git -C two commit -q --allow-empty -m mine");
  expect((await p.say("/undo")).text).toMatch(/repository \(`two`\): stays/);
  expect([p.has("one"), p.sh("git -C two log -1 --format=%s")]).toEqual([false, "mine\n"]);
});

test("a worktree's commit is taken back, though its git folder lies elsewhere", async () => {
  const p = repository();
  const directory = join(folderWith().root, "tree");
  p.sh(`git worktree add -qb task ${directory}`);
  const { tool, end } = p.start("me", { directory });
  await tool(FIX);
  await end();
  await p.say("/undo");
  expect([p.log("task"), p.sh("git status --short", directory)]).toEqual(["first", ""]);
});

test("a .git file that names a stranger's repository does not make that writable", () => {
  const other = repository();
  const p = project({ ".git": `gitdir: ${other.root}/.git\n` });
  expect(p.feature().restorable.expected(p.root).directories).toEqual([p.root]);
});

test("a turn that only looked at the repository, or pushed, is not one to undo", async () => {
  const p = repository();
  await p.turn("touch -d 2001-01-01 a; git status; git push -q origin main:copy");
  expect((await p.say("/undo")).text).toContain("nothing to undo");
});

test("a tracked file that .gitignore also names is shown, and undone unasked", async () => {
  const p = repository();
  p.write(".gitignore", "a\n");
  await p.turn("echo new > a");
  expect((await p.say("/diff")).file.text).toContain("+new");
  await p.say("/undo");
  expect(p.read("a")).toBe("0\n");
});
