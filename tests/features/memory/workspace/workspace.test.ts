import { readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { filesUnder, installStarter, readText } from "../../../../features/memory/index.ts";
import { OWNER_CHAT } from "../../../support/base.ts";
import { folderWith } from "../../changes/files.ts";
import { button, testMemory } from "../setup.ts";

test("an upgrade replaces only files that nobody changed, and restores none", () => {
  const program = folderWith({
    "dist/starter/a": "1",
    "dist/starter/b": "1",
    "dist/starter/c": "1",
  });
  const workspace = folderWith();
  installStarter(program.root, workspace.root);
  workspace.write("b", "mine");
  rmSync(join(workspace.root, "c"));
  for (const name of "abc") program.write(`dist/starter/${name}`, "2");
  installStarter(program.root, workspace.root);
  const texts = [..."abc"].map((name) => readText(join(workspace.root, name)));
  expect(texts).toEqual(["2", "mine", undefined]);
});

test("the user's own directory is not capped, archived or committed until they agree", async () => {
  const theirs = {
    "CLAUDE.md": "mine",
    "memory/long/MEMORY.md": "- a fact that is long enough to fill the file\n".repeat(200),
    "memory/scratch/2020-01-01.md": "- old\n",
    "skills/today/SKILL.md": "my own",
  };
  const d = await testMemory(theirs);
  const skills = join(d.hooks.skillRoots.collect()[0][0], ".claude/skills");
  expect(readFileSync(join(skills, "today/SKILL.md"), "utf8")).toBe("my own");
  expect(readdirSync(skills)).toContain("memory");
  writeFileSync(join(skills, "memory/planted.md"), "");
  d.hooks.skillRoots.collect();
  expect(readdirSync(join(skills, "memory"))).toEqual(["SKILL.md"]);
  const run = await d.run(() => {}, { to: OWNER_CHAT });
  await d.job("memory.consolidate");
  expect(Object.fromEntries(filesUnder(d.root).map((path) => [path, d.read(path)]))).toEqual(
    theirs,
  );
  expect(d.has(".git")).toBe(false);
  expect(d.seen.thought).toEqual([]);

  d.hooks.ended.each(run);
  d.hooks.ended.each(run);
  expect(d.kernel.questions.open()).toHaveLength(1);
  await d.command("/workspace allow");
  await d.job("memory.consolidate");
  expect(d.read("memory/long/MEMORY.md").length).toBeLessThan(4000);
  expect(d.has("memory/archive/2020-01-01.md")).toBe(true);
  expect(d.git("ls-files")).not.toContain("CLAUDE.md");
});

test("a file is read by its byte order mark", () => {
  const folder = folderWith();
  folder.write("little", Buffer.from("\ufeff部署", "utf16le"));
  folder.write("big", Buffer.from("\ufeff部署", "utf16le").swap16());
  for (const name of ["little", "big"])
    expect(readText(join(folder.root, name))).toBe("\ufeff部署");
});

test.each([
  ["GBK", Buffer.from([0x2d, 0x20, 0xb2, 0xbf, 0xca, 0xf0]), "- 部署"],
  ["Western", Buffer.from("- Größe", "latin1"), "- Größe"],
  ["UTF-16", Buffer.from("- plain", "utf16le"), "- plain"],
])(
  "a note saved as %s is left alone until the owner picks its encoding",
  async (name, bytes, text) => {
    const d = await testMemory();
    const path = "memory/long/MEMORY.md";
    d.write(path, bytes);
    await expect(d.command("/remember tea")).rejects.toThrow(/MEMORY.md is not saved as UTF-8/);
    const turn = d.talk("hello", "hi");
    for (const _ of [1, 2]) await d.hooks.after.gather(turn);
    const offers = d.kernel.outbox.table.select("1").map(({ message }) => message);
    expect(offers).toHaveLength(1);
    expect(offers[0].text).toContain(`${name}:\n\`\`\`\n${text}`);
    expect(readFileSync(join(d.root, path))).toEqual(bytes);

    const choice = button(
      offers[0],
      offers[0].buttons.findIndex(([it]) => it.label.includes(name)),
    );
    await d.command(choice);
    expect(d.read(path)).toBe(text);
    expect((await d.command(choice)).text).toContain("changed since");
  },
);
