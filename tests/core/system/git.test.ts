import { expect, onTestFinished, test, vi } from "vitest";
import { git } from "../../../core/system/git.ts";
import { folderWith } from "../../features/changes/files.ts";

test("a command that prints nothing ends without waiting for a timer", async () => {
  const { root } = folderWith();
  expect(await git(root, ["--version"])).toContain("git version");
  vi.useFakeTimers({ toFake: ["setTimeout"] });
  onTestFinished(() => void vi.useRealTimers());
  expect(await git(root, ["init", "--quiet"])).toBe("");
});
