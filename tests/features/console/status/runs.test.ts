import { expect, test } from "vitest";
import { describeRuns, stopButtons } from "../../../../features/console/status/runs.ts";
import { wording } from "../../../../features/console/status/wording.ts";
import { testKernel } from "../../../support/kernel.ts";

/** The queued runs are the older ones. */
function statusOf({ queued, running }) {
  const { runs, now } = testKernel().kernel;
  const work = { kind: "agent", prompt: "work", trust: "owner", priority: "person" };
  for (let index = 0; index < queued + running; index++) {
    const { id } = runs.enqueue({ ...work, lane: `lane ${index}` });
    if (index >= queued) runs.start(id);
  }
  const lines = describeRuns(runs.open(), now(), wording.en).split("\n");
  const stops = stopButtons(runs.open(), wording.en).flat();
  expect(stops.map(({ command }) => `- #${command.slice("/stop ".length)}`)).toEqual(
    lines.flatMap((line) => /^- #\d+/.exec(line) ?? []),
  );
  return lines;
}

test("/status lists every run under way with Stop, however long the queue is", () => {
  const lines = statusOf({ queued: 30, running: 20 });
  expect(lines.filter((line) => line.includes("(running"))).toHaveLength(20);
  expect(lines.filter((line) => line.includes("(queued"))).toHaveLength(12);
  expect(lines.at(-1)).toBe("- … and 18 more");
});

test("/status in a crowd keeps to the buttons that a message can have, and counts the rest", () => {
  const lines = statusOf({ queued: 5, running: 200 });
  expect(lines).toHaveLength(46);
  expect(lines.at(-1)).toBe("- … and 160 more");
});
