import { expect, test } from "vitest";
import { notesIn } from "../../../../features/memory/notes/layout.ts";
import { folderWith } from "../../changes/files.ts";
import { testMemory } from "../setup.ts";

test("Claude Code's own notes are copied, followed, and never undo a correction", async () => {
  const theirs = folderWith({
    "MEMORY.md": "- Uses npm\n- Lives in Oslo\n",
    "a/db.md": "Port 5433",
  });
  const it = await testMemory();
  it.seen.agentFolders.push(theirs.root);
  expect(await it.instructions(it.draft())).toMatch(/Lives in Oslo.*db.md: Port 5433/s);
  const members = await it.instructions(it.draft({ trust: "member", audience: "asker" }));
  expect(members).not.toMatch(/Oslo|5433/);

  await it.tool("remember", { text: "Lives in Bergen", replaces: "Lives in Oslo" });
  theirs.write("MEMORY.md", "- Uses pnpm now\n- Lives in Oslo\n");
  await it.instructions(it.draft());
  const [copy] = notesIn(it.root, "memory/long/claude");
  expect(it.read(copy).trim()).toBe("- Lives in Bergen\n\n- Uses pnpm now");
  expect(it.git("status", "--porcelain")).toBe("");
  expect(theirs.read("MEMORY.md")).toContain("Oslo");
});
