// What needs no visit to the computer: modes, side questions, previews, signing in, and the
// permissions of a session at the desk.
import { execFileSync } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, beforeEach, describe, expect, onTestFinished, test } from "vitest";
import { installed } from "../support/programs.ts";
import {
  bash,
  CHECKOUT,
  CLAUDE_BIN,
  call,
  createWorld,
  faults,
  gate,
  OWNER,
  parallel,
  type Steps,
  say,
  script,
  type World,
  word,
} from "../support/world.ts";

const CODE = `${"Qx7".repeat(16)}#${"Rt4".repeat(14)}`;
/** The real CLI takes no other sign-in service, so only its `auth login` is played, in its words. */
const STAND_IN = `#!/bin/sh
[ "$1 $2" = "auth login" ] || exec "${CLAUDE_BIN}" "$@"
printf "If the browser didn't open, visit:\\nhttps://claude.example/oauth/authorize?a_b=c_d\\nPaste code here if prompted > "
read -r code
[ "$(printf %s "$code" | cksum)" = "${execFileSync("cksum", { input: CODE }).toString().trim()}" ] && exit
echo "Couldn't log in: Invalid code" >&2
exit 1
`;

let w: World;
beforeAll(async () => {
  w = await createWorld({ start: false, env: { SPOTTER_MESSAGES_PER_MINUTE: "1000" } });
  w.env.SPOTTER_CLAUDE_BIN = join(w.root, "claude");
  fs.writeFileSync(w.env.SPOTTER_CLAUDE_BIN, STAND_IN, { mode: 0o755 });
  await w.start();
});
beforeEach(() => w.command("/mode full", "The mode is"));
afterAll(() => w.close());

const write = (name: string) => call("Write", { file_path: w.file(name), content: "x" });

test("plan and effort outlast a restart, and nothing is edited until each turn's plan is accepted", async () => {
  await w.command("/mode plan", "begins with a plan");
  await w.command("/effort Low", "The effort is low");
  await w.restart();
  await w.command("/status", "plan, low");
  const { request } = await w.turn("early", [write("early.txt")]);
  expect(w.read("early.txt")).toBe("");
  // An older release knows only this field.
  expect(fs.readFileSync(join(w.home, "state/sessions.json"), "utf8")).toContain(
    '"permissions": "ask"',
  );

  const [file_path] = /\/\S+\/plans\/\S+?\.md/.exec(request.history + request.system) ?? [];
  const plan = [call("Write", { file_path, content: "Write it" }), call("ExitPlanMode", {})];
  const turn = w.turn("plan", [...plan, write("planned.txt")]);
  (await w.button("Allow", "Write it"))();
  await turn;
  await w.turn("next", [write("next.txt")]);
  expect([w.read("planned.txt"), w.read("next.txt")]).toEqual(["x", ""]);

  await w.command("/mode full", "The mode is");
  const { requests } = await w.turn("effort", [bash("echo effort=$CLAUDE_EFFORT")]);
  expect(requests.at(-1)?.toolResults[0].text).toContain("effort=low");
});

test("a side question is answered during a turn and between turns, with no tool and no trace", async () => {
  const [fact, aside, answer, end] = [word(), word(), word(), word()];
  await w.turn(fact);
  w.chat.say(OWNER, script(gate(end), say(end)));
  await w.until("the turn", () => w.model.reached(end));
  await w.command(`/btw ${aside} ${script(say(answer))}`, answer);
  expect(w.model.requests.findLast(({ text }) => text.includes(aside))?.history).toContain(fact);
  await w.command(`/btw ${script(bash("touch aside.txt"))}`, "can't run tools");
  w.model.open(end);
  expect((await w.answered(end)).text).not.toContain("Bash");
  await w.restart();
  await w.command(`/btw ${aside} ${script(say(answer))}`, answer);
  const { request } = await w.turn();
  expect(request.history + request.system).not.toMatch(new RegExp(`${aside}|${answer}`));
  expect(fs.existsSync(w.file("aside.txt"))).toBe(false);
});

test("/login resumes held work, and the code is kept nowhere", async () => {
  const held = word();
  w.model.fail({ ...faults.signIn(), headers: { "x-should-retry": "false" } });
  await w.command(script(say(held)), "/login");
  w.model.fail();
  await w.command("/login", "authorize?a_b=c_d");
  await w.command(CODE.slice(0, 30), "only part of the code");
  await w.command(`${CODE}x`, "Invalid code");
  await w.command("/login", "authorize");
  await w.command(`Here: ${CODE}`, "The held work goes on");
  await w.answered(held);
  await w.command(CODE, "No sign-in is waiting");
  await w.turn();
  const start = CODE.slice(0, 20);
  expect(() => execFileSync("grep", ["-rlaD", "skip", start, w.root])).toThrow(
    expect.objectContaining({ status: 1 }),
  );
  expect(JSON.stringify(w.model.requests)).not.toContain(start);
});

