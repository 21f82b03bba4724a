import fc from "fast-check";
import { expect, test } from "vitest";
import { portableMarkdown, splitPortable } from "../../../../adapters/channels/markdown/index.ts";
import { toPlainText } from "../../../../core/system/markdown/index.ts";
import { markdown } from "../../../support/markdown.ts";
import { rendered } from "../../../support/push-service.ts";

test.each([
  ["one\ntwo", "one\ntwo"],
  ["Array<T> and <@all> and <font color=red>", "Array<T> and <@all> and <font color=red>"],
  ["__init__.py in ~/a and ~/b", "__init__.py in ~/a and ~/b"],
  ["[app.ts](/srv/shop/app.ts)", "app.ts (/srv/shop/app.ts)"],
  ["![chart](./out/chart.png)", "chart (./out/chart.png)"],
  ["**结论：**缓存，见**`a`**和", "结论：缓存，见 a 和"],
  [String.raw`3*4*5 in \\\\nas\ops\.cache &amp;lt;`, String.raw`3*4*5 in \\nas\ops\.cache &lt;`],
  ["\\- old\n\\+ new", "- old\n+ new"],
  ["[note]: remember", "[note]: remember"],
])("%j is shown whole", (text, shown) => {
  expect(rendered(portableMarkdown({ text }))).toBe(shown);
});

test("a code block that was cut short does not take the footer in", () => {
  expect(portableMarkdown({ text: "```js\nlet a", footer: "[2s]" })).toBe(
    "```js\nlet a\n```\n\n[2s]",
  );
});

test("no picture is fetched from the web, also after an exclamation", () => {
  const text = "![a](https://a.example/a.png) Done!![b](https://b.example/b.png)";
  expect(portableMarkdown({ text })).not.toMatch(/(?<!\\)!\[/);
});

test("any Markdown makes parts that fit, with every Chinese character", () => {
  const chinese = (text) => text.match(/[部署完成]/g) ?? [];
  fc.assert(
    fc.property(markdown, (text) => {
      const parts = splitPortable({ text, footer: "[end]" }, 300).map(portableMarkdown);
      for (const part of parts) expect(Buffer.byteLength(part)).toBeLessThanOrEqual(300);
      expect(chinese(parts.join("")).length).toBeGreaterThanOrEqual(
        chinese(toPlainText(text)).length,
      );
    }),
  );
});
