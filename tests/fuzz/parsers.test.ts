// The parsers that are Spotter's own throw on no text, and their work grows no faster than it.
import fc from "fast-check";
import { expect, test } from "vitest";
import { readContent } from "../../adapters/channels/feishu/content.ts";
import { parseEnv } from "../../adapters/host/home/dotenv.ts";
import { createMask } from "../../adapters/host/secrets/index.ts";
import { parsePattern } from "../../adapters/triggers/cron/pattern.ts";
import { linesOf } from "../../cli/tasks/page.ts";
import { readJson } from "../../core/system/json.ts";
import { parseRules } from "../../features/automation/rules/parse.ts";
import { scan } from "../../features/changes/scan.ts";
import { readCommand } from "../../features/chat/messages/typed.ts";
import { closeFence, tailOf } from "../../features/chat/outbox/fences.ts";
import { factsOf } from "../../features/memory/notes/entries.ts";
import { passagesOfNote } from "../../features/memory/search/passages.ts";
import { indexTerms } from "../../features/memory/search/terms.ts";
import { parseTodos } from "../../features/memory/todo/parse.ts";
import { parseMakefile } from "../../features/projects/services/targets.ts";
import { answerOf } from "../../features/runs/runner/answer.ts";
import { parseLine } from "../../features/runs/runner/shell.ts";
import { isSuperlinear, SCALE } from "./work.ts";

const COMMON = [..."\n .,:-*\"'\\#=/a1中。😀", "\r\n", "\ud83d"];
const post = (text) => JSON.stringify({ content: [[{ tag: "md", text }]] });

/** Each parser, with the pieces of its own language. */
const PARSERS = {
  ".env": [parseEnv, ["A_B=", "export ", "“", "＝"]],
  "rules.json": [parseRules, ["[", "{", "}", "]", '"rules":', '{"a":', "/*", "//"]],
  payloads: [readJson, ["[", "]", '{"a":', "}"]],
  "cron patterns": [parsePattern, ["* ", "*/", "L", "@daily", "1-5"]],
  commands: [
    (text) =>
      readCommand(text, [
        { name: "stop", chat: {} },
        { name: "todo", chat: { usage: "TEXT" } },
      ]),
    ["/stop", "/todo", "：", "@bot"],
  ],
  "shell lines": [parseLine, ["$(", ")", "`", "|", "&&", "<<E\n", "sh -c ", "${", ">"]],
  "to-dos": [
    (text) => parseTodos(text, "2027-04-15"),
    ["- [ ] ", "\n- [ ] ", "due:", "明天", "<!--", "(", "~2h"],
  ],
  Makefiles: [parseMakefile, ["define ", "\nendef", "a-start:", "include ", "\\\n"]],
  "web pages": [linesOf, ["<", ">", "<p>", "<!--", "<script>", "<rss><item>", "<title>", "&"]],
  "Feishu's posts": [
    (text) => readContent({ id: "m", type: "post", content: post(text), mentions: [] }),
    ["<at id=", "</at>", "![", "](img_", "@_user_1"],
  ],
  notes: [
    (text) => [factsOf(text), passagesOfNote("a.md", text), indexTerms(text)],
    ["\n- ", "\n# ", "aB", "<!--", "```"],
  ],
  secrets: [
    (text) => [createMask().mask(text), scan(text)],
    ["sk-", "TOKEN=", "Bearer ", "://", "eyJ", "-----BEGIN PRIVATE KEY-----", "curl ", "ignore "],
  ],
  answers: [
    (text) => [answerOf({ priority: "person" }, text), closeFence(tailOf(text, 100))],
    ["NO_REPLY", "```", "\n\n", "~~~"],
  ],
};

test.each(Object.entries(PARSERS))("%s", { timeout: 120_000 * SCALE }, (_, [parse, own]) => {
  const piece = fc.oneof(fc.constantFrom(...COMMON), fc.constantFrom(...own));
  const text = (minLength, maxLength) =>
    fc.array(piece, { minLength, maxLength, size: "max" }).map((it) => it.join(""));
  fc.assert(
    fc.property(text(0, 40), (it) => void parse(it)),
    { numRuns: 100 * SCALE },
  );

  const isSlow = (start, unit) =>
    isSuperlinear(
      parse,
      (size) => `${start}${unit.repeat(Math.ceil(size / unit.length))}!`,
      24_000,
    );
  expect([...own, ".", " ", "\n"].filter((unit) => isSlow(own[0], unit))).toEqual([]);
  const anyRun = fc.property(text(0, 2), text(1, 3), (start, unit) => !isSlow(start, unit));
  fc.assert(anyRun, { numRuns: 8 * SCALE, endOnFailure: true });
});
