import fc from "fast-check";
import { expect, test } from "vitest";
import { lesserPermissions, lesserTrust, MAX_HOPS, workOf } from "../../../core/kernel/index.ts";
import { testKernel } from "../../support/kernel.ts";

const WORK = { kind: "agent", lane: "a", prompt: "", trust: "owner", priority: "person" } as const;
const QUESTION = { kind: "test", key: "k", lane: "a", text: "?", to: [] };
const trust = fc.constantFrom("owner", "member", "guest", "outside");
const permissions = fc.constantFrom("read", "ask", "edits", "full");

test("what is due is the head of a free lane, fits the slots, and leaves one for a person", () => {
  const draft = fc.record({
    lane: fc.constantFrom(..."abcdef"),
    priority: fc.constantFrom("person", "background", "housekeeping"),
  });
  const property = fc.property(fc.array(draft), fc.integer({ min: 1, max: 4 }), (drafts, slots) => {
    const { runs } = testKernel().kernel;
    for (const it of drafts) runs.enqueue({ ...WORK, ...it });
    for (let left = drafts.length; left > 0; left--) {
      for (const { id, lane } of runs.due(slots)) {
        expect(runs.open(lane)[0].id).toBe(id);
        runs.start(id);
      }
      const running = runs.inState("running");
      const unwatched = running.filter(({ priority }) => priority !== "person");
      expect(running.length).toBeLessThanOrEqual(slots);
      expect(unwatched.length).toBeLessThanOrEqual(Math.max(slots - 1, 1));
      runs.end(running[0].id, { state: "done" });
    }
    expect(runs.open()).toEqual([]);
  });
  fc.assert(property, { numRuns: 25 });
});

test("a run ends once, is continued once, and after a tool is never queued as if it were new", () => {
  const { runs } = testKernel().kernel;
  const { id } = runs.start(runs.enqueue(WORK).id);
  runs.markActed(id);
  expect(() => runs.requeue(id)).toThrow("may have used a tool");
  expect(() => runs.hold(id, "quota")).toThrow("may have used a tool");
  const ended = runs.end(id, { state: "interrupted" });
  expect(() => runs.end(id, { state: "done" })).toThrow("never done");
  const again = { ...workOf(ended), continues: id };
  expect(runs.enqueue(again)).toMatchObject({ acted: true, attempts: 0 });
  expect(() => runs.enqueue(again)).toThrow("was continued");
});

test("no run has more rights than the one that asked for it, and a chain is cut off", () => {
  const { runs } = testKernel().kernel;
  const rights = fc.record({ trust, permissions, sandbox: fc.boolean() });
  const property = fc.property(rights, rights, (asker, wanted) => {
    const parent = runs.enqueue({ ...WORK, ...asker }).id;
    const child = runs.enqueue({ ...WORK, ...wanted, parent });
    expect(lesserTrust(child.trust, asker.trust)).toBe(child.trust);
    expect(lesserPermissions(child.permissions, asker.permissions)).toBe(child.permissions);
    expect(child.sandbox).toBe(asker.sandbox || wanted.sandbox);
  });
  fc.assert(property);
  const parent = runs.enqueue(WORK, { hops: MAX_HOPS }).id;
  expect(() => runs.enqueue({ ...WORK, parent })).toThrow("hops");
});

test("a wait does not grow by the hours that the clock is set back", () => {
  const { kernel, clock } = testKernel();
  kernel.runs.enqueue({ ...WORK, notBefore: clock.now + 1000 });
  expect(kernel.runs.due(1)).toEqual([]);
  clock.now -= 3 * 3_600_000;
  expect(kernel.runs.due(1)).toHaveLength(1);
});

test("a turn keeps the messages that it took in, also those that are older than its run", () => {
  const { runs } = testKernel().kernel;
  const [older, host, newer] = [1, 2, 3].map(() => runs.enqueue(WORK));
  for (const { id } of [older, newer]) runs.end(id, { state: "done", joined: host.id });
  expect(runs.joinedTo(host).map(({ id }) => id)).toEqual([older.id, newer.id]);
});

test("an event joins no run that only goes on with earlier work", () => {
  const { runs, questions } = testKernel().kernel;
  const ruled = { ...WORK, rule: { name: "errors", version: "1" } };
  runs.enqueue({ ...ruled, patient: true });
  questions.ask({ ...QUESTION, options: [], run: runs.enqueue(ruled).id });
  expect(runs.join(ruled, 0)).toBeUndefined();
  const { id } = runs.enqueue(ruled);
  expect(runs.join(ruled, 0)).toBe(id);
});

test("whoever taps whatever, the first entitled answer counts, and its grant is spent once", () => {
  const { runs, questions } = testKernel().kernel;
  const options = ["allow", "deny"].map((id) => ({ id, label: id }));
  const option = fc.constantFrom("allow", "deny", "forged");
  const tap = fc.record({ by: fc.constantFrom("asked", "other"), trust, option });
  const property = fc.property(fc.array(tap), (taps) => {
    const run = runs.enqueue(WORK).id;
    const draft = { ...QUESTION, key: `${run}`, run, options, audience: "asked", grants: "call" };
    const { id } = questions.ask(draft);
    const heard = [];
    questions.handle("test", ({ answer }) => void heard.push(answer.option));
    for (const { trust, ...answer } of taps) questions.answer(id, answer, trust);
    const first = taps
      .filter(({ by, trust }) => trust === "owner" || (trust === "member" && by === "asked"))
      .find(({ option }) => option !== "forged");
    expect(heard).toEqual(first ? [first.option] : []);
    expect(questions.ask(draft).id).toBe(id);
    const spent = ["another", "call", "call"].map((call) => questions.spendGrant(run, call));
    expect(spent).toEqual([false, first?.option === "allow", false]);
  });
  fc.assert(property);
});
