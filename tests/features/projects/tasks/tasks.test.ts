import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { makeRepository, policy } from "../../../support/repository.ts";
import {
  call,
  createWorld,
  gate,
  MEMBER,
  OWNER,
  STRANGER,
  say,
  script,
  word,
} from "../../../support/world.ts";

// Where the agent is not what is tested, it is a shell that runs the goal's `RUN` lines.
const profiles = { sh: { agent: "command", command: "sed -n 's/^[> ]*RUN //p' | sh" } };
let w;
let shop;
beforeAll(async () => {
  w = await createWorld({ rules: { profiles }, start: false, env: { SPOTTER_TASK_TRIES: "2" } });
  shop = makeRepository(join(w.root, "shop"), policy({ review: false, approval: false }));
  w.env.SPOTTER_FEEDBACK_PROJECT = shop.path;
  await w.start();
});
afterAll(() => w.close());

const use = (name, input) => w.request("tools.call", { name, input });
const byShell = (line, more = {}) => ({
  title: word(),
  goal: `RUN ${line}`,
  profile: "sh",
  ...more,
});
const reaches = (title, state) =>
  w.until(`${title} to be ${state}`, async () =>
    (await w.request("tasks.list")).find((it) => it.title === title && it.state === state),
  );
const toGuest = (text) =>
  w.until(text, () => w.shown().find((it) => it.chat === STRANGER && it.text.includes(text)));

let hasGuest = false;
async function admitGuest() {
  if (hasGuest) return;
  await w.command("hello", "private", { user: STRANGER });
  (await w.button("As a guest", String(STRANGER)))();
  await w.until("the welcome", () => w.shown().filter(({ chat }) => chat === STRANGER).length > 1);
  hasGuest = true;
}

test("a delegated result comes back to the conversation's agent, across a kill", async () => {
  const [asked, found, told] = [word(), word(), word()];
  const goal = `Look it up. ${script(gate("slow"), say(found))}`;
  await w.turn(asked, [call("mcp__spotter__delegate", { goal, title: "Research" })]);
  await w.until("the background agent", () => w.model.reached("slow"));
  await w.command("/tasks", "Research: working");
  await w.kill();
  w.model.when(found, say(told));
  w.model.open("slow");
  await w.start();
  await w.answered(told);
  const pushed = w.model.requests.filter(({ text }) => text.includes(found));
  expect(pushed).toHaveLength(1);
  expect(pushed[0].history).toContain(asked);
  expect(w.shown().filter(({ text }) => text.includes(found))).toEqual([]);
});

test("independent tasks run side by side in worktrees, and a later one has their work", async () => {
  const meet = (me, other) =>
    `touch ${w.root}/${me}; until [ -e ${w.root}/${other} ]; do sleep 0.05; done; ls > ${me}.txt`;
  const last = byShell("cat a.txt b.txt > all.txt; echo joined", {
    verify: "test -s all.txt",
    artifact: "all.txt",
    after: ["a", "b"],
  });
  const tasks = [
    byShell(meet("a", "b"), { key: "a", verify: "test -e a.txt && test ! -e b.txt" }),
    byShell(meet("b", "a"), { key: "b", verify: "test -e b.txt && test ! -e a.txt" }),
    last,
  ];
  await use("plan", { tasks, project: shop.path });
  const { branch } = await reaches(last.title, "done");
  expect(shop.files(branch)).toEqual(expect.arrayContaining(["a.txt", "b.txt", "all.txt"]));
  expect(shop.files()).not.toContain("a.txt");
  expect(shop.git("status", "--porcelain")).toBe("");
  expect((await w.sees("joined")).text).toContain(branch);
  await expect.poll(() => shop.git("worktree", "list").split("\n")).toHaveLength(1);
});

test("a worktree that lost its link is saved to its own branch, not to a repository above", async () => {
  const above = makeRepository(join(w.home, "worktrees"));
  onTestFinished(() => fs.rmSync(join(above.path, ".git"), { recursive: true }));
  const task = byShell("rm .git; echo x > kept.txt", { verify: "true" });
  await use("delegate", { ...task, project: shop.path });
  expect(shop.files((await reaches(task.title, "done")).branch)).toContain("kept.txt");
  expect(above.git("rev-list", "--all", "--count")).toBe("1");
});

test("saying done is not enough: it tries again, then asks, and takes advice", async () => {
  const before = (await w.request("inbox.list")).items.map(({ command }) => command);
  const task = byShell("echo all done", { verify: "test -e proof || { echo no proof; exit 3; }" });
  await use("delegate", { ...task, project: shop.path });
  const { message } = await w.button("Try again", task.title);
  expect(message.text).toMatch(/tries: 2.*no proof/s);
  const { items } = await w.request("inbox.list");
  expect(items.filter(({ command }) => !before.includes(command))).toMatchObject([
    { kind: "question" },
  ]);
  w.chat.say(OWNER, "RUN touch proof", { replyTo: message });
  expect(await reaches(task.title, "done")).toMatchObject({ tries: 3 });
});

test("Retry on a stuck task's run is its Try again", async () => {
  const ready = join(w.root, "ready");
  const task = byShell("echo all done", { verify: `test -e ${ready}` });
  await use("delegate", task);
  await w.button("Try again", task.title);
  const failed = (await w.request("runs.list")).filter(({ state }) => state === "failed");
  fs.writeFileSync(ready, "");
  await w.command(`/retry ${Math.max(...failed.map(({ id }) => id))}`, "Going on");
  expect(await reaches(task.title, "done")).toMatchObject({ tries: 3 });
});

