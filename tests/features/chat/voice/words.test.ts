import { execFileSync } from "node:child_process";
import fs from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, test } from "vitest";
import { gistOf } from "../../../../features/chat/voice/gist.ts";
import { commandSaid } from "../../../../features/chat/voice/utterances.ts";
import { createVocabulary } from "../../../../features/chat/voice/vocabulary.ts";
import { isDestructive } from "../../../../features/runs/index.ts";

test.each([
  ["Stop.", "/stop"],
  ["停！", "/stop"],
  ["请停止吧", "/stop"],
  ["新 对 话。", "/clear"],
  ["進度？", "/status"],
  ["Slash status", "/status"],
  ["stop the server", undefined],
  ["don't stop", undefined],
  ["不要停", undefined],
])("saying %s gives %s", (said, command) => expect(commandSaid(said)).toBe(command));

const call = (more: object) =>
  ({
    id: "",
    tool: "Bash",
    kind: "command",
    input: {},
    paths: [],
    summary: "",
    detail: "",
    ...more,
  }) as never;

test.each([
  "rm -rf build",
  "cd x && sudo /bin/rm a",
  "find . -name '*.log' -delete",
  "git -C shop push origin main --force",
  "git push origin :old",
  "git reset --hard HEAD~3",
  "git checkout -- .",
  "git branch -D fix",
  `psql -c "DROP TABLE users"`,
  "kubectl -n shop delete pod a",
  "docker compose down -v",
  "make deploy",
  "curl -X DELETE $URL",
])("%s is destructive", (command) => expect(isDestructive(call({ command }))).toBe(true));

test.each([
  "ls -la",
  "git push -u origin fix-form",
  "git checkout -b fix-d",
  "git status && git diff",
  "docker run --rm alpine ls",
  "npm run format",
  "cat skill.md",
])("%s is not", (command) => expect(isDestructive(call({ command }))).toBe(false));

test("an MCP tool is judged by its name and its SQL", () => {
  const tool = (name: string, input = {}) =>
    isDestructive(call({ tool: name, kind: "other", input }));
  expect(tool("mcp__drive__deleteFile")).toBe(true);
  expect(tool("mcp__db__query", { sql: "delete from users" })).toBe(true);
  expect(tool("mcp__db__query", { sql: "select 1" })).toBe(false);
  expect(tool("mcp__dropbox__list")).toBe(false);
});

test("a spoken reply is the answer's first sentences, without code and addresses", async () => {
  const answer =
    "## Fixed ✅\nSee **[the log](https://a.test)** https://b.test\n```\nrm x\n```\n- `a` & b";
  expect(await gistOf(answer)).toBe("Fixed\nSee the log\na & b");
  expect(await gistOf("测试全部通过。".repeat(100))).toBe("测试全部通过。".repeat(15));
  expect(await gistOf("```\nonly code\n```")).toBe("");
});

test("the vocabulary has projects, services, branches and skills, and a member's has no projects", async () => {
  const workspace = fs.mkdtempSync(join(tmpdir(), "spotter-test-"));
  const git =
    "git init -qb fix-login && git -c user.name=a -c user.email=a@b.test commit -qm a --allow-empty";
  execFileSync("sh", ["-c", git], { cwd: workspace });
  const names =
    (...all: string[]) =>
    () =>
      all.map((name) => ({ name }));
  const vocabulary = createVocabulary(
    { projects: names("商城", "a\nb"), services: names("shop-api"), skills: names("learn") },
    workspace,
  );
  expect(await vocabulary({ trust: "owner" })).toEqual(["商城", "shop-api", "fix-login", "learn"]);
  expect(await vocabulary({ trust: "member", directory: join(workspace, "gone") })).toEqual([
    "learn",
  ]);
  fs.rmSync(workspace, { recursive: true });
});
