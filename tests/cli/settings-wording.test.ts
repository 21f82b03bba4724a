import { expect, test } from "vitest";
import { allSettings, validateSettings } from "../../cli/settings.ts";
import { reasonIn } from "../../core/ports/reason.ts";

test("every setting that can be wrong says in Chinese what it takes", () => {
  const englishOnly = Object.entries(allSettings).filter(
    ([, { expects, expectsZh = "" }]) => expects !== "any text" && !/\p{sc=Han}/u.test(expectsZh),
  );
  expect(englishOnly.map(([name]) => name)).toEqual([]);
});

test.each([
  [{ FEISHU_APP_SECRET: "x" }, "FEISHU_APP_ID"],
  [{ TELEGRAM_ALLOWED_USERS: "1" }, "TELEGRAM_BOT_TOKEN"],
  [{ WECOM_BOT_ID: "x" }, "WECOM_SECRET"],
  [{ DINGTALK_CLIENT_ID: "x" }, "DINGTALK_CLIENT_SECRET"],
])("half a channel, %j, is refused in Chinese too", async (environment, missing) => {
  const error = await validateSettings(environment).catch((thrown) => thrown);
  expect(reasonIn(error, "zh")).toContain(`没有设置 ${missing}`);
});
