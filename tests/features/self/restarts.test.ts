// Orders on the real kernel. The tests move runs by hand, and stand in for builds and supervisor,
// which the gauntlet has for real.
import { expect, test, vi } from "vitest";
import { localCaller } from "../../../core/domain/index.ts";
import { StepFailure } from "../../../core/ports/releases.ts";
import { causeIn } from "../../../features/self/causes.ts";
import { createSelf } from "../../../features/self/index.ts";
import { PROBE } from "../../../features/self/probe.ts";
import { testBase } from "../../support/base.ts";
import { testKernel } from "../../support/kernel.ts";

const to = { channel: "telegram", chat: "1" };
const [OLD, NEW] = ["20270104-080000-000", "20270104-090000-000"];
const patch = "diff --git a/footer.ts b/footer.ts\n@@ -1 +1 @@\n-plain\n+with cost\n";

function home(environment = {}) {
  const { kernel } = testKernel();
  const it = {
    kernel,
    told: [],
    pauses: 0,
    standing: { good: OLD, earlier: [] },
    health: { telegram: { state: "connected" } },
    releases: {
      difference: vi.fn(async () => ({ base: "base", tree: "shown", patch })),
      checkTypes: async () => true,
      build: vi.fn(async () => ({
        release: NEW,
        tested: { passed: [], late: ["tests/slow.test.ts"], failing: [] },
      })),
      reaches: vi.fn(async () => false),
      seal: async () => {},
      commit: async () => {},
    },
    self: undefined,
    faults: "",
    turn(more = {}) {
      const work = { kind: "agent", lane: "chat", prompt: "add the cost", trust: "owner", to };
      const { id } = kernel.runs.enqueue({
        ...work,
        priority: "person",
        permissions: "full",
        ...more,
      });
      return kernel.runs.start(id);
    },
    end: (run) => kernel.runs.end(run.id, { state: "done" }),
    restart(run, signal = new AbortController().signal) {
      const { actions } = it.self.base;
      return actions.call(
        actions.find("socket", "self.restart"),
        {},
        { ...localCaller(run), signal },
      );
    },
    status: () => it.self.base.status.collect("en").flat(),
    async runGate() {
      await expect.poll(() => kernel.runs.open("self:restart")).toHaveLength(1);
      const job = kernel.runs.start(kernel.runs.open("self:restart")[0].id);
      await it.self.runHooks.jobs.get(job.kind)(job, new AbortController().signal);
      it.end(job);
    },
    answer: (option) =>
      kernel.questions.answer(kernel.questions.open()[0].id, { option, by: "me" }, "owner"),
    chat: () =>
      kernel.outbox.table
        .select("true")
        .map(({ message }) => message.text)
        .join("\n"),
    boot(release = OLD) {
      for (const service of it.self?.base.lifecycle ?? []) service.stop();
      it.self = testBase({ kernel, environment: { SPOTTER_PROBATION: "1ms", ...environment } });
      let channel;
      const runs = {
        hooks: it.self.runHooks,
        runner: {
          pause: () => ++it.pauses && (() => it.pauses--),
          note() {},
          stop() {},
          blocked: () => "quota",
        },
        agents: {
          async add({ open }) {
            for await (const { text = "" } of (await open()).start().turn()) {
              setImmediate(() => channel.send({ channel: PROBE }, { text }, {}));
            }
          },
        },
      };
      const channels = {
        health: () => it.health,
        get: () => ({ local: false }),
        add(added) {
          channel = added;
          channel.start({ report() {}, receive: async () => ({}) });
        },
      };
      createSelf(
        it.self.base,
        { runs, chat: { hooks: it.self.chatHooks, channels } },
        {
          releases: it.releases,
          supervisor: {
            release,
            standing: () => it.standing,
            tell: (report) => it.told.push(report),
          },
          settingsFaults: async () => it.faults,
          permissions: "edits",
        },
      );
      it.self.start();
    },
  };
  kernel.listen(() =>
    setImmediate(() => {
      if (it.health.telegram.state !== "connected" || it.health.telegram.mute) return;
      for (const { id } of kernel.outbox.heads())
        kernel.outbox.accepted(id, `m${id}`, { last: true });
    }),
  );
  it.boot();
  return it;
}

