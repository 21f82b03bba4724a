import { afterAll, beforeAll, expect, test } from "vitest";
import {
  bash,
  call,
  createWorld,
  MEMBER,
  OWNER,
  STRANGER,
  say,
  sayResult,
  script,
  word,
} from "../support/world.ts";

let w;
beforeAll(async () => {
  w = await createWorld({ env: { SPOTTER_PERMISSIONS: undefined } });
});
afterAll(() => w.close());

const outside = (command) => bash(command, { dangerouslyDisableSandbox: true });

/** Has the agent try a command that needs approval. */
async function attempt({ user = OWNER, more = [], where = {}, run = outside } = {}) {
  const name = word();
  const steps = [run(`node -e 'fs.appendFileSync("${name}", "x")'`), ...more, say(`after ${name}`)];
  w.chat.say(user, script(...steps), where);
  const allow = await w.button("Allow", name);
  return { name, allow, done: () => w.answered(`after ${name}`) };
}

test("/people names once an account that has not written yet", async () => {
  expect((await w.command("/people")).text).toMatch(/^• telegram:102: member$/m);
});

test("by default an edit runs unasked, and a command that leaves the sandbox shows exactly what it will do", async () => {
  await w.turn("edit", [call("Write", { file_path: w.file("a.txt"), content: "a" })]);
  expect(w.read("a.txt")).toBe("a");
  const { name, allow, done } = await attempt();
  expect(allow.message.text).toContain(`node -e 'fs.appendFileSync("${name}", "x")'`);
  expect(allow.message.buttons.map(({ label }) => label)).toEqual([
    "Allow",
    "Allow all this turn",
    "Deny",
  ]);
  const taps = [allow(STRANGER), allow(MEMBER)];
  await w.until("the refusals", () => taps.every(({ toast }) => toast?.includes("not yours")));
  expect(w.read(name)).toBe("");
  allow();
  const second = allow();
  await done();
  expect([w.read(name), second.toast]).toEqual(["x", "This was already settled."]);
  expect((await w.sees("→ Allow")).buttons).toEqual([]);
  expect((await w.command("/why")).text).toMatch(/Allow .*\? → Allow, by /);
});

test.each([
  ["yes", "x"],
  ["同意", "x"],
  ["/approve", "x"],
  ["No.", ""],
  ["/deny", ""],
])("the typed reply %s answers it", async (reply, effect) => {
  const { name, done } = await attempt();
  w.chat.say(OWNER, reply);
  await done();
  expect(w.read(name)).toBe(effect);
});

test("any other message denies it, and reaches the agent as guidance", async () => {
  const { name, allow } = await attempt();
  const { request } = await w.turn("use the other file");
  expect(request.text).toMatch(/use the other file[\s\S]*did not run/);
  const late = allow();
  await w.until("the toast", () => late.toast);
  expect(w.read(name)).toBe("");
});

test("a yes that was meant for something else allows nothing", async () => {
  const old = await attempt();
  old.allow();
  const answer = await old.done();
  const { name } = await attempt();
  await w.command("yes", "already settled", { replyTo: old.allow.message });
  await w.command("/approve", "already settled", { replyTo: old.allow.message });
  await w.command("/approve nothing", "Nothing was allowed");
  w.model.when(/^yes\s+This replies/, say("yes to the old answer"));
  w.chat.say(OWNER, "yes", { replyTo: answer });
  await w.answered("yes to the old answer");
  expect(w.read(name)).toBe("");
});

test("a yes in another topic allows nothing", async () => {
  const [where, other] = [5, 6].map((topic) => ({ group: 7, mention: true, topic }));
  const { name, done } = await attempt({ where });
  w.model.when(/^yep$/, say("yes to what?"));
  w.chat.say(OWNER, "yep", other);
  await w.answered("yes to what?");
  await w.command("/approve", "No approval is waiting", other);
  expect(w.read(name)).toBe("");
  w.chat.say(OWNER, "yep", where);
  await done();
  expect(w.read(name)).toBe("x");
});

test("with a member's approval below one's own, a word that fits both answers neither", async () => {
  const own = await attempt();
  const theirs = await attempt({ user: MEMBER });
  await w.command("yes", "Two questions");
  await w.command("Allow", "Two questions");
  w.chat.say(OWNER, "/approve");
  await own.done();
  w.chat.say(OWNER, "/deny");
  await theirs.done();
  expect([w.read(own.name), w.read(theirs.name)]).toEqual(["x", ""]);
});

test("a number meant for the agent does not admit a stranger who has just knocked", async () => {
  w.chat.say(STRANGER, "hello");
  const ignore = await w.button("Ignore");
  w.model.when(/^3$/, say("the third it is"));
  w.chat.say(OWNER, "3");
  await w.answered("the third it is");
  ignore();
  await w.sees("→ Ignore");
});

