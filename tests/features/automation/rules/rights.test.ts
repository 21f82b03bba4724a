// What runs may do to the rules, with the whole domain on a real kernel and no gateway.
import fs from "node:fs";
import { dirname } from "node:path";
import { expect, test } from "vitest";
import { writePrivately } from "../../../../adapters/host/home/files.ts";
import { triggers } from "../../../../adapters/triggers/registry.ts";
import { Actions } from "../../../../core/domain/index.ts";
import { createAutomation } from "../../../../features/automation/index.ts";
import { Evidence } from "../../../../features/automation/rules/evidence.ts";
import { testBase, OWNER_CHAT as to } from "../../../support/base.ts";

const backup = { name: "backup", on: { cron: "0 3 * * *" }, command: "./backup.sh" };

async function ruled(...rules: object[]) {
  const { base, kernel, clock, runHooks, chatHooks, tool, request } = testBase();
  const { home } = base;
  writePrivately(home.rulesFile, JSON.stringify({ rules }));
  const below = {
    runs: { hooks: runHooks },
    chat: { hooks: chatHooks },
    memory: { schedules: [] },
    projects: { list: { directoryOf: () => home.workspace, isProject: (it) => it === "shop" } },
  };
  const adapters = { triggers, write: writePrivately, readSetting: (name) => `${name}-value` };
  const automation = createAutomation(base, below, adapters);
  await base.lifecycle.at(-1).start();
  /** Starts anew on the same ledger and files, without that trigger. */
  async function restartWithout(trigger: string) {
    await base.lifecycle.pop().stop();
    const next = { ...base, actions: new Actions(kernel, base.people) };
    const left = triggers.filter(({ name }) => name !== trigger);
    createAutomation(next, below, { ...adapters, triggers: left });
    await base.lifecycle.at(-1).start();
  }
  /** Calls a tool as an owner's agent in a chat, unless `work` says otherwise. */
  function use(name: string, input: object, work: object = {}) {
    const usual = { kind: "agent", lane: "l", prompt: "", trust: "owner", priority: "person" };
    const place = { audience: "owner", to, directory: home.workspace, permissions: "full" };
    return tool(name, input, kernel.runs.enqueue({ ...usual, ...place, ...work }));
  }
  const last = () => kernel.outbox.inState("pending").at(-1);
  const undo = (name: string) => request("rules.command", { args: `undo ${name}` });
  const inForce = () => automation.rules().rules;
  return { kernel, clock, home, runHooks, inForce, restartWithout, use, last, undo };
}

test.each(["sandbox", "ssh:build"])(
  "`full` in the place %s runs nothing on this machine unasked",
  async (place) => {
    const { inForce, use } = await ruled(backup);
    const probe = { name: "probe", cron: "0 9 * * *", command: "date" };
    expect(await use("schedule", probe, { place })).toContain("owner's approval");
    const unwatched = { place, priority: "background" };
    await expect(use("rule", { action: "run", name: "backup" }, unwatched)).rejects.toThrow(
      "Only the person",
    );
    expect(inForce()).toEqual([backup]);
    expect(await use("schedule", probe)).toContain("Saved");
  },
);

test("an owner's rule may name one of their projects unasked, and no other folder", async () => {
  const { inForce, use } = await ruled();
  const rule = { name: "look", cron: "0 9 * * *", prompt: "Look." };
  const work = { permissions: "edits" };
  expect(await use("schedule", { ...rule, project: "/etc" }, work)).toContain("owner's approval");
  expect(await use("schedule", { ...rule, project: "shop" }, work)).toContain("Saved");
  expect(inForce()).toMatchObject([{ name: "look", project: "shop" }]);
});

test("unwatched work may put off its next step, within its budget, and replaces no other rule", async () => {
  const { inForce, use, last } = await ruled(backup);
  const work = { priority: "background", budget: 0.5 };
  const later = { name: "later", in: "1h", prompt: "Look again." };
  await use("schedule", later, work);
  await use("schedule", { ...later, name: "dear", more: { budget: 50 } }, work);
  await use("schedule", { ...later, name: "backup", replace: true }, work);
  expect(inForce()).toMatchObject([backup, { name: "later", budget: 0.5 }]);
  expect(last()).toMatchObject({
    unprompted: true,
    message: { text: expect.stringContaining("takes the place") },
  });
});

