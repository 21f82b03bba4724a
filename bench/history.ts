// The same gateway on 100,000 ledger entries and on 1,000,000: one chat, with a turn every five minutes.
import { setTimeout as sleep } from "node:timers/promises";
import { locateHome } from "../adapters/host/home/index.ts";
import { openLedger } from "../adapters/host/sqlite/index.ts";
import { createKernel, type Kernel } from "../core/kernel/index.ts";
import { OWNER } from "../tests/support/world.ts";
import { type Row, within } from "./figures.ts";
import { STATUS, startWithSocket } from "./socket-chat.ts";
import { createStage, megabytesOf, type Stage } from "./stage.ts";
import { startGateway } from "./start.ts";

const SIZES = [100_000, 1_000_000];
const ENTRIES_IN_A_TURN = 10;
const TURN_EVERY = 300_000;
const STARTS = 7;
const COMMANDS = 100;

const saidIn = (turn: number) => ({
  prompt: `Why has build ${turn} failed?`,
  answer: `Build ${turn} ran out of disk. I have cleared the cache and started it again.`,
});

export function addTurn({ events, runs, outbox }: Kernel, turn: number, said = saidIn(turn)): void {
  const actor = `telegram:${OWNER}`;
  const to = { channel: "telegram", chat: String(OWNER) };
  const { prompt, answer } = said;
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

async function fill(stage: Stage, entries: number): Promise<void> {
  // The first start makes the home.
  await stage.end((await startGateway(stage)).gateway);
  const database = openLedger(locateHome(stage.env).ledger);
  database.pragma("cache_size = -200000");
  const turns = entries / ENTRIES_IN_A_TURN;
  let time = Date.now() - turns * TURN_EVERY;
  const kernel = createKernel({ database, now: () => time, soon: setImmediate });
  kernel.transaction(() => {
    for (let turn = 0; turn < turns; turn++, time += TURN_EVERY) addTurn(kernel, turn);
  });
  const stored = database.prepare("SELECT count(*) FROM entries").pluck().get() as number;
  database.close();
  if (stored < entries) throw new Error(`The ledger has only ${stored} entries.`);
}

/** Takes turns between the two sizes. Gives the larger one's samples first. */
export async function compare<T>(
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
  const stages = await Promise.all(SIZES.map(() => createStage({ start: false })));
  try {
    for (const [index, stage] of stages.entries()) await fill(stage, SIZES[index]);
    const starts = await compare(STARTS, stages, async (stage) => {
      const { gateway, answer } = await startGateway(stage);
      await stage.end(gateway);
      return answer;
    });
    const chats = await Promise.all(stages.map((stage) => startWithSocket(stage, ["owner"])));
    const time = (command: (index: number) => string, expected: string) =>
      compare(COMMANDS, chats, async (chat, index) => {
        await sleep(10);
        return chat.time("owner", command(index), ({ text }) => text.includes(expected));
      });
    const status = await time(() => "/status", STATUS);
    const why = await time((index) => `/why ${1 + index * 97}`, "Run #");
    const turns = await time((index) => `work 0 turn${index}`, "done turn");
    const memory = await compare(3, stages, async (stage) => {
      await sleep(500);
      return megabytesOf(await stage.pid());
    });
    const row = (figure: string, unit: string, samples: [number[], number[]]): Row =>
      within(1.2, `1,000,000 entries: ${figure}`, unit, samples, "100,000 entries");
    return [
      row("start to first reply", "ms", starts),
      row("`/status`", "ms", status),
      row("`/why`", "ms", why),
      row("a scripted turn", "ms", turns),
      row("the gateway's memory after those", "MB", memory),
    ];
  } finally {
    await Promise.all(stages.map((stage) => stage.close()));
  }
}
