import { existsSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { codex } from "../../../../adapters/agents/codex/index.ts";
import { binOf, CODEX, foreignDesk, write } from "../../../support/foreign-desk.ts";
import { call, gate, say, sayResult, script } from "../../../support/model-script.ts";
import { installed } from "../../../support/programs.ts";
import { startSshd } from "../../../support/ssh-server.ts";

const add = (path) =>
  call("apply_patch", `*** Begin Patch\n*** Add File: ${path}\n+hi\n*** End Patch`);
const deny = { approval: (event) => event.answer({ allow: false, reason: "No." }) };
const asked = (turn) => turn.of("approval").map(({ call }) => call.summary);

test("with `edits`, it reads and edits the project unasked, and asks about all else", async () => {
  const { start, home, directory } = await foreignDesk(codex, CODEX);
  const config = readFileSync(join(home, ".codex/config.toml"), "utf8");
  symlinkSync(home, join(directory, "way-out"));
  const steps = [add("a.txt"), CODEX.shell("cat a.txt"), add("../b.txt"), add("way-out/c.txt")];
  const turn = await start().turn(
    script(steps, CODEX.shell("cat ../d"), CODEX.shell("rm a.txt")),
    deny,
  );
  expect(asked(turn)).toEqual(["../b.txt", "way-out/c.txt", "cat ../d", "rm a.txt"]);
  expect(turn.of("approval")[0].call.detail).toContain(
    `+++ ${home}/b.txt\n@@ the whole file @@\n+hi`,
  );
  expect(["project/a.txt", "b.txt", "c.txt"].map((it) => existsSync(join(home, it)))).toEqual([
    true,
    false,
    false,
  ]);
  expect(readFileSync(join(home, ".codex/config.toml"), "utf8")).toBe(config);
});

test("a model that calls its tools from code is asked about too, and has Spotter's tools", async () => {
  const { start, directory } = await foreignDesk(codex, CODEX);
  const program = `await tools.exec_command({ cmd: "touch made", login: false }).catch(() => {});
    text(await tools.spotter__notify({}));`;
  const { turn } = start({ model: "gpt-6-sol" });
  const done = await turn(script(call("exec", program), sayResult()), deny);
  expect(asked(done)).toEqual(["touch made"]);
  expect(done.text).toContain("notify was called");
  expect(existsSync(join(directory, "made"))).toBe(false);
});

test("a tool's picture reaches the model", async () => {
  const { start, model } = await foreignDesk(codex, CODEX);
  const picture = readFileSync("features/console/page/icon.png", "base64");
  const tools = {
    list: () => [{ name: "preview", description: "Looks.", inputSchema: { type: "object" } }],
    call: async () => ({ text: "Sent.", failed: false, picture }),
    server: { command: "false", args: [], env: {} },
  };
  await start({ tools }).turn(script(CODEX.tool("preview", {}), say("Seen.")));
  expect(model.last().text).toContain("input_image");
});

test("each refusal of the model's service is told apart, and /compact compacts", async () => {
  const { start, model } = await foreignDesk(codex, CODEX);
  const { turn } = start();
  const failure = async (status, error, headers = {}) => {
    model.refuse({ status, error, headers });
    return (await turn("hello")).end.failure;
  };
  const spent = {
    "x-codex-primary-used-percent": "100",
    "x-codex-primary-window-minutes": "300",
    "x-codex-primary-reset-at": "4000000000",
  };
  expect(await failure(429, { type: "usage_limit_reached" }, spent)).toMatchObject({
    kind: "usage_limit",
    resetsAt: 4_000_000_000_000,
  });
  expect((await failure(401, { message: "Bad key" }))?.message).toMatch(/Bad key.*codex login/s);
  expect((await failure(429, { message: "Slow down" }))?.kind).toBe("rate_limit");
  expect((await failure(500, { message: "Oops" }))?.kind).toBe("overload");
  model.refuse();
  expect((await turn("/compact")).of("compacted")).toHaveLength(1);
  await model.close();
  expect((await turn("hello")).end.failure?.kind).toBe("overload");
});

test("its commands keep the run's token and PATH, whatever the user's settings filter", async () => {
  const { start, home, usual } = await foreignDesk(codex, CODEX);
  const config = join(home, ".codex/config.toml");
  const filter = `shell_environment_policy = { inherit = "core", exclude = ["*TOKEN*"] }`;
  write(
    config,
    `${filter}\n${readFileSync(config, "utf8").replace(", shell_snapshot = false", "")}`,
  );
  const env = { ...usual.env, SPOTTER_TOKEN: "of-the-run", PATH: `/own/bin:${process.env.PATH}` };
  const echo = call("exec_command", { cmd: "echo $SPOTTER_TOKEN $PATH" });
  const { text } = await start({ env }).turn(script(echo, sayResult()));
  expect(text).toMatch(/of-the-run .*\/own\/bin/);
});

test("a Codex that is killed in its turn is a crash", async () => {
  const { start } = await foreignDesk(codex, CODEX);
  const { turn, process } = start();
  const { end } = await turn(script(CODEX.shell("kill -KILL $PPID"), gate("never")));
  expect(end.failure?.kind).toBe("crash");
  expect(process.usable()).toBe(false);
});

test.runIf(installed("bubblewrap"))(
  "in a sandbox without network it reaches its model, resumes, and cannot change its settings",
  async () => {
    const { start, home, choose, model, environment } = await foreignDesk(codex, CODEX);
    Object.assign(environment, { LOOPBACK_KEY: "of-the-user's-shell" });
    const confined = async (more = {}) =>
      start({ place: await choose({ kind: "sandbox", network: false }), env: {}, ...more });
    const config = join(home, ".codex/config.toml");
    const first = await confined();
    const turn = await first.turn(
      `walrus ${script(CODEX.shell(`echo x >> ${config}; cd $CODEX_HOME; rm config.toml; echo x > config.toml`), sayResult())}`,
    );
    expect(turn.text).toMatch(/Read-only file system/);
    await first.process.close();
    const second = await confined({ session: { id: turn.of("session")[0].id, state: "saved" } });
    expect((await second.turn(script(say("again")))).text).toBe("again");
    expect(model.last().text).toContain("walrus");
  },
);

test.runIf(installed("openssh-server"))(
  "on another machine it edits the directory there, and has the skills and the tools",
  async () => {
    const { start, home, choose, model } = await foreignDesk(codex, CODEX);
    const sshd = await startSshd();
    onTestFinished(sshd.close);
    CODEX.install(sshd.home, model.url);
    symlinkSync(binOf("codex"), join(sshd.home, ".local/bin/codex"));
    write(join(sshd.home, "work/.keep"), "");
    write(join(home, "skills/tidy/SKILL.md"), "Sweep.");
    const { turn } = start({
      place: await choose({ ...sshd.place(), directory: "~/work" }),
      workspace: join(home, ""),
    });
    const done = await turn(script(add("a.txt"), CODEX.tool("notify", {}), sayResult()), deny);
    expect(done.text).toBe("notify was called");
    expect(existsSync(join(sshd.home, "work/a.txt"))).toBe(true);
    const skill = /- tidy \((.*)\)/.exec(model.last().text)?.[1] ?? "";
    expect(skill).toContain(sshd.home);
    expect(readFileSync(skill, "utf8")).toBe("Sweep.");
  },
);

test("it says whether Codex is there and signed in", async () => {
  const { agent, home, start } = await foreignDesk(codex, CODEX);
  const profile = { agent: "codex", command: [binOf("codex")] };
  expect((await agent.inspect(profile)).detail).toMatch(/^Codex \d.*provider of your own/);
  write(join(home, ".codex/config.toml"), "");
  expect(await agent.inspect(profile)).toMatchObject({ ready: false, fix: "codex login" });
  const command = ["/no/codex"];
  expect((await agent.inspect({ ...profile, command })).fix).toBe("npm install -g @openai/codex");
  expect((await start({ command }).turn("hi")).end.failure).toEqual({
    kind: "unavailable",
    message: expect.stringContaining("npm install -g @openai/codex"),
  });
});
