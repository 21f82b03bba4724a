import { expect, test } from "vitest";
import { createMask } from "../../../../adapters/host/secrets/index.ts";
import { printed } from "../../../../core/ports/wording.ts";
import { toPlainText } from "../../../../core/system/markdown/index.ts";

test.each([
  ["got my_own*pass#[1] here", "got [secret] here"],
  [`got ghp_${"a1".repeat(18)} here`, "got [secret] here"],
  [`got sk-ant-${"a1".repeat(12)}_tail here`, "got [secret] here"],
  [`Bearer ${"a1_".repeat(10)}`, "Bearer [secret]"],
  ["db://app:p_a*ss&word@host", "db://app:[secret]@host"],
  ["no _secret_ *here*", "no _secret_ *here*"],
])("the output %j is shown as %j", (output, shown) => {
  const { add, mask } = createMask();
  add("my_own*pass#[1]");
  expect(toPlainText(mask(printed(output)))).toBe(shown);
});
