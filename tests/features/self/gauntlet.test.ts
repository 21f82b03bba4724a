// One gateway in the default mode, started from a copy of this checkout, is changed from chat again
// and again. The copy's node_modules is a link to the real ones: it is removed, never written into.
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { afterAll, afterEach, beforeAll, expect, test, vi } from "vitest";
import { readHolders } from "../../../cli/supervisor/lock.ts";
import { readState } from "../../../cli/supervisor/state.ts";
import {
  bash,
  CHECKOUT,
  call,
  createWorld,
  gate,
  isAlive,
  OWNER,
  say,
  script,
  word,
} from "../../support/world.ts";

const source = join(fs.realpathSync(fs.mkdtempSync(join(tmpdir(), "spotter-gauntlet-"))), "source");
const inSource = (file) => join(source, file);
const read = (file) => fs.readFileSync(inSource(file), "utf8");
const git = (...args) =>
  execFileSync("git", ["-c", "user.name=A", "-c", "user.email=a@example.com", ...args], {
    cwd: source,
  });
const state = () => readState(join(w.home, "releases"));
const SLOW = 240_000;
vi.setConfig({ testTimeout: 2 * SLOW, hookTimeout: SLOW });
let w;

beforeAll(async () => {
  const left = ["node_modules", ".git", ".env", "dist", "tests", "docs", ".cache"].map((it) =>
    join(CHECKOUT, it),
  );
  fs.cpSync(CHECKOUT, source, { recursive: true, filter: (path) => !left.includes(path) });
  fs.symlinkSync(fs.realpathSync(join(CHECKOUT, "node_modules")), inSource("node_modules"));
  // The real quick tests would run a dozen times over.
  const quick = '"test:quick": "node --check scripts/dev.js"';
  fs.writeFileSync(
    inSource("package.json"),
    read("package.json").replace(/"test:quick": ".*"/, quick),
  );
  // So would the type check of the whole project, which takes most of each restart's time.
  const types = { ...JSON.parse(read("tsconfig.json")), include: ["core/ports/log.ts"] };
  fs.writeFileSync(inSource("tsconfig.json"), JSON.stringify(types));
  const files = { includes: ["core/ports/log.ts"] };
  fs.writeFileSync(
    inSource("biome.json"),
    JSON.stringify({ files, linter: JSON.parse(read("biome.json")).linter }),
  );
  // Of the real tests, one stands for all.
  fs.mkdirSync(inSource("tests"), { recursive: true });
  fs.writeFileSync(inSource("vitest.config.ts"), "export default {};");
  fs.writeFileSync(
    inSource("tests/near.test.ts"),
    `import { expect, test } from "vitest"; import { literal } from "../core/ports/wording.ts";
    test("a star stays", () => expect(literal("*")).not.toBe("*"));`,
  );
  execFileSync(process.execPath, ["scripts/build.js"], { cwd: source });
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Start");
  git("tag", "kept");
  const env = {
    SPOTTER_PERMISSIONS: undefined,
    SPOTTER_SNAPSHOT_AFTER: "200ms",
    SPOTTER_PULSE_MS: "2000",
  };
  w = await createWorld({ source, env, start: false });
  fs.mkdirSync(w.home, { mode: 0o700 });
  settle("SPOTTER_PROBATION=1s");
  await w.start();
});
afterEach(() => void git("reset", "-q", "--hard", "kept"));
afterAll(async () => {
  await w?.close();
  fs.rmSync(join(source, ".."), { recursive: true });
});

/** For the next gateway. */
function settle(lines) {
  fs.writeFileSync(join(w.home, ".env"), `${lines}\n`);
}

function edit(file, old_string, new_string) {
  expect(read(file)).toContain(old_string);
  const file_path = inSource(file);
  return [call("Read", { file_path }), call("Edit", { file_path, old_string, new_string })];
}

function prepend(file, line) {
  const [first] = read(file).split("\n");
  return edit(file, first, `${line}\n${first}`);
}

/** A fault that the trial start, which has another home, does not meet. */
const onlyLive = (code) => `if (process.env.SPOTTER_HOME === "${w.home}") ${code}`;

/** Has the agent make the edit and restart, and approves. Gives the wait for a later message. */
async function change(steps) {
  const sent = w.watch();
  const sees = (text) => w.until(`${text}`, () => sent().find((it) => text.test(it.text)), SLOW);
  await w.turn("change yourself", [steps, bash("make gateway-restart")]);
  const asked = await sees(/Restart Spotter with this change|Not restarted/);
  expect(asked.text).toContain("Restart Spotter with this change");
  w.chat.tap(OWNER, asked, "Allow");
  return Object.assign(sees, { sent });
}

