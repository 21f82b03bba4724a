// The built command against a running gateway.
import fs from "node:fs";
import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { openLedger } from "../../adapters/host/sqlite/index.ts";
import {
  bash,
  CHECKOUT,
  createWorld,
  faults,
  say,
  sayResult,
  script,
  type World,
  word,
} from "../support/world.ts";

const BIN = join(CHECKOUT, "bin/spotter.js");
let w: World;
beforeAll(async () => {
  w = await createWorld({ env: { SPOTTER_PERMISSIONS: "ask" } });
});
afterAll(() => w.close());

test("the terminal chat prints the answer alone, and an approval is answered by its number", async () => {
  const answer = word();
  const asked = await w.cli(["chat"], script(bash("echo once >> done.txt"), say(`**${answer}**`)));
  expect([asked.code, w.read("done.txt")]).toEqual([0, ""]);
  expect(asked.stdout).toMatch(/echo once >> done.txt[\s\S]*1\. Allow/);
  const { stdout, stderr } = await w.cli(["chat", "1"]);
  expect(stdout).toMatch(new RegExp(`^${answer}\\n\\[.*Bash x1.*\\]\\n$`));
  expect([stderr, w.read("done.txt")]).toEqual(["", "once\n"]);
});

test("an answer that came while no terminal was open is shown once, the next time", async () => {
  const answer = word();
  await w.request("terminal.say", { text: script(say(answer)) });
  await w.restart();
  expect((await w.cli(["chat", "/status"])).stderr).toContain(answer);
  expect((await w.cli(["chat", "/status"])).stderr).toBe("");
});

test("under an agent a tool acts as its run, and the owner's own commands are refused", async () => {
  const notice = word();
  const lines = [`notify ${notice}`, "chat 1", "restore x", "setup --yes"];
  const command = lines.map((line) => `node ${BIN} ${line} 2>&1`).join("; ");
  await w.cli(["chat", script(bash(`${command}; true`), sayResult())]);
  const { stdout } = await w.cli(["chat", "1"]);
  expect(stdout).toContain(notice); // The owner's own notice would have gone to Telegram.
  expect(stdout).toMatch(
    /owner in person[\s\S]*cannot use spotter restore[\s\S]*cannot use spotter setup/,
  );
  const late = await w.cli(["backup"], "", { SPOTTER_TOKEN: "of-an-ended-run" });
  expect([late.code, late.stderr]).toEqual([1, expect.stringContaining("has ended")]);
});

test("a failed run gives exit code 1, and why explains it", async () => {
  w.model.fail(faults.refusedModel());
  const { code } = await w.cli(["chat", "a doomed order"]);
  w.model.fail();
  expect(code).toBe(1);
  expect((await w.cli(["why"])).stdout).toMatch(/doomed order[\s\S]*model/i);
});

test("an MCP client lists and calls the tools", async () => {
  const client = new Client({ name: "test", version: "1" });
  const server = { command: process.execPath, args: [BIN, "mcp"], env: { SPOTTER_HOME: w.home } };
  await client.connect(new StdioClientTransport(server));
  try {
    const text = word();
    expect((await client.listTools()).tools.map(({ name }) => name)).toContain("notify");
    expect(await client.callTool({ name: "notify", arguments: {} })).toMatchObject({
      isError: true,
    });
    await client.callTool({ name: "notify", arguments: { text } });
    await w.sees(text);
  } finally {
    await client.close();
  }
});

test("doctor passes a sound home, and says who pays", async () => {
  const { code, stdout } = await w.cli(["doctor"]);
  expect(stdout).toMatch(/✓ Agent +Claude Code .*ANTHROPIC_API_KEY pays/);
  expect(stdout).toMatch(/✓ Telegram/);
  expect(stdout).toMatch(/! Bare PATH .*not signed in/);
  expect(code).toBe(0);
});

test("doctor names each fault, and shows no secret", async () => {
  const token = `1234567:AA${"wrong".repeat(7)}`;
  fs.writeFileSync(join(w.home, ".env"), "SPOTTER_PERMISIONS=ask\nnonsense\n");
  const broken = { TELEGRAM_BOT_TOKEN: token, SPOTTER_CLAUDE_BIN: "/no/claude", SPOTTER_PORT: "x" };
  const { code, stdout } = await w.cli(["doctor", "--json"], "", broken);
  fs.rmSync(join(w.home, ".env"));
  const failed = JSON.parse(stdout).checks.filter(({ state }) => state === "failed");
  expect(failed.map(({ detail }) => detail).join("\n")).toMatch(
    /line 2.*\nSPOTTER_PORT.*\n.*\/no\/claude.*\n.*401/,
  );
  expect([code, stdout.includes("SPOTTER_PERMISIONS"), stdout.includes(token)]).toEqual([
    1,
    true,
    false,
  ]);
});

test("a live home is backed up and restored, and goes on answering", async () => {
  const w = await createWorld();
  onTestFinished(() => w.close());
  w.write("note.md", "before");
  const file = (await w.cli(["backup"])).stdout.trim();
  w.write("note.md", "after");
  const { said, requests } = await w.turn("an order after the backup");
  try {
    expect(await w.cli(["restore", file])).toMatchObject({ code: 0 });
    expect(w.read("note.md")).toBe("before");
    await w.sees("restored from the backup");
    w.chat.redeliver(said);
    await w.turn();
    expect(w.model.requests.filter(({ text }) => text.includes("after the backup"))).toEqual(
      requests,
    );
  } finally {
    await w.cli(["stop"]);
  }
});

test("with no gateway, status says so, logs still show, and replay notices a changed row", async () => {
  const w = await createWorld();
  onTestFinished(() => w.close());
  await w.turn();
  await w.stop();
  const status = await w.cli(["status", "--json"]);
  expect([status.code, JSON.parse(status.stdout).running]).toEqual([1, false]);
  expect((await w.cli(["logs", "-n", "5"])).stdout).toMatch(/info +Stopping/);
  expect((await w.cli(["statsu"])).code).toBe(2);
  expect((await w.cli(["replay"])).code).toBe(0);
  const ledger = openLedger(join(w.home, "state/ledger.db"));
  ledger.exec("UPDATE runs SET doc = json_set(doc, '$.attempts', 99) WHERE id = 1");
  ledger.close();
  expect(await w.cli(["replay"])).toMatchObject({
    code: 1,
    stdout: expect.stringContaining("runs 1 differs"),
  });
});
