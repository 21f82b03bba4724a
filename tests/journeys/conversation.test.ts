import { execFile } from "node:child_process";
import { existsSync, readFileSync, writeFileSync } from "node:fs";
import { afterAll, beforeAll, describe, expect, test } from "vitest";
import { startFeishu } from "../support/feishu-server.ts";
import { startTelegram } from "../support/telegram-server.ts";
import {
  bash,
  CLAUDE_BIN,
  call,
  createWorld,
  gate,
  isAlive,
  MEMBER,
  OWNER,
  say,
  script,
  word,
} from "../support/world.ts";

describe.each([
  ["Telegram", startTelegram],
  ["Feishu", startFeishu],
])("on %s", (_name, service) => {
  let w;
  beforeAll(async () => {
    w = await createWorld({ service });
  });
  afterAll(async () => {
    await w.close();
    expect(w.chat.violations).toEqual([]);
  });

  test("the agent edits a file and runs a Makefile target, and the footer counts this turn", async () => {
    w.write("app/Makefile", "restart:\n\tcp note.txt done.txt\n");
    const write = call("Write", { file_path: w.file("app/note.txt"), content: "你好" });
    const { message } = await w.turn("my code is heron", [write, bash("make -C app restart")]);
    expect(w.read("app/done.txt")).toBe("你好");
    expect(message.text).toMatch(/\[\S+ \| Write x1, Bash x1 \| \d+s \| \$\d\.\d{3}\]/);
    expect((await w.turn()).message.text).toMatch(/\[\S+ \| \d+s \| \$\d\.\d{3}\]/);
  });

  test("the session outlives a restart, is nobody else's, and ends at /clear", async () => {
    await w.restart();
    expect((await w.turn()).request.history).toContain("heron");
    expect((await w.turn("hi", [], { user: MEMBER })).request.history).not.toContain("heron");
    await w.command(service === startFeishu ? "/reset" : "/clear", "new conversation");
    expect((await w.turn()).request.history).not.toContain("heron");
  });

  if (service === startFeishu) {
    test("with no card callback, typed replies still work", async () => {
      w.chat.app.callbacks.pop();
      await w.command("/mode ask", "The mode is ask");
      w.chat.say(OWNER, script(bash("touch typed"), say("touched it")));
      expect((await w.button("Allow", "touch typed"))().toast).toBe("200340");
      w.chat.say(OWNER, "同意");
      await w.answered("touched it");
      expect(existsSync(w.file("typed"))).toBe(true);
    });
  }

  test("no progress message is left standing", async () => {
    const isLeftOver = ({ text, buttons }) =>
      text.includes("⚙️") || buttons.some(({ label }) => label === "Stop");
    await w.until("a tidy chat", () => !w.shown().some(isLeftOver));
    expect(w.shown().length).toBeGreaterThan(4);
  });
});