async function answersAndKnows(error) {
  await w.until("the agent to hear of it", () =>
    w.model.requests.some(({ text }) => error.test(text)),
  );
  await w.idle();
  await w.turn();
}

test("from the gym: one approval, and each reply has the new ending", async () => {
  const notes = { file_path: w.file("memory/long/gateway.md"), content: "Footers say gym.\n" };
  w.model.when("The restart that you asked for is done", [
    bash("spotter status"),
    call("Write", notes),
    say("It is live."),
  ]);
  const sees = await change([
    bash("spotter source"),
    bash(`git -C ${source} status --short`),
    edit(
      "features/runs/runner/report.ts",
      "    formatDollars(usage),",
      '    formatDollars(usage),\n    "gym",',
    ),
  ]);
  await sees(/Restarted with the change/);
  await w.until("the report", () =>
    sees.sent().find(({ text }) => /It is live[\s\S]*\| gym\]/.test(text)),
  );
  const asked = sees.sent().filter(({ text }) => /Allow|\?/.test(text));
  expect(asked.map(({ text }) => text)).toEqual([expect.stringContaining('+    "gym",')]);
  const results = w.model.requests.flatMap(({ toolResults }) => toolResults);
  expect(results.filter(({ failed }) => failed)).toEqual([]);
  expect(w.model.requests.findLast(({ text }) => /is done/.test(text)).history).toContain(
    "change yourself",
  );
  expect(w.read("memory/long/gateway.md")).toBe(notes.content);
  await expect.poll(() => state().earlier).toHaveLength(1);
  expect(`${git("log", "-1", "--format=%s")}${git("status", "--porcelain")}`).toMatch(
    /^Change features\S+\n$/,
  );
  git("tag", "-f", "kept");
});

test("a restart from inside a turn lets every turn finish, loses no message, and does not loop", async () => {
  settle("SPOTTER_PROBATION=1h");
  const [before, release, slow, late] = [await w.pid(), state().good, word(), word()];
  w.chat.say(OWNER, script(bash("spotter restart"), gate("go on"), say(slow)));
  await w.until("the drain", async () =>
    /restart waits/.test(JSON.stringify(await w.request("status"))),
  );
  w.chat.say(OWNER, `/queue ${script(say(late))}`);
  w.model.open("go on");
  await Promise.all([w.answered(slow), w.answered(late), w.sees("no change to the code")]);
  await w.idle();
  expect(isAlive(before)).toBe(false);
  expect(state()).toMatchObject({ good: release });
  expect(w.log().match(/"Started"/g)).toHaveLength(3);
});

test("a type error comes back to the turn, and nobody is asked", async () => {
  const before = await w.pid();
  const steps = [
    prepend("core/ports/log.ts", 'export const wrong: number = "";'),
    bash("spotter restart"),
  ];
  const { requests } = await w.turn("break it", steps);
  expect(requests.at(-1).toolResults).toMatchObject([
    { failed: true, text: expect.stringContaining("TS2322") },
  ]);
  expect(await w.pid()).toBe(before);
});

const migration = (sql) =>
  edit("core/kernel/schema.ts", "\n];\n\n/** Brings", `\n  "${sql}",\n];\n\n/** Brings`);

test.each([
  [
    "a throw on import",
    () => prepend("features/runs/runner/report.ts", 'if (Date.now()) throw new Error("a typo");'),
    /trial start[\s\S]*a typo/,
  ],
  [
    "a broken supervisor",
    () => edit("cli/supervisor/life.ts", '"dist/gateway.js"', '"dist/getaway.js"'),
    /trial start[\s\S]*getaway/,
  ],
  [
    "a removed dependency",
    () => edit("package.json", /"telegraf": .*,/.exec(read("package.json"))[0], ""),
    /build[\s\S]*telegraf/,
  ],
  [
    "a failing test",
    () => prepend("scripts/dev.js", "const const;"),
    /quick tests[\s\S]*SyntaxError/,
  ],
  ["a lint error", () => prepend("core/ports/log.ts", "debugger;"), /linter[\s\S]*noDebugger/],
  [
    "a broken feature",
    () =>
      edit(
        "core/ports/wording.ts",
        "function literal(text: string): string {",
        "function literal(text: string): string { if (text) return text;",
      ),
    /nearest tests[\s\S]*a star stays/,
  ],
  [
    "a migration that fails on real data",
    () => migration("CREATE UNIQUE INDEX one ON runs (lane)"),
    /data migration[\s\S]*UNIQUE/,
  ],
])("%s is refused, and nothing changes", async (_, steps, error) => {
  const before = await w.pid();
  await (await change(steps()))(error);
  await answersAndKnows(error);
  expect(await w.pid()).toBe(before);
});

