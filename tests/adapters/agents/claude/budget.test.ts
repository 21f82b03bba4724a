import { expect, test } from "vitest";
import { claudeDesk } from "../../../support/claude-desk.ts";
import { bash, say, script } from "../../../support/model-server.ts";

test("a turn whose last words pass its budget is done", async () => {
  const { start } = await claudeDesk();
  const { end, text } = await start({ budget: 0.001 }).turn(script(say("all done")));
  expect([end.failure, text]).toEqual([undefined, "all done"]);
});

test("what a session cost before does not count against a new process's budget", async () => {
  const { start } = await claudeDesk();
  const first = start();
  const { end, of } = await first.turn(script(...Array(5).fill(bash("ls")), say("one")));
  await first.process.close();
  const session = { id: of("session")[0].id, state: "saved" };
  const next = await start({ session, budget: end.usage.dollars }).turn(
    script(bash("ls"), say("two")),
  );
  expect([next.end.failure, next.text]).toEqual([undefined, "two"]);
});
