import { expect, test } from "vitest";
import type { Kernel } from "../../../core/kernel/index.ts";
import { simulate } from "./simulation/index.ts";

const seed = Number(process.env.SEED ?? 1);

test("the guarantees hold through crashes, duplicates, delays, a full disk, clock jumps and a restore", async () => {
  const counts = await simulate({ seed, steps: 1500 });
  const met = ["crashes", "duplicates", "effects", "interrupted", "answered", "events", "tasks"];
  met.push("prunings", "restores", "in a group", "private words");
  expect(Object.keys(counts)).toEqual(expect.arrayContaining(met));
});

test("a seed gives the same course each time", async () => {
  const course = () => simulate({ seed, steps: 200 });
  expect(await course()).toEqual(await course());
});

const breakages: [string, RegExp, (kernel: Kernel) => unknown][] = [
  [
    "forgets what a run has done",
    /ran twice/,
    ({ runs }) => Object.assign(runs, { callsOf: () => [] }),
  ],
  [
    "acknowledges before it stores",
    /is acknowledged, not stored/,
    ({ events }) => Object.assign(events, { accept: async () => ({ duplicate: true }) }),
  ],
  [
    "starts all that is queued",
    /began beside/,
    ({ runs }) => Object.assign(runs, { due: () => runs.inState("queued") }),
  ],
  [
    "takes a question for seen once it is asked",
    /with its question on screen/,
    (kernel) => {
      const showing = kernel.outbox.showing.bind(kernel.outbox);
      const seen = (id) => showing(id).map((it) => ({ ...it, state: "sent", parts: [] }));
      Object.assign(kernel.outbox, { showing: seen });
      Object.assign(kernel, { history: () => [] });
    },
  ],
  [
    "takes every run for the owner's alone",
    /private0\w+ reached/,
    ({ runs }) => {
      const start = runs.start.bind(runs);
      runs.start = (id, settled) => start(id, { ...settled, audience: "owner" });
    },
  ],
  [
    "asks nobody",
    /in silence/,
    ({ questions }) => Object.assign(questions, { of: () => [], ask: () => ({ id: 0 }) }),
  ],
];

test.each(breakages)("the simulation notices a kernel that %s", async (_, found, sabotage) => {
  await expect(simulate({ seed: 1, steps: 10_000, sabotage })).rejects.toThrow(found);
});
