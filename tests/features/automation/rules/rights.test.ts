// What runs may do to the rules, with the whole feature on a real kernel and no gateway.
import fs from "node:fs";
import { dirname } from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { writePrivately } from "../../../../adapters/host/home/files.ts";
import { triggers } from "../../../../adapters/triggers/registry.ts";
import { Evidence } from "../../../../features/automation/rules/evidence.ts";
import { createRules, RuleBook } from "../../../../features/automation/rules/index.ts";
import { silentLog as log, testKernel } from "../../../support/kernel.ts";
import { scratchHome } from "../../../support/scratch-home.ts";

const to = { channel: "telegram", chat: "1" };
const backup = { name: "backup", on: { cron: "0 3 * * *" }, command: "./backup.sh" };
const people = { ownerChat: () => to, ownerLanguage: () => "en", reach: () => [to] };

function ruled(...rules: object[]) {
  const { kernel, clock } = testKernel();
  const { home } = scratchHome();
  writePrivately(home.rulesFile, JSON.stringify({ rules }));
  function start(known = triggers) {
    const paths = { file: home.rulesFile, goodCopy: `${home.state}/good.json` };
    const book = new RuleBook({ ...paths, triggers: known, write: writePrivately, log });
    const { feature } = createRules({
      ...{ kernel, people, home, book, log, triggers: known, features: [], settings: {} },
      ...{ timezone: "UTC", heartbeatMs: 0, directoryOf: () => home.workspace },
      isProject: (name) => name === "shop",
    } as never);
    feature.start?.();
    onTestFinished(() => feature.stop?.());
    return { book, feature };
  }
  const { book, feature } = start();
  /** Calls a tool as an owner's agent in a chat, unless `work` says otherwise. */
  async function use(name: string, input: object, work: object = {}) {
    const usual = { kind: "agent", lane: "l", prompt: "", trust: "owner", priority: "person" };
    const draft = {
      ...usual,
      audience: "owner",
      to,
      directory: home.workspace,
      permissions: "full",
      ...work,
    };
    return feature.tools
      ?.find((it) => it.name === name)
      ?.call(input, kernel.runs.enqueue(draft as never));
  }
  const last = () => kernel.outbox.inState("pending").at(-1);
  const undo = (name: string) =>
    feature.requests?.["rules.command"]?.handle({ args: `undo ${name}` }, {} as never);
  return { kernel, clock, home, book, feature, start, use, last, undo };
}

test.each(["sandbox", "ssh:build"])(
  "`full` in the place %s runs nothing on this machine unasked",
  async (place) => {
    const { book, use } = ruled(backup);
    const probe = { name: "probe", cron: "0 9 * * *", command: "date" };
    expect(await use("schedule", probe, { place })).toContain("owner's approval");
    const unwatched = { place, priority: "background" };
    await expect(use("rule", { action: "run", name: "backup" }, unwatched)).rejects.toThrow(
      "Only the person",
    );
    expect(book.current.rules).toEqual([backup]);
    expect(await use("schedule", probe)).toContain("Saved");
  },
);

test("an owner's rule may name one of their projects unasked, and no other folder", async () => {
  const { book, use } = ruled();
  const rule = { name: "look", cron: "0 9 * * *", prompt: "Look." };
  const work = { permissions: "edits" };
  expect(await use("schedule", { ...rule, project: "/etc" }, work)).toContain("owner's approval");
  expect(await use("schedule", { ...rule, project: "shop" }, work)).toContain("Saved");
  expect(book.current.rules).toMatchObject([{ name: "look", project: "shop" }]);
});

test("unwatched work may put off its next step, within its budget, and replaces no other rule", async () => {
  const { book, use, last } = ruled(backup);
  const work = { priority: "background", budget: 0.5 };
  const later = { name: "later", in: "1h", prompt: "Look again." };
  await use("schedule", later, work);
  await use("schedule", { ...later, name: "dear", more: { budget: 50 } }, work);
  await use("schedule", { ...later, name: "backup", replace: true }, work);
  expect(book.current.rules).toMatchObject([backup, { name: "later", budget: 0.5 }]);
  expect(last()).toMatchObject({
    unprompted: true,
    message: { text: expect.stringContaining("takes the place") },
  });
});

test("a rule that a run deletes or replaces is told of, and can be brought back", async () => {
  const { book, use, last, undo } = ruled(backup);
  const offered = () =>
    last()
      ?.message.buttons?.flat()
      .map(({ command }) => command);
  await use("rule", { action: "delete", name: "Backup" }, { priority: "background" });
  expect([book.current.rules, offered()]).toEqual([[], ["/rules undo backup"]]);
  await undo("backup");
  await use("schedule", { name: "backup", cron: "0 4 * * *", notify: "Back up", replace: true });
  expect(offered()).toContain("/rules undo backup");
  await undo("backup");
  expect(book.current.rules).toEqual([backup]);
});

test("rules whose trigger is gone are said to be out of force, and keep their place", async () => {
  const { kernel, feature, start, last } = ruled(backup);
  await feature.stop?.();
  start(triggers.filter(({ name }) => name !== "cron"));
  expect(last()?.message.text).toContain("none of its rules is in force");
  expect(kernel.records("rules.cursors").get("backup")).toBeDefined();
});

test("an event that joins a run begun by hand is still handed to its agent", async () => {
  const { kernel, feature, use } = ruled({
    name: "up",
    on: { event: "spotter.*" },
    prompt: "Look.",
  });
  await use("rule", { action: "run", name: "up" });
  const prepared = () => feature.prepare?.(kernel.runs.open("rule:up")[0] as never);
  expect((await prepared())?.note).toBeUndefined();
  kernel.events.record({ source: "spotter", key: "1", type: "spotter.started", trust: "owner" });
  expect((await prepared())?.note).toContain("2 in all");
});

test("files that came with events go after 30 days, also without a restart", async () => {
  const { kernel, clock, home, feature } = ruled();
  const evidence = new Evidence(kernel, `${home.state}/rules`);
  const keep = async () => (await evidence.keep([{ name: "a", bytes: new Uint8Array(1) }]))[0];
  const [old, recent] = [await keep(), await keep()] as [string, string];
  clock.now = Math.max(clock.now, Date.now()) + 31 * 86_400_000;
  const then = new Date(clock.now - 29 * 86_400_000);
  fs.utimesSync(dirname(recent), then, then);
  await feature.after?.({} as never);
  await expect.poll(() => fs.existsSync(old)).toBe(false);
  expect(fs.existsSync(recent)).toBe(true);
});
