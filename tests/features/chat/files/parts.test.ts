import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { gzipSync } from "node:zlib";
import fc from "fast-check";
import { afterAll, expect, test, vi } from "vitest";
import { picturesNamedIn } from "../../../../features/chat/files/answers.ts";
import { search } from "../../../../features/chat/files/contents.ts";
import { addFiles } from "../../../../features/chat/files/index.ts";
import { safeName } from "../../../../features/chat/files/names.ts";
import { fitsModel, type Picture, pictureIn } from "../../../../features/chat/files/picture.ts";
import { FileStore } from "../../../../features/chat/files/store.ts";
import { testBase } from "../../../support/base.ts";
import "../../../support/seed.ts";
import { installed } from "../../../support/programs.ts";
import { ffmpeg } from "../../../support/speech.ts";

const root = fs.mkdtempSync(join(tmpdir(), "spotter-test-"));
afterAll(() => fs.rmSync(root, { recursive: true }));

test.each([
  ["季度报表.xlsx", "季度报表.xlsx"],
  ["周报（终稿）.md", "周报（终稿）.md"],
  ["../../.ssh/authorized_keys", "authorized_keys"],
  ["C:\\Users\\a\\b.txt", "b.txt"],
  ["..", "file"],
  ["-rf", "_rf"],
  ["a\n\u202egpj.exe", "a__gpj.exe"],
  [`${"报".repeat(300)}.pdf`, `${"报".repeat(65)}.pdf`],
])("the name %j is stored as %j", (given, stored) => expect(safeName(given)).toBe(stored));

test("any name is one segment that a file system takes", () => {
  const pieces = fc.oneof(
    fc.constantFrom("/", "..", ".", "\\", "\0", " "),
    fc.string({ unit: "binary", maxLength: 90, size: "max" }),
  );
  fc.assert(
    fc.property(fc.array(pieces), (parts) => {
      const name = safeName(parts.join(""));
      expect(basename(join("/a/b", name))).toBe(name);
      expect(name).not.toContain("\0");
      expect(Buffer.byteLength(name)).toBeLessThan(256);
    }),
  );
});

test.runIf(installed("ffmpeg")).each([
  ["png", "-c:v png"],
  ["jpg", "-c:v mjpeg"],
  ["gif", "-c:v gif"],
  ["webp", "-c:v libwebp"],
  ["webp", "-c:v libwebp -lossless 1"],
])("a %s (%s) is known by its bytes, and not when cut off", (type, codec) => {
  const path = join(root, `picture.${type}`);
  ffmpeg(`-y -f lavfi -i testsrc=s=64x48 -frames:v 1 ${codec} ${path}`);
  const bytes = fs.readFileSync(path);
  expect(pictureIn(bytes)).toEqual({ type, width: 64, height: 48 });
  fc.assert(fc.property(fc.nat(bytes.length - 2), (cut) => !pictureIn(bytes.subarray(0, cut))));
});

test("a very long screenshot is not put into the prompt", () => {
  const picture: Picture = { type: "png", width: 1000, height: 8000 };
  expect(fitsModel(picture, 1000)).toBe(true);
  expect(fitsModel({ ...picture, height: 8001 }, 1000)).toBe(false);
  expect(fitsModel(picture, 4_000_000)).toBe(false);
});

test("a secret is found as UTF-16, in a tarball and in a zip", async () => {
  const secret = "hunter2-hunter2";
  const text = `${"padding ".repeat(200)}KEY=${secret}\n`;
  fs.writeFileSync(join(root, "copy"), text);
  const git = "git init -q && git add copy && git archive --format=zip $(git write-tree)";
  const zip = execFileSync("sh", ["-c", git], { cwd: root });
  const tarball = execFileSync("tar", ["-cz", "copy"], { cwd: root });
  for (const bytes of [Buffer.from(text, "utf16le"), zip, tarball, gzipSync(zip)]) {
    expect(bytes.includes(secret)).toBe(false);
    expect(await search(bytes, (it) => it.includes(secret))).toBe("secret");
    expect(await search(bytes, (it) => it.includes("another"))).toBe("clean");
  }
});

test("only an answer's local pictures are taken, each once", async () => {
  const answer =
    "![a](./a%20b.png) ![a](<./a b.png>) ![b](https://b.test/b.png) `![c](c.png)` [d](d.png) ![e](file:///e.png)";
  expect(await picturesNamedIn(answer)).toEqual(["./a b.png", "/e.png"]);
});

test("old files are removed, unless a run or a letter still waits for them", async () => {
  const { base, kernel, clock, runHooks, chatHooks, start } = testBase();
  const store = new FileStore(join(root, "store"));
  const downloads = store.downloadsOf("chat");
  const put = async (folder: string, days: number) => {
    const path = await store.put(downloads, folder, "a.txt", Buffer.from("a"));
    fs.utimesSync(join(downloads, folder), 0, new Date(clock.now - days * 86_400_000));
    return path;
  };
  const [, , path] = await Promise.all([
    put("new", 6),
    put("queued", 9),
    put("unsent", 9),
    put("zold", 8),
  ]);
  const labels = { "file:queued": true };
  kernel.runs.enqueue({
    kind: "agent",
    lane: "a",
    prompt: "a",
    trust: "owner",
    priority: "person",
    labels,
  });
  const file = { name: "a.txt", kind: "file", path } as const;
  kernel.outbox.post({ to: { channel: "a", chat: "a" }, message: { text: "", file } });
  addFiles({ ...base, hooks: chatHooks, runs: { hooks: runHooks } }, store);
  await start();
  await vi.waitFor(
    () => expect(fs.readdirSync(downloads)).toEqual(["new", "queued", "unsent"]),
    10_000,
  );
});
