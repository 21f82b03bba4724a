import { expect, onTestFinished, test } from "vitest";
import { codeIn, withoutCodes } from "../../../../features/chat/sign-in/codes.ts";
import { startSlack } from "../../../support/slack-server.ts";
import { createWorld, OWNER, say, script } from "../../../support/world.ts";

const [FIRST, SECOND] = ["Qx7".repeat(16), "Rt4".repeat(14)];
const CODE = `${FIRST}#${SECOND}`;

test.each([
  `授权码：${CODE}。`,
  `code=${CODE}`,
  `ok.${CODE}`,
  `/login ${CODE}`,
  `/${CODE}`,
  `code/token:${CODE}`,
  `${CODE}\n${CODE}`,
  `https://claude.example/oauth/code/callback?code=${FIRST}&state=${SECOND}`,
])("the code is found in %j", (text) => {
  expect(codeIn(text, false)).toBe(CODE);
  expect(withoutCodes(text)).not.toContain(FIRST);
});

test.each([`https://git.example/commit/${CODE}`, `https://a.example/?id=${CODE}`, "PR#12"])(
  "%j is no code",
  (text) => expect(codeIn(text, false)).toBeUndefined(),
);

test("a quote that the app gives only on request brings no code to the model", async () => {
  const w = await createWorld({ service: startSlack });
  onTestFinished(w.close);
  await w.chat.ready();
  const replyTo = w.chat.say(OWNER, `Here it is: ${CODE}`);
  await w.sees("No sign-in is waiting");
  w.chat.say(OWNER, script(say("Looked.")), { replyTo });
  await w.sees("Looked.");
  expect(JSON.stringify(w.model.requests)).toContain("Here it is");
  expect(JSON.stringify(w.model.requests)).not.toContain(FIRST);
});
