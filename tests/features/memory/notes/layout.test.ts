import { join } from "node:path";
import { expect, test } from "vitest";
import { dailyNotes, lastingNotes } from "../../../../features/memory/index.ts";
import { testMemory } from "../setup.ts";

const OPENCLAW = {
  "MEMORY.md": "- The shop's host is kiwi.\n",
  "USER.md": "- Allergic to plums.\n",
  "memory/2026-03-02.md": "# Monday\n- Moved the queue to mango.\n",
  "memory/trading.md": "# Trading\n- One trade.\n",
};

test("a workspace of OpenClaw's is told, searched, added to and forgotten where it lies", async () => {
  const d = await testMemory(OPENCLAW);
  const told = await d.instructions(d.draft());
  for (const part of ["kiwi", "plums", "memory/2026-03-02.md", "memory/trading.md"])
    expect(told).toContain(part);
  expect(told).not.toContain("memory/long");
  expect(lastingNotes(d.root)).toEqual(["memory/trading.md", "MEMORY.md", "USER.md"]);
  expect(dailyNotes(d.root)).toEqual(["memory/2026-03-02.md"]);
  expect((await d.command("/memory")).text).toContain("kiwi");
  expect((await d.command("/memory kiwi")).text).toContain("MEMORY.md:1");
  await d.command("/remember The till is pear.");
  await d.command("/forget --all kiwi");
  expect(d.read("MEMORY.md")).toBe("- The till is pear.\n");
  expect((await d.command("/memory kiwi")).text).not.toContain("MEMORY.md");
});

test("a note with a day in its name or folder is a record, and no lasting fact", async () => {
  const records = ["memory/2026-03-01/MEMORY.md", "memory/c-20260302-2345.md"];
  const lasting = ["memory/long/2026-03-03.md", "memory/order-20269999.md"];
  const d = await testMemory(Object.fromEntries([...records, ...lasting].map((it) => [it, "a"])));
  expect(dailyNotes(d.root)).toEqual(records);
  expect(lastingNotes(d.root)).toEqual(expect.arrayContaining(lasting));
});

test("files at the root are as private and as guarded as the rest of memory", async () => {
  const d = await testMemory(OPENCLAW);
  const call = (kind, name) => ({ kind, tool: "Tool", paths: [join(d.root, name)], input: {} });
  const member = d.talk("", "", { trust: "member", audience: "others" });
  expect(await d.instructions(member)).not.toMatch(/kiwi|plums|trading/);
  expect(await d.request("memory.search", { query: "kiwi" }, member)).toEqual([]);
  expect(await d.decision(member, call("read", "USER.md"))).toBe("ask");
  const outside = d.talk("", "", { trust: "outside" });
  expect(await d.decision(outside, call("edit", "MEMORY.md"))).toBe("deny");
});

test("Hermes's entries stay apart", async () => {
  const d = await testMemory({ "memories/MEMORY.md": "Host is kiwi.\n§\nQueue is mango." });
  expect(await d.instructions(d.draft())).toContain("mango");
  expect(await d.request("memory.search", { query: "kiwi" })).toHaveLength(1);
  await d.command("/remember Till is pear.");
  expect(d.read("memories/MEMORY.md")).toMatch(/mango\.\n§\n- Till is pear/);
});
