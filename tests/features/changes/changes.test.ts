import { chmodSync, existsSync, rmSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { expect, test } from "vitest";
import { diffFolders } from "../../../core/system/git.ts";
import {
  askApproval,
  createChanges,
  decisionOf,
  hashOf,
  openRepository,
  parsePatch,
  renderDiff,
} from "../../../features/changes/index.ts";
import { testBase } from "../../support/base.ts";
import { testKernel } from "../../support/kernel.ts";
import { folderWith } from "./files.ts";

function repositoryWith(files, inside = ".") {
  const folder = folderWith(files);
  folder.git("init", "-q");
  const repository = openRepository(join(folder.root, inside));
  const commit = (subject, run?) =>
    repository.commit({ paths: ["memory", "absent"], subject, kind: "memory", run });
  return { ...folder, repository, commit };
}

const patchOf = (lines) =>
  `diff --git a/a.md b/a.md\n--- a/a.md\n+++ b/a.md\n@@ -1 +1 @@\n${lines.join("\n")}\n`;

test("a commit holds only its paths, names its run, and runs no hook", async () => {
  const { root, git, write, commit, repository } = repositoryWith({
    "memory/部署 *.md": "one\n",
    "staged.txt": "mine\n",
    ".git/hooks/reference-transaction": "#!/bin/sh\ntouch hooked\nexit 1\n",
  });
  git("add", "staged.txt");
  chmodSync(join(root, ".git/hooks/reference-transaction"), 0o755);
  const made = await commit("Remember\nthe host", 7);
  expect(made).toMatchObject({ subject: "Remember the host", run: 7, files: ["memory/部署 *.md"] });
  expect(git("status", "--porcelain")).toBe("A  staged.txt\n");
  expect(existsSync(join(root, "hooked"))).toBe(false);
  expect(await commit("Nothing")).toBeUndefined();

  write("memory/部署 *.md", "staged by hand\n");
  git("add", "memory");
  write("memory/部署 *.md", "two\n");
  await commit("Again");
  expect(git("show", ":memory/部署 *.md")).toBe("staged by hand\n");
  expect((await repository.history()).map(({ subject }) => subject)).toEqual([
    "Again",
    "Remember the host",
  ]);
});

test("commits from two features at once both land", async () => {
  const { root, repository } = repositoryWith({ "a.md": "a\n", "b.md": "b\n" });
  await Promise.all(
    ["a.md", "b.md"].map((it) =>
      openRepository(root).commit({ paths: [it], subject: it, kind: "x" }),
    ),
  );
  expect(await repository.history()).toHaveLength(2);
});

test("/changes reverts an older note, once, and refuses a conflict untouched", async () => {
  const file = "notes/memory/a.md";
  const { root, write, read, commit, git } = repositoryWith(
    { [file]: "- one\n", "notes/memory/old.md": "old\n" },
    "notes",
  );
  const first = await commit("First");
  write(file, "- one\n- two\n");
  rmSync(join(root, "notes/memory/old.md"));
  const second = await commit("Second");
  write(file, "- one\n- two\n- three\n");
  await commit("Third");
  const { base, command } = testBase({ home: { workspace: join(root, "notes") } });
  createChanges(base, { hide: String });
  const say = (args) => command(`/changes ${args}`);

  expect((await say("")).text).toMatch(/Third[\s\S]*Second[\s\S]*First/);
  expect((await say(`show ${second.id}`)).text).toContain("+- two");
  expect((await say(`revert ${first.id}`)).text).toMatch(/Not reverted.*memory\/a\.md/);
  expect(read(file)).toBe("- one\n- two\n- three\n");
  const reply = await say(`revert ${second.id.slice(0, 7)}`);
  expect([read(file), read("notes/memory/old.md")]).toEqual(["- one\n- three\n", "old\n"]);
  expect(git("status", "--porcelain")).toBe("");
  expect((await say(`revert ${second.id}`)).text).toMatch(/already/);
  await say(reply.buttons[0][0].command.replace("/changes ", ""));
  expect(read(file)).toBe("- one\n- two\n- three\n");
  expect((await say("revert --all")).text).toMatch(/no change/);
});

test("a folder that is no repository has no history", async () => {
  const repository = openRepository(folderWith().root);
  expect([await repository.exists(), await repository.history()]).toEqual([false, []]);
});

test("two folders give a patch under the name that the reader knows", async () => {
  const { root } = folderWith({ "old/a b.md": "1\n", "new/a b.md": "2\n", "new/c.md": "3\n" });
  expect(parsePatch(await diffFolders(root, ["old", "new"], "skills/x"))).toMatchObject([
    { path: "skills/x/a b.md", state: "changed", lines: ["-1", "+2"] },
    { path: "skills/x/c.md", state: "added" },
  ]);
});

test("a diff fits a phone, and whatever it leaves out is attached", () => {
  const line = fc.string({ maxLength: 300, size: "max" }).map((text) => `+${text}`);
  fc.assert(
    fc.property(fc.array(line, { minLength: 1, maxLength: 50 }), (lines) => {
      const { text, file } = renderDiff(patchOf(lines), "en");
      expect(text.length).toBeLessThan(2600);
      if (file) expect(file.text).toBe(patchOf(lines));
      else for (const it of lines) expect(text).toContain(it);
    }),
  );
  expect(renderDiff(patchOf(["+a\u202eb"]), "en").text).toContain("a‹U+202E›b");
});

test("an approval is bound to what was shown, and asked once", () => {
  const { kernel } = testKernel();
  const change = { title: "T", base: "b", patch: patchOf(Array(99).fill("+x")), checks: [] };
  const to = [{ channel: "t", chat: "1" }];
  const draft = { kind: "k", lane: "l", to, language: "en", mask: String, data: 5 };
  const { id } = askApproval(kernel, change, draft);
  expect(askApproval(kernel, change, draft).id).toBe(id);
  expect(kernel.outbox.inState("pending").filter((it) => it.message.file)).toHaveLength(1);
  kernel.questions.answer(id, { option: "accept", by: "t:1" }, "owner");
  const decision = decisionOf(kernel.questions.get(id));
  expect(decision).toEqual({ accepted: true, hash: hashOf(change), data: 5 });
  expect(hashOf({ ...change, base: "c" })).not.toBe(decision.hash);
});
