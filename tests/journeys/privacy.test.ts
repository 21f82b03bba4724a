import { mkdirSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { projectName } from "../../adapters/agents/claude/transcripts.ts";
import { bash, call, createWorld, OWNER, sayResult, type World, word } from "../support/world.ts";

let w: World;
beforeAll(async () => {
  w = await createWorld({ env: { SPOTTER_LANGUAGE: "zh" } });
});
afterAll(() => w.close());

test("a group's turn knows only what is shared, and its to-dos go to the direct chat", async () => {
  const [secret, shared] = [word(), word()];
  w.write("todo/inbox.md", `- [ ] 联系 ${secret}\n`);
  const claudes = join(w.env.CLAUDE_CONFIG_DIR ?? join(w.root, ".claude"), "projects");
  const own = join(claudes, projectName(w.file("")), "memory");
  mkdirSync(own, { recursive: true });
  writeFileSync(join(own, "MEMORY.md"), `- Claude's note: ${secret}\n`);
  await w.command(`/remember 我的工资是 ${secret}`, "记住了");
  await w.command(`/remember --shared 测试服务器是 ${shared}`, "SHARED.md");
  const steps = [call("mcp__spotter__todo", { command: "all" }), sayResult()];
  const { requests } = await w.turn("我有什么待办", steps, { group: 7, mention: true });
  expect(JSON.stringify(requests)).toContain(shared);
  expect(JSON.stringify(requests)).not.toContain(secret);
  expect((await w.sees(`联系 ${secret}`)).chat).toBe(OWNER);
  expect(JSON.stringify((await w.turn()).request)).toContain(`Claude's note: ${secret}`);
});

test("what is forgotten is out of the state's bytes and of the next request", async () => {
  const [secret, other] = [word(), word()];
  await w.command(`/remember 我的诊断是 ${secret}`, "记住了");
  await w.turn(`先说 ${other}`, [bash("touch made")]);
  await w.turn("查一下", [call("mcp__spotter__search_memory", { query: "诊断" })]);
  await w.command(`/forget ${secret}`, "？");
  await (await w.button("抹去", secret))();
  await w.sees("已忘掉");
  const state = join(w.home, "state");
  const holders = readdirSync(state, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => join(entry.parentPath, entry.name))
    .filter((path) => readFileSync(path).includes(secret));
  expect(holders).toEqual([]);
  const { request } = await w.turn();
  expect(JSON.stringify(request)).toContain(other);
  expect(JSON.stringify(request)).not.toContain(secret);
  expect((await w.cli(["replay"])).code).toBe(0);
});
