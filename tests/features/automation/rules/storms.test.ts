import { expect, test } from "vitest";
import { triggers } from "../../../../adapters/triggers/registry.ts";
import type { Run } from "../../../../core/kernel/index.ts";
import type { People } from "../../../../core/ports/people.ts";
import { ActiveRules } from "../../../../features/automation/rules/active.ts";
import { echoed, restAfter } from "../../../../features/automation/rules/echoes.ts";
import { draftOf } from "../../../../features/automation/rules/emit.ts";
import { notification } from "../../../../features/automation/rules/notify.ts";
import { loadRule } from "../../../../features/automation/rules/rule.ts";
import { afterEvents } from "../../../../features/automation/rules/storms.ts";
import { testKernel } from "../../../support/kernel.ts";

function ruled(action: object) {
  const { kernel, clock } = testKernel();
  const people = {
    ownerChat: () => ({ channel: "c", chat: "1" }),
    ownerLanguage: () => "en",
  } as People;
  const active = new ActiveRules({ kernel, people, directoryOf: (name) => name });
  active.replace([loadRule({ name: "errors", on: { event: "app.*" }, ...action }, triggers)]);
  kernel.listen((changes) => afterEvents(kernel, active, changes));
  const emit = (payload: unknown, cause?: number) =>
    kernel.events.record(draftOf({ type: "app.error", payload }, cause));
  return { kernel, clock, active, emit };
}

test("a storm of 1,000 over five seconds is one run that sees them all", () => {
  const { kernel, clock, emit } = ruled({ notify: "Error {{code}}" });
  for (let count = 0; count < 1000; count++) {
    emit({ code: count % 20 });
    clock.now += 5;
    expect(kernel.runs.due(4)).toEqual([]);
  }
  clock.now += 1000;
  const [run] = kernel.runs.due(4) as [Run];
  expect(kernel.runs.open()).toHaveLength(1);
  expect(notification(run, kernel.events.behind(run.id), "UTC")).toMatch(
    /^Error 0 \(×50\).*Error 9 \(×50\)\n\n…and 500 more\.$/s,
  );
});

test("a storm that never ends does not keep its run waiting for ever", () => {
  const { kernel, clock, emit } = ruled({ prompt: "Look." });
  for (let count = 0; count < 21; count++) {
    emit(count);
    clock.now += 500;
  }
  expect(kernel.runs.due(4)).toHaveLength(1);
});

/** Ten minutes of a file rule whose runs take 10 s. Gives how many events came, and were cut off. */
function watched(hasChanged: (tenth: number, isWorking: boolean) => boolean) {
  const { kernel, clock, active } = ruled({ on: { file: "inbox/" }, command: "true" });
  const { runs, events } = kernel;
  const file = { source: "rule:errors", type: "file.added", trust: "outside" } as const;
  for (let tenth = 0; tenth < 6000; tenth += 5, clock.now += 500) {
    const [run] = runs.inState("running");
    if (hasChanged(tenth, Boolean(run)))
      events.record({ ...file, key: `${tenth}`, cause: echoed(kernel, active) });
    if (run && clock.now - run.startedAt >= 10_000)
      restAfter(kernel, active, runs.end(run.id, { state: "done" }));
    for (const { id } of runs.due(4)) runs.start(id);
  }
  const cut = events.recent(2000).filter((it) => it.runs.length === 0);
  return { ran: runs.from(0, 1000).length, cut: cut.length };
}

test.each([5, 30, 95, 110])("a file each %i tenths of a second is no loop", (period) => {
  const { ran, cut } = watched((tenth) => tenth % period === 0);
  expect(cut).toBe(0);
  expect(ran).toBeGreaterThan(40);
});

test("changes that come only while the rule works are a loop", () => {
  expect(watched((tenth, isWorking) => tenth === 0 || isWorking).ran).toBe(9);
});

test("a kept session that outside text feeds has no more rights when it is run by hand", () => {
  const { kernel, active } = ruled({ prompt: "Sum up.", session: "keep" });
  active.runNow(active.all()[0], {});
  expect(kernel.runs.open()).toMatchObject([{ trust: "outside" }]);
});

test.each([undefined, "true"])("what an agent emits gets only its rights (gate: %s)", (gate) => {
  const { kernel, emit } = ruled({ prompt: "Fix it.", permissions: "full", gate });
  const work = {
    kind: "agent",
    lane: "chat",
    prompt: "",
    trust: "member",
    priority: "person",
    permissions: "ask",
  } as const;
  emit("x", kernel.runs.enqueue(work).id);
  for (const { id: cause } of kernel.runs.open("rule:errors gate"))
    kernel.events.record({
      source: "gate:errors",
      key: "1",
      type: "gate.failed",
      trust: "outside",
      cause,
    });
  expect(kernel.runs.open("rule:errors")).toMatchObject([{ permissions: "ask", trust: "outside" }]);
});
