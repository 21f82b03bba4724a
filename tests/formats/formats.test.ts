// Each N.sql is the dump of a ledger that a release wrote. It is never edited: later releases must
// open it whole. When the format changes, add a dump of the same history.
import fs from "node:fs";
import { expect, onTestFinished, test } from "vitest";
import { openDatabase } from "../../adapters/host/sqlite/index.ts";
import { startTelegram } from "../support/telegram-server.ts";
import { createWorld, OWNER } from "../support/world.ts";

const dumps = fs.readdirSync(import.meta.dirname).filter((name) => name.endsWith(".sql"));
const rules = {
  profiles: { echo: { agent: "command", command: "sed '1,/<.instructions>/d'" } },
  rules: [{ name: "disk", on: { event: "app.disk" }, command: "echo 91% full" }],
};

/** As if it had been written in this home, three days ago. */
function load(dump, { root, home }) {
  const sql = fs.readFileSync(`${import.meta.dirname}/${dump}`, "utf8");
  const TIME = /\b1\d{12}\b/g;
  const shift = Date.now() - 3 * 86_400_000 - Number(sql.match(TIME)[0]);
  fs.mkdirSync(`${home}/state`);
  openDatabase(`${home}/state/ledger.db`)
    .exec(sql.replaceAll("{root}", root).replace(TIME, (time) => `${Number(time) + shift}`))
    .close();
}

test.each(dumps)("history, people, choices and an open question survive from %s", async (dump) => {
  const env = { SPOTTER_AGENT: "echo", SPOTTER_SELF_CHECK: "off" };
  const service = () => startTelegram({ lastMessageId: 1000 });
  const w = await createWorld({ env, rules, service, start: false });
  onTestFinished(() => w.close());
  load(dump, w);
  await w.start();
  w.chat.say(OWNER, "Left");
  await w.answered("The person answered: Left");
  w.chat.say(OWNER, "which word?");
  await w.answered("Person: the word is 白鹭");
  await w.command("/why 1", "the word is 白鹭");
  await w.command("/people", /User 666.*member/);
  await w.command("/mode", "The mode is ask");
  await w.command("/rules", /disk.*paused/);
  expect((await w.cli(["replay"])).code).toBe(0);
});
