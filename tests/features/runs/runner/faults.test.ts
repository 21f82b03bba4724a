// The runner's remedies, on a simulated clock. tests/journeys/faults.test.ts has the real agent.
import { expect, test } from "vitest";
import { failing, HOUR, MINUTE, type Scene, stage } from "../../../core/kernel/simulation/stage.ts";

const ASK = { title: "Which?", options: ["This", "That"] };

/** Makes a call that the gateway records. */
function* reading() {
  const call = {
    id: "r",
    tool: "Read",
    kind: "read",
    input: "",
    paths: [],
    summary: "",
    detail: "",
  };
  yield { type: "call", call, proceed() {} };
}

test("an overload and a rate limit are named and tried again, and the fourth fails with Retry", async () => {
  const s = await stage({ SPOTTER_RETRY_WAIT: "20s" });
  s.scenes.push(...["overload", "rate_limit", "overload", "overload"].map((kind) => failing(kind)));
  await s.say("order:a:plain");
  expect(s.turns).toHaveLength(1);
  await s.pass(8 * MINUTE);
  expect(s.shown(/Trying|Failed/).map(({ text }) => text)).toEqual([
    expect.stringMatching(/overloaded.*in 20s/),
    expect.stringMatching(/limiting the rate.*in 1m/),
    expect.stringMatching(/overloaded.*in 5m/),
    expect.stringMatching(/Failed.*overloaded.*The raw error/s),
  ]);
  expect(s.kernel.runs.get(1)?.answer).toBeUndefined();
  await s.tap("Retry");
  expect(s.shown("done:a")).toHaveLength(1);
});

test.each([
  ["context", "/compact"],
  ["model", "/model"],
  ["refused", "/clear"],
  ["budget", "budget for one run is used up"],
])("a failure of kind %s names its remedy, and is not tried again", async (kind, remedy) => {
  const s = await stage();
  s.scenes.push(failing(kind));
  await s.say("order:a:plain");
  await s.pass(HOUR);
  expect(s.shown(remedy)).toHaveLength(1);
  expect(s.turns).toHaveLength(1);
});

test("an agent that crashes before any tool is started again once, and after one never", async () => {
  const s = await stage();
  s.scenes.push(failing("crash"));
  await s.say("order:a:plain");
  expect(s.shown(/./).map(({ text }) => text)).toEqual(["done:a"]);
  s.scenes.push(failing("crash"), failing("crash"));
  await s.say("order:b:plain");
  expect(s.shown(/Failed.*ended unexpectedly/s)).toHaveLength(1);
  s.scenes.push(async function* () {
    yield* reading();
    await s.clock.sleep(1);
    yield* failing("crash")();
  });
  await s.say("order:c:plain");
  expect(s.shown(/Interrupted.*Read.*outcome unknown/s)).toHaveLength(1);
  expect(s.turns).toHaveLength(5);
});

test("a run that the gateway keeps dying in is given up, with Retry", async () => {
  const s = await stage();
  const hanging: Scene = async function* () {
    yield await new Promise(() => {});
  };
  s.scenes.push(...Array(8).fill(hanging));
  await s.say("order:a:plain");
  for (let crashes = 0; crashes < 8; crashes++) await s.crash();
  expect(s.shown("stopped each time")).toHaveLength(1);
  await s.tap("Retry");
  expect(s.shown("done:a")).toHaveLength(1);
});

test("hours of healthy work are not cut off, nor called stale after an overload at their end", async () => {
  const s = await stage();
  s.scenes.push(async function* () {
    yield* reading();
    for (let beat = 0; beat < 30; beat++)
      yield await s.clock.sleep(9 * MINUTE, { type: "activity" });
    yield* failing("overload")();
  });
  await s.say("order:a:plain");
  await s.pass(5 * HOUR);
  expect(s.shown(/sign of life|delayed/)).toEqual([]);
  expect(s.shown("done:a")).toHaveLength(1);
});

test("a run whose directory is gone fails, and names it", async () => {
  const s = await stage();
  const work = { kind: "agent", lane: "a", prompt: "go", trust: "owner", priority: "background" };
  s.kernel.runs.enqueue({ ...work, directory: "/no/such/project" });
  await s.pass();
  expect(s.shown("`/no/such/project` is gone")).toMatchObject([{ chat: "ann" }]);
  expect(s.turns).toEqual([]);
});

test("a silent run is reported once, and goes on until Stop is tapped", async () => {
  const s = await stage();
  s.scenes.push(async function* (_, signal) {
    await new Promise((resolve) => signal.addEventListener("abort", resolve));
    yield { type: "end", stopped: true };
  });
  await s.say("order:a:plain");
  await s.pass(3 * HOUR);
  expect(s.shown("No sign of life for 10m")).toHaveLength(1);
  expect(s.kernel.runs.get(1)?.state).toBe("running");
  await s.tap("Stop");
  expect(s.shown("Stopped")).toHaveLength(1);
});

test("orders that a sleep delayed are listed in one message, and run in order or not at all", async () => {
  const s = await stage();
  for (const [choice, ids] of [
    ["Drop", "ab"],
    ["Run", "cd"],
  ]) {
    const sent = [...ids].map((id) => s.send(`order:${id}:tools`));
    await s.crash(2 * HOUR);
    expect(s.shown(new RegExp(`delayed.*${sent.join(".*")}`, "s"))).toHaveLength(1);
    expect([...s.effects]).toEqual([]);
    await s.tap(choice);
  }
  await s.pass();
  expect([...s.effects]).toEqual(["c.first", "c.second", "d.first", "d.second"]);
});