test("/queue leaves an approval open, and keeps what came with its message", async () => {
  const { name, allow } = await attempt();
  const later = script(say("the queued one"));
  w.chat.sendFile(OWNER, Buffer.from("1,2"), "sums.csv", `/queue add these up ${later}`);
  await w.sees("Kept for afterwards");
  await w.command("/queue /clear", "by itself");
  allow();
  await w.answered("the queued one");
  expect(w.read(name)).toBe("x");
  expect(w.model.requests.findLast(({ text }) => text.includes(later)).text).toContain("sums.csv");
});

test("a plan is shown whole, and until it is accepted a command is still asked for", async () => {
  await w.turn("plan it", [call("EnterPlanMode")]);
  const { allow, done } = await attempt({ run: bash });
  allow();
  await done();
  const [file] = /\/\S+\/\.claude\/plans\/[\w-]+\.md/.exec(w.model.requests.at(-1).history);
  const write = (file_path, content) => call("Write", { file_path, content });
  const steps = [write(file, "1. Back up\n2. Ship"), call("ExitPlanMode")];
  w.chat.say(OWNER, script(steps, write(w.file("shipped"), "v2"), say("as planned")));
  const { message } = await w.button("Allow", "Go ahead with this plan?");
  expect(message.text).toMatch(/1\. Back up\s+2\. Ship/);
  expect(w.read("shipped")).toBe("");
  w.chat.say(OWNER, "go ahead");
  await w.answered("as planned");
  expect(w.read("shipped")).toBe("v2");
});

test("one choice allows the rest of the turn, and no more", async () => {
  const { name, done } = await attempt({
    more: [outside(`node -e 'fs.writeFileSync("second", "y")'`)],
  });
  (await w.button("this turn", name))();
  await done();
  expect(w.read("second")).toBe("y");
  const next = await attempt();
  (await w.button("Deny", next.name))();
  await next.done();
});

test("Always holds until it is revoked", async () => {
  w.write("tick.js", "require('fs').appendFileSync('ticks', 'x')");
  const tick = outside("node tick.js");
  w.chat.say(OWNER, script(tick, say("ticked once")));
  const always = await w.button("Always", "tick.js");
  expect(always.message.text).toMatch(/“Always” allows .*node/);
  always();
  await w.answered("ticked once");
  await w.turn("again", [tick]);
  expect(w.read("ticks")).toBe("xx");
  await w.command("/permissions", "Always allowed");
  (await w.button("Revoke"))();
  await w.sees("Revoked");
  w.chat.say(OWNER, script(tick, say("asked again")));
  (await w.button("Deny", "tick.js"))();
  await w.answered("asked again");
  expect(w.read("ticks")).toBe("xx");
});

test("an edit of a Makefile is asked for, since it is later executed", async () => {
  w.chat.say(
    OWNER,
    script(
      call("Write", { file_path: w.file("app/Makefile"), content: "all:" }),
      say("left alone"),
    ),
  );
  (await w.button("Deny", "later executed"))();
  await w.answered("left alone");
  expect(w.read("app/Makefile")).toBe("");
});

test("a member's tool is the owner's to allow, and the owner's commands are not the member's", async () => {
  const { name, allow, done } = await attempt({ user: MEMBER });
  expect(allow.message.chat).toBe(OWNER);
  await w.command("/approve", "No approval is waiting", { user: MEMBER });
  await w.command("/mode full", "Only an owner", { user: MEMBER });
  await w.command("/why 1", "no such run", { user: MEMBER });
  allow();
  expect((await done()).chat).toBe(MEMBER);
  expect(w.read(name)).toBe("x");
});

test("the agent's own question arrives as buttons, and a long option reaches it whole", async () => {
  const long = "先在预发布环境验证数据库迁移没有问题之后再部署到正式的生产环境";
  const options = [long, "Wait"].map((label) => ({ label, description: "" }));
  const ask = call("AskUserQuestion", {
    questions: [{ question: "Deploy how?", header: "Deploy", options, multiSelect: false }],
  });
  w.chat.say(OWNER, script(ask, sayResult()));
  (await w.button(long))();
  await w.answered(long);
  w.chat.say(OWNER, script(ask, sayResult()));
  await w.button("Wait");
  w.chat.say(OWNER, "/srv/staging first");
  await w.answered("/srv/staging first");
});

test("a question in an answer suspends the run, and an option's words resume it, also later", async () => {
  const ask = {
    ask: [
      {
        title: "Deploy?",
        text: "Two tests are skipped.",
        options: ["Ship", "Hold"],
        key: "deploy-41",
      },
    ],
  };
  w.model.when("The person answered: Ship", say("shipped"));
  w.chat.say(OWNER, script(say(`Built.\n\n\`\`\`spotter\n${JSON.stringify(ask)}\n\`\`\``)));
  await w.button("Ship", "Two tests are skipped");
  expect((await w.answered("Built.")).text).not.toContain("deploy-41");
  await w.command("/mode", "The mode is");
  w.chat.say(OWNER, "ship");
  await w.answered("shipped");
});

test("/mode full asks no more", async () => {
  await w.command("/mode full", "everything runs unasked");
  await w.turn("go", [bash(`node -e 'fs.writeFileSync("free", "z")'`)]);
  expect(w.read("free")).toBe("z");
});
