import fc from "fast-check";
import { expect, test } from "vitest";
import { createKernel, replay } from "../../../core/kernel/index.ts";
import { testKernel } from "../../support/kernel.ts";

const EVENT = { source: "app", type: "app.error", trust: "outside" } as const;
const WORK = { kind: "agent", lane: "chat", trust: "owner", priority: "person" } as const;
const few = { numRuns: 25 };

test("records are a map, a failed transaction leaves no trace at any depth, and all replays", () => {
  const key = fc.constantFrom("a", "b", "a b", "'", "键");
  const write = fc.record({
    key,
    value: fc.option(fc.jsonValue({ maxDepth: 1 }).map((it) => [it])),
  });
  const { step } = fc.letrec((tie) => ({
    step: fc.oneof(
      { maxDepth: 3 },
      write,
      fc.record({ steps: fc.array(tie("step"), { maxLength: 3 }), fails: fc.boolean() }),
    ),
  }));
  const property = fc.property(fc.array(step), (steps) => {
    const { kernel, database } = testKernel();
    const records = kernel.records("things");
    let model = {};
    let heard = 0;
    kernel.listen((changes) => (heard += changes.length));
    function apply({ key, value, steps, fails }) {
      if (!steps) {
        model = { ...model, [key]: value ?? undefined };
        return value ? records.set(key, value) : records.delete(key);
      }
      const before = model;
      const work = () =>
        kernel.transaction(() => {
          steps.forEach(apply);
          if (fails) throw new Error("undo");
        });
      if (!fails) return work();
      expect(work).toThrow("undo");
      model = before;
    }
    steps.forEach(apply);
    expect(Object.fromEntries(records.entries())).toEqual(JSON.parse(JSON.stringify(model)));
    expect(replay(database)).toEqual({ entries: heard, differences: [] });
  });
  fc.assert(property, few);
});

test("however events repeat and are batched, each is stored once and starts or joins one run", async () => {
  const batches = fc.array(fc.array(fc.nat(8), { maxLength: 6 }), { maxLength: 5 });
  const property = fc.asyncProperty(batches, fc.boolean(), async (keys, merges) => {
    const { kernel } = testKernel();
    const decide = () => ({ ...WORK, prompt: "Look." });
    kernel.events.setRules("test", [{ name: "errors", version: "1", merges, decide }]);
    const receipts = [];
    for (const batch of keys) {
      const accepted = batch.map((key) => kernel.events.accept({ ...EVENT, key: `${key}` }));
      receipts.push(...(await Promise.all(accepted)));
    }
    const { size } = new Set(keys.flat());
    const runs = kernel.runs.open();
    expect(receipts.filter(({ duplicate }) => !duplicate)).toHaveLength(size);
    expect(runs).toHaveLength(merges ? Math.min(size, 1) : size);
    expect(runs.flatMap(({ id }) => kernel.events.behind(id))).toHaveLength(size);
    expect(runs.filter(({ trust }) => trust !== "outside")).toEqual([]);
  });
  await fc.assert(property, few);
});

test("an event that cannot be stored does not sink those that came with it", async () => {
  const { events } = testKernel().kernel;
  const sent = [1, 1n, 3].map((payload, key) =>
    events.accept({ ...EVENT, key: `${key}`, payload }),
  );
  const fates = (await Promise.allSettled(sent)).map(({ status }) => status);
  expect(fates).toEqual(["fulfilled", "rejected", "fulfilled"]);
  expect(events.recent(9).map(({ payload }) => payload)).toEqual([3, 1]);
});

test("any text is kept as it is, outside the entries, and erasing it keeps the replay equal", () => {
  const { kernel, database } = testKernel();
  const property = fc.property(fc.string({ unit: "binary" }), (text) => {
    const { id } = kernel.runs.enqueue({ ...WORK, prompt: `${text} hush` });
    expect(kernel.runs.get(id)?.prompt).toBe(`${text} hush`);
    expect(JSON.stringify(kernel.history("runs", id))).not.toContain("hush");
    expect(kernel.erase("HUSH", (it) => it.replace(" hush", ""))).toEqual([id]);
    expect(kernel.runs.get(id)?.prompt).toBe(text);
  });
  fc.assert(property, few);
  expect(replay(database).differences).toEqual([]);
});

test("the replay finds a row that was changed, removed or added behind the ledger's back", () => {
  const { kernel, database } = testKernel();
  for (const prompt of "abc") kernel.runs.enqueue({ ...WORK, prompt });
  database.exec(`
    UPDATE runs SET doc = json_set(doc, '$.state', 'done') WHERE id = 1;
    DELETE FROM runs WHERE id = 2;
    INSERT INTO runs (doc) VALUES ('{}')`);
  expect(replay(database).differences.map(({ id }) => id)).toEqual([1, 2, 4]);
  expect(() => database.exec("DELETE FROM entries")).toThrow("append-only");
});

test("a ledger that a later release wrote is used, and what is unknown in it is kept", () => {
  const { kernel, database } = testKernel();
  const { id } = kernel.runs.enqueue({ ...WORK, prompt: "", novelty: 7 });
  database.pragma("user_version = 99");
  const { runs } = createKernel({ database, now: Date.now, soon: setImmediate });
  expect(runs.start(id)).toMatchObject({ state: "running", novelty: 7 });
  expect(database.pragma("user_version", { simple: true })).toBe(99);
});
