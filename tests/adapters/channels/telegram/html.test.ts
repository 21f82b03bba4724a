import fc from "fast-check";
import { expect, test } from "vitest";
import { toHtml } from "../../../../adapters/channels/telegram/html.ts";
import { htmlOf, plainOf, split } from "../../../../adapters/channels/telegram/layout.ts";
import { markdown } from "../../../support/markdown.ts";
import { readHtml } from "../../../support/telegram-html.ts";

test.each([
  ["# Plan\n\n**a** *b* ~~c~~", "<b>Plan</b>\n\n<b>a</b> <i>b</i> <s>c</s>"],
  ["<b>x</b> & `a<b`", "&lt;b&gt;x&lt;/b&gt; &amp; <code>a&lt;b</code>"],
  ["```ts\nlet a\n```", '<pre><code class="language-ts">let a</code></pre>'],
  ["- a\n  - b\n- [x] c", "• a\n    • b\n☑ c"],
  ["> a\n> > b", "<blockquote>a\n\nb</blockquote>"],
  ["[app](http://localhost:3000)", "app (<code>http://localhost:3000</code>)"],
  ["见https://a.com/b，好", '见<a href="https://a.com/b">https://a.com/b</a>，好'],
  ["Node.js at example.com", "Node.js at example.com"],
  ["| 名称 | n |\n|---|--:|\n| api | 12 |", "<pre>名称   n\n----  --\napi   12</pre>"],
  [`| a | b |\n|---|---|\n| c | ${"d".repeat(50)} |`, `<b>a: c</b>\nb: ${"d".repeat(50)}`],
])("%j", (text, html) => {
  expect(toHtml(text)).toBe(html);
});

test("any Markdown makes HTML that Telegram accepts, with every Chinese character", () => {
  const chinese = (text: string) => text.match(/部署完成/g)?.length ?? 0;
  fc.assert(
    fc.property(markdown, (text) => {
      const html = htmlOf({ text });
      expect(html.isWellFormed()).toBe(true);
      const shown = readHtml(html);
      expect(shown.text.trim()).not.toBe("");
      const whole = shown.text + shown.links.join();
      expect(chinese(whole)).toBeGreaterThanOrEqual(chinese(plainOf({ text })));
    }),
    { numRuns: 300 },
  );
});

test("every part of a long answer fits, as HTML and as plain text", () => {
  fc.assert(
    fc.property(markdown, (piece) => {
      const text = `${piece}\n`.repeat(Math.ceil(6000 / (piece.length + 20)));
      for (const part of split({ text, footer: "[opus | 2s]" })) {
        expect(readHtml(htmlOf(part)).text.length).toBeLessThanOrEqual(4096);
        expect(plainOf(part).length).toBeLessThanOrEqual(4096);
      }
    }),
    { numRuns: 15 },
  );
});
