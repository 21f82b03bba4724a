import { expect, test } from "vitest";
import { commitRelease } from "../../../../adapters/host/releases/commit.ts";
import { folderWith } from "../../../features/changes/files.ts";

test("what passed is committed as it was tested, and all else in the checkout stays", async () => {
  const source = folderWith({ "a.ts": "1", "gone.ts": "1", "mine.ts": "1" });
  const { git } = source;
  git("init", "-q");
  git("add", ".");
  git("commit", "-qm", "Start");
  git("rm", "-q", "gone.ts");
  source.write("mine.ts", "staged");
  git("add", "mine.ts");
  source.write("a.ts", "edited since");
  source.write("新 [1].ts", "2");
  const release = folderWith({ "a.ts": "2", "新 [1].ts": "2", "mine.ts": "1" });
  for (const _again of [1, 2])
    await commitRelease(source.root, release.root, ["a.ts", "gone.ts", "新 [1].ts"]);
  expect(git("rev-list", "--count", "HEAD")).toBe("2\n");
  expect(git("show", "HEAD:a.ts", "HEAD:新 [1].ts", "HEAD:mine.ts")).toBe("221");
  expect(git("status", "--porcelain")).toBe(" M a.ts\nM  mine.ts\n");
});
