// A gateway with no bot, and something to show in every view. The month behind the charts is made up.
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import type { Kernel } from "../../../../core/kernel/index.ts";
import { makeRepository, policy } from "../../../support/repository.ts";
import { createWorld, type World } from "../../../support/world.ts";

/** Looking more often would cost more than the work that is waited for. */
export const POLL_MS = 200;

const CENTS = [
  ...[62, 140, 95, 181, 122, 30, 18, 150, 204, 133, 98, 260, 44, 25, 171],
  ...[119, 232, 187, 142, 51, 12, 196, 158, 291, 214, 167, 38, 57, 228, 174],
];
/** More than a page of them. */
const EARLIER_RUNS = 55;
const SCORES = [5, 5, 6, 6, 5, 7, 7, 8, 7, 8, 8, 9, 8, 9];
export const rules = {
  profiles: { sh: { agent: "command", command: "sed -n 's/^RUN //p' | sh" } },
  rules: [
    { name: "morning", on: { cron: "0 9 1 1 *" }, prompt: "Plan my day." },
    { name: "errors", on: { event: "app.error" }, prompt: "Find the cause.", permissions: "ask" },
    { name: "nightly-backup", on: { event: "night" }, command: "echo 'No space left' >&2; exit 1" },
    {
      name: "sync",
      on: { event: "sync" },
      command: "test -e synced || { echo 'Disk offline' >&2; exit 1; }",
      pauseAfter: 1,
    },
    { name: "count", on: { event: "count" }, command: "echo x >> counted" },
    { name: "slow", on: { event: "slow" }, command: "sleep 600" },
    { name: "slower", on: { event: "slower" }, command: "sleep 600" },
  ],
};

export function recordMonth(kernel: Kernel) {
  const dayOf = (ago: number) => new Date(Date.now() - ago * 86_400_000).toISOString().slice(0, 10);
  for (const [index, cents] of CENTS.entries()) {
    const total = { dollars: cents / 100, runs: Math.ceil(cents / 15) };
    kernel.records("spending").set(`${dayOf(CENTS.length - 1 - index)} all`, total);
  }
  for (const [index, score] of SCORES.entries()) {
    // The computer was off for a week.
    const day = dayOf(SCORES.length - 1 - index + (index < 4 ? 7 : 0));
    kernel.records("evolve.history").set(day, { day, score, findings: 10 - score, fixed: 0 });
  }
  for (let order = 1; order <= EARLIER_RUNS; order++) {
    const work = { kind: "agent", lane: "earlier", trust: "owner", priority: "person" } as const;
    const { id } = kernel.runs.enqueue({ ...work, prompt: `Where is order ${1000 + order}?` });
    kernel.runs.end(id, { state: "done", answer: "It was **shipped** on Monday." });
  }
}

/** It is not started. */
export function createSample(env: Record<string, string> = {}) {
  return createWorld({
    rules,
    start: false,
    env: {
      ...{ TELEGRAM_BOT_TOKEN: undefined, TELEGRAM_ALLOWED_USERS: undefined },
      ...{ SPOTTER_PERMISSIONS: "edits", SPOTTER_LANGUAGE: undefined, SPOTTER_TASK_TRIES: "1" },
      ...env,
    },
  });
}

export const use = (world: World, name: string, input: object) =>
  world.request("tools.call", { name, input });

export async function addNotes(world: World) {
  await use(world, "remember", { text: "The shop is released on Tuesdays, never after 16:00." });
  await use(world, "todo", { command: "add Renew the domain due:2031-04-15\nCall the bank" });
}

export function addFailingTask(world: World) {
  const menu = { title: "Translate the menu", goal: "RUN echo No dictionary >&2; exit 1" };
  return use(world, "delegate", { ...menu, profile: "sh" });
}

/** Tasks in several states, and a delivery. */
export async function addTasks(world: World) {
  const shop = makeRepository(join(world.root, "shop"), policy({ review: false, approval: true }));
  const task = (title: string, line: string, verify: string, more = {}) => ({
    ...{ title, goal: `RUN ${line}`, verify, profile: "sh", ...more },
  });
  await use(world, "plan", {
    project: shop.path,
    tasks: [
      task("Add an index on orders", "echo index > a.sql", "test -s a.sql", { deliver: true }),
      task("Write the release notes", "echo notes > NOTES.md", "test -s NOTES.md"),
      task("Upgrade the payment library", "echo tried", "false", { key: "upgrade" }),
      task("Remove the old checkout", "echo gone", "true", { after: ["upgrade"] }),
    ],
  });
  await addFailingTask(world);
  await world.until("the tasks to rest", async () => {
    await sleep(POLL_MS);
    const states = (await world.request("tasks.list")).map(({ state }) => state).sort();
    return String(states) === "delivery,done,failed,stuck,waiting";
  });
}
