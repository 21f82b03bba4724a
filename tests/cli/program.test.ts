import { appendFileSync, renameSync } from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { widthOf } from "../../adapters/channels/width.ts";
import { lastRows } from "../../cli/chat/screen.ts";
import { addTools } from "../../cli/commands/tools.ts";
import { complete } from "../../cli/completion.ts";
import { createContext, printable, UsageError } from "../../cli/context.ts";
import { tail } from "../../cli/logs.ts";
import { renderMarkdown } from "../../cli/markdown.ts";
import { createProgram } from "../../cli/program.ts";
import { Toolbox } from "../../features/runs/runner/toolbox.ts";
import { testBase } from "../support/base.ts";
import { scratchHome } from "../support/scratch-home.ts";

const note = z.object({
  title: z.string(),
  dueAt: z.string().optional(),
  count: z.number().optional(),
  urgent: z.boolean().optional(),
  options: z.array(z.string()).optional(),
});

const search = z.object({ query: z.union([z.string(), z.array(z.string())]).optional() });

async function spotter(...words: string[]) {
  const { base, tool } = testBase();
  for (const [name, input] of Object.entries({ make_note: note, status: note, search })) {
    const run = (given) => JSON.stringify(given);
    base.actions.add({ name, input, who: ["owner"], tool: { description: "Echoes." }, run });
  }
  const toolbox = new Toolbox(base.actions);
  const printed: string[] = [];
  const context = {
    ...createContext(scratchHome().env),
    print: (text) => void printed.push(text),
    stdin: async () => "piped\n",
    request: async (name, call): Promise<never> =>
      (name === "tools.list" ? toolbox.list() : tool(call.name, call.input)) as never,
  };
  const program = createProgram(context);
  await addTools(program, context, words);
  await program.parseAsync(words, { from: "user" });
  return JSON.parse(printed.join());
}

test.each([
  [["make-note", "42"], { title: "42" }],
  [["make_note", "--urgent", "Disk full"], { title: "Disk full", urgent: true }],
  [["make-note", "-", "--urgent", "false"], { title: "piped", urgent: false }],
  [
    ["make-note", "--title", "a", "--due-at", "9", "--count", "3"],
    { title: "a", dueAt: "9", count: 3 },
  ],
  [["make-note", "a", "--options", "[x]", "--options", "y"], { title: "a", options: ["[x]", "y"] }],
  [["make-note", "--input-json", '{"title":"a","count":1}'], { title: "a", count: 1 }],
  [["tools", "status", "a"], { title: "a" }],
  [["search", "zebra"], { query: "zebra" }],
  [["search", "--query", "404"], { query: "404" }],
  [["search", "--query", '["a", "b"]'], { query: ["a", "b"] }],
])("a tool is called as %j", async (words, expected) => {
  expect(await spotter(...words)).toEqual(expected);
});

test.each([
  [["make-note"], "title"],
  [["make-note", "two", "words"], "Quote"],
  [["make-note", "a", "--count", "many"], "number"],
  [["make-note", "--input-json", "[1]"], "JSON object"],
])("%j is bad usage", async (words, hint) => {
  const error = await spotter(...words).catch((thrown) => thrown);
  expect([error instanceof UsageError, error.message]).toEqual([
    true,
    expect.stringContaining(hint),
  ]);
});

test("with Spotter stopped, a tool's --help says why it is not listed", async () => {
  const context = createContext(scratchHome().env);
  const help = [];
  const program = createProgram(context).configureOutput({ writeOut: (it) => help.push(it) });
  await addTools(program, context, ["notify", "--help"]);
  program.outputHelp();
  expect(help.join("")).toMatch(/If notify is a tool: .*not running/);
});

test("every command that is listed says what it does", () => {
  const visit = (command) =>
    command
      .createHelp()
      .visibleCommands(command)
      .flatMap((it) => [it, ...visit(it)]);
  const commands = visit(createProgram(createContext(scratchHome().env)));
  expect(commands.length).toBeGreaterThan(15);
  expect(commands.filter((it) => !it.description()).map((it) => it.name())).toEqual([]);
});

test("Tab completes commands, options and their choices, and nothing hidden", () => {
  const program = createProgram(createContext(scratchHome().env));
  const lines = ["comp", "logs --f", "logs --level w", "completion z", "restore "];
  const found = lines.map((line) => complete(program, line.split(" ")));
  expect(found).toEqual([["completion"], ["--follow"], ["warn"], ["zsh"], []]);
});

test("following the log loses no line to a rotation or a half-written line", () => {
  const file = scratchHome().home.logFile;
  const fresh = tail(file);
  expect(fresh()).toEqual([]);
  appendFileSync(file, "one\ntw");
  expect(fresh()).toEqual(["one"]);
  appendFileSync(file, "o\n");
  renameSync(file, `${file}.1`);
  appendFileSync(file, "三\n");
  expect([fresh(), fresh()]).toEqual([["two", "三"], []]);
});

test("an answer keeps its words, addresses and columns, and cannot drive the terminal", () => {
  const answer =
    "# Hi\n\n**a** [b](https://c.test) \x1b]0;title\x07\x1b[2J\n\n|名字|n|\n|-|-|\n|x|1|\n\n3. `y`";
  expect(printable(renderMarkdown(answer, (_style, text) => text))).toBe(
    "Hi\n\na b (https://c.test) ]0;title[2J\n\n名字  n\nx     1\n\n3. y",
  );
});

test("progress never wraps, so that it can be erased", () => {
  const text = fc.string({
    unit: fc.constantFrom("a", " ", "部", "😀", "\n", "\t", "\r"),
    size: "medium",
  });
  fc.assert(
    fc.property(text, fc.integer({ min: 4, max: 30 }), (progress, columns) => {
      const rows = lastRows(progress, columns, 5);
      return (
        rows.length <= 5 && rows.every((row) => widthOf(row) < columns && !/\p{Cc}/u.test(row))
      );
    }),
  );
});
