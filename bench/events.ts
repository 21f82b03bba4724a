// A burst of events, each routed by a rule and on disk before it is acknowledged: 20,000
// from 200 senders, 5 times. This is the kernel alone, without HTTP. Both sides use WAL and
// `synchronous=FULL`, so the baseline depends mostly on the disk's `fsync`.
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openLedger, type Sqlite } from "../adapters/host/sqlite/index.ts";
import { createKernel, type EventDraft, type RunDraft } from "../core/kernel/index.ts";
import { type Row, ratioOf, spread } from "./figures.ts";

const ROUNDS = 5;
const BURST = 20_000;
const SENDERS = 200;
/** One commit for each is slow on some disks, and its rate does not depend on their number. */
const PLAIN_BURST = 2000;

const eventOf = (index: number): EventDraft => ({
  source: "webhook",
  key: crypto.randomUUID(),
  type: "build.failed",
  trust: "outside",
  payload: { index, branch: "main", log: "error: the build has failed. ".repeat(6) },
});

async function throughKernel(database: Sqlite): Promise<number> {
  const { events } = createKernel({ database, now: Date.now, soon: setImmediate });
  const work: RunDraft = {
    kind: "agent",
    lane: "rule builds",
    prompt: "Find out why.",
    trust: "outside",
    priority: "background",
  };
  events.setRules("bench", [{ name: "builds", version: "1", merges: true, decide: () => work }]);
  let sent = 0;
  const began = performance.now();
  const send = async (): Promise<void> => {
    while (sent < BURST) await events.accept(eventOf(sent++));
  };
  await Promise.all(Array.from({ length: SENDERS }, send));
  const seconds = (performance.now() - began) / 1000;
  if (events.countBehind(1) !== BURST) throw new Error("Not every event reached the run.");
  return BURST / seconds;
}

function oneCommitEach(database: Sqlite): number {
  database.exec("CREATE TABLE events (key TEXT UNIQUE, event TEXT)");
  const insert = database.prepare("INSERT INTO events VALUES (?, ?)");
  const began = performance.now();
  for (let index = 0; index < PLAIN_BURST; index++) {
    const event = eventOf(index);
    insert.run(event.key, JSON.stringify(event));
  }
  return PLAIN_BURST / ((performance.now() - began) / 1000);
}

async function onNewLedger(rate: (database: Sqlite) => number | Promise<number>): Promise<number> {
  const folder = mkdtempSync(join(tmpdir(), "spotter-bench-"));
  const database = openLedger(join(folder, "ledger.db"));
  try {
    return await rate(database);
  } finally {
    database.close();
    rmSync(folder, { recursive: true });
  }
}

export async function measure(): Promise<Row[]> {
  const [ours, plain]: number[][] = [[], []];
  for (let round = 0; round < ROUNDS; round++) {
    ours.push(await onNewLedger(throughKernel));
    plain.push(await onNewLedger(oneCommitEach));
  }
  const ratio = ratioOf([ours, plain]);
  return [
    {
      figure: "Durable events in a burst",
      spotter: `${spread(ours, "a second")}: ${ratio.toFixed(1)}×`,
      baseline: `${spread(plain, "a second")}, a commit for each`,
      target: "≥ 5×",
      holds: ratio >= 5,
    },
  ];
}
