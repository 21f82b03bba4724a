// Rules that need no agent, through the built gateway.
import { createHmac } from "node:crypto";
import { once } from "node:events";
import { appendFileSync, existsSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout } from "node:timers/promises";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../../../adapters/host/sqlite/index.ts";
import { MEMBER } from "../../../support/world.ts";
import { rulesWorld } from "./world.ts";

const w = await rulesWorld({ HOOK_KEY: "a-long-shared-secret", SPOTTER_HEARTBEAT: "1h" });
const on = (name: string, more: object) => ({ name, on: { event: name }, gather: "0s", ...more });
const holding = (words: string) => w.shown().filter((it) => it.text.includes(words));

test("a command's output arrives without ringing, and no output is no message and no call", async () => {
  await w.use(on("loud", { command: "echo 3 orders" }), on("mute", { command: "true" }));
  const sent = w.watch();
  await w.settle("mute");
  await w.settle("loud");
  await w.sees("3 orders");
  expect(sent()).toMatchObject([{ text: "3 orders", silent: true }]);
  expect(w.model.requests).toEqual([]);
});

test("outside text stays text, in a message and for a command", async () => {
  await w.use(
    on("note", { notify: "From {{who.name}}" }),
    on("copy", { command: 'cp "$SPOTTER_EVENTS" got.json' }),
  );
  await w.settle("note", { who: { name: "**x** [a](b) {{who}}" } });
  await w.sees("From **x** [a](b) {{who}}");
  await w.settle("copy", "$(touch planted)");
  expect(JSON.parse(w.read("got.json"))).toMatchObject([
    { type: "copy", payload: "$(touch planted)" },
  ]);
});

test("events that come during a run become one more, which sees them all", async () => {
  const command = `grep -c '"type"' "$SPOTTER_EVENTS" >> counts; until [ -e go ]; do sleep 0.1; done`;
  await w.use(on("storm", { command }));
  await w.emit("storm");
  await w.until("the first run", () => w.read("counts"));
  for (let round = 0; round < 5; round++) {
    await Promise.all(Array.from({ length: 90 }, (_, n) => w.emit("storm", "x".repeat(n * 10))));
  }
  w.write("go", "");
  await w.idle();
  expect(w.read("counts")).toBe("1\n450\n");
});

test("a bad edit is told once, and the rules before it go on, also after a restart", async () => {
  await w.use(on("kept", { notify: "still here {{text}}" }));
  writeFileSync(`${w.home}/rules.json`, '{ "rules": [\n{ "name": "kept" "on": {} } ] }');
  await w.sees("line 2: a comma is missing");
  await w.stop();
  expect(await w.cli(["emit", "kept", "--key", "1"], "while down")).toMatchObject({ code: 0 });
  await w.start();
  await w.sees("still here while down");
  expect((await w.cli(["emit", "kept", "--key", "1"])).stderr).toContain("seen before");
  expect(holding("a comma is missing")).toHaveLength(1);
  await w.command("/inbox", "a comma is missing");
  w.setRules({ rules: [] });
  await w.sees("valid again");
});

test("a gate wakes its rule for a failure or a change, and not for the same again", async () => {
  const gate = "cat page && ! grep -q down page";
  const rule = (name: string, wake?: string) => ({
    ...on("probe", { gate, wake, command: `echo $(cat page) >> ${name}` }),
    name,
  });
  await w.use(rule("either"), rule("failure", "failure"), rule("change", "change"));
  const sent = w.watch();
  for (const page of ["a", "a", "down", "down", "a", "b"]) {
    w.write("page", page);
    await w.settle("probe");
  }
  expect(["either", "failure", "change"].map(w.read)).toEqual(["down\nb\n", "down\n", "b\n"]);
  // Only the rule that watches for change cannot work while its gate fails.
  await w.sees("Failed: change");
  expect(sent()).toHaveLength(1);
});

test("a rule that keeps failing says so, pauses itself, and can be resumed", async () => {
  await w.use(on("broken", { command: "cat mended" }));
  const sent = w.watch();
  for (let count = 0; count < 3; count++) await w.settle("broken");
  expect((await w.settle("broken")).outcome).toBe("broken: it paused itself after failing");
  const resume = await w.button("Resume", "paused itself after 3 failures");
  expect(sent()).toMatchObject([
    { text: expect.stringContaining("No such file"), silent: false },
    { silent: false },
  ]);
  w.write("mended", "all good");
  resume();
  await w.sees("Resumed broken");
  await w.emit("broken");
  await w.sees("all good");
});

test("a command that hangs fails at its limit, and a gate that hangs wakes its rule", async () => {
  await w.use(
    on("stuck", { command: "trap 'exit 0' TERM; sleep 600 & wait", timeout: "300ms" }),
    on("dead", { gate: "sleep 600", timeout: "300ms", notify: "Probe: {{output}}" }),
  );
  await Promise.all([w.emit("stuck"), w.emit("dead")]);
  await w.sees(/Failed: stuck.*time limit/s);
  await w.sees(/Probe: .*time limit/s);
});

