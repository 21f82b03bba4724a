import { chmodSync, readFileSync } from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { codex } from "../../../adapters/agents/codex/index.ts";
import { OLDEST } from "../../../adapters/agents/versions.ts";
import { agentChecks } from "../../../adapters/conformance/agent.ts";
import { formatDollars } from "../../../features/runs/quota/index.ts";
import { claudeDesk } from "../../support/claude-desk.ts";
import { binOf, CODEX, foreignDesk, write } from "../../support/foreign-desk.ts";
import { faults } from "../../support/model-server.ts";
import { installed } from "../../support/programs.ts";
import { scratchHome } from "../../support/scratch-home.ts";

/** These rest on the protocol's fields. With ALL_CHECKS=1, the oldest versions meet every check. */
const checks = agentChecks([
  ...(["streaming", "sessions", "commands", "approvals", "steering"] as const),
  ...(["tools", "images", "usage", "failures"] as const),
]).filter(({ name }) => process.env.ALL_CHECKS || /figures|one conversation/.test(name));

const oldCodex = {
  ...CODEX,
  install: (home, url) => ({ ...CODEX.install(home, url), command: [binOf("codex-oldest")] }),
};

function program(name: string, body: string) {
  const path = write(`${scratchHome().folder}/bin/${name}`, `#!/bin/sh\n${body}\n`);
  chmodSync(path, 0o755);
  return path;
}

test("the versions that are stated are the ones that are tested", () => {
  const { dependencies } = JSON.parse(readFileSync("tests/programs/package.json", "utf8"));
  const manual = readFileSync("docs/agents.md", "utf8");
  for (const [name, version] of Object.entries(OLDEST)) {
    expect(dependencies[`${name}-oldest`].split("@").at(-1)).toBe(version);
    expect(manual).toContain(version);
  }
});

for (const { name, run } of checks) {
  test.runIf(installed("procps"))(`the oldest Claude Code: ${name}`, async () => {
    const desk = await claudeDesk({ env: { SPOTTER_CLAUDE_BIN: binOf("claude-oldest") } });
    expect((await desk.agent.inspect()).detail).toMatch(`Claude Code ${OLDEST.claude};`);
    await run(desk.driver);
  });
  test.runIf(installed("procps"))(`the oldest Codex: ${name}`, async () =>
    run((await foreignDesk(codex, oldCodex)).driver),
  );
}

test.each([
  ["oldest", { SPOTTER_CLAUDE_BIN: binOf("claude-oldest") }],
  ["packaged", {}],
])("the %s Claude Code's usage limit is known as one each time", async (_, env) => {
  const { start, model } = await claudeDesk({ subscription: true, env });
  model.fail(faults.usageLimit());
  const { turn } = start();
  for (const text of ["one", "two"]) {
    expect((await turn(text)).end.failure).toMatchObject({ kind: "usage_limit" });
  }
});

test.each([
  ["is too old", 'echo "2.1.97 (Claude Code)"', /2\.1\.97.*需要.*自带.*支付/, /^claude update$/],
  ["is npm 12's stub", "exit 1", /无法运行.*自带.*支付/, /--allow-scripts=/],
])("a claude that %s gives way to the packaged one, which is said", async (_, body, why, fix) => {
  const PATH = `${dirname(program("claude", body))}:/usr/bin:/bin`;
  const { agent, start } = await claudeDesk({ env: { PATH, SPOTTER_CLAUDE_BIN: undefined } });
  expect(await agent.inspect(undefined, "zh")).toEqual({
    ready: true,
    detail: expect.stringMatching(why),
    fix: expect.stringMatching(fix),
  });
  expect((await start().turn("hello")).end.usage?.dollars).toBeGreaterThan(0);
});

test("a Codex that is too old is named by doctor and by the turn", async () => {
  const greeting = '{"id":1,"result":{"userAgent":"spotter/0.135.0 (Linux 6.1.0)"}}';
  const body = `[ "$1" = --version ] && exec echo codex-cli 0.135.0; read -r _; echo '${greeting}'; cat >/dev/null`;
  const command = [program("codex", body)];
  const { agent, start } = await foreignDesk(codex, CODEX);
  expect(await agent.inspect({ agent: "codex", command })).toMatchObject({ ready: false });
  const { failure } = (await start({ command }).turn("hello")).end;
  expect(failure?.message).toMatch(/0\.135\.0 is too old.*npm install/s);
});

test.each(["the environment", "settings.json"])(
  "with another provider's model in %s, housekeeping uses it, at an unknown price",
  async (where) => {
    const env = { ANTHROPIC_MODEL: "glm-5" };
    const desk = await claudeDesk(where === "settings.json" ? {} : { env });
    if (where === "settings.json") desk.write(".claude/settings.json", JSON.stringify({ env }));
    const { usage } = (await desk.start({ model: desk.agent.cheapModel }).turn("tidy up")).end;
    expect(desk.last().model).toBe("glm-5");
    expect(formatDollars(usage as never)).toBe("$?");
    expect(usage?.dollars).toBeGreaterThan(0);
  },
);
