import { chmodSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { command } from "../../../../adapters/agents/command/index.ts";
import { agentChecks } from "../../../../adapters/conformance/agent.ts";
import { openDesk, write } from "../../../support/foreign-desk.ts";
import { installed } from "../../../support/programs.ts";

/** A program that does what a prompt's last word tells it: a shell line, in hex. */
const OBEY = `tee "$HOME/heard" | grep -o 'do[0-9a-f]*$' | cut -c3- > "$HOME/order"
[ -e "$HOME/refuse" ] && [ ! -s "$HOME/order" ] && { echo refused >&2; exit 1; }
eval "$(sed 's/../\\\\x&/g' "$HOME/order" | xargs -0 printf)"`;

for (const { name, run } of agentChecks(["streaming", "commands", "failures"])) {
  test.runIf(installed("procps"))(name, async () => {
    const { agent, place, home } = await openDesk(command);
    const lineOf = (step) => {
      if ("say" in step) return `printf %s '${step.say}'`;
      return step.run ?? `until [ -e "$HOME/${step.gate}" ]; do sleep 0.02; done`;
    };
    await run({
      agent,
      place,
      spec: { command: OBEY },
      script: (...steps) => `do${Buffer.from(steps.map(lineOf).join("\n")).toString("hex")}`,
      open: (gate) => write(join(home, gate), ""),
      heard: () => readFileSync(join(home, "heard"), "utf8"),
      refuse: () => write(join(home, "refuse"), ""),
    });
  });
}

test("it is told the workspace's manual and skills, and /name brings that skill", async () => {
  const { home, start } = await openDesk(command);
  const workspace = join(home, "workspace");
  write(join(workspace, "CLAUDE.md"), "Memory is in memory/.");
  const skill = (name, text) => write(join(workspace, "skills", name, "SKILL.md"), text);
  const path = skill("tidy", "\ufeff--- \r\ndescription: >\r  Tidies\r\n  up.\r\n---\r\nSweep.");
  skill("broken", "---\ndescription: [\n---\nStill usable.");
  skill("manual", "---\ndisable-model-invocation: true\n---\nOnly by name.");
  const { turn } = start({ command: ["cat"], workspace });

  const plain = (await turn("hello")).text;
  expect(plain).toContain("Memory is in memory/.");
  expect(plain).toContain(`- tidy (${path}): Tidies up.`);
  expect(plain).toContain("- broken (");
  expect(plain).not.toMatch(/Sweep|- manual/);
  expect((await turn("/tidy the desk")).text).toMatch(
    /<skill>\nSweep\.\n<\/skill>\s+\/tidy the desk/,
  );
  expect((await turn("/manual")).text).toContain("Only by name.");
});

test("colours are dropped, and a character that arrives in two pieces is whole", async () => {
  const { start } = await openDesk(command);
  const line = String.raw`printf '\033['; sleep .1; printf '32m\345\245'; sleep .1; printf '\275\033[0m'`;
  expect((await start({ command: line }).turn("hi")).text).toBe("好");
});

test("a program that never reads a long prompt still answers", async () => {
  const { start } = await openDesk(command);
  expect((await start({ command: "echo hi" }).turn("x".repeat(2_000_000))).text).toBe("hi\n");
});

test.each([
  [undefined, "unavailable", /needs a profile that names its program/],
  ["no-such-model run", "unavailable", /no-such-model.*not found/],
  [["no-such-model"], "unavailable", /no-such-model could not start/],
  ["echo no such model >&2; exit 3", "other", /exited with code 3: no such model/],
  ["echo __init__.py >&2; exit 1", "other", /code 1: \\_\\_init\\_\\_\.py/],
  ["no-such-model | cat", "other", /gave no answer.*no-such-model.*not found/],
  ["exit 75", "usage_limit", /code 75/],
  ["yes", "other", /more than a million characters/],
])("the command %j fails with its cause", async (line, kind, message) => {
  const { start } = await openDesk(command);
  const { end } = await start({ command: line }).turn("hi");
  expect(end.failure).toEqual({ kind, message: expect.stringMatching(message) });
});

test("a shell line finds a program that only a login shell would, also in the sandbox", async () => {
  const { start, home, choose } = await openDesk(command);
  chmodSync(write(join(home, ".local/bin/mine"), '#!/bin/sh\necho "$1"'), 0o700);
  for (const kind of installed("bubblewrap") ? ["local", "sandbox"] : ["local"]) {
    const { turn } = start({ command: "mine found | cat", place: await choose({ kind } as never) });
    expect((await turn("hi")).text).toBe("found\n");
  }
});

test("a missing program is found out without running anything", async () => {
  const { agent } = await openDesk(command);
  const ready = async (line) => (await agent.inspect({ agent: "command", command: line })).ready;
  const lines = ["no-such-model run", ["/no/such"], "cat -", "cd x && ./a", "A=1 cat", "./local"];
  expect(await Promise.all(lines.map(ready))).toEqual([false, false, true, true, true, true]);
});
