import { expect, test } from "vitest";
import { triggers } from "../../../../adapters/triggers/registry.ts";
import { describeProblems, parseRules } from "../../../../features/automation/rules/parse.ts";

const said = (text: string, language: "en" | "zh") =>
  describeProblems(parseRules(text, triggers).problems, "rules.json", language);
const withRule = (fields: object) =>
  JSON.stringify({ rules: [{ name: "a", on: { event: "x" }, notify: "x", ...fields }] });

const BROKEN = [
  ...[
    "{",
    "[]",
    '{"a" 1}',
    '{"a":}',
    "{,}",
    "{} 1",
    '{"a',
    "/*",
    '{"a":"\\q"}',
    "{“a”:1}",
    "{a:1}",
  ],
  ...[
    '{"rules"：[]}',
    "# x",
    "{\u3000}",
    '{"rules":[] "orders":[]}',
    '{"rules":[],"rules":[]}',
    '{"rule":[]}',
  ],
  '{"profiles":{"p":{"agent":"a","place":{"kind":"x"}}}}',
  ...[
    ...[
      { name: "a b" },
      { name: undefined },
      { notify: " " },
      { notify: undefined },
      { prompt: "x" },
    ],
    ...[
      { wake: "failure" },
      { wake: "x" },
      { timeout: "1m" },
      { gather: "x" },
      { urgent: 1 },
      { zzz: 1 },
    ],
    ...[
      { pauseAfter: -1 },
      { to: "x" },
      { to: { chat: "x" } },
      { to: { url: "x" } },
      { if: { a: {} } },
    ],
    ...[1, {}, { every: "x" }, { at: "x" }, { webhook: "a" }, { webhook: "a", secret: "x" }].map(
      (on) => ({ on }),
    ),
    ...["@reboot", "* *", "61 25 * * *", "0 0 31 2 *", "每天"].map((cron) => ({ on: { cron } })),
    { on: { cron: "* * * * *", timezone: "x" } },
    { on: { mail: "x", user: "x", password: "$X", security: "none" } },
  ].map(withRule),
];

test.each(BROKEN)("the fault of %s comes in Chinese too", (text) => {
  expect(said(text, "zh")).toMatch(/^rules\.json 第 1 行：.*\p{Script=Han}/u);
  expect(said(text, "zh")).not.toMatch(/[a-z]{2,} [a-z]{2,}|invalid/i);
});

test("@reboot is explained", () => {
  expect(said(withRule({ on: { cron: "@reboot" } }), "en")).toContain('"event": "spotter.started"');
});
