// Which question a typed answer belongs to.
import { expect, test } from "vitest";
import { stage } from "../../../core/kernel/simulation/stage.ts";

const ann = { channel: "chat", chat: "ann" };

/** Sends from a service that does not count its messages. */
function send(s, text, more = {}) {
  s.send(text);
  Object.assign(s.service.unacknowledged.at(-1), { isCounted: false, ...more });
  return s.pass();
}

function runRule(s, prompt) {
  const work = { kind: "agent", lane: prompt, trust: "owner", priority: "background", to: ann };
  s.kernel.runs.enqueue({ ...work, prompt });
  return s.pass();
}

const saying = (text) => () => [{ type: "text", text }, { type: "end" }];
const isOpen = (s) => s.kernel.questions.open().length > 0;

test.each(["yes", "/approve"])(
  "%s that was sent before the question allows nothing",
  async (text) => {
    const s = await stage();
    const sentAt = s.clock.now() - 5000;
    await s.say("order:a:approve");
    await send(s, text, { sentAt });
    expect([isOpen(s), s.shown("before the question").length]).toEqual([true, 1]);
    s.allowed.add("a.guarded");
    await send(s, text);
    expect(s.effects).toContain("a.guarded");
  },
);

test("a near miss keeps the question open, and its button passes the words on", async () => {
  const s = await stage();
  await s.say("order:a:approve");
  await s.say("yes, but only on staging");
  expect([isOpen(s), s.turns.length]).toEqual([true, 1]);
  await s.tap("Deny, and tell the agent this");
  expect(isOpen(s)).toBe(false);
  expect(s.turns[1].text).toMatch(/^yes, but only on staging.*did not run/s);
});

test("a quote without an id answers the question whose words it has, and no other", async () => {
  const s = await stage();
  await s.say("order:a:approve");
  await send(s, "ok", { quoted: { id: "", text: "Something of my own" } });
  await send(s, "/approve", { quoted: { id: "gone" } });
  expect([isOpen(s), s.shown("other than an open question").length]).toEqual([true, 2]);
  s.allowed.add("a.guarded");
  await send(s, "ok", { quoted: { id: "", text: "🔐 Allow Do?\n\na.guarded" } });
  expect(s.effects).toContain("a.guarded");
});

test("a yes is asked about when a rule's call comes just below the agent's own question", async () => {
  const s = await stage();
  s.scenes.push(saying("Shall I write the tests too?"));
  await s.say("hello");
  await runRule(s, "order:r:approve");
  await s.say("yes");
  expect([isOpen(s), s.shown("Two questions").length]).toEqual([true, 1]);
  s.allowed.add("r.guarded");
  await s.say("/approve");
  expect(s.effects).toContain("r.guarded");
});

test("so it is when a rule's report asks something below the conversation's approval", async () => {
  const s = await stage();
  await s.say("order:a:approve");
  s.scenes.push(saying("The disk is full. Shall I look?"));
  await runRule(s, "look");
  await s.say("yes");
  expect([isOpen(s), s.shown("Two questions").length]).toEqual([true, 1]);
  s.allowed.add("a.guarded");
  await s.say("Allow");
  expect(s.effects).toContain("a.guarded");
});

test("a rule's approval takes a yes while it is last on screen, also after a near miss", async () => {
  const s = await stage();
  await runRule(s, "order:r:approve");
  await send(s, "ok?", { quoted: { id: s.shown("Allow Do")[0].id } });
  s.allowed.add("r.guarded");
  await s.say("是的");
  expect(s.effects).toContain("r.guarded");
});

test("a second tap within moments is the same tap, whenever the first one came", async () => {
  const s = await stage();
  const buttons = [[{ label: "List", command: "/queue" }]];
  s.kernel.outbox.post({ to: ann, message: { text: "Tap", buttons } });
  await s.pass();
  for (let round = 1; round <= 5; round++) {
    s.people.tap(s.shown("Tap")[0], "List");
    await s.pass(3000);
    s.people.tap(s.shown("Tap")[0], "List");
    await s.pass(8000);
    expect(s.shown("Nothing is waiting")).toHaveLength(round);
  }
});

test("a computer whose clock runs ahead takes a quick yes, and still no early one", async () => {
  const s = await stage();
  const began = s.clock.now() - 90_000;
  await send(s, "order:a:approve", { sentAt: began });
  await send(s, "yes", { sentAt: began - 5000 });
  expect([isOpen(s), s.shown("before the question").length]).toEqual([true, 1]);
  s.allowed.add("a.guarded");
  await send(s, "yes", { sentAt: s.clock.now() - 90_000 });
  expect(s.effects).toContain("a.guarded");
});