test.each([
  [
    "a hang at start",
    "for (;;) Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0);",
    /stopped responding/,
  ],
  ["a crash after ten seconds", "setTimeout(() => process.exit(7), 10_000);", /exited with code 7/],
])("%s is rolled back", async (_, code, error) => {
  const { good } = state();
  const sees = await change(prepend("gateway.ts", onlyLive(code)));
  expect((await sees(/rolled back/)).text).toMatch(error);
  await answersAndKnows(error);
  expect([state().good, state().trial]).toEqual([good, undefined]);
});

test("a release that cannot run the agent is rolled back", async () => {
  const broken = 'if (Date.now()) throw new Error("no agent");\nconst installation = () =>';
  const sees = await change(
    edit("adapters/agents/claude/agent.ts", "const installation = () =>", broken),
  );
  expect((await sees(/rolled back/)).text).toContain("no agent");
  await answersAndKnows(/no agent/);
});

test("after kill -9 in the middle of the swap, the change comes up, and /rollback takes it back", async () => {
  const marker = join(w.root, "killed");
  const kill = `{ const fs = process.getBuiltinModule("node:fs"); if (!fs.existsSync("${marker}")) {
    fs.writeFileSync("${marker}", ""); process.kill(process.ppid, 9); process.kill(process.pid, 9); } }`;
  const sees = await change(prepend("gateway.ts", onlyLive(kill)));
  await w.until(
    "the kill",
    () => fs.existsSync(marker) && !isAlive(readHolders(w.home).supervisor.pid),
  );
  const meanwhile = w.turn();
  await w.start();
  await meanwhile;
  const running = await sees(/Restarted with the change/);
  await w.idle();
  w.chat.tap(OWNER, running, "Roll back");
  await sees(/I rolled back/);
  expect((await w.turn()).request.text).toContain("rolled back");
  expect(state().trial).toBeUndefined();
});

test("a gateway that starts but answers nothing is rolled back", async () => {
  settle("SPOTTER_PROBATION=1h\nSPOTTER_START_LIMIT=15s");
  expect(await w.cli(["restart"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("Restarted"),
  });
  const mute = `  #startDue(): void {\n${onlyLive("return;")}`;
  const sees = await change(
    edit("features/runs/runner/scheduler.ts", "  #startDue(): void {", mute),
  );
  expect((await sees(/rolled back/)).text).toContain("answered no message");
  await answersAndKnows(/answered no message/);
});

test("a release that connects and sends, but drops what comes in, is rolled back", async () => {
  await w.idle();
  settle("SPOTTER_PROBATION=1s\nSPOTTER_CONFIRM_WAIT=2s");
  const sees = await change(
    edit(
      "adapters/channels/telegram/polling.ts",
      "incoming ? await host",
      "incoming && !Date.now() ? await host",
    ),
  );
  w.chat.tap(OWNER, await sees(/tap Keep/), "Keep");
  expect((await sees(/rolled back/)).text).toContain("Nothing came in from telegram");
  await answersAndKnows(/Nothing came in/);
});

test("a bad edit of .env leaves the last good settings in force, and says why", async () => {
  settle("SPOTTER_PROBATION=soon");
  const before = await w.pid();
  await w.command("/restart", /Not restarted[\s\S]*SPOTTER_PROBATION is "soon"/);
  process.kill(before, "SIGKILL");
  await w.sees(/last good settings[\s\S]*SPOTTER_PROBATION is "soon"/);
  await w.turn();
  settle("");
});

test("the last good release starts with source, build and packages wrecked, and old ones are pruned", async () => {
  const { good, earlier } = state();
  const names = () => fs.readdirSync(join(w.home, "releases")).filter((name) => /^\d/.test(name));
  await expect.poll(names).toEqual([...earlier, good]);
  await w.stop();
  fs.unlinkSync(inSource("node_modules"));
  fs.rmSync(inSource("dist"), { recursive: true });
  for (const file of ["gateway.ts", "package.json"]) fs.writeFileSync(inSource(file), "{");
  await w.start();
  expect((await w.turn()).message.text).toContain("| gym]");

  expect(await w.cli(["rollback"])).toMatchObject({
    code: 0,
    stdout: expect.stringContaining("rolled back"),
  });
  expect((await w.turn()).message.text).not.toContain("| gym]");
  expect(await w.cli(["rollback"])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("no earlier"),
  });
});