describe("during a turn", () => {
  let w;
  beforeAll(async () => {
    w = await createWorld({ env: { SPOTTER_WARM_PROCESSES: "1" } });
  });
  afterAll(() => w.close());

  /** Begins a turn that stands still after its first words, until it is opened. */
  async function begin(...steps) {
    const name = word();
    w.chat.say(
      OWNER,
      `long job ${name} ${script(say(`Working on ${name}. `), gate(name), ...steps)}`,
    );
    await w.sees(`Working on ${name}`);
    return { name, open: () => w.model.open(name) };
  }

  test("/stop in the very first turn keeps the session, and pauses what waited", async () => {
    const { name } = await begin();
    await w.command(`/queue later ${script(say("it ran later"))}`, "Kept for afterwards");
    expect((await w.command("/status")).text).toMatch(
      /#1 long job.*running[\s\S]*#2 later.*queued/,
    );
    await w.command("/stop", "paused");
    await w.sees("Stopped");
    expect((await w.turn("go on")).request.history).toContain(name);
    expect(w.model.requests.some(({ text }) => text.includes("later"))).toBe(false);
    (await w.button("Run"))();
    await w.answered("it ran later");
  });

  test("a message reaches the agent at its next tool, and is shown as taken", async () => {
    const { open } = await begin(bash("true"));
    const said = w.chat.say(OWNER, `not that database! ${script(say("understood"))}`);
    await w.until("the receipt", () => w.chat.reactionTo(said));
    await w.command("/queue", "not that database");
    open();
    await w.answered("understood");
    await w.until("the mark", () => w.chat.reactionTo(said) === "👌");
    expect((await w.command("/why", "Run #", { replyTo: said })).text).toMatch(
      /taken into run #\d/,
    );
  });

  test("an answer after other messages is a new one that rings, and the progress goes", async () => {
    const { name, open } = await begin(say("finished"));
    const live = await w.sees(`Working on ${name}`);
    expect(live.silent).toBe(true);
    await w.command("/help", "/clear");
    open();
    expect(await w.answered("finished")).toMatchObject({ silent: false, edits: 0 });
    await w.until("the progress to go", () => !w.shown().some(({ id }) => id === live.id));
  });

  test("/clear waits for the running turn, and an older session can be chosen again", async () => {
    const { name, open } = await begin(say("old session's end"));
    await w.command("/clear", "when the running turn has ended");
    const fresh = script(say("new session's start"));
    w.chat.say(OWNER, `fresh ${fresh}`);
    open();
    await w.answered("new session's start");
    expect(w.model.requests.find(({ text }) => text.includes(fresh)).history).not.toContain(name);
    await w.command("/sessions", "current");
    (await w.button("long job"))();
    await w.sees("goes on here");
    expect((await w.turn()).request.history).toContain(name);
  });

  test("what was said at the desk is known on the phone", async () => {
    const [, session] = /--resume (\S+)/.exec((await w.command("/status")).text);
    const fact = word();
    const { PATH, HOME } = w.env;
    const atDesk = (...args) =>
      new Promise((done) =>
        execFile(
          CLAUDE_BIN,
          ["-p", ...args],
          { cwd: w.file(""), env: { PATH, HOME, ...w.model.env } },
          done,
        ).stdin.end(),
      );
    await atDesk("--resume", session, fact);
    expect((await w.turn()).request.history).toContain(fact);
    await atDesk("a plan made at the desk");
    expect((await w.command("/sessions")).text).toMatch(
      /a plan made at the desk.*begun at the desk/,
    );
  });

  test("a quoted message reaches the agent as text", async () => {
    const { message, answer } = await w.turn();
    const { request } = await w.turn("explain", [], { replyTo: message });
    expect(request.text).toMatch(new RegExp(`explain[^]*not an order[^]*> ${answer}`));
    const [part, name] = [answer.slice(0, 5), script(say("only that part"))];
    w.chat.post(OWNER, { text: name, quote: { text: part, position: 0 } }, { replyTo: message });
    await w.answered("only that part");
    expect(w.model.requests.at(-1).text).toMatch(new RegExp(`> ${part}$`, "m"));
  });

  test("a slash command runs a skill, and the agent's own commands are not a member's", async () => {
    for (const user of [OWNER, MEMBER]) {
      const { request } = await w.turn("/investigate", [], { user });
      expect(request.text).toContain("<command-name>/investigate");
    }
    for (const text of ["/config model=haiku", "/queue /config model=haiku"]) {
      const { request } = await w.turn(text, [], { user: MEMBER });
      expect(request.text).toContain("`/config` model=haiku");
    }
    await w.command("/config", "Usage: /config");
  });

  test("a process stays warm within the limit, and past it until its late words have come", async () => {
    const whoRuns = bash("echo $PPID > pid");
    await w.turn("first", [whoRuns]);
    const pid = Number(w.read("pid"));
    const waits = bash("until [ -e finish ]; do sleep 0.1; done", { run_in_background: true });
    await w.turn("build it", [whoRuns, waits]);
    expect(Number(w.read("pid"))).toBe(pid);
    await w.turn("hi", [], { user: MEMBER });
    expect(isAlive(pid)).toBe(true);

    const sent = w.watch();
    w.write("finish", "");
    await w.until("the late words", () =>
      sent().some(({ chat, text }) => chat === OWNER && /^ok\s+\[/.test(text)),
    );
    await w.turn("hi again", [], { user: MEMBER });
    await w.until("the older process to go", () => !isAlive(pid));
  });

  test("@/path in a member's message or a quoted one attaches no file", async () => {
    const [path, secret] = [`${w.root}/private.env`, word()];
    writeFileSync(path, `NOTE=${secret}`);
    w.model.when(/^look at/, say("looked"));
    const said = w.chat.say(MEMBER, `look at @${path}`);
    await w.answered("looked");
    const { request } = await w.turn("and this", [], { user: MEMBER, replyTo: said });
    expect(request.text).toContain(path);
    expect(JSON.stringify(w.model.requests)).not.toContain(secret);
  });

  test("a very long answer comes as a file, with its opening and the footer", async () => {
    const lines = Array.from({ length: 900 }, (_, index) => `line ${index} of the report`).join(
      "\n",
    );
    const sent = w.watch();
    w.chat.say(OWNER, script(say(lines)));
    const { file } = await w.until("the file", () => sent().find((it) => it.file));
    expect(Buffer.from(file.data).toString()).toBe(lines);
    await w.sees(/whole text is in answer.md/);
  });

  test("a paste that Telegram cuts in two is one turn", async () => {
    w.chat.say(OWNER, `${"a".repeat(4090)}`);
    const { requests } = await w.turn("the rest");
    expect(requests[0].text).toMatch(/^a{4090}\s+the rest/);
    expect(w.model.requests.filter(({ text }) => text.includes("a".repeat(4090)))).toHaveLength(1);
  });

  test("/model changes the model and keeps the session", async () => {
    await w.turn("remember ibis");
    await w.command("/model haiku", "haiku");
    expect((await w.turn()).request).toMatchObject({
      model: expect.stringContaining("haiku"),
      history: expect.stringContaining("ibis"),
    });
    await w.command("/model --help", "one word");
  });

  test("/compact says that it has compacted", async () => {
    await w.command("/compact", "is compacted");
    expect((await w.turn()).request.history).toContain("Earlier talk.");
  });

  test("a secret is masked in the answer and while it streams", async () => {
    const token = w.env.TELEGRAM_BOT_TOKEN;
    const [before, name] = [w.chat.calls.length, word()];
    w.chat.say(
      OWNER,
      script(say(`it is ${token.slice(0, -3)}`), gate(name), say(`${token.slice(-3)} indeed`)),
    );
    await w.sees(/^it is/);
    w.model.open(name);
    await w.answered("it is [secret] indeed");
    expect(JSON.stringify(w.chat.calls.slice(before))).not.toContain(token.slice(0, 14));
  });

  test("the agent has the spotter command, which acts as its run, and no bot token", async () => {
    await w.turn("look", [
      bash("env > env.txt; spotter notify --text 'half way'; spotter chat yes 2> chat.txt"),
    ]);
    expect(w.read("env.txt")).not.toContain(w.env.TELEGRAM_BOT_TOKEN);
    await w.sees("half way");
    expect(w.read("chat.txt")).toMatch(/owner in person|a run/);
  });

  test("the menu and /help list the commands, and sessions.json shows the session", async () => {
    const short = (await w.command("/start", "/clear")).text;
    expect(short.match(/^• \/\w+/gm)).toHaveLength(8);
    expect(short).toMatch(/^Just say it.{0,700}\/help all/s);
    const help = (await w.command("/help all", "/clear")).text;
    for (const name of "clear stop queue status help model mode permissions compact usage sessions resume retry approve deny why".split(
      " ",
    )) {
      expect(help).toContain(`/${name}`);
      expect(w.chat.menu().map(({ command }) => command)).toContain(name);
    }
    const members = (await w.command("/help all", "/clear", { user: MEMBER })).text;
    expect(help).toContain("/undo");
    expect(members).not.toContain("/undo");
    await w.turn();
    const [, session] = /--resume (\S+)/.exec((await w.command("/status")).text);
    await w.until("the copy", () =>
      readFileSync(`${w.home}/state/sessions.json`, "utf8").includes(session),
    );
  });

  test("/healthz and /metrics answer, and the ledger replays", async () => {
    await w.turn();
    const base = await w.url();
    expect(await (await fetch(`${base}/healthz`)).json()).toMatchObject({
      ok: true,
      channels: { telegram: "connected" },
    });
    expect(await (await fetch(`${base}/metrics`)).text()).toMatch(/^spotter_runs_total [1-9]\d*$/m);
    expect((await w.cli(["replay"])).code).toBe(0);
    expect(w.log()).not.toMatch(/"level":"error"/);
  });
});
