import { readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { localCaller } from "../../../../core/domain/index.ts";
import { testMemory } from "../setup.ts";

const NOTE = "memory/long/note.md";
const TOKEN = `ghp_${"a1B2".repeat(9)}`;

async function atConsole() {
  const d = await testMemory();
  const { actions } = d.base;
  const ask = (name: string, input: object) =>
    actions.call(actions.find("console", name), input, localCaller());
  const save = async (path: string, text: string) => {
    const { version = "" } = await ask("memory.read", { path });
    return ask("memory.write", { path, text, version });
  };
  return { ...d, ask, save };
}

test("an edit keeps a file's line endings, and never replaces what was not seen", async () => {
  const d = await atConsole();
  d.write(NOTE, "- 一\r\n");
  const { version } = await d.ask("memory.read", { path: NOTE });
  await d.save(NOTE, "- 一\n- 二\n");
  await expect(d.ask("memory.write", { path: NOTE, text: "", version })).rejects.toThrow(/changed/);
  await expect(d.save(NOTE, TOKEN)).rejects.toThrow(/secret/);
  expect(d.read(NOTE)).toBe("- 一\r\n- 二\r\n");

  for (const bytes of [Buffer.from(`- key ${TOKEN}\n`), Buffer.from([0xd6, 0xd0, 0xce, 0xc4])]) {
    d.write(NOTE, bytes);
    await expect(d.save(NOTE, "- short\n")).rejects.toThrow();
    expect(readFileSync(join(d.root, NOTE))).toEqual(bytes);
  }
});

test("an edit reaches no skill and nothing outside memory, by path or by link", async () => {
  const d = await atConsole();
  const others = ["CLAUDE.md", "skills/today/SKILL.md", "own/a.md"];
  for (const path of [NOTE, ...others]) d.write(path, "same\n");
  symlinkSync(join(d.root, "CLAUDE.md"), join(d.root, "memory/long/link.md"));
  symlinkSync(join(d.root, "own"), join(d.root, "memory/folder"));
  const { version } = await d.ask("memory.read", { path: NOTE });
  const ways = ["memory/../CLAUDE.md", "memory/long/link.md", "memory/folder/a.md"];
  for (const path of [...others, ...ways, join(d.root, "CLAUDE.md")])
    await expect(d.ask("memory.write", { path, text: "x", version })).rejects.toThrow(/nothing/);
  expect(others.map(d.read)).toEqual(others.map(() => "same\n"));
});

test("a to-do in which something is masked can be ticked", async () => {
  const d = await atConsole();
  d.write("todo/inbox.md", `- [ ] Revoke ${TOKEN}\n`);
  const file = await d.ask("memory.read", { path: "todo/inbox.md" });
  expect(JSON.stringify(file)).not.toContain(TOKEN);
  await d.ask("memory.tick", { id: file.todos[0].id, done: true });
  expect(d.read("todo/inbox.md")).toContain(`- [x] Revoke ${TOKEN}`);
});

test("a change shows every file that its revert takes back", async () => {
  const d = await atConsole();
  const orders = d.read("CLAUDE.md");
  await d.run(() => {
    d.write(NOTE, "- Kiwi\n");
    d.write("CLAUDE.md", `${orders}Be brief.\n`);
  });
  const [{ id }] = await d.ask("memory.history", { path: NOTE });
  const { diffs } = await d.ask("memory.diff", { id });
  expect(diffs.map(({ path }) => path)).toEqual(["CLAUDE.md", NOTE]);
  await d.ask("changes.revert", { id });
  expect([d.has(NOTE), d.read("CLAUDE.md")]).toEqual([false, orders]);
});
