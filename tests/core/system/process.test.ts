import { existsSync } from "node:fs";
import { expect, test } from "vitest";
import { runProgram } from "../../../core/system/process.ts";
import { folderWith } from "../../features/changes/files.ts";

const sh = (line: string, options = {}) => runProgram(["/bin/sh", "-c", line], options);

test("a program gets its input and no variable but those given", async () => {
  const env = { PATH: process.env.PATH, WORD: "好", GONE: undefined };
  const result = await sh('cat; echo "$WORD$GONE$HOME"', { input: "你", env });
  expect(result).toMatchObject({ failed: false, exitCode: 0, stdout: "你好" });
  expect(String(result.bytes)).toBe("你好\n");
  expect((await sh("exit 0", { input: "x".repeat(2 ** 20) })).failed).toBe(false);
});

test("each kind of failure is a result that names its cause", async () => {
  expect(await sh("echo no >&2; exit 3")).toMatchObject({ exitCode: 3, reason: "no" });
  expect(await runProgram(["/no/such/program"])).toMatchObject({ failed: true, code: "ENOENT" });
  expect(await sh("yes", { mostBytes: 100 })).toMatchObject({ failed: true, printedTooMuch: true });
  expect(await sh("sleep 600 & wait", { timeoutMs: 20 })).toMatchObject({
    failed: true,
    timedOut: true,
    reason: "/bin/sh did not finish within 0.02 s.",
  });
});

test("a child that is left behind cannot hold the result back", async () => {
  expect(await sh("sleep 600 & echo done")).toMatchObject({ failed: false, stdout: "done" });
});

test("an abort ends the program and throws its reason", async () => {
  const { root } = folderWith();
  const stopping = new AbortController();
  const running = sh(": > began; sleep 600 & wait", { cwd: root, signal: stopping.signal });
  await expect.poll(() => existsSync(`${root}/began`)).toBe(true);
  stopping.abort(new Error("enough"));
  await expect(running).rejects.toThrow("enough");
});