test("a rule that a run deletes or replaces is told of, and can be brought back", async () => {
  const { inForce, use, last, undo } = await ruled(backup);
  const offered = () =>
    last()
      ?.message.buttons?.flat()
      .map(({ command }) => command);
  await use("rule", { action: "delete", name: "Backup" }, { priority: "background" });
  expect([inForce(), offered()]).toEqual([[], ["/rules undo backup"]]);
  await undo("backup");
  await use("schedule", { name: "backup", cron: "0 4 * * *", notify: "Back up", replace: true });
  expect(offered()).toContain("/rules undo backup");
  await undo("backup");
  expect(inForce()).toEqual([backup]);
});

test("rules whose trigger is gone are said to be out of force, and keep their place", async () => {
  const { kernel, restartWithout, last } = await ruled(backup);
  await restartWithout("cron");
  expect(last()?.message.text).toContain("none of its rules is in force");
  expect(kernel.records("rules.cursors").get("backup")).toBeDefined();
});

test("an event that joins a run begun by hand is still handed to its agent", async () => {
  const { kernel, runHooks, use } = await ruled({
    name: "up",
    on: { event: "spotter.*" },
    prompt: "Look.",
  });
  await use("rule", { action: "run", name: "up" });
  const prepared = () => runHooks.prepare.first(kernel.runs.open("rule:up")[0]);
  expect((await prepared())?.note).toBeUndefined();
  kernel.events.record({ source: "spotter", key: "1", type: "spotter.started", trust: "owner" });
  expect((await prepared())?.note).toContain("2 in all");
});

test("files that came with events go after 30 days, also without a restart", async () => {
  const { kernel, clock, home, runHooks } = await ruled();
  const evidence = new Evidence(kernel, `${home.state}/rules`);
  const keep = async () => (await evidence.keep([{ name: "a", bytes: new Uint8Array(1) }]))[0];
  const [old, recent] = [await keep(), await keep()] as [string, string];
  clock.now = Math.max(clock.now, Date.now()) + 31 * 86_400_000;
  const then = new Date(clock.now - 29 * 86_400_000);
  fs.utimesSync(dirname(recent), then, then);
  await runHooks.after.gather({});
  await expect.poll(() => fs.existsSync(old)).toBe(false);
  expect(fs.existsSync(recent)).toBe(true);
});

test("a rule is asked about in words, with nothing left out", async () => {
  const { use, last } = await ruled();
  const more = { if: { level: ["error", "fatal"] }, env: { KEY: "$SHOP_KEY" }, safe: true };
  const rule = { name: "errors", on: { event: "app.error" }, command: "./fix.sh\nrm log", more };
  await use("schedule", rule, { permissions: "edits", language: "zh" });
  expect(last()?.message.text.split("\n").slice(1)).toEqual([
    "- 触发：收到事件 `app.error` 时",
    "- 仅当：`level` = `error` / `fatal`",
    "- 结果发到：当前聊天",
    "- 命令的环境变量：`KEY` = `$SHOP_KEY`",
    "- 崩溃后不询问直接继续：是",
    "",
    "运行这条命令：",
    "```",
    "./fix.sh",
    "rm log",
    "```",
  ]);

  const on = { webhook: "in", token: "$TOKEN" };
  const to = [{ chat: "telegram:2" }, { command: "a\nb" }];
  const other = { name: "hook", on, prompt: "Look.", more: { to, permissions: "full" } };
  await use("schedule", other, { permissions: "edits" });
  expect(last()?.message.text.split("\n").slice(1, 4)).toEqual([
    "- When: the webhook `in` is called, `token` = `$TOKEN`",
    '- The result goes to: the chat `telegram:2`, the command `"a\\nb"`',
    "- Permissions: does anything unasked",
  ]);
});

test("a command gets no webhook's secret by naming it, however plainly it is called", async () => {
  const { kernel, runHooks, use } = await ruled({
    name: "hook",
    on: { webhook: "in", secret: "$GITHUB_HOOK" },
    command: "echo $GITHUB_HOOK $SIGNER $CITY",
    to: { url: "$REPORTS", secret: "$SIGNER" },
  });
  await use("rule", { action: "run", name: "hook" });
  const { env } = await runHooks.prepare.first(kernel.runs.open("rule:hook")[0]);
  expect(Object.keys(env)).toEqual(["CITY", "SPOTTER_RULE", "SPOTTER_EVENTS"]);
});
