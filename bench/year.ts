// A year of a rule each minute and 50 turns a day, against its own first month. The ledger is written
// through the kernel on a simulated clock, and pruned each day by the gateway's own code, and replayed.
//
// The rule is a silent command, and a turn has 20 and 150 generated words. Each home then takes 7 starts,
// and 100 each of `/status` and a search. The size includes the search index and a release, and leaves out
// the logs of those days, which are rotated.
import { execFileSync } from "node:child_process";
import { setTimeout as sleep } from "node:timers/promises";
import { locateHome } from "../adapters/host/home/index.ts";
import { openLedger } from "../adapters/host/sqlite/index.ts";
import { triggers } from "../adapters/triggers/registry.ts";
import { createKernel, type Kernel, replay } from "../core/kernel/index.ts";
import { ActiveRules } from "../features/automation/rules/active.ts";
import { loadRule } from "../features/automation/rules/rule.ts";
import { expire } from "../features/runs/retention/expiry.ts";
import { seeded } from "../tests/support/random.ts";
import { OWNER } from "../tests/support/world.ts";
import { type Row, ratioOf, round } from "./figures.ts";
import { STATUS, startWithSocket } from "./socket-chat.ts";
import { createStage, type Stage } from "./stage.ts";
import { startGateway } from "./start.ts";

/** `DAYS=3,10` tries it at a small size. */
const DAYS = (process.env.DAYS ?? "30,365").split(",").map(Number);
const MINUTE = 60_000;
const MINUTES_A_DAY = 1440;
const TURNS_A_DAY = 50;
const MOST_MEGABYTES = 300;
const VOCABULARY = 20_000;
const RULE = { name: "probe", on: { cron: "* * * * *" }, command: "./probe.sh" };

/** Words whose frequencies fall as those of a language do. */
function words(random: () => number, count: number): string {
  const word = (): string => `w${Math.floor(VOCABULARY ** random()).toString(36)}x`;
  return Array.from({ length: count }, word).join(" ");
}

/** What the gateway stores for a tick whose command prints nothing. */
function addTick({ events, runs, records, now }: Kernel, directory: string): void {
  const due = new Date(now()).toISOString();
  const tick = { source: `rule:${RULE.name}`, key: due, type: "cron", payload: { due } };
  const [id = 0] = events.get(events.record({ ...tick, trust: "owner" }).id)?.runs ?? [];
  const value = { until: now(), zone: "UTC", ticked: true };
  records("rules.cursors").set(RULE.name, { identity: "00000000", value });
  runs.start(id, { directory, permissions: "edits", profile: "claude", audience: "owner" });
  runs.markActed(id);
  runs.end(id, { state: "done", answer: "" });
  const payload = { run: id, kind: "command", rule: RULE.name };
  const end = { source: "spotter", key: `run:${id}`, type: "spotter.run.done", cause: id };
  events.record({ ...end, trust: "owner", payload });
}

function addTurn({ events, runs, outbox }: Kernel, turn: number, random: () => number): void {
  const actor = `telegram:${OWNER}`;
  const to = { channel: "telegram", chat: String(OWNER) };
  const [prompt, answer] = [words(random, 20), words(random, 150)];
  const from = { actor, trust: "owner" as const };
  const arrival = { source: "telegram", key: `old ${turn}`, type: "chat.message", inbox: true };
  const event = events.record({ ...arrival, ...from, payload: { at: to, text: prompt } });
  const work = { kind: "agent", lane: actor, conversation: actor, prompt, to };
  const { id: run } = runs.enqueue({ ...work, ...from, priority: "person" });
  events.settle(event.id, { runs: [run] });
  runs.start(run, { profile: "claude", sessionId: "a session" });
  const call = runs.recordCall({ run, tool: "Bash", summary: "make clean all", state: "started" });
  runs.settleCall(call.id, "done");
  runs.end(run, { state: "done", answer, usage: { dollars: 0.02 } });
  const letter = outbox.post({ to, run, message: { text: answer } });
  outbox.accepted(letter.id, `old ${turn}`, { last: true });
}

