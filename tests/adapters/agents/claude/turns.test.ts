import { execFileSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { existsSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { isRunning, pidIn } from "../../../../adapters/conformance/outcomes.ts";
import { claudeDesk } from "../../../support/claude-desk.ts";
import {
  bash,
  call,
  faults,
  gate,
  insist,
  parallel,
  say,
  sayResult,
  script,
} from "../../../support/model-server.ts";
import { installed } from "../../../support/programs.ts";

const prompt = (text: string) => ({ id: randomUUID(), text });
const until = (file: string) => `sh -c 'until [ -e ${file} ]; do sleep 0.05; done'`;

test("each failure has its own kind, and none becomes an answer", async () => {
  const { start, model } = await claudeDesk({
    subscription: true,
    env: { CLAUDE_CODE_MAX_RETRIES: "1" },
  });
  const { turn } = start();
  const resetsAt = Math.ceil(Date.now() / 1000 + 3600) * 1000;
  model.allowance(0.85, resetsAt);
  model.usage.input_tokens = 599_800;
  const good = await turn("hello");
  expect(good.end.usage).toMatchObject({ model: "sonnet", estimated: true, context: 0.6 });
  expect(good.of("allowance")[0].allowance).toEqual({ window: "five_hour", used: 0.85, resetsAt });

  for (const [fault, failure] of [
    [faults.usageLimit(resetsAt), { kind: "usage_limit", resetsAt }],
    [faults.rateLimit(), { kind: "rate_limit" }],
    [faults.overload(), { kind: "overload" }],
    [faults.signIn(), { kind: "sign_in", message: expect.stringContaining("claude auth login") }],
    [faults.noCredit(), { kind: "billing" }],
    [faults.refusedModel(), { kind: "model" }],
    [faults.tooLong(), { kind: "context" }],
  ]) {
    model.fail(fault);
    const failed = await turn("again");
    expect({ ...failed.end.failure, text: failed.text }).toMatchObject({ ...failure, text: "" });
    if (failure.kind === "rate_limit") expect(failed.of("retry")).toHaveLength(1);
  }
});

test("a spent budget and a missing sign-in are named", async () => {
  const { start } = await claudeDesk();
  const spent = await start({ budget: 0.001 }).turn(script(bash("ls"), say("more")));
  expect(spent.end).toMatchObject({ failure: { kind: "budget" }, usage: { estimated: false } });
  const signedOut = await start({ env: { ANTHROPIC_API_KEY: "" } }).turn("hello");
  expect(signedOut.end.failure?.message).toMatch(/not signed in.*claude auth login$/s);
});

test("Always holds for this process and for later ones, and changes no file and no mode", async () => {
  const { start, directory, home } = await claudeDesk();
  const command = bash(`node -e "console.log(1)"`);
  const write = (name: string) => call("Write", { file_path: join(directory, name), content: "a" });
  const always = { approval: (event) => event.answer({ allow: true, always: true }) };
  const first = start({ permissions: "ask" });
  const asked = await first.turn(script(command, command, write("one"), write("two")), always);
  const offers = asked.of("approval").map((it) => it.always);
  expect(offers.map((it) => it?.covers)).toEqual([
    `Bash: node -e "console.log(1)"`,
    `Edit: ${directory}/one`,
    `Edit: ${directory}/two`,
  ]);
  expect(readdirSync(directory)).toEqual(["one", "two"]);
  expect(existsSync(join(home, ".claude/settings.json"))).toBe(false);

  rmSync(join(directory, "one"));
  const later = start({ permissions: "ask", allowed: offers.flatMap((it) => it?.rules ?? []) });
  const again = await later.turn(script(command, write("one"), write("three")));
  expect(again.of("approval").map((it) => it.call.summary)).toEqual(["three"]);
});

test("the gateway's verdict decides, and questions and plans reach the person", async () => {
  const { start, directory, last, write } = await claudeDesk();
  const { turn } = start();
  const verdict = (decision) => ({ call: (event) => event.proceed({ decision }) });
  expect((await turn(script(bash("touch a")))).of("approval")).toEqual([]);
  expect((await turn(script(bash("touch b")), verdict("ask"))).of("approval")).toHaveLength(1);
  const guarded = join(directory, ".claude/settings.json");
  const granted = script(call("Write", { file_path: guarded, content: "{}" }));
  expect((await turn(granted, verdict("allow"))).of("approval")).toEqual([]);
  expect(existsSync(guarded)).toBe(true);

  const label = "先备份数据库再把新版本发布到生产环境并且通知所有相关的同事们";
  const options = [label, "Wait"].map((it) => ({ label: it, description: "d" }));
  const questions = [{ question: "Ship?", header: "Ship", options, multiSelect: false }];
  const chosen = await turn(script(call("AskUserQuestion", { questions }), sayResult()), {
    ...verdict("allow"),
    choice: (event) => event.answer([event.choices[0].options[0].label]),
  });
  expect(chosen.text).toContain(label);

  await turn(script(call("EnterPlanMode")));
  const [file] = /\.claude\/plans\/[\w-]+\.md/.exec(last().history) ?? [""];
  write(file, "1. Back up\n2. Ship");
  const planned = await turn(script(call("ExitPlanMode")));
  expect(planned.of("approval")[0].call).toMatchObject({
    kind: "plan",
    detail: "1. Back up\n2. Ship",
  });
});

test("steered prompts arrive in order, and a stop withdraws them", async () => {
  const { start, last, write, directory } = await claudeDesk();
  const { turn, process } = start();
  const [one, two, three] = ["first heron", "second heron", "third heron"].map(prompt);
  const steered = await turn(script(say("before"), parallel(bash(until("go")), bash("ls"))), {
    approval(event) {
      for (const it of [one, two, one, prompt("/compact")]) process.steer?.(it);
      write(".spotter/workspace/go", "");
      event.answer({ allow: true });
    },
  });
  expect(steered.of("taken").map((it) => it.id)).toEqual([one.id, two.id]);
  expect(last().history.match(/\w+ heron/g)).toEqual([one.text, two.text]);

  const stop = new AbortController();
  const stopped = turn(script(bash("sh -c 'echo $$ > pid; sleep 300'")), {}, stop);
  await pidIn(join(directory, "pid"));
  process.steer?.(three);
  stop.abort();
  expect((await stopped).of("taken")).toEqual([]);
  await turn("unrelated");
  expect(last().history).not.toContain(three.text);
  await turn(three);
  expect(last().history.split(three.text)).toHaveLength(2);
});

test("a prompt steered just too late for its boundary is still answered once", async () => {
  const { start, model, last, driver } = await claudeDesk();
  // A slow line, on which the prompt arrives only after the model has been asked again.
  const late = prompt(`late heron ${script(say("second"))}`);
  let deliver = () => {};
  const launch = (what) => {
    const launched = driver.place.launch(what);
    const write = launched.stdin.write.bind(launched.stdin);
    launched.stdin.write = (line) => {
      if (!line.includes("late heron")) return write(line);
      launched.stdin.write = write;
      deliver = () => write(line);
      return true;
    };
    return launched;
  };
  const { turn, process, unprompted } = start({ place: { ...driver.place, launch } });
  const running = turn(script(bash("make -v"), gate("late"), say("first")), {
    approval: (event) => [process.steer?.(late), event.answer({ allow: true })],
  });
  await expect.poll(() => model.reached("late")).toBe(true);
  deliver();
  model.open("late");
  const record = await running;
  const rest = record.of("taken").length > 0 ? "" : `\n\n${(await turn(late)).text}`;
  expect(record.text + rest).toBe("first\n\nsecond");
  expect(last().history.split("late heron")).toHaveLength(2);
  expect(unprompted.count).toBe(0);
});

test("background work keeps the process busy, and its report is a turn of its own", async () => {
  const { start, model, write } = await claudeDesk();
  const { turn, process, unprompted, saved } = start();
  await turn(script(bash(until("go"), { run_in_background: true }), say("started")));
  expect(process.busy()).toBe(true);
  write(".spotter/workspace/go", "");
  await expect.poll(() => unprompted.count).toBe(1);
  expect((await turn(undefined)).text).toBe("ok");
  expect(process.busy()).toBe(false);

  const task = script(gate("later"), bash("sh -c true"), say("the subagent's words"));
  await turn(script(call("Agent", { description: "d", prompt: task, run_in_background: true })));
  model.open("later");
  await expect.poll(() => unprompted.count).toBeGreaterThan(1);
  const side = await turn(undefined);
  expect(side.of("approval")[0].call.command).toBe("sh -c true");
  expect(side.text).not.toContain("subagent's");

  // The next process first reports the command that this one left unfinished.
  await turn(script(bash("sleep 300", { run_in_background: true })));
  await process.close();
  expect((await start({ session: saved }).turn(script(say("mine")))).text).toBe("mine");
});

test("a killed CLI is a crash: its open call ends, and a finished call's services go on", async () => {
  const { start, directory } = await claudeDesk();
  const first = start();
  const pid = (name: string) => pidIn(join(directory, name));
  const services = bash(
    "nohup sleep 300 >/dev/null 2>&1 & echo $! > one; " +
      "(setsid sh -c 'echo $$ > two; sleep 300 & wait' >/dev/null 2>&1 &)",
  );
  const open = bash("echo $PPID > cli; sh -c '[ -e open ] || { echo $$ > open; sleep 300; }'");
  const turn = first.turn(script(services, insist(open), say("finished")));
  const [cli, tool, ...left] = await Promise.all(["cli", "open", "one", "two"].map(pid));
  process.kill(cli, "SIGKILL");
  expect((await turn).end.failure).toMatchObject({ kind: "crash" });
  expect([tool, ...left].map(isRunning)).toEqual([false, true, true]);
  for (const it of [left[0], -left[1]]) process.kill(it);
  expect(first.process.usable()).toBe(false);

  const next = await start({ session: { ...first.saved, state: "new" } }).turn(script(say("on")));
  expect(next.text).toBe("on");
});

test("no text attaches a file, and skills, pictures and /compact work", async () => {
  const { start, write, last, home, directory } = await claudeDesk();
  const secret = write(".spotter/.env", "TOKEN=hunter2");
  write("project/local.txt", "hunter2");
  write(".spotter/workspace/CLAUDE.md", "Workspace manual.");
  write(".spotter/workspace/skills/tidy/SKILL.md", "---\ndescription: d\n---\nTidy $ARGUMENTS now");
  const { turn } = start({ directory: join(home, "project"), workspace: directory });
  const mentions = `@${secret} 看。@${secret} @"${secret}" @~/.spotter/.env @../.spotter/.env @local.txt`;
  await turn(mentions);
  expect(last().system).toContain("Workspace manual.");
  await turn(`/tidy the desk ${mentions}`);
  expect(last().history).toContain("Tidy the desk");
  const ordinary = "ask dev@example.com and @maria about @types/node, @Override";
  await turn(ordinary);
  expect(last().text).toBe(ordinary);
  expect(last().history).not.toContain("hunter2");

  const gif = Buffer.from("R0lGODlhAQABAIAAAAAAAP///yH5BAEAAAAALAAAAAABAAEAAAIBRAA7", "base64");
  await turn({ ...prompt("look"), images: [write("a.png", gif), write("b.png", "not one")] });
  expect(last().imageTypes).toEqual(["image/gif"]);
  expect(last().text).toContain("b.png could not be read");
  const compacted = await turn("/compact");
  expect(compacted).toMatchObject({ text: "", end: { usage: { context: undefined } } });
  expect(compacted.of("compacted")).toHaveLength(1);
  expect(readdirSync(directory)).toEqual(["CLAUDE.md", "skills"]);
});

test("what is said at the desk retires the warm process, and desk sessions are listed", async () => {
  const { start, agent, directory, environment, last, home } = await claudeDesk();
  const phone = start();
  await phone.turn("from the phone");
  await phone.turn("more");
  const [{ id, title }] = (await agent.sessions?.(directory)) ?? [];
  expect({ id, title }).toEqual({ id: phone.saved.id, title: "from the phone" });
  expect(phone.process.usable()).toBe(true);

  const { execa } = await import("execa");
  const line = `${agent.deskCommand?.(id, directory)} -p 'from the desk'`;
  await execa("sh", ["-c", line], { env: environment, extendEnv: false, stdin: "ignore" });
  expect(phone.process.usable()).toBe(false);
  await phone.process.close();
  const resumed = start({ session: phone.saved });
  await resumed.turn("back");
  expect(last().history).toContain("from the desk");
  expect(resumed.process.usable()).toBe(true);
  expect(await agent.sessions?.(home)).toEqual([]);
  expect(await agent.sessions?.()).toHaveLength(1);
});

test.runIf(installed("procps"))(
  "instructions and MCP secrets are in no argument list, and the proxy is the agent's own",
  async () => {
    const { start, directory, model } = await claudeDesk({
      env: { HTTPS_PROXY: "http://127.0.0.1:9", SPOTTER_AGENT_PROXY: "none" },
    });
    const server = { command: "sh", args: ["-c", "echo $KEY > key"], env: { KEY: "hunter2" } };
    const { turn } = start({
      instructions: "Private notes.",
      mcpServers: { server },
      model: "haiku",
    });
    const record = await turn(script(bash('echo $PPID > cli; echo "[$HTTPS_PROXY]"'), sayResult()));
    expect(record.text).toBe("[]");
    expect(record.end.usage?.model).toBe("haiku");
    expect(model.requests[0].tools).toContain("mcp__spotter__notify");
    const cli = String(await pidIn(join(directory, "cli")));
    const args = execFileSync("ps", ["-ww", "-o", "args=", "-p", cli], { encoding: "utf8" });
    expect(args).toContain("--mcp-config");
    expect(args).not.toMatch(/hunter2|Private notes/);
    await expect.poll(() => readFileSync(join(directory, "key"), "utf8")).toBe("hunter2\n");
  },
);

test("doctor's line says who pays, or the command that is missing", async () => {
  const bare = await claudeDesk({ env: { PATH: "/nowhere", SPOTTER_CLAUDE_BIN: undefined } });
  expect((await bare.agent.inspect()).detail).toMatch(/^Claude Code \d.*ANTHROPIC_API_KEY pays\.$/);
  const profile = (env) => bare.agent.inspect({ agent: "claude", env });
  expect((await profile({ CLAUDE_CODE_OAUTH_TOKEN: "dummy" })).detail).toContain("overrides");
  const subscription = await profile({ CLAUDE_CODE_OAUTH_TOKEN: "dummy", ANTHROPIC_API_KEY: "" });
  expect(subscription.detail).toContain("subscription pays");
  expect((await profile({ ANTHROPIC_API_KEY: "" })).fix).toMatch(/claude(\.exe)? auth login$/);

  const missing = await claudeDesk({ env: { SPOTTER_CLAUDE_BIN: "/nowhere/claude" } });
  expect(await missing.agent.inspect()).toMatchObject({ ready: false });
  const { failure } = (await missing.start().turn("hello")).end;
  expect(failure?.message).toMatch(/SPOTTER_CLAUDE_BIN.*npm install -g/s);
});

test("an answer that is followed by a tool call and silence is still the answer", async () => {
  const { start } = await claudeDesk();
  const record = await start().turn(script(say("Backup done."), bash("ls"), say("")));
  expect(record.text).toBe("Backup done.");
  expect(record.end.failure).toBeUndefined();
});
