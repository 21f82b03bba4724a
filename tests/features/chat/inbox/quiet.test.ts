import { afterEach, expect, test, vi } from "vitest";
import { Quiet } from "../../../../features/chat/inbox/quiet.ts";
import { settings } from "../../../../features/chat/inbox/settings.ts";
import { testBase } from "../../../support/base.ts";

afterEach(() => void vi.useRealTimers());
const { parse } = settings.SPOTTER_QUIET_HOURS;

function night(now: string) {
  vi.useFakeTimers();
  const { base, kernel, clock } = testBase({ timezone: "Europe/Berlin" });
  clock.now = Date.parse(now);
  return { kernel, clock, open: () => new Quiet(base, parse("22:30-07:00")) };
}

test("quiet hours are read as people write them", () => {
  for (const text of ["22:00-7:00", "22 - 7", "２２：００～０７：００"])
    expect(parse(text)).toEqual({ from: 1320, to: 420 });
  for (const text of ["22", "25:00-7:00", "10pm-7am", "7-7", "22:75-7"])
    expect(parse(text)).toBeUndefined();
});

test.each([
  ["2027-01-04T21:29Z", undefined],
  ["2027-01-04T21:30Z", "2027-01-05T06:00Z"],
  ["2027-01-05T06:00Z", undefined],
  ["2027-03-27T23:00Z", "2027-03-28T05:00Z"],
  ["2027-10-30T22:00Z", "2027-10-31T06:00Z"],
])("at %s it is quiet in Berlin until %s", (now, until) => {
  expect(night(now).open().until()).toBe(until && Date.parse(until));
});

test("a night's messages outlive a restart and become one digest; a question keeps its own", () => {
  const { kernel, clock, open } = night("2027-01-04T23:00Z");
  const to = { channel: "telegram", chat: "1" };
  const before = open();
  for (const text of ["ok", "ok", "disk full"])
    kernel.outbox.post({ to, message: { text }, silent: text === "ok" });
  kernel.questions.ask({ kind: "k", key: "k", lane: "l", text: "Ship?", options: [], to: [to] });
  for (const letter of kernel.outbox.inState("pending"))
    if (before.holds(letter)) kernel.outbox.hold(letter.id);
  before.stop();
  open().look();
  expect(kernel.outbox.count("pending")).toBe(0);

  clock.now = Date.parse("2027-01-05T06:00Z");
  vi.advanceTimersByTime(60_000);
  expect(kernel.outbox.inState("pending")).toMatchObject([
    { question: 1 },
    { silent: false, message: { text: expect.stringMatching(/3 messages.*×2\n\nok.*disk full/s) } },
  ]);
  expect(vi.getTimerCount()).toBe(0);
});