test("nothing is built before the approval, which outlives the gateway and covers only what it showed", async () => {
  const it = home();
  const run = it.turn({ permissions: "edits" });
  expect((await it.restart(run)).text).toMatch(/approval[\s\S]*End your turn/);
  it.end(run);
  expect(it.chat()).toContain("+with cost");
  expect(it.kernel.runs.open()).toEqual([]);

  it.boot();
  it.releases.difference.mockResolvedValue({ base: "base", tree: "edited since", patch });
  it.answer("accept");
  await it.runGate();
  expect(it.releases.build.mock.calls.map(([tree]) => tree)).toEqual(["shown"]);
  await expect.poll(() => it.told).toMatchObject([{ type: "swap", release: NEW }]);
});

test("a denied change is not built", async () => {
  const it = home();
  await it.restart(it.turn({ permissions: "edits" }));
  it.answer("reject");
  expect(it.chat()).toContain("Not restarted");
  expect(it.kernel.runs.open("self:restart")).toEqual([]);
  expect(it.status()).toEqual([]);
});

test("a restart waits for running work, asks when that takes long, and can be called off or forced", async () => {
  const it = home({ SPOTTER_DRAIN_WAIT: "30ms" });
  it.releases.difference.mockResolvedValue(undefined);
  it.turn({ prompt: "train the model" });
  const question = () => it.kernel.questions.open()[0]?.text;
  await it.restart();
  await expect.poll(question).toContain("train the model");
  it.answer("wait");
  await expect.poll(question).toContain("train the model");
  expect([it.told, it.pauses]).toEqual([[], 1]);
  it.answer("cancel");
  expect(it.pauses).toBe(0);

  await it.restart();
  await expect.poll(question).toBeDefined();
  it.answer("now");
  await expect.poll(() => it.told).toEqual([{ type: "restart" }]);
});

test("a job that waits for its own runs is not starved by the drain", async () => {
  const it = home();
  it.releases.difference.mockResolvedValue(undefined);
  const job = it.turn({ kind: "task" });
  const child = it.turn({ lane: "child", parent: job.id });
  await it.restart();
  await expect.poll(() => it.pauses).toBe(0);
  it.end(child);
  it.end(job);
  await expect.poll(() => it.told).toEqual([{ type: "restart" }]);
  expect(it.pauses).toBe(1);
});

test("an agent that stopped waiting gets the errors in a new turn, three times and no more", async () => {
  const it = home();
  it.releases.build.mockRejectedValue(new StepFailure("tests", "expected 1 to be 2"));
  let run = it.turn();
  for (let repairs = 0; repairs <= 3; repairs++) {
    const hangUp = new AbortController();
    const asked = it.restart(run, hangUp.signal);
    await expect.poll(() => it.status()[0]).toContain("checking");
    hangUp.abort();
    await asked;
    it.end(run);
    await it.runGate();
    const [next] = it.kernel.runs.open("chat");
    if (repairs === 3) break;
    expect(next).toMatchObject({
      session: { of: run.id },
      prompt: expect.stringContaining("1 to be 2"),
    });
    run = it.kernel.runs.start(next.id);
  }
  expect(it.kernel.runs.open()).toEqual([]);
  expect(it.chat()).toContain("That was try 4");
  await expect(it.restart(run)).rejects.toThrow("that is the limit");
});

test("a restart from a terminal says what it waits for", async () => {
  const it = home();
  it.releases.difference.mockResolvedValue(undefined);
  it.turn({ prompt: "train the model" });
  expect((await it.restart()).text).toMatch(/--now[\s\S]*train the model/);
});

test("settings that would cut the chat off stop a restart and a rollback from there, not from a terminal", async () => {
  const it = home();
  it.standing.earlier = ["20270103-080000-000"];
  it.releases.difference.mockResolvedValue(undefined);
  it.faults = "Telegram refused the token.";
  const run = it.turn();
  await expect(it.restart(run)).rejects.toThrow(/Not restarted[\s\S]*refused the token/);
  await expect(it.self.request("self.rollback", {}, run)).rejects.toThrow("token");
  expect(it.status()).toEqual([]);
  it.end(run);
  await it.restart();
  await expect.poll(() => it.told).toEqual([{ type: "restart" }]);
});

