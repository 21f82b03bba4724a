import { readFileSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { triggers } from "../../../../adapters/triggers/registry.ts";
import { putItem, removeItem } from "../../../../features/automation/rules/edit.ts";
import { filteredOut } from "../../../../features/automation/rules/filter.ts";
import { describeProblems, parseRules } from "../../../../features/automation/rules/parse.ts";
import { jsonSchemaOf } from "../../../../features/automation/rules/schema.ts";

const rule = (name: string) => ({ name, on: { cron: "0 9 * * *" }, notify: "早上好" });
const problemsOf = (text: string) => describeProblems(parseRules(text, triggers).problems);

test("a file is read the same with comments, trailing commas, a BOM or in UTF-16", () => {
  const text = `// Mine\r\n{ "rules": [ ${JSON.stringify(rule("a"))}, /* more */ ], }`;
  const wide = () => Buffer.from(`\uFEFF${text}`, "utf16le");
  for (const saved of [text, Buffer.from(`\uFEFF${text}`), wide(), wide().swap16()]) {
    expect(parseRules(saved, triggers)).toMatchObject({ rules: [rule("a")], problems: [] });
  }
});

test.each([
  ['"promt": "x"', 'line 3: rule "a", promt: no such field. Write "prompt"'],
  ['"prompt": "x" "safe": true', "line 3: a comma is missing"],
  ['"prompt": “x”', "line 3: use straight double quotes"],
  ['"prompt": "x"，"safe": true', "line 3: write , in place of ，"],
  [
    '"prompt": "x", "command": "y"',
    'line 3: rule "a", command: a rule has "prompt" or "command", not both',
  ],
  ['"prompt": "x", "prompt": "y"', 'line 3: "prompt" is there twice'],
  ['"prompt": "x", "permissions": "all"', 'permissions: expected one of "read"'],
  ['"prompt": "x", "to": "me"', 'to: write "owner"'],
  ['"prompt": "x", "to": [{ "chat": "12" }]', "to.0.chat: write the channel and the chat's id"],
  ['"command": "x", "timeout": "600"', "timeout: write a duration"],
  ['"prompt": "x", "timeout": "5m"', "timeout: it limits commands"],
  ['"about": "x"', 'line 1: rule "a": say what to do'],
])("%s is refused with its line and the fix", (fields, expected) => {
  expect(
    problemsOf(`{ "rules": [{ "name": "a",\n"on": { "event": "x" },\n${fields} }] }`),
  ).toContain(expected);
});

test.each([
  [{ cron: "0 25 * * *" }, "minute, hour, day"],
  [{ cron: "0 9 * * *", timezone: "Berlin" }, "IANA"],
  [{ at: "2027-02-30 09:00" }, "write a date and time"],
  [{ webhook: "a" }, 'needs "secret"'],
  [{ webhook: "a", secret: "plain" }, "put the value in .env"],
  [{ crontab: "0 9 * * *" }, "name exactly one of cron"],
])("the trigger %j is refused", (on, expected) => {
  expect(problemsOf(JSON.stringify({ rules: [{ ...rule("a"), on }] }))).toContain(expected);
});

test("any damage to a file gives rules or a problem on one of its lines", () => {
  const good = JSON.stringify(
    { profiles: { p: { agent: "codex" } }, rules: [rule("a"), rule("b")] },
    null,
    1,
  );
  const damaged = fc
    .tuple(fc.nat(good.length), fc.nat(9), fc.string({ maxLength: 3 }))
    .map(([at, cut, put]) => good.slice(0, at) + put + good.slice(at + cut));
  const odd = fc
    .jsonValue()
    .map((it) => JSON.stringify({ rules: [it, { name: it, on: it, to: it }] }));
  fc.assert(
    fc.property(fc.oneof(damaged, odd, fc.json()), (text) =>
      parseRules(text, triggers).problems.every(
        ({ line }) => line >= 1 && line <= text.split("\n").length,
      ),
    ),
    { numRuns: 200 },
  );
});

test("adding, replacing and removing rules keeps every comment", () => {
  const [a, b] = [JSON.stringify(rule("a")), JSON.stringify(rule("b"))];
  const files = fc.constantFrom(
    "// one\n/* two */",
    '{ // one\n "profiles": {} /* two */ }',
    `{ "rules": [ // one\n ${a}, /* two */ ${b}, ] }`,
    `{ "rules": [\r\n ${a} /* two */ , ${b} // one\r\n] }`,
  );
  const edits = fc.array(fc.tuple(fc.boolean(), fc.constantFrom("a", "b", "c")), { maxLength: 6 });
  fc.assert(
    fc.property(files, edits, (start, steps) => {
      let text: string = start;
      const names = new Set(parseRules(text).rules.map(({ name }) => name));
      for (const [adds, name] of steps) {
        const index = [...names].indexOf(name);
        text = adds ? putItem(text, "rules", index, rule(name)) : removeItem(text, "rules", index);
        names[adds ? "add" : "delete"](name);
      }
      expect(parseRules(text)).toMatchObject({ rules: [...names].map(rule), problems: [] });
      expect([text.includes("// one"), text.includes("/* two */")]).toEqual([true, true]);
    }),
    { numRuns: 100 },
  );
});

test.each([
  [{ if: { ref: "refs/heads/*", "commits.author": ["ada", "li"] } }, true],
  [{ if: { forced: false, size: 2, missing: null } }, true],
  [{ if: { "commits.0.author": "li" } }, false],
  [{ if: { missing: "*" } }, false],
  [{ unless: { "commits.author": "*bot*" } }, false],
])("the filter %j lets a push through: %s", (filter, passes) => {
  const push = {
    ref: "refs/heads/main",
    forced: false,
    size: 2,
    commits: [{ author: "a-bot" }, { author: "Li" }],
  };
  expect(filteredOut({ ...rule("a"), ...filter }, push) === undefined).toBe(passes);
});

test("rules.schema.json is what `spotter rules schema` prints", () => {
  expect(JSON.parse(readFileSync("docs/rules.schema.json", "utf8"))).toEqual(
    jsonSchemaOf(triggers),
  );
});

test("every example in the manual is valid", () => {
  const examples = [...readFileSync("docs/automation.md", "utf8").matchAll(/```jsonc\n(.*?)```/gs)];
  expect(examples.length).toBeGreaterThan(3);
  for (const [, text = ""] of examples) {
    expect(problemsOf(text.includes('"rules"') ? text : `{ "rules": [${text}] }`)).toBe("");
  }
});