test.runIf(installed("chromium"))(
  "a service is previewed by name, and the agent asks once for its port",
  async () => {
    let reached = 0;
    const other = createServer((_, response) => response.end(String(++reached)));
    await once(other.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void other.close());
    const image = `<img src="http://127.0.0.1:${(other.address() as AddressInfo).port}/">`;
    const page = `<h1>Shop</h1>${image}<script>console.error('no price')</script>`;
    const site = createServer((_, response) =>
      response.setHeader("content-type", "text/html").end(page),
    );
    await once(site.listen(0, "127.0.0.1"), "listening");
    onTestFinished(() => void site.close());
    const { port } = site.address() as AddressInfo;
    w.write(
      "Makefile",
      `P = ${port}\nweb-status:\n\t@true\nweb-start:\n\t+@touch started; echo --port $(P)\n`,
    );
    const sent = w.watch();
    await w.command("/preview web", "no price");
    await w.until("the picture", () => sent().some(({ file }) => file));
    expect(fs.existsSync(w.file("started"))).toBe(false);
    await w.command("/preview example.com", "opens only localhost");

    reached = 0;
    const preview = call("mcp__spotter__preview", { url: `localhost:${port}` });
    const turn = w.turn("look", [
      bash(`spotter preview --url localhost:${port}`),
      preview,
      preview,
    ]);
    (await w.button("Allow", `port ${port}`))();
    const { requests } = await turn;
    expect(requests.at(-1)?.imageTypes).toHaveLength(2);
    const results = requests.flatMap((it) => it.toolResults.map(({ text }) => text));
    expect(results).toEqual(
      ["Nobody has allowed", "no price", "no price"].map((it) => expect.stringContaining(it)),
    );
    await w.command("/permissions", `preview: localhost:${port}`);
    const later = w.watch();
    (await w.button("Desktop"))();
    await w.until("another picture", () => later().some(({ file }) => file));
    expect(reached).toBe(0);

    const client = new Client({ name: "test", version: "1" });
    const args = [join(CHECKOUT, "bin/spotter.js"), "mcp"];
    const env = { SPOTTER_HOME: w.home };
    await client.connect(new StdioClientTransport({ command: process.execPath, args, env }));
    onTestFinished(() => client.close());
    const seen = await client.callTool({ name: "preview", arguments: { url: String(port) } });
    expect(seen.content).toMatchObject([{ type: "text" }, { type: "image" }]);
  },
);

describe.runIf(installed("tmux", "procps"))("a session in a terminal", () => {
  /** Starts the real CLI in tmux, and waits for its first dialog. */
  async function sitDown(idle: string, ...steps: Steps) {
    const home = fs.mkdtempSync(join(w.root, "user-"));
    const shop = join(home, "shop");
    fs.mkdirSync(shop);
    const account = {
      hasCompletedOnboarding: true,
      customApiKeyResponses: { approved: [w.model.env.ANTHROPIC_API_KEY] },
      projects: { [shop]: { hasTrustDialogAccepted: true } },
    };
    fs.writeFileSync(join(home, ".claude.json"), JSON.stringify(account));
    await w.cli(["desk", "install"], "", { HOME: home });
    const env = {
      PATH: w.env.PATH,
      HOME: home,
      TERM: "xterm",
      SPOTTER_DESK_IDLE: idle,
      ...w.model.env,
    };
    const tmux = (...args: string[]) =>
      execFileSync("tmux", ["-S", join(home, "tmux"), ...args], { env, encoding: "utf8" });
    const prompt = script(...steps, say("All over"));
    tmux("new-session", "-d", "-c", shop, CLAUDE_BIN, "--permission-mode=default", prompt);
    onTestFinished(() => void tmux("kill-session"));
    const shows = (text: string) => w.until(text, () => tmux("capture-pane", "-p").includes(text));
    await shows("Do you want to proceed?");
    return {
      shows,
      agree: () => tmux("send-keys", "Enter"),
      made: () => fs.readdirSync(shop).sort(),
    };
  }

  test("takes the first answer, from the phone or from its keyboard", async () => {
    const last = "touch three; until [ -e four ]; do sleep 0.1; done";
    const session = await sitDown("1s", bash("touch one"), bash("touch two"), bash(last));
    (await w.button("Allow", "touch one"))();
    (await w.button("Deny", "touch two"))();
    const { message } = await w.button("Allow", "touch three");
    session.agree();
    // It closes while the command is still at work.
    await w.until(
      "it to close",
      () => !w.shown().some((it) => it.id === message.id && it.buttons.length > 0),
    );
    await expect.poll(session.made).toEqual(["one", "three"]);
  });

  test("closes the phone's question when the desk has gone straight on to the next", async () => {
    // Commands are asked for one after the other, and reads all at once.
    const reads = ["seven.txt", "eight.txt"].map((name) => {
      w.write(name, name);
      return call("Read", { file_path: w.file(name) });
    });
    const commands = parallel(bash("touch five"), bash("touch six"));
    const session = await sitDown("1s", commands, parallel(...reads));
    for (const [first, next] of [
      ["touch five", "touch six"],
      ["seven.txt", "eight.txt"],
    ]) {
      const { message } = await w.button("Allow", first);
      await session.shows("Do you want to proceed?");
      session.agree();
      const allow = await w.button("Allow", next);
      await w.until(
        "it to close",
        () => !w.shown().some((it) => it.id === message.id && it.buttons.length > 0),
      );
      allow();
    }
    await session.shows("All over");
    expect(session.made()).toEqual(["five", "six"]);
  });

  test("leaves the phone alone while the person is there, and works with Spotter down", async () => {
    const sent = w.watch();
    const session = await sitDown("1h", bash("touch one"), bash("touch two"));
    await w.until(
      "the hook",
      () =>
        fs.existsSync(join(w.home, "state/desk")) &&
        fs.readdirSync(join(w.home, "state/desk")).length,
    );
    await w.command("/mode", "The mode is");
    expect(sent().filter(({ text }) => text.includes("shop"))).toEqual([]);
    await w.stop();
    onTestFinished(() => w.start());
    session.agree();
    await session.shows("touch two");
    await w.until(
      "the second call",
      () => session.agree() === "" && session.made().includes("two"),
    );
    await session.shows("All over");
  });
});