test("an approval waits for days and through a crash, and then its call runs once", async () => {
  const s = await stage();
  await s.say("order:a:approve");
  await s.crash(72 * HOUR);
  await s.tap("Allow");
  expect([...s.effects]).toEqual(["a.first", "a.guarded"]);
  expect(s.turns[1].text).toContain("> order:a:approve");
  expect(s.shown("done:a")).toHaveLength(1);
});

test("a member whose next message ends a turn that waited for an owner is told", async () => {
  const s = await stage();
  await s.say("order:a:approve", "bob");
  await s.say("order:b:plain", "bob");
  expect(s.shown(/wrote again.*a\.guarded/)).toMatchObject([{ chat: "bob" }]);
  expect([...s.effects]).toEqual(["a.first"]);
});

test("a grant that the agent does not use is reported", async () => {
  const s = await stage();
  await s.say("order:a:approve");
  s.scenes.push(() => [{ type: "end" }]);
  await s.tap("Allow");
  expect(s.shown(/did not make.*a\.guarded/s)).toHaveLength(1);
});

test("once an allowed call has run, no later try tells the agent to make it", async () => {
  const s = await stage();
  await s.say("order:a:approve");
  s.scenes.push(async function* () {
    const texts = { id: "g", input: "a.guarded", summary: "", detail: "" };
    yield { type: "call", call: { ...texts, tool: "Do", kind: "other", paths: [] }, proceed() {} };
    await s.clock.sleep(1);
    yield* failing("overload")();
  });
  await s.tap("Allow");
  expect(s.turns.map(({ text }) => text.includes("Make it now"))).toEqual([false, true, false]);
});

test("an answer given while the quota holds the run reaches the agent", async () => {
  const s = await stage();
  s.scenes.push(async function* ({ tools }) {
    await tools.call("ask", ASK);
    yield* reading();
    await s.clock.sleep(1);
    yield* failing("usage_limit", { resetsAt: s.clock.now() + 5 * MINUTE })();
  });
  await s.say("order:a:plain");
  await s.tap("That");
  await s.pass(6 * MINUTE);
  expect(s.turns[1].text).toContain("The person answered: That");
});

test("a run that has asked many questions still gets its tries after an overload", async () => {
  const s = await stage();
  const asking = (key: string): Scene =>
    async function* ({ tools }) {
      await tools.call("ask", { ...ASK, key });
      yield { type: "end" };
    };
  s.scenes.push(...[..."wxyz"].map(asking), failing("overload"));
  await s.say("order:a:plain");
  for (const _ of "wxyz") await s.tap("This");
  expect(s.shown("Trying again in 1s")).toHaveLength(1);
  expect(s.shown("done:a")).toHaveLength(1);
});

test("an answer that is finished on a full disk arrives once there is room", async () => {
  const s = await stage();
  s.scenes.push(function* () {
    s.disk.isFull = true;
    yield* [{ type: "text", text: "Finished." }, { type: "end" }];
  });
  await s.say("go");
  s.disk.isFull = false;
  await s.pass();
  expect(s.shown("Finished.").map(({ isLive }) => isLive)).toEqual([false]);
  expect(s.turns).toHaveLength(1);
});

test("an answer that took its live message over on a full disk is not removed at the next start", async () => {
  const s = await stage();
  s.scenes.push(async function* () {
    yield { type: "text", text: "Finished." };
    yield await s.clock.sleep(4000, { type: "end" });
  });
  const unlisten = s.kernel.listen((changes) => {
    s.disk.isFull ||= changes.some(({ noun }) => noun === "letters");
  });
  await s.say("go");
  unlisten();
  s.disk.isFull = false;
  await s.pass();
  await s.crash();
  expect(s.shown("Finished.")).toMatchObject([
    { key: expect.stringMatching(/^live/), isLive: false },
  ]);
});

test("a question that is answered while its turn's end waits for the disk still resumes the run", async () => {
  const s = await stage();
  s.scenes.push(async function* ({ tools }) {
    await tools.call("ask", ASK);
    s.disk.isFull = true;
    yield { type: "end" };
  });
  await s.say("order:a:plain");
  s.disk.isFull = false;
  s.kernel.questions.answer(1, { option: "2", by: "chat:ann" }, "owner");
  await s.pass();
  expect(s.turns[1]?.text).toContain("The person answered: That");
});

test("a turn that a full disk cuts short is reported with that cause", async () => {
  const s = await stage();
  s.scenes.push(async function* () {
    yield* reading();
    await s.clock.sleep(1);
    s.disk.isFull = true;
    yield { type: "result", id: "r", failed: false };
  });
  await s.say("go");
  s.disk.isFull = false;
  await s.pass();
  expect(s.shown(/Interrupted.*\nSpotter could not write to its disk/)).toHaveLength(1);
});

test("no call runs that a full disk kept out of the ledger", async () => {
  const s = await stage();
  s.scenes.push(async function* ({ session }) {
    yield { type: "session", id: session.id };
    s.disk.isFull = true;
  });
  await s.say("order:a:tools");
  expect([...s.effects]).toEqual([]);
});

test("a reply waits as long as the service asks, and no longer if the clock is set back", async () => {
  const s = await stage();
  const post = (text: string, waitMs: number) => {
    const { id } = s.kernel.outbox.post({ to: { channel: "chat", chat: text }, message: { text } });
    s.kernel.outbox.postpone(id, "429", waitMs);
  };
  post("flooded", 2 * HOUR);
  await s.pass(HOUR);
  post("soon", 5000);
  s.clock.jump(-HOUR / 2);
  await s.pass();
  expect(s.shown(/flooded|soon/).map(({ text }) => text)).toEqual(["soon"]);
});