test("a command whose setting is missing is not run without it", async () => {
  await w.use(on("tidy", { command: 'touch "ran$FOLDER"', env: { FOLDER: "$NO_SUCH_FOLDER" } }));
  await w.settle("tidy");
  await w.sees(/Failed: tidy.*NO_SUCH_FOLDER is not set/s);
  expect(existsSync(w.file("ran"))).toBe(false);
});

test("a rule that acts once still has its env when its result is delivered", async () => {
  const to = { command: 'cat > "$TARGET"' };
  await w.use(on("last", { command: "echo bye", once: true, env: { TARGET: "farewell" }, to }));
  await w.emit("last");
  await w.until("the rule to go", async () => !(await w.rule("last")));
  await w.idle();
  expect(w.read("farewell")).toBe("bye\n");
});

test("a result reaches the chat of origin wherever the list names it, and no chat twice", async () => {
  const member = { chat: `telegram:${MEMBER}` };
  await w.use(
    on("ask", { command: "spotter emit tell", to: member }),
    on("tell", { notify: "for both", to: ["owner", "origin", member, "owner"] }),
  );
  await w.settle("ask");
  await w.until("both chats", () => holding("for both").length >= 2);
  await w.command("/cron", "", { user: MEMBER });
  await w.flush();
  expect(
    holding("for both")
      .map(({ chat }) => chat)
      .sort(),
  ).toEqual([101, MEMBER]);
});

test("rules that set each other off stop at 8 hops, and the owner is told", async () => {
  await w.use(on("loop", { command: "echo >> hops; spotter emit loop" }));
  await w.emit("loop");
  await w.sees("stopped after 8 hops, at the rule loop");
  expect(w.read("hops")).toHaveLength(9);
});

test("a rule that changes the file it watches comes to an end", async () => {
  await w.use({
    name: "echo",
    on: { file: "watched/" },
    gather: "0s",
    command: "echo >> watched/log",
  });
  await w.until("the watch", () => {
    if (w.read("watched/log")) return true;
    w.write("watched/seed", `${Date.now()}`);
    return setTimeout(500, false);
  });
  await w.sees("stopped after 8 hops, at the rule echo");
});

test("a rule hears of another's failure, but not of its own runs", async () => {
  const alarm = {
    name: "alarm",
    on: { event: "spotter.run.*" },
    gather: "0s",
    notify: "over: {{rule}}",
  };
  await w.use(on("backup", { command: "exit 3" }), alarm);
  await w.settle("backup");
  await w.flush();
  expect(holding("over:").map((it) => it.text)).toEqual(["over: backup"]);
});

