import { expect, test } from "vitest";
import { rulesWorld } from "./world.ts";

const w = await rulesWorld();
const rule = (name, command) => ({ name, on: { event: name }, gather: "0s", command });

test("Retry runs a mended rule's new command, on the events that the old one had", async () => {
  await w.use(rule("copy", "echo x >> old; exit 1"));
  await w.emit("copy", "the payload");
  const retry = await w.button("Retry", "copy");
  await w.use(rule("copy", 'cat "$SPOTTER_EVENTS"'));
  retry();
  await w.sees("the payload");
  expect(w.read("old")).toBe("x\n");
});

test("Retry runs nothing of a rule that is gone, and says so", async () => {
  await w.use(rule("purge", "echo x >> purged; exit 1"));
  await w.emit("purge");
  const retry = await w.button("Retry", "purge");
  await w.use();
  retry();
  await w.sees("no longer in force");
  expect(w.read("purged")).toBe("x\n");
});

test("Run now starts nothing more while the work of an earlier tap goes on", async () => {
  await w.use(rule("slow", "until test -e go; do sleep 0.1; done; echo x >> ran"));
  const cards = [await w.command("/rules slow", "slow"), await w.command("/rules slow", "slow")];
  for (const card of cards) w.chat.tap(card.chat, card, "Run now");
  await w.sees("already under way");
  w.write("go", "");
  await w.idle();
  expect(w.read("ran")).toBe("x\n");
});
