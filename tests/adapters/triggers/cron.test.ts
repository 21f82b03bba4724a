import fc from "fast-check";
import { afterEach, expect, test, vi } from "vitest";
import { startWatch, TrialHost } from "../../../adapters/conformance/trigger.ts";
import { at, cron } from "../../../adapters/triggers/cron/index.ts";
import { nextTime, type Pattern, parsePattern } from "../../../adapters/triggers/cron/pattern.ts";

afterEach(() => void vi.useRealTimers());
const NEW_YORK = "America/New_York";

function times(pattern: string, zone: string, from: string, count: number) {
  let time = Date.parse(from);
  return Array.from({ length: count }, () => {
    time = nextTime(parsePattern(pattern) as Pattern, zone, time) ?? 0;
    return new Date(time).toISOString().slice(5, 16);
  }).join(" ");
}

test.each([
  [
    "02:30 does not exist that day: one run",
    "30 2 * * *",
    NEW_YORK,
    "2027-03-13T12:00Z",
    "03-14T07:00 03-15T06:30",
  ],
  [
    "01:30 comes twice that day: one run",
    "30 1 * * *",
    NEW_YORK,
    "2027-11-06T12:00Z",
    "11-07T05:30 11-08T06:30",
  ],
  [
    "every half hour goes on through the repeated hour",
    "*/30 * * * *",
    NEW_YORK,
    "2027-11-07T05:10Z",
    "11-07T05:30 11-07T06:00 11-07T06:30 11-07T07:00",
  ],
  [
    "the 13th or a Friday, as in Unix cron",
    "0 9 13 * 5",
    "UTC",
    "2027-01-07T00:00Z",
    "01-08T09:00 01-13T09:00 01-15T09:00",
  ],
  ["7 is Sunday", "0 9 * * 6-7", "UTC", "2027-01-04T00:00Z", "01-09T09:00 01-10T09:00 01-16T09:00"],
  [
    "names, in the user's zone",
    "0 9 * jan mon",
    "Asia/Shanghai",
    "2027-01-19T00:00Z",
    "01-25T01:00 01-03T01:00",
  ],
  [
    "a step counts from its range's start",
    "5-59/20 9 */10 * *",
    "UTC",
    "2027-01-01T00:00Z",
    "01-01T09:05 01-01T09:25 01-01T09:45 01-11T09:05",
  ],
  ["the month's last day", "0 0 L * *", "UTC", "2028-02-01T00:00Z", "02-29T00:00 03-31T00:00"],
])("%s", (_, pattern, zone, from, expected) => {
  expect(times(pattern, zone, from, expected.split(" ").length)).toBe(expected);
});

test("a daily time comes exactly once on each day, whatever the clocks do", () => {
  const zones = fc.constantFrom(
    NEW_YORK,
    "Europe/Berlin",
    "Australia/Lord_Howe",
    "America/Santiago",
  );
  const starts = fc.constantFrom("03-10", "03-25", "04-01", "09-01", "10-01", "10-28", "11-03");
  fc.assert(
    fc.property(
      zones,
      starts,
      fc.constantFrom(0, 1, 2, 3, 23),
      fc.nat(59),
      (timeZone, start, hour, minute) => {
        const due = times(`${minute} ${hour} * * *`, timeZone, `2027-${start}T12:00Z`, 8).split(
          " ",
        );
        const days = due.map((time) =>
          Date.parse(new Date(`2027-${time}Z`).toLocaleDateString("sv-SE", { timeZone })),
        );
        expect(days.slice(1).map((day, index) => day - (days[index] ?? 0))).toEqual(
          Array(7).fill(86_400_000),
        );
      },
    ),
    { numRuns: 40 },
  );
});

function scheduled(
  plugin: typeof cron,
  on: Record<string, unknown>,
  now: string,
  timezone = "UTC",
) {
  vi.useFakeTimers({ now: Date.parse(now) });
  const host = Object.assign(new TrialHost("/"), { timezone });
  return {
    host,
    watch: startWatch({ plugin, on }, host),
    ticks: () => host.stored.map(({ payload }) => payload),
  };
}

test("sleeping through 09:00 three times is one late run, which a rule may skip", async () => {
  const on = { cron: "0 9 * * *", missed: "skip" };
  const { ticks } = scheduled(cron, on, "2027-01-04T08:00Z");
  await vi.advanceTimersByTimeAsync(1000);
  vi.setSystemTime(Date.parse("2027-01-06T11:00Z"));
  await vi.advanceTimersByTimeAsync(23 * 3_600_000);
  expect(ticks()).toEqual([
    { due: "2027-01-04T09:00:00.000Z", late: true },
    { due: "2027-01-07T09:00:00.000Z" },
  ]);
  const reasons = ticks().map((payload) =>
    cron.declines?.(cron.schema.parse(on), { payload } as never),
  );
  expect(reasons).toEqual([expect.stringContaining("skip"), undefined]);
});

test("20:07 is the user's time, and comes once even if their zone changes", async () => {
  for (const [plugin, on] of [
    [at, { at: "2027-01-04 20:07" }],
    [cron, { cron: "7 20 * * *" }],
  ] as const) {
    const { host, watch, ticks } = scheduled(plugin, on, "2027-01-04T12:00Z", "Asia/Shanghai");
    await vi.advanceTimersByTimeAsync(600_000);
    await watch.stop();
    const moved = startWatch({ plugin, on }, Object.assign(host, { timezone: "Europe/Berlin" }));
    await vi.advanceTimersByTimeAsync(12 * 3_600_000);
    await moved.stop();
    expect(ticks()).toEqual([{ due: "2027-01-04T12:07:00.000Z" }]);
  }
});

test("a crash between a tick and its cursor neither repeats it nor hides the next", async () => {
  const on = { cron: "0 9 * * *" };
  const { host, watch, ticks } = scheduled(cron, on, "2027-01-04T08:59Z");
  const before = host.cursor.get();
  await vi.advanceTimersByTimeAsync(90_000);
  await watch.stop();
  host.cursor.set(before);
  vi.setSystemTime(Date.parse("2027-01-06T11:00Z"));
  startWatch({ plugin: cron, on }, host);
  await vi.advanceTimersByTimeAsync(600_000);
  expect(ticks()).toEqual([
    { due: "2027-01-04T09:00:00.000Z" },
    { due: "2027-01-05T09:00:00.000Z", late: true },
  ]);
});

test("a tick that the disk refused is stored when it can be", async () => {
  const { host, ticks } = scheduled(cron, { cron: "0 9 * * *" }, "2027-01-04T08:59Z");
  host.full = true;
  await vi.advanceTimersByTimeAsync(90_000);
  host.full = false;
  await vi.advanceTimersByTimeAsync(600_000);
  expect(ticks()).toMatchObject([{ due: "2027-01-04T09:00:00.000Z" }]);
});