test("a result goes to another chat, a file, a command and a URL that was down at first", async () => {
  const calls: { body: string; headers: Record<string, unknown> }[] = [];
  const server = createServer(async (request, response) => {
    calls.push({ body: await text(request), headers: request.headers });
    response.writeHead(calls.length === 1 ? 503 : 204).end();
  }).listen(0, "127.0.0.1");
  onTestFinished(() => void server.close());
  await once(server, "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}/in`;
  const to = [
    { chat: `telegram:${MEMBER}` },
    { file: "out/log.txt" },
    { command: "tr a-z A-Z > piped" },
    { url, secret: "$HOOK_KEY" },
  ];
  await w.use(on("report", { command: "echo 'sales: $(up)'", to }));
  await w.settle("report");
  expect(holding("sales:")).toMatchObject([{ chat: MEMBER }]);
  expect([w.read("out/log.txt"), w.read("piped")]).toEqual(["sales: $(up)\n", "SALES: $(UP)\n"]);
  const [first, second] = calls;
  expect(second).toEqual(first);
  expect(JSON.parse(second?.body ?? "")).toMatchObject({ rule: "report", text: "sales: $(up)" });
  const signature = createHmac("sha256", "a-long-shared-secret")
    .update(second?.body ?? "")
    .digest("hex");
  expect(second?.headers["x-signature-256"]).toBe(`sha256=${signature}`);
});

test("a delivery that fails is told", async () => {
  w.write("plain", "");
  await w.use(on("lost", { command: "echo x", to: { file: "plain/below" } }));
  await w.emit("lost");
  await w.sees(/lost → file.*EEXIST/s);
});

test("a webhook names its missing secret, takes it without a restart, and keeps it from runs", async () => {
  const command = `cat $(grep -o '/.*jpeg' "$SPOTTER_EVENTS"); echo " [$LATER_TOKEN$HOOK_KEY]"`;
  const hook = {
    name: "photo",
    on: { webhook: "in", token: "$LATER_TOKEN", secret: "$HOOK_KEY" },
    command,
  };
  await w.use(hook);
  await w.sees("LATER_TOKEN is not set");
  appendFileSync(`${w.home}/.env`, "LATER_TOKEN=another-long-secret\n");
  await w.command("/rules reload", "photo");
  const post = async (path: string, body: string) =>
    (
      await fetch(`${await w.url()}/hooks/${path}`, {
        method: "POST",
        body,
        headers: { "content-type": "image/jpeg" },
      })
    ).status;
  expect([
    await post("other", ""),
    await post("in", ""),
    await post("in", "x".repeat(26 << 20)),
  ]).toEqual([404, 401, 413]);
  expect(await post("in?token=another-long-secret", "pixels")).toBe(202);
  await w.sees("pixels []");
});

test("/cron lists, pauses, runs and deletes, and a member sees none of the owner's", async () => {
  await w.use(
    {
      name: "new-year",
      on: { cron: "0 0 1 1 *", timezone: "Asia/Tokyo" },
      command: "echo fireworks",
    },
    on("other", { command: "true" }),
  );
  const listed = await w.command("/cron", "new-year");
  expect(listed.text).toMatch(/Next: \w{3} \d{4}-01-01 00:00 \(Asia\/Tokyo\)/);
  expect(listed.text).not.toContain("other");
  await w.command("/rules delete new-year", "no rule named", { user: MEMBER });
  await w.command("/cron pause new-year", "Paused");
  expect(await w.rule("new-year")).toMatchObject({ paused: "person", next: [] });
  await w.command("/cron run new-year", /^fireworks/);
  await w.command("/cron history new-year", "done: fireworks");
  await w.command("/cron delete new-year", "Deleted");
  expect(readFileSync(`${w.home}/rules.json`, "utf8")).not.toContain("new-year");
  (await w.button("Undo", "Deleted new-year"))();
  await w.sees(/Restored: new-year.*Asia\/Tokyo/s);
  await w.command("/rules undo never-was", "was deleted or replaced");
  await w.command("/cron delete heartbeat", "built in");
});

test("`spotter rules test` shows what an event would do, and does nothing", async () => {
  await w.use(on("crash", { prompt: "Find the cause.", if: { level: "fatal" } }), {
    ...on("crash", { notify: "x", if: { level: "warn" } }),
    name: "mild",
  });
  const { stdout } = await w.cli(["rules", "test", "crash"], '{"level":"fatal"}');
  expect(stdout).toMatch(
    /crash: would run\s+agent +Find the cause.*permissions +read.*mild: nothing, because level is not "warn"/s,
  );
  expect((await w.rule("crash")).last).toBeUndefined();
});

test("the heartbeat calls no model while HEARTBEAT.md lists nothing", async () => {
  const trial = () => w.request("rules.test", { subject: "heartbeat" });
  w.write("HEARTBEAT.md", "# Checks\n\n- [x] done\n- \n");
  expect(await trial()).toEqual([{ rule: "heartbeat", declined: "HEARTBEAT.md lists nothing" }]);
  w.write("HEARTBEAT.md", "- Is the shop up?\n");
  expect(await trial()).toMatchObject([{ action: "agent" }]);
  rmSync(w.file("HEARTBEAT.md"));
});

test("a quiet time holds all but urgent messages, for one digest", async () => {
  await w.use(
    on("news", { notify: "news {{text}}" }),
    on("fire", { notify: "fire!", urgent: true }),
  );
  await w.command("/quiet 2h", "Quiet until");
  const sent = w.watch();
  for (const item of ["one", "two"]) await w.settle("news", item);
  await w.settle("fire");
  await w.sees("fire!");
  expect(sent()).toMatchObject([{ text: "fire!", silent: false }]);
  const digest = await w.command("/quiet off", "While you were away: 2");
  expect(digest).toMatchObject({
    text: expect.stringMatching(/news one.*news two/s),
    silent: true,
  });
  (await w.button("Open 2"))();
  await w.sees(/^news two/);
});

test("reminders that were missed arrive as one digest, and each is then deleted", async () => {
  const reminder = (name: string) => ({
    name,
    on: { at: "2020-01-01 09:00" },
    notify: `call ${name}`,
    once: true,
  });
  await w.use(reminder("mum"), reminder("dad"));
  const digest = await w.sees("call dad");
  expect(digest.text).toContain("call mum");
  expect(digest.text).toContain("due at 2020-01-01 09:00");
  expect(JSON.parse(readFileSync(`${w.home}/rules.json`, "utf8"))).toEqual({ rules: [] });
});

test("the ledger replays to the same state after all this", async () => {
  expect(await w.cli(["replay"])).toMatchObject({ code: 0 });
});

test("Run now raises no false alarm, and a page that has not changed is not stored", async () => {
  await w.use(on("site", { gate: "seq 20000", notify: "The site is down" }));
  await w.command("/rules run site");
  await w.sees(/site.*its check passes/);
  expect(holding("The site is down")).toEqual([]);
  const database = openDatabase(join(w.home, "state/ledger.db"), { readonly: true });
  onTestFinished(() => void database.close());
  const longest = "SELECT max(length(texts)) FROM runs_texts WHERE texts LIKE '%seq 20000%'";
  expect(database.prepare(longest).pluck().get()).toBeLessThan(300);
});

test("`spotter rules` lists the rules, and pauses one by its name", async () => {
  await w.use(on("idle", { command: "true" }));
  expect((await w.cli(["rules", "pause", "idle"])).stdout).toContain("Paused");
  expect((await w.cli(["rules"])).stdout).toMatch(/idle +event idle +paused \(person\)/);
  expect((await w.cli(["rules", "pause"])).code).toBe(2);
});
