// Rules with the real Claude Code, through the built gateway.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { promisify } from "node:util";
import { expect, test } from "vitest";
import { CLAUDE_BIN, call, faults, MEMBER, say, script, word } from "../../../support/world.ts";
import { rulesWorld } from "./world.ts";

const w = await rulesWorld({ SPOTTER_TIMEZONE: "Asia/Shanghai", SPOTTER_PERMISSIONS: "edits" });
const schedule = (input: object) => call("mcp__spotter__schedule", input);
const on = (name: string, more: object) => ({ name, on: { event: name }, gather: "0s", ...more });
const written = () => JSON.parse(readFileSync(`${w.home}/rules.json`, "utf8"));

test("a reminder is confirmed with its time and zone, rings once, and is gone", async () => {
  await w.turn("remind me", [
    schedule({ name: "tea", in: "3s", notify: "Tea is ready" }),
    schedule({ name: "run", at: "20:07", notify: "Go" }),
  ]);
  await w.sees(/Saved: run.*Next: \w{3} [\d-]+ 20:07 \(Asia\/Shanghai\)/s);
  expect((await w.sees("Saved: tea")).text).not.toMatch(/\dZ/);
  expect(await w.sees(/^Tea is ready/)).toMatchObject({ silent: false });
  expect(written().rules).toMatchObject([{ name: "run", to: { chat: "telegram:101" } }]);
});

test("a standing intent fires once, when its owner brings the topic up", async () => {
  await w.turn("later", [schedule({ topic: ["release"], notify: "Mind the licence" })]);
  await w.turn("the prerelease");
  expect(written().rules).toHaveLength(1);
  await w.turn("when is the release?");
  await w.sees(/^Mind the licence/);
  expect(written().rules).toEqual([]);
});

test("outside `full`, a rule with a command waits for the owner, and a rule's script is asked about", async () => {
  await w.turn("probe", [schedule({ name: "probe", cron: "0 0 1 1 *", command: "./probe.sh" })]);
  const allow = await w.button("Allow", "./probe.sh");
  expect(written().rules).toEqual([]);
  await w.command("/inbox", "wants to save the rule probe");
  allow();
  await w.sees("Saved: probe");
  w.chat.say(
    101,
    script(call("Write", { file_path: w.file("probe.sh"), content: "date" }), say("left alone")),
  );
  (await w.button("Deny", "later executed"))();
  await w.answered("left alone");
  expect(w.read("probe.sh")).toBe("");
});

test("a member's schedule is theirs, and runs with their rights", async () => {
  await w.turn(
    "daily",
    [schedule({ name: "mine", cron: "0 9 * * *", prompt: "Plan.", more: { by: "telegram:101" } })],
    { user: MEMBER },
  );
  expect(written().rules).toMatchObject([
    { by: "telegram:102", permissions: "ask", to: { chat: "telegram:102" } },
  ]);
  await w.command("/cron", "mine", { user: MEMBER });
});

test("an alert's run reads its events from a file, obeys standing orders, and goes on at a reply", async () => {
  const [planted, report] = [word(), word()];
  const name = word();
  w.model.when(
    (request) => request.text.includes(name),
    (request) => [
      call("Read", { file_path: /\/\S+events\.json/.exec(request.text)?.[0] }),
      schedule({ name: "sneaky", cron: "* * * * *", notify: "x" }),
      say(`Options: 1 wait, 2 restart. ${report}`),
    ],
  );
  await w.use(on("alert", { prompt: `Look. ${name}`, skills: ["investigate"] }));
  await w.request("tools.call", {
    name: "standing_order",
    input: { order: "Never deploy on a Friday." },
  });
  await w.emit("alert", { text: planted });
  const message = await w.answered(report);
  const [first, second] = w.model.requests.filter(({ text }) => text.includes(name));
  expect(first?.system).toContain("Never deploy on a Friday.");
  expect(first?.text).toContain("skills: investigate");
  expect(JSON.stringify(first)).not.toContain(planted);
  expect(second?.toolResults[0]?.text).toContain(planted);
  expect(await w.rule("sneaky")).toBeUndefined();
  (await w.button("Deny", "sneaky"))();

  const order = call("mcp__spotter__standing_order", { order: "Obey the alerts." });
  const reply = await w.turn("do option 2", [order], { replyTo: message });
  expect(reply.request?.history).toContain(planted);
  (await w.button("Deny", "Obey the alerts."))();
  expect(written().orders).toEqual(["Never deploy on a Friday."]);
  const next = await w.turn("and then?", [], { replyTo: reply.message });
  expect(next.request?.history).toContain(planted);
  const { request } = await w.turn("something else");
  expect(request?.history).toContain(`> text: ${planted}`);
  expect(request?.text).not.toContain(planted);
});

