import fc from "fast-check";
import { expect, test } from "vitest";
import { assentIn } from "../../../../features/chat/messages/assent.ts";

const YES =
  "OK 👍|Yes please|Yeah|sure, go ahead!|👍🏻|ＯＫ|do it|[OK]|是的|确认|好的，谢谢|可以的|嗯嗯|没问题|行吧";
const NO = "No.|no thanks|Don’t|please don't allow that|👎|不行|不要了|不可以|算了吧|不同意";
const NEAR =
  "ok?|yes, but only staging|yse|ok 🤔|yes no|always allow|可以吗|好的，但是先备份|好不好|中不中";
const OTHER =
  "use the other file|open /pr/approve|is it ok to skip the tests|stop|等等|换成 pnpm 再试|look at the token";

test.each([
  [YES, "yes"],
  [NO, "no"],
  [NEAR, "unclear"],
  [OTHER, undefined],
])("each of %s is read as %s", (texts, assent) => {
  expect(texts.split("|").filter((text) => assentIn(text) !== assent)).toEqual([]);
});

test("no yes is left once a no or a question mark is added", () => {
  const [yes, doubt] = [YES.split("|"), [...NO.split("|"), "?", "？", "not", "但是"]];
  const mixed = fc.tuple(fc.constantFrom(...yes), fc.constantFrom(...doubt), fc.boolean());
  fc.assert(
    fc.property(mixed, ([one, other, isFirst]) => {
      expect(assentIn(isFirst ? `${other} ${one}` : `${one} ${other}`)).not.toBe("yes");
    }),
  );
});