test("/restart gives a type error as a reply, where its Markdown is rendered", async () => {
  const it = home();
  it.releases.checkTypes = () => Promise.reject(new StepFailure("types", "TS2322"));
  const { text: reply } = await it.self.command("/restart");
  expect(reply).toMatch(/^\*\*Not restarted[\s\S]*```\nTS2322/);
  expect(it.chat()).toBe("");
});

async function swapped(health, { file = "footer.ts", language = "en", ...environment } = {}) {
  const it = home(environment);
  const changed = patch.replaceAll("footer.ts", file);
  it.releases.difference.mockResolvedValue({ base: "base", tree: "shown", patch: changed });
  await Promise.all([
    it.restart(it.turn({ language })).then(() => it.end({ id: 1 })),
    it.runGate(),
  ]);
  await expect.poll(() => it.told).toHaveLength(1);
  it.standing = { ...it.standing, trial: { release: NEW, patience: 1 } };
  it.health = { telegram: health };
  it.boot(NEW);
  return it;
}

test("an outage of the chat service is not blamed on the release", async () => {
  const it = await swapped({ state: "offline", reason: "502" });
  await expect.poll(() => it.releases.reaches.mock.calls.length).toBeGreaterThan(2);
  expect(it.told.map(({ type }) => type)).toEqual(["swap", "answers"]);
  it.health = { telegram: { state: "connected" } };
  it.kernel.outbox.post({ to, message: { text: "back" } });
  await expect.poll(() => it.told.at(-1)).toEqual({ type: "passed" });
});

test.each([
  [{ state: "offline", reason: "a typo" }, "did not connect to telegram: a typo"],
  [{ state: "connected", mute: true }, "could not send to telegram"],
])("a release fails if only the one before it can use the chat service", async (health, reason) => {
  const it = await swapped(health);
  it.releases.reaches.mockResolvedValue(true);
  await expect.poll(() => it.told.at(-1).reason).toContain(reason);
});

test("why a release failed is worded in the language of whoever asked for it", async () => {
  const health = { state: "offline", reason: "a typo", reasonZh: "有笔误" };
  const it = await swapped(health, { language: "zh" });
  it.releases.reaches.mockResolvedValue(true);
  await expect
    .poll(() => it.told.at(-1).reason)
    .toMatch(/^新版本没能连上 telegram：有笔误\n上一个版本/);
});

test("the supervisor's cause comes in Chinese, and what the gateway printed as it is", () => {
  const cause = "It exited with code 7.\nIt stopped responding.";
  expect(causeIn(cause, "zh")).toBe("新版本退出了，退出码是 7。\nIt stopped responding.");
  expect(causeIn(cause, "en")).toBe(cause);
});

test("a channel that breaks after it has connected fails the release too", async () => {
  const it = await swapped({ state: "connected" }, { SPOTTER_PROBATION: "1h" });
  it.releases.reaches.mockResolvedValue(true);
  await expect.poll(() => it.kernel.outbox.inState("sent")).toHaveLength(1);
  it.health = { telegram: { state: "refused", reason: "messages cannot be stored" } };
  await expect.poll(() => it.told.at(-1).reason).toContain("cannot be stored");
});

const READER = "adapters/channels/telegram/incoming.ts";

test("a change to how messages come in is taken back if none does, and kept once one has", async () => {
  const deaf = await swapped({ state: "connected" }, { file: READER, SPOTTER_CONFIRM_WAIT: "1ms" });
  await expect.poll(() => deaf.told.at(-1).reason).toContain("Nothing came in from telegram");

  const it = await swapped({ state: "connected" }, { file: READER });
  await expect.poll(it.chat).toContain("tap Keep");
  const tap = { source: "telegram", key: "1", type: "chat.tap", trust: "owner", actor: "me" };
  it.kernel.events.record(tap);
  await expect.poll(() => it.told.at(-1)).toEqual({ type: "passed" });
  it.told.length = 0;
  it.boot(NEW);
  await expect.poll(() => it.told.at(-1)).toEqual({ type: "passed" });
});
