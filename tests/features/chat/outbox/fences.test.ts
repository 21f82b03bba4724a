import { expect, test } from "vitest";
import { closeFence, tailOf } from "../../../../features/chat/outbox/fences.ts";

test.each([
  ["short", "short"],
  ["```js\none\ntwo\nthree\n```\nDone", "```\n…\nthree\n```\nDone"],
  ["```\na\n```\nwords\nmore words", "…\nmore words"],
  ["````\n```\none\ntwo\nthree four", "````\n…\ntwo\nthree four\n````"],
])("progress that ends %j keeps its code as code", (text, shown) => {
  expect(closeFence(tailOf(text, 16))).toBe(shown);
});
