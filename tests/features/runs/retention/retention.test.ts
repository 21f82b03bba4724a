import { existsSync, mkdtempSync, rmSync, statSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { createBase } from "../../../../core/domain/index.ts";
import { replay } from "../../../../core/kernel/index.ts";
import { madeUpKey } from "../../../../core/ports/trigger.ts";
import { Evidence } from "../../../../features/automation/rules/evidence.ts";
import { expire } from "../../../../features/runs/retention/expiry.ts";
import { pruneLedger } from "../../../../features/runs/retention/index.ts";
import { silentLog, testKernel } from "../../../support/kernel.ts";

const DAY = 86_400_000;
const to = { channel: "chat", chat: "ann" };

function ledger(path?: string) {
  const { kernel, database, clock } = testKernel(path);
  const { events, runs } = kernel;
  let work = {};
  const decide = ({ source }) =>
    /^(rule|gate):/.test(source)
      ? {
          kind: "command",
          lane: "r",
          prompt: "true",
          trust: "owner",
          priority: "background",
          ...work,
        }
      : undefined;
  events.setRules("rules", [{ name: "r", version: "1", decide }]);
  /** An event, and the run that it starts. */
  function fire(event = {}, draft = {}, ending: object | null = { state: "done" }) {
    work = draft;
    const key = `tick ${events.table.nextId()}`;
    const { id } = events.record({
      source: "rule:r",
      key,
      type: "cron",
      trust: "owner",
      payload: "text",
      ...event,
    });
    const [run] = events.get(id).runs;
    runs.start(run);
    if (ending) runs.end(run, ending);
    return { event: id, run };
  }
  /** The rule goes on for that long, and then the ledger is pruned. */
  function after(days: number) {
    clock.now += days * DAY;
    kernel.transaction(() => Array.from({ length: 60 }, () => fire()));
    Array.from(expire(kernel));
    expect(replay(database).differences).toEqual([]);
  }
  return { ...kernel, kernel, database, clock, fire, after };
}

test("a silent tick leaves nothing after a week, and the ledger is append-only again", () => {
  const { fire, after, runs, events, history, database } = ledger();
  const { run, event } = fire();
  const end = events.record({
    source: "spotter",
    key: `run:${run}`,
    type: "spotter.run.done",
    trust: "owner",
    cause: run,
  });
  after(6);
  expect(runs.get(run)).toBeDefined();
  after(2);
  expect([runs.get(run), events.get(event), events.get(end.id)]).toEqual(Array(3).fill(undefined));
  expect([history("runs", run), events.behind(run)]).toEqual([[], []]);
  expect(() => database.exec("DELETE FROM entries")).toThrow("append-only");
});

test("what was said, what led to it, and what is unfinished stay", () => {
  const { fire, after, runs, events, outbox } = ledger();
  const gate = fire();
  const told = fire({ source: "gate:r", cause: gate.run });
  outbox.post({ to, run: told.run, message: { text: "It is down." } });
  const report = fire({}, { kind: "agent" }, { state: "done", answer: "Written to a file." });
  const undelivered = fire();
  const labels = { rules: { stage: "delivery", of: undelivered.run } };
  const failed = fire({}, { labels }, { state: "failed" });
  outbox.post({ to, run: failed.run, message: { text: "It failed." } });
  const asker = fire();
  const task = { source: "tasks", key: "1", type: "task.added", trust: "owner", inbox: true };
  const brief = events.record({ ...task, cause: asker.run, payload: "goal" });
  const open = fire({}, {}, null);
  const idle = fire({}, { kind: "agent" }, { state: "done", answer: "NO_REPLY" });
  after(8);
  expect(runs.get(idle.run)).toBeDefined();
  after(400);
  expect(runs.get(idle.run)).toBeUndefined();
  for (const { run } of [gate, told, report, undelivered, failed, asker, open]) {
    expect(events.behind(runs.table.require(run).id)).toHaveLength(1);
  }
  const payloads = [told.event, failed.event, open.event, brief.id].map(
    (id) => events.get(id).payload,
  );
  expect(payloads).toEqual([undefined, "text", "text", "goal"]);
});

test("a silent run stays while it is a rule's maker or can be undone", () => {
  const { fire, after, runs, records } = ledger();
  const [maker, writer] = [fire().run, fire().run];
  records("rules").set("later", { maker });
  records("checkpoints").set(String(writer), { run: writer });
  after(400);
  expect([runs.get(maker)?.id, runs.get(writer)?.id]).toEqual([maker, writer]);
});

test("a run that waits behind a gate keeps the gate's event and its files", async () => {
  const { kernel, fire, after, runs, events, clock } = ledger();
  const folder = mkdtempSync(join(tmpdir(), "spotter-retention-"));
  onTestFinished(() => rmSync(folder, { recursive: true }));
  clock.now = Date.now();
  const evidence = new Evidence(kernel, folder);
  const files = await evidence.keep([{ name: "bill.pdf", bytes: Buffer.from("900") }]);
  const stage = (stage) => ({ labels: { rules: { stage } } });
  const gate = fire({ type: "mail", payload: { files } }, stage("gate"));
  const action = fire({ source: "gate:r", cause: gate.run }, stage("action"), null);
  async function kept() {
    after(40);
    await evidence.sweep();
    return [events.get(gate.event).payload, existsSync(files[0])];
  }
  expect(await kept()).toEqual([{ files }, true]);
  runs.end(action.run, { state: "done" });
  expect(await kept()).toEqual([undefined, false]);
});

test("a key that its source could repeat is known for ever, without its payload", () => {
  const { fire, after, events } = ledger();
  const own = ["webhook", "mail", "git.commit", "file.added", "at", "plugin"].map((type) => ({
    source: "rule:r",
    key: type,
    type,
  }));
  for (const event of own) fire(event);
  const emitted = { source: "emit", key: "app.error disk-1", type: "app.error" };
  events.record({ ...emitted, trust: "outside", payload: "text" });
  const unkeyed = fire({ type: "webhook", key: madeUpKey() });
  after(400);
  for (const event of [...own, emitted]) {
    const { id, duplicate } = events.record({ ...event, trust: "outside" });
    expect([duplicate, events.get(id).payload]).toEqual([true, undefined]);
  }
  expect(events.get(unkeyed.event)).toBeUndefined();
});

test("a rule that rests keeps its last 60 runs, and no number is given out again", () => {
  const { kernel, fire, clock, runs } = ledger();
  const last = kernel.transaction(() => Array.from({ length: 250 }, () => fire())).at(-1);
  clock.now += 400 * DAY;
  Array.from(expire(kernel));
  expect(runs.from(0, 1000)).toHaveLength(60);
  expect(fire()).toEqual({ run: last.run + 1, event: last.event + 1 });
});

test("a record's old values are folded into one, and a deleted one leaves nothing", () => {
  const { kernel, after, records, history } = ledger();
  const cursors = records<number>("cursors");
  kernel.transaction(() => Array.from({ length: 2500 }, (_, at) => cursors.set("kept", at)));
  cursors.set("gone", 1);
  cursors.delete("gone");
  after(5);
  cursors.set("kept", -1);
  after(5);
  expect(history("records", 1).map(({ data }) => data.value)).toEqual([2499, -1]);
  expect([history("records", 2), cursors.entries()]).toEqual([[], [["kept", -1]]]);
});

test("nothing is pruned on probation, and afterwards the file gives its room back", async () => {
  const folder = mkdtempSync(join(tmpdir(), "spotter-retention-"));
  const path = join(folder, "ledger.db");
  const { kernel, database, fire, clock, runs } = ledger(path);
  vi.useFakeTimers({ toFake: ["setInterval", "clearInterval"] });
  onTestFinished(() => {
    vi.useRealTimers();
    database.close();
    rmSync(folder, { recursive: true });
  });
  const page = { state: "done", answer: "x".repeat(1e6) };
  kernel.transaction(() =>
    Array.from({ length: 130 }, (_, at) => (at < 70 ? fire({}, {}, page) : fire())),
  );
  clock.now += 8 * DAY;
  let isOnProbation = true;
  const base = createBase({ kernel, log: silentLog }, {});
  pruneLedger(base, () => isOnProbation);
  const [service] = base.lifecycle;
  service.start();
  await vi.advanceTimersByTimeAsync(600_000);
  expect(runs.from(0, 1000)).toHaveLength(130);
  expect(statSync(path).size).toBeGreaterThan(70e6);
  isOnProbation = false;
  await vi.advanceTimersByTimeAsync(60_000);
  await expect.poll(() => statSync(path).size, { timeout: 20_000 }).toBeLessThan(1e6);
  await service.stop();
  expect(base.status.collect("en").flat()).toEqual([]);
});
