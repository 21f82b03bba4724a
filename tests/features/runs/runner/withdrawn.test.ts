// Orders that did not end well, and sessions that cannot go on.
import { expect, test } from "vitest";
import { failing, HOUR, stage } from "../../../core/kernel/simulation/stage.ts";

const sessionsOf = (s) => s.turns.map(({ spec }) => spec.session.id);

test("the next turn is told that a stopped and dropped order is withdrawn, and no later one", async () => {
  const s = await stage({ SPOTTER_RETRY_WAIT: "10m" });
  s.scenes.push(failing("overload"));
  await s.say("deploy it");
  await s.say("/stop");
  await s.tap("Drop");
  await s.say("hello");
  await s.say("again");
  expect(s.turns[1].text).toMatch(/^hello\s+<system-reminder>.*> deploy it.*withdrawn/s);
  expect(s.turns[2].text).toMatch(/^again(?!.*withdrawn)/s);
});

test("a failed order is withdrawn, unless it is retried", async () => {
  const s = await stage();
  s.scenes.push(failing("other"), failing("other"));
  await s.say("deploy it");
  await s.say("pay him");
  await s.tap("Retry");
  expect(s.turns[2].text.split("<system-reminder>")).toEqual([
    "pay him\n\n",
    expect.stringContaining("it is now"),
    expect.stringMatching(/paused:\s+> deploy it\s+They are withdrawn/),
  ]);
});

test.each(["refused", "context"])(
  "a session that fails twice as %s is replaced, with a hand-over, once for a message",
  async (kind) => {
    const s = await stage();
    await s.say("order:a:plain");
    s.scenes.push(failing(kind), failing(kind));
    await s.say("first");
    await s.say("order:b:plain");
    const [old, , second, fresh] = sessionsOf(s);
    expect([second === old, fresh === old]).toEqual([true, false]);
    expect(s.turns[3].text).toContain("Agent: done:a");
    expect(s.shown(/new one takes over|^done:b/)).toHaveLength(2);

    s.scenes.push(...Array(9).fill(failing(kind)));
    await s.say("third");
    await s.say("fourth");
    expect(s.turns).toHaveLength(7);
  },
);

test("a message that the quota holds keeps its session across /clear", async () => {
  const s = await stage();
  s.scenes.push(failing("usage_limit", { resetsAt: s.clock.now() + HOUR }));
  await s.say("order:a:plain");
  await s.say("order:b:plain");
  await s.say("/clear");
  await s.say("order:c:plain");
  await s.say("/retry");
  const ids = s.kernel.runs.from(1, 3).map(({ sessionId }) => sessionId === sessionsOf(s)[0]);
  expect([ids, s.shown("done:").length]).toEqual([[true, true, false], 3]);
});

test.each([
  ["ask", "git push"],
  ["full", "make deploy"],
])("under %s, the turn after a withdrawn order asks before %s", async (mode, command) => {
  const s = await stage({ SPOTTER_PERMISSIONS: mode, SPOTTER_APPROVAL_WAIT: "10m" });
  const call = { tool: "Bash", kind: "command", command, summary: command, input: {}, paths: [] };
  const verdicts = [];
  async function* calling() {
    let answer;
    const answered = new Promise((resolve) => (answer = resolve));
    yield { type: "approval", call: { ...call, id: `c${verdicts.length}` }, answer };
    verdicts.push((await answered).allow);
    yield { type: "end" };
  }
  s.scenes.push(calling, failing("other"), calling, calling);
  await s.say("first");
  if (mode === "ask") await s.say("/approve always");
  await s.say("ship it");
  await s.say("hello");
  expect([verdicts, s.shown(/did not finish.*ship it/).length]).toEqual([[true], 1]);
  await s.say("/deny");
  await s.say("now ship it");
  expect(verdicts).toEqual([true, false, true]);
});
