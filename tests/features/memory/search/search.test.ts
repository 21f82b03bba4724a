import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import type { Run } from "../../../../core/kernel/index.ts";
import type { Hit } from "../../../../features/memory/search/index.ts";
import "../../../support/seed.ts";
import { day, testMemory } from "../setup.ts";

async function searching() {
  const d = await testMemory({ "README.md": "" });
  const hits = (query: string, run?: Run) =>
    d.request("memory.search", { query }, run) as Promise<Hit[]>;
  const sources = async (query: string, run?: Run) =>
    (await hits(query, run)).map(({ source }) => source);
  return { ...d, hits, sources };
}

test("finds Chinese, English and mixed text, whatever the case, width or punctuation", async () => {
  const d = await searching();
  d.write("memory/long/a.md", "# Ops\n- We use Blue-Green releases.\n- 明天部署服务\n");
  d.write(
    "memory/long/b.md",
    "告警是因为\x1b[31mRedis\x1b[0m连接池耗尽。\n\nCafé's maxPoolSize is ５０.\n",
  );
  for (const [query, source, line] of [
    ["blue-green", "a", 2],
    ["ＢＬＵＥ　green!", "a", 2],
    ["release", "a", 2],
    ["部署", "a", 3],
    ["redis", "b", 1],
    ["redis 连接池", "b", 1],
    ["为什么会告警？", "b", 1],
    ["cafe pool 50", "b", 3],
  ] as const) {
    const expected = { source: `memory/long/${source}.md`, line, date: day() };
    expect((await d.hits(query))[0], query).toMatchObject(expected);
  }
  expect(await d.hits("署部")).toEqual([]);
});

test("is current after an edit of the same size, a deletion and a damaged index", async () => {
  const d = await searching();
  d.write("memory/long/a.md", "- kiwi\n");
  expect(await d.sources("kiwi")).toHaveLength(1);
  d.write("memory/long/a.md", "- plum\n");
  expect(await d.sources("kiwi")).toEqual([]);
  await d.base.lifecycle.at(-1).stop();
  writeFileSync(join(d.state, "search/index-3.db"), "not a database ".repeat(100));
  expect(await d.sources("plum")).toHaveLength(1);
  rmSync(join(d.root, "memory/long/a.md"));
  expect(await d.sources("plum")).toEqual([]);
});

test("a member finds their own talk, a group its own, and all what is shared", async () => {
  const d = await searching();
  d.write("memory/long/USER.md", "- kiwi allergy\n");
  d.write("memory/long/hosts.md", "- kiwi is staging\n");
  d.write("memory/shared/fruit.md", "- pear\n");
  const to = { channel: "telegram", chat: "-7" };
  const group = d.talk("kiwi pie", "", { to, audience: "others", conversation: "group" });
  d.talk("my kiwi salary", "noted");
  const own = d.talk("kiwi jam", "yum", { trust: "member", actor: "telegram:2" });
  const outside = d.talk("kiwi prompt", "", { trust: "outside", actor: undefined });
  expect(await d.sources("kiwi")).toHaveLength(5);
  expect(await d.sources("kiwi", own)).toEqual([`run ${own.id}`]);
  expect(await d.sources("kiwi", outside)).toEqual([]);
  expect(await d.sources("kiwi", group)).toEqual([`run ${group.id}`]);
  for (const run of [own, outside, group])
    expect(await d.sources("pear", run)).toEqual(["memory/shared/fruit.md"]);
  const { text } = await d.command("/memory kiwi", { role: "member", account: "telegram:2" });
  expect(text.replace(/ \d\d:\d\d/, "")).toBe(
    `\`run ${own.id}\` · ${day()} · a member said\nkiwi jam`,
  );
  expect((await d.command("/memory", { role: "member" })).text).not.toContain("kiwi");
});

test("a turn is found once it has ended; errors and Spotter's own runs never are", async () => {
  const d = await searching();
  const { id } = d.kernel.runs.enqueue(d.draft({ prompt: "mango" }));
  d.talk("", "mango", { labels: { workshop: true }, priority: "background" });
  d.talk("", "mango", { priority: "housekeeping" });
  expect(await d.sources("mango")).toEqual([]);
  d.kernel.runs.end(id, { state: "failed", failure: { kind: "usage_limit", message: "limit" } });
  expect(await d.sources("mango")).toEqual([`run ${id}`]);
  expect(await d.sources("limit")).toEqual([]);
});

test("no query is read as syntax", async () => {
  const d = await searching();
  d.talk('NEAR("a" OR b) * 部署', "ok");
  const piece = fc.oneof(
    fc.constantFrom('"', "*", " OR ", "NEAR(", "-", "^", ":", "部"),
    fc.string({ unit: "binary" }),
  );
  await fc.assert(
    fc.asyncProperty(fc.array(piece), async (parts) =>
      Array.isArray(await d.hits(`${parts.join("")} `)),
    ),
  );
});

test("what is said after a gap in the runs' numbers is found", async () => {
  const d = await searching();
  const say = (prompt: string) => {
    const work = { kind: "agent", lane: "chat", prompt, trust: "owner", priority: "person" };
    return d.kernel.runs.end(d.kernel.runs.enqueue(work).id, { state: "done" }).id;
  };
  const first = say("the walrus sleeps");
  await d.sources("walrus");
  d.kernel.runs.table.numberAfter(1000);
  say("the walrus wakes");
  expect((await d.sources("walrus")).sort()).toEqual([`run ${first}`, "run 1001"]);
});
