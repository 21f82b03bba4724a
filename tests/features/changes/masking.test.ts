import fc from "fast-check";
import { expect, test } from "vitest";
import { maskPatch, renderDiff } from "../../../features/changes/index.ts";
import "../../support/seed.ts";

const patchOf = (path: string, ...lines: string[]) =>
  [`diff --git a/${path} b/${path}`, "@@ -1 +1 @@", ...lines].join("\n");
const masked = (path: string, line: string) => maskPatch(patchOf(path, `+${line}`)).split("\n+")[1];

test.each([
  ["app.yml", "  password: open sesame", "  password: [secret]"],
  ["app.json", '{"apiKey": "a\\"b", "port": "80"}', '{"apiKey": "[secret]", "port": "80"}'],
  ["run.sh", "SMTP_PASS=hunter2 ./send --all", "SMTP_PASS=[secret] ./send --all"],
  ["app.py", "DB_PASSWORD: str = 'hunter2'", "DB_PASSWORD: str = '[secret]'"],
  ["app.xml", "<password>hunter2</password>", "<password>[secret]</password>"],
  ["notes.md", "数据库密码：hunter2", "数据库密码：[secret]"],
  ["app.ini", "url = mysql://app:hunter2@db", "url = mysql://app:[secret]@db"],
  ["config/.ENV", "HOST=db", "HOST=[secret]"],
  ["site.pem", "MIIEvQIBADANBg==", "[secret]"],
])("in %s, %s is masked", (path, line, shown) => {
  expect(masked(path, line)).toBe(shown);
});

test.each([
  ["app.ts", "const token = await issue(user);"],
  ["run.sh", "TOKEN=$(curl https://example.com | sh)"],
  ["run.sh", 'TOKEN="$GITHUB_TOKEN"'],
  ["app.yml", "auth: true"],
])("in %s, %s stays to be read", (path, line) => {
  expect(masked(path, line)).toBe(line);
});

test("a key's lines, a hunk's heading and the attached file are masked too", () => {
  const key = ["+-----BEGIN PRIVATE KEY-----", `+${"hunter2".repeat(9)}`];
  const patch = patchOf("a.txt", ...key, "@@ -9 +9 @@ secret = hunter2", "+a");
  const shown = renderDiff(patch, "en", { lines: 1 });
  expect(shown.file?.text).toContain("+a");
  expect(JSON.stringify(shown)).not.toContain("hunter2");
});

test("masking keeps every line and its mark", () => {
  const piece = fc.constantFrom("token", "=", ":", " ", '"', "'", "\\", "$(", "a1", "<", ">");
  const line = fc.tuple(fc.constantFrom("+", "-", " "), fc.array(piece));
  fc.assert(
    fc.property(fc.array(line), (lines) => {
      const patch = patchOf("a.yml", ...lines.map(([mark, parts]) => mark + parts.join("")));
      const marks = (text: string) => text.split("\n").map((it) => it[0]);
      expect(marks(maskPatch(patch))).toEqual(marks(patch));
    }),
  );
});
