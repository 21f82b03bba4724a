// The inhibitors here are scripts that note their arguments and run the utility, as the real ones do.
import { existsSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { expect, onTestFinished, test, vi } from "vitest";
import { openPower } from "../../../../adapters/host/power/index.ts";
import { keepAwake } from "../../../../features/runs/awake/index.ts";
import { testBase } from "../../../support/base.ts";

const BOOTED = { "run/systemd/system/unit": "" };

function machine(files: Record<string, string>, platform = "linux", booted = BOOTED) {
  const root = mkdtempSync(join(tmpdir(), "spotter-power-"));
  onTestFinished(() => rmSync(root, { recursive: true }));
  for (const [name, text] of Object.entries({ ...booted, ...files })) {
    mkdirSync(dirname(join(root, name)), { recursive: true });
    writeFileSync(join(root, name), text, { mode: 0o700 });
  }
  const HELD = join(root, "held");
  const power = openPower({ PATH: `${root}:/usr/bin:/bin`, HELD }, { platform, root });
  return { power, held: () => (existsSync(HELD) ? readFileSync(HELD, "utf8") : "") };
}
const inhibitor = (before = "") =>
  `#!/bin/sh\n${before}\necho "$1" > "$HELD"; for last; do :; done; "$last"; rm "$HELD"`;

test.each([
  ["darwin", { caffeinate: inhibitor() }, "-i"],
  ["linux", { "systemd-inhibit": inhibitor() }, "--what=idle:sleep"],
  ["linux", { "systemd-inhibit": inhibitor('[ "$1" = --what=idle ] || exit 1') }, "--what=idle"],
])(
  "on %s the strongest lock that is granted is held until it is let go",
  async (os, files, lock) => {
    const { power, held } = machine(files, os);
    const hold = new AbortController();
    const over = power.keepAwake(hold.signal);
    await expect.poll(held).toBe(`${lock}\n`);
    hold.abort();
    expect([await over, held()]).toEqual([undefined, ""]);
  },
);

test("where systemd is installed and not running, nothing is tried", () => {
  expect(machine({ "systemd-inhibit": inhibitor() }, "linux", {}).power).toBeUndefined();
});

test("a refusal gives the system's words", async () => {
  const { power } = machine({ "systemd-inhibit": inhibitor("echo Access denied >&2; exit 1") });
  expect(await power.keepAwake(new AbortController().signal)).toBe(
    "systemd-inhibit: Access denied",
  );
});

test("the machine's own battery counts, and a mouse's does not", async () => {
  const draining = "POWER_SUPPLY_STATUS=Discharging\n";
  const linux = (uevent: string) =>
    machine({ "systemd-inhibit": "", "sys/class/power_supply/BAT0/uevent": uevent });
  const mac = (from: string) =>
    machine(
      { caffeinate: "", pmset: `#!/bin/sh\necho "Now drawing from '${from} Power'"` },
      "darwin",
    );
  const onBattery = (...all) => Promise.all(all.map(({ power }) => power.isOnBattery()));
  expect(await onBattery(linux(draining), mac("Battery"))).toEqual([true, true]);
  const others = [linux(`${draining}POWER_SUPPLY_SCOPE=Device`), linux("POWER_SUPPLY_STATUS=Full")];
  expect(await onBattery(...others, mac("AC"))).toEqual([false, false, false]);
});

test.each([true, false])("it is kept awake during a run, and on mains: %s", async (onMains) => {
  vi.useFakeTimers();
  onTestFinished(() => void vi.useRealTimers());
  const { base, kernel, start } = testBase();
  let [isOnBattery, signal, refusal] = [false, AbortSignal.abort(), undefined];
  const hold = async (given: AbortSignal) => {
    signal = given;
    return refusal;
  };
  const power = { isOnBattery: async () => isOnBattery, keepAwake: hold };
  keepAwake(base, power, onMains);
  const status = () => base.status.collect("en").flat();
  const isKept = () => vi.advanceTimersByTimeAsync(70_000).then(() => !signal.aborted);
  const begin = () => kernel.runs.start(kernel.runs.enqueue({ kind: "agent", lane: "a" }).id).id;
  await start();
  expect(await isKept()).toBe(onMains);
  isOnBattery = true;
  expect(await isKept()).toBe(false);
  const run = begin();
  expect(await isKept()).toBe(true);
  kernel.runs.end(run, { state: "done" });
  expect([await isKept(), status()]).toEqual([false, []]);
  refusal = "Access denied";
  begin();
  await isKept();
  expect(status()).toEqual([expect.stringContaining("may fall asleep. Access denied")]);
});
