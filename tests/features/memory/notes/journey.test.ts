import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, rmSync } from "node:fs";
import { afterAll, beforeAll, expect, test } from "vitest";
import {
  bash,
  call,
  createWorld,
  MEMBER,
  say,
  sayResult,
  script,
  type World,
  word,
} from "../../../support/world.ts";

let w: World;
beforeAll(async () => {
  w = await createWorld({ env: { SPOTTER_PERMISSIONS: "edits" } });
});
afterAll(() => w.close());

const MEMORY = "memory/long/MEMORY.md";
const log = () =>
  execFileSync("git", ["log", "--format=%s"], { cwd: w.file(""), encoding: "utf8" });

test("the real CLI gets the snapshot and the skills, and a correction replaces the wrong fact", async () => {
  const [wrong, right, added] = [word(), word(), word()];
  await w.command(`/remember The staging host is ${wrong}`, "Remembered");
  const first = await w.turn("hello", [call("mcp__spotter__remember", { text: added })]);
  expect(first.request?.system).toContain(wrong);
  expect(`${first.request?.system}${first.request?.history}`).toMatch(/today: Plans the person's/);
  expect(log()).toMatch(/Remember a fact in MEMORY\.md \(run \d+\)/);

  const edit = { file_path: w.file(MEMORY), old_string: wrong, new_string: right };
  const second = await w.turn("no", [
    call("Read", { file_path: edit.file_path }),
    call("Edit", edit),
  ]);
  expect(second.request?.system).toBe(first.request?.system);
  const { request } = await w.turn();
  expect(request?.system).toContain(right);
  expect(request?.system).not.toContain(wrong);
  expect(w.model.requests).toHaveLength(6);

  await w.until("the commit", () => log().includes("Update MEMORY.md"));
  const [{ id }] = await w.request("memory.history", { path: MEMORY });
  await w.command(`/changes revert ${id}`, "Reverted");
  expect(w.read(MEMORY)).toContain(wrong);
});

test("/clear answers without waiting for its notes, which /forget then erases", async () => {
  const fact = word();
  const notes = script(say(`- The queue is ${fact}.`));
  await w.turn("We talked about queues. ".repeat(15), [say(`${notes} `)]);
  await w.command("/clear");
  await w.until("the notes", () => log().includes("Take notes"));
  expect((await w.command(`/memory ${fact}`, fact)).text).toContain("memory/scratch/");
  await w.command(`/memory ${fact}`, "No match", { user: MEMBER });
  await w.command(`/forget ${fact}`, "Erase every");
  await (await w.button("Erase"))();
  await w.sees("git history");
  expect(await w.request("memory.search", { query: fact })).toEqual([]);
});

test("the night's run edits only long-term memory, and what was reverted stays out", async () => {
  const fact = word();
  const write = (path: string) =>
    call("Write", { file_path: w.file(path), content: `- ${fact}\n` });
  const steps = script(write("todo/night.md"), write("memory/long/tea.md"), say("NO_REPLY"));
  w.write(`memory/scratch/${steps}.md`, "- Tea again.\n");
  await w.command("/rules run memory");
  const revert = await w.button("Revert", "Memory was consolidated");
  expect(revert.message.text).toContain(`+- ${fact}`);
  expect(w.read("todo/night.md")).toBe("");
  await revert();
  await w.sees("Reverted: Consolidate memory");
  expect(w.read("memory/long/tea.md")).toBe("");

  w.write(
    `memory/scratch/${script(write("memory/long/drinks.md"), say("NO_REPLY"))}.md`,
    "- Tea.\n",
  );
  rmSync(w.file(`memory/scratch/${steps}.md`));
  await w.command("/rules run memory");
  await w.until("the second night", () =>
    w.model.requests.some(({ history }) => history.includes("drinks.md")),
  );
  await w.idle();
  expect(w.model.requests.at(-1)?.toolResults.at(-1)?.text).toContain("created");
  expect(existsSync(w.file("memory/long/drinks.md"))).toBe(false);
});

test("a member's shell line that only reads waits for an owner too", async () => {
  const fact = word();
  w.write("memory/long/USER.md", `- ${fact}\n`);
  w.chat.say(MEMBER, script(bash("grep -r zq ."), sayResult()));
  await w.button("Deny", "grep -r");
  await w.command("/stop", "", { user: MEMBER });
  expect(w.shown().filter(({ text }) => text.includes(fact))).toEqual([]);
});

test("a session in another project gets the snapshot and the skills too", async () => {
  const fact = word();
  await w.command(`/remember ${fact}`, "Remembered");
  mkdirSync(`${w.root}/shop`);
  await w.command(`/project add shop ${w.root}/shop`, "shop");
  const { request } = await w.turn();
  const given = `${request?.system}${request?.history}`;
  for (const text of [`directory: ${w.root}/shop`, fact, "today: Plans"]) {
    expect(given).toContain(text);
  }
});

test("/todo and /today work by tap, and the terminal searches with no gateway", async () => {
  await w.command("/todo add 明天续费域名", "due tomorrow");
  await w.command("/today", "续费域名");
  await w.command("/todo", "续费域名");
  await (await w.button("✓ 1"))();
  await w.sees("Done: 续费域名");
  await w.stop();
  expect((await w.cli(["memory", "search", "Queue"])).stdout).toMatch(/^run \d+ · \d{4}-.* said/);
  expect(await w.cli(["memory", "search", word()])).toMatchObject({ code: 1, stdout: "" });
});
