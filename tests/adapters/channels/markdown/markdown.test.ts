import fc from "fast-check";
import { expect, test } from "vitest";
import { splitMarkdown } from "../../../../adapters/channels/markdown/index.ts";
import { inlineText, parse, toPlainText, walk } from "../../../../core/system/markdown/index.ts";
import { markdown } from "../../../support/markdown.ts";

const within = (limit) => (text) => text.length <= limit;
const numbered = (count, line) => Array.from({ length: count }, (_, n) => line(n)).join("\n");

function isSubsequence(wanted, found) {
  let at = 0;
  for (const character of found) if (character === wanted[at]) at++;
  return at === wanted.length;
}

test("every part fits, no character is cut in two, and no letter is lost", () => {
  const letters = (text) => text.match(/[\p{L}\p{Extended_Pictographic}]/gu) ?? [];
  fc.assert(
    fc.property(markdown, fc.integer({ min: 16, max: 200 }), (source, limit) => {
      const parts = splitMarkdown(source, within(limit));
      for (const part of parts) {
        expect(part.length).toBeLessThanOrEqual(limit);
        expect(part.isWellFormed()).toBe(true);
      }
      expect(
        isSubsequence(letters(toPlainText(source).replaceAll("☑", "")), letters(parts.join(""))),
      ).toBe(true);
    }),
    { numRuns: 300 },
  );
});

test("long code is closed and opened again, with its lines and indentation whole", () => {
  const code = numbered(60, (n) => `    print(${n})  # \`\`\``);
  const parts = splitMarkdown(`Here:\n\n\`\`\`\`py\n${code}\n\`\`\`\`\n\nDone.`, within(300));
  const blocks = parts.flatMap((part) => parse(part).filter(({ type }) => type === "code"));
  expect(blocks.map((block) => block.language)).toEqual(parts.map(() => "py"));
  expect(blocks.map((block) => block.text).join("\n")).toBe(code);
});

test("code inside a list item stays code", () => {
  const source = `1. Run:\n   \`\`\`sh\n${numbered(50, (n) => `   echo *${n}*`)}\n   \`\`\`\n2. Rest`;
  const shown = splitMarkdown(source, within(200)).map(toPlainText).join("\n");
  expect(shown.match(/echo \*\d+\*/g)).toHaveLength(50);
  expect(shown).toContain("2. Rest");
});

test("each part of a long table has the header", () => {
  const parts = splitMarkdown(
    `| a | b |\n|-|-|\n${numbered(80, (n) => `| ${n} | x |`)}`,
    within(200),
  );
  const tables = parts.map((part) => parse(part)[0]);
  expect(new Set(tables.map((table) => inlineText(table.header[0])))).toEqual(new Set(["a"]));
  expect(tables.flatMap((table) => table.rows)).toHaveLength(80);
});

test("prose is cut after a sentence, and never inside a link or an emoji", () => {
  const link = "[the whole manual](https://example.com/a)";
  for (const part of splitMarkdown(`See ${link} now. `.repeat(20), within(120))) {
    expect(part.replaceAll(link, "")).not.toMatch(/[[\]()]/);
  }
  for (const part of splitMarkdown("部署已经完成。".repeat(50), within(60)))
    expect(part).toMatch(/。$/);
  for (const part of splitMarkdown("👨‍👩‍👧".repeat(50), within(60)))
    expect(part).toMatch(/^(👨‍👩‍👧)+$/u);
});

test("four times the text takes about four times the measuring", () => {
  const measured = (source) => {
    let total = 0;
    splitMarkdown(source, (text) => {
      total += text.length;
      return text.length <= 500;
    });
    return total;
  };
  for (const unit of ["word ", "x", "line\n", "para\n\n", "- item\n"]) {
    expect(measured(unit.repeat(4000))).toBeLessThan(measured(unit.repeat(1000)) * 5.5);
  }
});

test.each([
  "<div>a</div> and <b>b</b> <!-- c -->",
  "copy ~/a to ~/b, in ~5 s or ~6 s",
  "edit __init__.py and __main__.py",
  "[1]: https://example.com/source",
  "3*4*5, (a+b)*c*(d+e), 长*宽*高 and 2**10 + 2**20",
  "removed logs/*.gz and tmp/*.bak, *.log and src/**/*.ts, but not **/node_modules/**",
  "def f(*args, **kwargs) calls handlers[name](event) with a <std::vector>",
  String.raw`C:\Users\me\.ssh`,
  "https://example.com/__init__/a_b_?x=*&copy=1",
])("%s is shown as written", (text) => {
  expect(toPlainText(text)).toBe(text);
});

test("plain text keeps addresses, numbers, boxes and cells", () => {
  const source = "# T\n\n3. **a** [b](https://c.d)\n   - [x] e\n\n| f | g |\n|-|-|\n| 1 | `2` |";
  expect(toPlainText(source)).toBe("T\n\n3. a b (https://c.d)\n  ☑ e\n\nf | g\n1 | 2");
});

test.each([
  ["**结论：**缓存已经过期", "结论：缓存已经过期"],
  ["这是**“重点”**内容，*斜体*也行", "这是“重点”内容，斜体也行"],
  ["a &lt; b &amp;&amp; c&#33;<br>next<br/>last", "a < b && c!\nnext\nlast"],
  ["| a | b |\n|-|-|\n| 1 | 2 | extra |", "a | b\n1 | 2 | extra"],
  ["> | a | b |\n> |-|-|\n> | `x | y` | 2 |", "> a | b\n> x | y | 2"],
  ['[a](https://b.example "the title")', "a (https://b.example) (the title)"],
  ["```这是说明\ncode\n```", "这是说明\n\ncode"],
  ["> asked\nanswered", "> asked\n\nanswered"],
])("%j is shown as %j", (text, shown) => {
  expect(toPlainText(text)).toBe(shown);
});

test.each([
  ["见https://example.com/a，然后重启", "https://example.com/a"],
  ["打开 http://localhost:3000/登录", "http://localhost:3000/"],
  ["(see https://example.com/a_(b)).", "https://example.com/a_(b)"],
  ["**https://example.com/Größe**", "https://example.com/Größe"],
  [String.raw`https://example.com/a\_b?c\&d`, "https://example.com/a_b?c&d"],
  ["at www.example.com.", "http://www.example.com"],
])("the address in %j is %s", (text, href) => {
  expect(walk(parse(text)).flatMap((node) => node.href ?? [])).toEqual([href]);
});

test("what is nested past the limit is shown as written", () => {
  expect(toPlainText(`${">".repeat(13_000)} deep`)).toMatch(/^(> ){16}>+ deep$/);
  expect(toPlainText(`${"- ".repeat(5000)}deep`)).toMatch(/^(• ){8}[- ]+deep$/);
  const thread = numbered(32, (n) => `${">".repeat(32 - n)} reply${n}`);
  expect(toPlainText(thread).match(/reply\d+/g)).toHaveLength(32);
});