test("a failed task's run that is retried by hand tells its own result", async () => {
  const mended = join(w.root, "mended");
  const task = byShell(`cat ${mended}`);
  await use("delegate", task);
  const { run } = await reaches(task.title, "failed");
  fs.writeFileSync(mended, "second time lucky");
  w.chat.say(OWNER, `/retry ${run}`);
  await w.sees("second time lucky");
});

test("a missing artifact fails a try, and dropping a task ends those that need it", async () => {
  const first = byShell("echo half > half.txt", { key: "k", verify: "true", artifact: "out.pdf" });
  const second = byShell("true", { verify: "true", after: ["k"] });
  await use("plan", { tasks: [first, second], project: shop.path });
  const drop = await w.button("Drop", "out.pdf does not exist");
  drop();
  await reaches(second.title, "blocked");
  expect(shop.files((await reaches(first.title, "dropped")).branch)).toContain("half.txt");
});

test("a task whose agent was cut short is not run again unasked, and can be dropped", async () => {
  const count = join(w.root, "count");
  const task = byShell(`echo x >> ${count}; sleep 600`);
  await use("delegate", task);
  await w.until("the start", () => fs.existsSync(count));
  await w.kill();
  await w.start();
  (await w.button("Drop", task.title))();
  await reaches(task.title, "dropped");
  expect(fs.readFileSync(count, "utf8")).toBe("x\n");
});

test("/tasks drop stops the work, and a member sees only their own tasks", async () => {
  const task = byShell("sleep 600");
  await use("delegate", task);
  const { id } = await reaches(task.title, "work");
  await w.command(`/tasks drop ${id}`, "There is no task", { user: MEMBER });
  await w.command("/tasks", "empty", { user: MEMBER });
  await w.command(`/tasks ${id}`, "Goal: RUN sleep 600");
  await w.command(`/tasks drop ${id}`, "dropped");
  await reaches(task.title, "dropped");
});

test("a bad plan adds nothing, and says what is wrong", async () => {
  const before = await w.request("tasks.list");
  const good = byShell("true", { key: "k", verify: "true" });
  const plan = (more) => use("plan", { tasks: [good, { ...good, key: "j", ...more }] });
  await expect(plan({ after: ["j"] })).rejects.toThrow('"j" in after');
  await expect(plan({ key: "k" })).rejects.toThrow("Two tasks");
  await expect(plan({ artifact: "../x" })).rejects.toThrow("inside the project");
  await expect(use("delegate", { goal: "x", deliver: true })).rejects.toThrow("Give verify");
  await expect(use("delegate", { goal: "x", project: "nowhere" })).rejects.toThrow("no project");
  expect(await w.request("tasks.list")).toEqual(before);
});

test("a verify line from a run that could not have run it waits for an owner", async () => {
  const [title, mark] = [word(), join(w.root, "verified")];
  const tasks = [{ title, goal: "Do it.", verify: `touch ${mark}` }];
  await w.turn("plan", [call("mcp__spotter__plan", { tasks })], { user: MEMBER });
  const deny = await w.button("Deny", `touch ${mark}`);
  expect(deny.message.chat).toBe(OWNER);
  const own = deny(MEMBER);
  await w.until("the refusal", () => own.toast?.includes("not yours"));
  deny();
  expect(await reaches(title, "denied")).toMatchObject({ tries: 0 });
  expect(fs.existsSync(mark)).toBe(false);
});

test("a guest's words reach the agent as a file, and its reply reaches the owner first", async () => {
  await admitGuest();
  const [said, reply] = [word(), word()];
  const file = ({ history }) => /\S+feedback-\d+\.txt/.exec(history)[0];
  w.model.when("A guest has left", (it) => call("Read", { file_path: file(it) }), say(reply));
  await w.command(`How do I pay? ${said}`, "Thank you", { user: STRANGER });
  const send = await w.button("Send the reply", reply);
  const [first, second] = w.model.requests
    .filter(({ text }) => text.includes("A guest has left"))
    .slice(-2);
  expect(first.system + first.history).not.toContain(said);
  expect(second.toolResults[0].text).toContain(said);
  expect(
    w
      .shown()
      .filter((it) => it.text.includes(reply))
      .map((it) => it.chat),
  ).toEqual([OWNER]);
  send();
  await toGuest(reply);
  const { requests } = await w.turn("board?", [call("mcp__spotter__task", { action: "list" })]);
  expect(requests[1].toolResults[0].text).toContain("The person can see it");
  expect(requests[1].toolResults[0].text).not.toContain("Feedback from");
});

test("a guest's fix is merged only with the owner's approval, and the guest hears of it", async () => {
  await admitGuest();
  const file = ({ text }) =>
    join(w.home, "worktrees", `task-${/task (\d+)/.exec(text)[1]}`, "fix.txt");
  w.model.when("A guest has left", (it) =>
    call("Write", { file_path: file(it), content: "fixed\n" }),
  );
  w.chat.say(STRANGER, "The page has a typo.");
  (await w.button("Allow", "fix.txt"))();
  const merge = await w.button("Merge", "may not merge on its own");
  expect(merge.message.chat).toBe(OWNER);
  expect(shop.files()).not.toContain("fix.txt");
  merge();
  await toGuest("led to a change");
  expect(shop.files()).toContain("fix.txt");
  expect((await w.cli(["tasks"])).stdout).toMatch(/done +spotter\/task-\S+ +Feedback from/);
  expect((await w.cli(["replay"])).code).toBe(0);
});