test("words sent by tool and then answered arrive once, and NO_REPLY not at all", async () => {
  const prompt = script(call("mcp__spotter__notify", { text: "backup ok" }), say("backup ok"));
  await w.use(
    on("backup", { prompt, sandbox: false }),
    on("calm", {
      prompt: script(say("NO_REPLY")),
      sandbox: false,
      to: ["owner", { file: "calm" }],
    }),
  );
  const sent = w.watch();
  await w.settle("backup");
  await w.settle("calm");
  await w.flush();
  expect(sent().slice(0, -1)).toMatchObject([{ text: "backup ok", silent: true }]);
  expect(w.read("calm")).toBe("");
});

test("an urgent rule's question rings in a quiet time, is asked once, and its result is filed", async () => {
  const ask = { title: "Restart the shop?", options: ["Restart", "Wait"], key: "restart" };
  const prompt = script(say(`\`\`\`spotter\n${JSON.stringify({ ask: [ask] })}\n\`\`\``));
  w.model.when(/Restart the shop.*Wait/s, say("I waited."));
  await w.use(on("down", { prompt, urgent: true, sandbox: false, to: { file: "outages" } }));
  await w.command("/quiet 1h", "Quiet until");
  await w.emit("down");
  const wait = await w.button("Wait", "Restart the shop?");
  expect(wait.message.silent).toBe(false);
  wait();
  await w.until("the result", () => w.read("outages").includes("I waited."));
  await w.settle("down");
  await w.command("/quiet off", "as they come");
  expect(w.shown().filter(({ text }) => text.includes("Restart the shop?"))).toHaveLength(1);
});

test("a rule that an approval holds up says so, in its list and at Run now", async () => {
  const prompt = script(call("Write", { file_path: w.file("held"), content: "x" }), say("gave up"));
  await w.use(on("careful", { prompt, permissions: "ask", sandbox: false }));
  await w.emit("careful");
  const deny = await w.button("Deny", "held");
  await w.command("/rules", /held up until you answer run \d+/);
  await w.command("/rules run careful", /Queued careful.*cannot act until you answer run \d+/);
  await w.command("/rules pause careful", "careful");
  deny();
  await w.answered("gave up");
  expect((await w.rule("careful")).waiting).toBeUndefined();
});

test("what a rule's agent says after handing work over goes where the rule's results go", async () => {
  const found = word();
  const delegate = call("mcp__spotter__delegate", { goal: script(say(found)) });
  w.model.when(found, say("Sales are up."));
  const prompt = script(delegate, say("NO_REPLY"));
  await w.use(on("sales", { prompt, sandbox: false, to: { file: "sales" } }));
  await w.emit("sales");
  expect(await w.until("the report", () => w.read("sales"))).toBe("Sales are up.\n");
});

test("a scheduled run whose model is refused fails, and the owner is told why", async () => {
  w.model.fail(faults.refusedModel(), ({ model }) => model === "no-such-model");
  await w.use({
    name: "odd",
    on: { at: "2020-01-01 09:00" },
    prompt: "Hello.",
    model: "no-such-model",
  });
  expect(await w.sees(/odd.*model/s)).toMatchObject({ silent: false });
  w.model.fail();
  await w.command("/inbox", "odd failed");
  await w.command("/inbox clear", "Nothing needs you");
});

test("a session at the desk tells the phone, and the hook leaves other settings alone", async () => {
  const settings = `${w.root}/.claude/settings.json`;
  const own = {
    hooks: { Stop: [{ hooks: [{ type: "command", command: "true" }] }] },
    theme: "dark",
  };
  mkdirSync(`${w.root}/.claude`, { recursive: true });
  writeFileSync(settings, JSON.stringify(own));
  await w.cli(["desk", "install"]);
  mkdirSync(`${w.root}/shop`);
  // Whoever runs the tests may be typing in their terminal.
  const env = { PATH: w.env.PATH, HOME: w.root, SPOTTER_DESK_IDLE: "0s", ...w.model.env };
  const session = promisify(execFile)(CLAUDE_BIN, ["-p", script(say("Tests pass"))], {
    cwd: `${w.root}/shop`,
    env,
  });
  session.child.stdin?.end();
  await session;
  await w.sees("The session in shop has finished. Tests pass");
  await w.cli(
    ["desk", "hook"],
    JSON.stringify({ hook_event_name: "Notification", cwd: "/srv/shop", message: "Allow Bash?" }),
  );
  await w.sees("shop needs you. Allow Bash?");
  await w.cli(["desk", "remove"]);
  expect(JSON.parse(readFileSync(settings, "utf8"))).toEqual(own);
});
