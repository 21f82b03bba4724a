// One gateway in the default mode: what the model is given, and that there is one of each thing.
import { execFile } from "node:child_process";
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import { projectName } from "../../adapters/agents/claude/transcripts.ts";
import { PROMPT_LIMIT, promptSize } from "../support/prompt-size.ts";
import { bash, CLAUDE_BIN, call, createWorld, OWNER, say, script, word } from "../support/world.ts";

const w = await createWorld({ env: { SPOTTER_PERMISSIONS: undefined } });
afterAll(w.close);
const own = (name, input) => call(`mcp__spotter__${name}`, input);
const rules = () => JSON.parse(readFileSync(join(w.home, "rules.json"), "utf8")).rules;

test("Spotter adds under 10,000 characters to a request, and lists every tool", async () => {
  await w.command("/clear", "new conversation");
  const { added, own: listed, lines } = await promptSize(w);
  expect(added, `${JSON.stringify(listed)}\n${lines.join("")}`).toBeLessThan(PROMPT_LIMIT);
  const all = (await w.request("tools.list")).map(({ name }) => `mcp__spotter__${name}`);
  expect(listed.map(({ name }) => name).sort()).toEqual(all.sort());
});

test("a rare tool tells its fields when asked or misused, and works without that", async () => {
  const { requests } = await w.turn("tasks", [
    own("plan", { help: true }),
    own("plan", { goals: [] }),
    own("task", { action: "list", id: "1" }),
  ]);
  expect(requests.flatMap(({ toolResults }) => toolResults)).toMatchObject([
    { failed: false, text: expect.stringContaining('"verify"') },
    { failed: true, text: expect.stringMatching(/^Bad input for plan.*"verify"/s) },
    { failed: false },
  ]);
});

test("Claude's own scheduler is refused, with a pointer to Spotter's", async () => {
  const job = { cron: "7 9 * * *", prompt: "stretch", recurring: false };
  const { requests } = await w.turn("remind me", [call("CronCreate", job)]);
  expect(requests.at(-1).toolResults).toMatchObject([
    { failed: true, text: expect.stringContaining("mcp__spotter__schedule") },
  ]);
  expect(requests[0].tools).not.toContain("ScheduleWakeup");
});

test("setting a reminder is one message, and when it rings it can be snoozed or done", async () => {
  const sent = w.watch();
  const { message } = await w.turn("remind me", [own("schedule", { in: "2s", notify: "Stretch" })]);
  expect(sent().filter(({ text }) => text.includes("Saved:"))).toEqual([message]);
  (await w.button("Snooze", /^Stretch/))();
  await w.sees("I will remind you again");
  const snoozed = rules().find(({ name }) => name.startsWith("snooze-"));
  expect(snoozed).toMatchObject({ notify: "Stretch", once: true });
  expect(Date.parse(snoozed.on.at) - Date.now()).toBeGreaterThan(8 * 60_000);
  (await w.button("Done", /^Stretch/))();
  await w.sees("✓ Done");
  expect(rules()).not.toContainEqual(snoozed);

  const later = w.watch();
  w.chat.say(OWNER, `/rules snooze ${snoozed.name.slice("snooze-".length)} 1s`);
  const again = await w.until("its ring", () => later().find(({ text }) => /^Stretch/.test(text)));
  w.chat.tap(OWNER, again, again.buttons.at(-1).label);
  await w.until("a second snooze", () => rules().some(({ name }) => name !== snoozed.name));
  expect(rules()).toMatchObject([{ notify: "Stretch", once: true }]);
});

test("the agent cannot make a project of the home folder, or of one with settings", async () => {
  mkdirSync(join(w.root, ".aws"));
  symlinkSync(w.root, w.file("app"));
  const refused = ["/", "~", "~/.aws", "app", w.home, join(w.home, "state/logs")];
  const { requests } = await w.turn(
    "move",
    refused.map((use) => own("project", { use })),
  );
  expect(requests.flatMap(({ toolResults }) => toolResults)).toEqual(
    refused.map(() => ({
      failed: true,
      text: expect.stringContaining("cannot make it a project"),
    })),
  );
});

test("an order that moves twice takes along its words, and the report that it answers", async () => {
  const [api, fact, end] = [join(w.root, "code/api"), word(), word()];
  for (const folder of [api, join(w.root, "code/list")]) mkdirSync(folder, { recursive: true });
  symlinkSync(api, join(w.root, "link"));
  await w.request("tools.call", { name: "notify", input: { text: `2. Rename it to ${fact}` } });
  await w.sees(fact);
  await w.turn("what is that about?");
  w.model.when("to the project api", own("project", { use: "../list" }), say("The API is done."));
  w.model.when("to the project list-2", say(end));
  w.chat.say(OWNER, `take option 2 ${script(own("project", { use: "~/link" }), say("Going."))}`);
  (await w.button("Allow", `Add ${api} as a project?`))();
  (await w.button("Allow", "code/list as a project?"))();
  await w.answered(end);
  const { history } = w.model.requests.at(-1);
  expect(history).toMatch(/Person: what is that.*finished:\n\n> take option 2.*> The API is done/s);
  expect(history).toContain(`> 2. Rename it to ${fact}`);
  await w.command("/project workspace");
});

test("a session at the desk goes on by a reply, and by /sessions from another project", async () => {
  const [shop, task] = [join(w.root, "shop"), word()];
  mkdirSync(shop);
  const env = { PATH: process.env.PATH, HOME: w.root, ...w.model.env };
  const session = crypto.randomUUID();
  await new Promise((done) =>
    execFile(
      CLAUDE_BIN,
      ["-p", task, "--session-id", session],
      { cwd: shop, env },
      done,
    ).stdin.end(),
  );
  const payload = { project: "shop", directory: shop, session, message: "Cart mended." };
  await w.request("events.emit", { type: "desk.finished", payload });
  const first = await w.turn("add tests", [], { replyTo: await w.sees("Cart mended") });
  expect(first.request.history).toContain(task);
  const second = await w.turn("where?", [bash("pwd")], { replyTo: first.message });
  expect(second.requests.at(-1).toolResults[0].text.trim()).toBe(shop);

  const listed = await w.command("/sessions", "newest first");
  expect(listed.text).toMatch(new RegExp(`${session.slice(0, 8)}.*shop`));
  await w.command(`/resume ${session.slice(0, 8)}`, "goes on here");
  const third = await w.turn("and now?", [bash("pwd")]);
  expect(third.request.history).toContain(task);
  expect(third.requests.at(-1).toolResults[0].text.trim()).toBe(shop);
  await w.command("/project workspace");
});

test("what Claude Code has noted by itself is known, found and forgotten as any memory", async () => {
  const folder = join(w.root, ".claude/projects", projectName(w.file("")), "memory");
  const [index, fact] = [join(folder, "MEMORY.md"), word()];
  mkdirSync(folder, { recursive: true });
  writeFileSync(index, `- Always pnpm, ${fact}.\n- Tabs are wide.\n`);
  await w.command(`/memory ${fact}`, "Always pnpm");
  await w.command("/clear", "new conversation");
  const { system } = (await w.turn()).request;
  expect(system).toContain(`Always pnpm, ${fact}`);
  expect(system).not.toContain("file-based memory");
  await w.command(`/forget --all ${fact}`, "git");
  expect(readFileSync(index, "utf8")).toBe("- Tabs are wide.\n");
});
