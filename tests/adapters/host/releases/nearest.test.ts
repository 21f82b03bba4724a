import { readdirSync, symlinkSync } from "node:fs";
import { join, resolve } from "node:path";
import { expect, test } from "vitest";
import { runTests } from "../../../../adapters/host/releases/feature-tests.ts";
import { nearestTests } from "../../../../adapters/host/releases/nearest.ts";
import { write } from "../../../support/foreign-desk.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

const sources = new Map(
  Object.entries({
    "any/todo/dates.ts": 'import hint from "./hint.md?raw";',
    "any/todo/index.ts": 'import { day } from "./dates.ts";',
    "any/today/index.ts": 'await import("../todo/dates.ts");',
    "any/why/index.ts": "",
    "gateway.ts": "",
    "tests/any/todo/chat.test.ts": "",
    "tests/any/today/today.test.ts": "",
    "tests/any/voice/voice.test.ts": "",
    "tests/other/dates.test.ts": 'import { day } from "../../any/todo/dates.ts";',
    "tests/journeys/runs.test.ts": 'w.command("/why 3")',
  }),
);

test.each([
  [["any/todo/dates.ts"], ["dates", "chat", "today"]],
  [["any/todo/hint.md"], ["chat", "dates"]],
  [
    ["any/today/index.ts", "tests/any/voice/voice.test.ts"],
    ["voice", "today"],
  ],
  [["any/why/index.ts"], ["runs"]],
  [["gateway.ts"], ["runs"]],
  [["README.md", "tests/gone.test.ts"], []],
])("a change of %s is met by the tests %s", (changed, names) => {
  expect(nearestTests(changed, sources).map((it) => /(\w+)\.test/.exec(it)[1])).toEqual(names);
});

function tree(tests: Record<string, string>) {
  const { folder } = scratchHome();
  symlinkSync(resolve("node_modules"), join(folder, "node_modules"));
  for (const [name, body] of Object.entries(tests)) {
    write(join(folder, `${name}.test.ts`), `import { test } from "vitest";\n${body}`);
  }
  return folder;
}
const passes = 'test("works", () => {});';
const fails = (name) => `test("${name}", () => { throw new Error("${name} broke"); });`;

function run(changed, unchanged, milliseconds = 100_000) {
  const [cwd, before] = [tree(changed), tree(unchanged)];
  const files = readdirSync(cwd).filter((it) => it.endsWith(".test.ts"));
  const options = { cwd, env: { PATH: process.env.PATH }, limit: 100_000 };
  return runTests(files, milliseconds, options, async () => before);
}

test("a test that the change breaks refuses it, and one that failed before is only named", async () => {
  const old = { a: passes, b: fails("old") };
  expect(await run(old, old)).toEqual({ passed: ["a.test.ts"], failing: ["b.test.ts"], late: [] });
  await expect(run({ b: fails("new") + fails("old") }, old)).rejects.toThrow("new broke");
});

test("tests that do not end in time, or do not begin, are named", async () => {
  const hangs = 'test("hangs", () => new Promise(() => {}), 0);';
  const { late } = await run({ a: hangs, b: hangs, c: passes }, {}, 3200);
  expect(late.sort()).toEqual(["a.test.ts", "b.test.ts", "c.test.ts"]);
});