async function live(stage: Stage, days: number): Promise<void> {
  // The first start makes the home.
  await stage.end((await startGateway(stage)).gateway);
  const { ledger, workspace } = locateHome(stage.env);
  const database = openLedger(ledger);
  database.pragma("cache_size = -200000");
  database.pragma("synchronous = OFF");
  const random = seeded(1);
  let time = Date.now() - days * MINUTES_A_DAY * MINUTE;
  const kernel = createKernel({ database, now: () => time, soon: setImmediate });
  const owner = { channel: "telegram", chat: String(OWNER) };
  const people = { ownerChat: () => owner, ownerLanguage: () => "en" };
  new ActiveRules({ kernel, people, directoryOf: () => workspace }).replace([
    loadRule(RULE, triggers),
  ]);
  for (let day = 0, turn = 0; day < days; day++) {
    kernel.transaction(() => {
      for (let minute = 0; minute < MINUTES_A_DAY; minute++, time += MINUTE) {
        addTick(kernel, workspace);
        if (turn >= (day + minute / MINUTES_A_DAY) * TURNS_A_DAY) continue;
        addTurn(kernel, turn++, random);
      }
    });
    Array.from(expire(kernel));
  }
  const { differences } = replay(database);
  database.close();
  if (differences.length > 0) throw new Error(`After ${days} days, the replay differs.`);
}

/** Takes turns between the two sizes. Gives the larger one's samples first. */
async function compare<T>(
  times: number,
  both: T[],
  take: (one: T, index: number) => Promise<number>,
) {
  const [small, large]: number[][] = [[], []];
  for (let index = 0; index < times; index++) {
    const order = index % 2 ? [0, 1] : [1, 0];
    for (const side of order) [small, large][side].push(await take(both[side], index));
  }
  return [large, small] as [number[], number[]];
}

export async function measure(): Promise<Row[]> {
  const stages = await Promise.all(DAYS.map(() => createStage({ start: false })));
  try {
    for (const [index, stage] of stages.entries()) await live(stage, DAYS[index]);
    const starts = await compare(7, stages, async (stage) => {
      const { gateway, answer } = await startGateway(stage);
      await stage.end(gateway);
      return answer;
    });
    const chats = await Promise.all(stages.map((stage) => startWithSocket(stage, ["owner"])));
    const status = await compare(100, chats, async (chat) => {
      await sleep(10);
      return chat.time("owner", "/status", ({ text }) => text.includes(STATUS));
    });
    async function search(stage: Stage, index: number): Promise<number> {
      const [query, began] = [words(seeded(index + 2), 3), performance.now()];
      await stage.request("memory.search", { query, limit: 10 });
      return performance.now() - began;
    }
    // The first search builds the index.
    for (const stage of stages) await search(stage, -1);
    const searches = await compare(100, stages, search);
    const [month, year] = stages.map(({ home }) => {
      const kilobytes = execFileSync("du", ["-sk", home], { encoding: "utf8" });
      return (Number.parseInt(kilobytes, 10) * 1024) / 1e6;
    });
    const [name, baseline] = [`After ${DAYS[1]} days`, `after ${DAYS[0]} days`];
    const ratios = [starts, status, searches].map(ratioOf);
    return [
      {
        figure: `${name}: the home`,
        spotter: `${round(year)} MB`,
        baseline: `${round(month)} MB, ${baseline}`,
        target: `< ${MOST_MEGABYTES} MB`,
        holds: year < MOST_MEGABYTES,
      },
      {
        figure: `${name}: start; \`/status\`; a search`,
        spotter: ratios.map((ratio) => `${ratio.toFixed(2)}×`).join("; "),
        baseline,
        target: "≤ 1.2×",
        holds: ratios.every((ratio) => ratio <= 1.2),
      },
    ];
  } finally {
    await Promise.all(stages.map((stage) => stage.close()));
  }
}
