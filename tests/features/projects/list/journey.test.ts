import fs from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, beforeEach, expect, onTestFinished, test } from "vitest";
import {
  bash,
  call,
  createWorld,
  isAlive,
  MEMBER,
  OWNER,
  say,
  script,
  word,
} from "../../../support/world.ts";

// So long that the note about /undo, which quotes its start, does not name the script again.
const ORDER = "write a note, and take all the time that you need to get it right";
let w;
let shop;
const inShop = (name) => join(shop, name);
beforeAll(async () => {
  w = await createWorld();
  shop = join(w.root, "my shop");
  fs.mkdirSync(shop);
});
beforeEach(() => w.request("projects.add", { name: "shop", directory: shop }));
const enter = (name) => w.command(`/project ${name}`, "Now in");
afterAll(async () => {
  await w.close();
  expect(w.chat.violations).toEqual([]);
});

test("a project is added once, and a bad one is refused with the fix", async () => {
  await w.request("projects.remove", { name: "shop" });
  await w.command("/project add ~/nowhere", "is no directory");
  await w.command("/project add self ~/my shop", "cannot name a project");
  await w.command("/project add shop ~/my shop", "Now in shop");
  await w.command("/project add Shop ~", "is already");
  await w.request("projects.add", { name: "shop", directory: shop });
  expect((await w.request("projects.list")).map(({ name }) => name)).toEqual(["shop", "self"]);
  await w.command("/project shop", /owner/i, { user: MEMBER });
});

test("two projects work at once, and a reply goes to the one that it answers", async () => {
  await enter("shop");
  const answer = word();
  const waits = bash("touch begun; until [ -f go ]; do sleep 0.1; done");
  w.chat.say(OWNER, `my code is heron ${script(waits, say(answer))}`);
  await w.until("the tool", () => fs.existsSync(inShop("begun")));
  await w.sees(/⚙️.*📁 shop/s);
  await w.command("/project workspace", "goes on");
  const other = await w.turn();
  expect(other.request.history).not.toContain("heron");
  expect(other.message.text).not.toContain("📁");
  await w.command("/status", /heron.*shop, /);
  fs.writeFileSync(inShop("go"), "");
  const message = await w.answered(answer);
  expect(message.text).toContain("📁 shop");
  const reply = await w.turn("more", [bash("touch replied")], { replyTo: message });
  expect(reply.request.history).toContain("heron");
  expect(fs.existsSync(inShop("replied"))).toBe(true);
});

test("/diff sends the patch, its button undoes the turn, and the agent is told", async () => {
  await enter("shop");
  await w.turn(ORDER, [bash("echo 1 > note.txt")]);
  await w.command("/diff", "+++ b/note.txt");
  await (await w.button("Undo"))();
  await w.sees("Undid");
  expect(fs.existsSync(inShop("note.txt"))).toBe(false);
  expect((await w.turn()).request.text).toMatch(/used \/undo.*note\.txt/s);
});

test("a question names its project", async () => {
  await enter("shop");
  await w.turn("ask", [call("mcp__spotter__ask", { title: "Ship it?", options: ["Yes"] })]);
  await w.sees(/Ship it\?.*📁 shop/s);
});

test("a task names a project", async () => {
  await enter("workspace");
  const goal = script(bash("touch delegated"), say("Done."));
  const done = w.turn("later", [call("mcp__spotter__delegate", { goal, project: "Shop" })]);
  await w.until("the task's file", () => fs.existsSync(inShop("delegated")));
  await done;
  await w.idle();
});

test("a rule names a project", async () => {
  w.setRules({ rules: [{ name: "where", on: { event: "ask" }, command: "pwd", project: "shop" }] });
  await w.until("the rule", async () =>
    JSON.stringify(await w.request("rules.list")).includes("where"),
  );
  const sent = w.watch();
  await w.cli(["emit", "ask"]);
  await w.until("its directory", () => sent().some(({ text }) => text.includes(shop)));
});

test("the skill's own Makefile gives a service that buttons start and stop, with no model", async () => {
  const skill = fs.readFileSync("skills/services/SKILL.md", "utf8");
  const more =
    "bad-restart:\n\t@echo no disk; false\nbad-status bad-stop:\n\t@true\nbad-logs:\n\t@echo last; sleep 60\n";
  fs.writeFileSync(inShop("Makefile"), /```make\n(.*?)```/s.exec(skill)[1] + more);
  fs.writeFileSync(inShop("serve"), "#!/bin/sh\necho serving\nexec sleep 60\n", { mode: 0o755 });
  const asked = w.model.requests.length;
  await w.command("/services", "shop/web down");
  await (await w.button("Start"))();
  await w.sees(/web-start is done.*web up/s);
  const pid = Number(fs.readFileSync(inShop("web.pid"), "utf8"));
  await w.command("/services logs web", "serving");
  await w.command("/today", "shop/web: up");
  expect((await w.cli(["services"])).stdout).toMatch(/shop +web +up/);
  await w.command("/services web stop", /web-stop is done.*web down/s);
  expect(isAlive(pid)).toBe(false);
  await w.command("/services restart bad", /failed.*no disk/s);
  // Each waits out a time limit.
  await Promise.all([
    w.command("/services 停止 bad", /⚠️ bad-stop ran, but the service is still up/),
    w.command("/services logs bad", "last"),
  ]);
  await w.command("/services stop web;id", "no service");
  expect(JSON.stringify(await w.request("runs.list"))).toContain("restart shop/bad");
  expect(w.model.requests.length).toBe(asked);
});

test("a topic is bound for everyone in it, until its project is removed", async () => {
  await enter("shop");
  const topic = { group: -500, topic: 7, mention: true };
  await w.command("/project shop", "This topic", topic);
  const { message } = await w.turn("hi", [], { ...topic, user: MEMBER });
  expect(message.text).toContain("📁 shop");
  expect((await w.cli(["projects", "remove", "shop"])).code).toBe(0);
  await w.command("/status", "was removed");
  await w.command("/project");
  await w.sees("workspace ✓");
  expect((await w.cli(["projects", "add", "my shop"])).stdout).toContain("Added my-shop");
  onTestFinished(() => w.request("projects.remove", { name: "my-shop" }));
  expect((await w.cli(["projects"])).stdout).toContain(shop);
});
