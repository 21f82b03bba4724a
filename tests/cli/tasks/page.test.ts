import fc from "fast-check";
import { expect, test } from "vitest";
import { linesOf } from "../../../cli/tasks/page.ts";
import { parseValues } from "../../../features/automation/recipes/recipe.ts";

test("a page gives only what a reader sees", () => {
  const page = `<!doctype html><script>if (a<b) "<p>$1</p>"</script><!-- <p>old</p> -->
    <table><tr><td>Pro</td><td><b>&euro;9</b>.50 &amp; up - &#x4e2d;</td></tr></table><svg/><p>1 < 2`;
  expect(linesOf(page)).toEqual(["Pro €9.50 & up - 中", "1 < 2"]);
});

test("RSS and Atom give each item's title, link and summary", () => {
  const rss = `<rss><item><title><![CDATA[A & B]]></title><link>http://a.test/?x=1&amp;y=2</link>
    <description>&lt;p&gt;Text&lt;/p&gt;</description></item></rss>`;
  expect(linesOf(rss)).toEqual(["# A & B", "http://a.test/?x=1&y=2", "Text"]);
  const atom = `<feed><entry><title type="html">C</title><link rel="self" href="http://no.test"/>
    <link href="http://c.test"/><summary>More</summary></entry></feed>`;
  expect(linesOf(atom)).toEqual(["# C", "http://c.test", "More"]);
});

test("any markup gives single lines that are not empty", () => {
  const piece = fc.constantFrom(
    "<",
    ">",
    "<p>",
    "<!--",
    "-->",
    "<rss>",
    "<item>",
    "&#9999999;",
    "\n",
  );
  fc.assert(
    fc.property(fc.array(fc.oneof(piece, fc.string())), (pieces) => {
      for (const line of linesOf(pieces.join(""))) expect(line).toMatch(/^\S(.*\S)?$/);
    }),
  );
});

test("values typed in a chat need no quotes, and may have them", () => {
  const value = fc.array(fc.stringMatching(/^[\w:/?$;]+$/), { minLength: 1 });
  fc.assert(
    fc.property(value, value, (one, other) => {
      const words = `a=${one.join(" ")} b=“${other.join(" ")}”`.split(" ");
      expect(parseValues(words)).toEqual({ a: one.join(" "), b: other.join(" ") });
    }),
  );
});
