// How long a search takes in a real ledger of 100,000 generated messages, in English and Chinese, and 200
// notes. The queries are 80 generated ones and 5 of the commonest words. Then how long a turn waits for
// what comes along unasked, before its prompt is written: for the messages of `unrelated.md`, and 40
// generated ones.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import { createKernel } from "../core/kernel/index.ts";
import { bearingOn } from "../features/memory/notes/recall.ts";
import { createSearch } from "../features/memory/search/index.ts";
import { percentile, type Row, round, spread } from "./figures.ts";
import unrelated from "./unrelated.md?raw";

const MESSAGES = 100_000;

const ENGLISH = `the to and is in it of for that on we you with this was not be at have can do when
  what how why after before should test run file error service build server user time day change
  check log work code fix deploy database data update version request branch commit failed port
  config cache queue disk mail backup limit staging production review week month connection`;
const CHINESE = `的 了 是 在 我 要 不 有 这个 已经 可以 现在 什么 怎么 今天 明天 问题 服务 数据 测试 文件
  错误 检查 更新 部署 日志 代码 任务 时候 配置 构建 告警 环境 用户 上周 晚上 连接 交易 缓存 到期`;
/** Words that nearly every message has are the slowest to rank. */
const COMMON = [
  "the",
  "的",
  "test run file error",
  "服务 数据 测试",
  "what is the error in the log",
];

/** Talk in which word frequencies follow Zipf's law. */
function talker(): (length: number) => string {
  let state = 20_261_225;
  const random = (): number => {
    state = (state * 48_271) % 2_147_483_647;
    return state / 2_147_483_647;
  };
  const han = (): string => String.fromCodePoint(0x4e00 + Math.floor(random() * 3000));
  const rare = (make: () => string): string[] => Array.from({ length: 20_000 }, make);
  const english = [...ENGLISH.split(/\s+/), ...rare(() => random().toString(36).slice(2, 8))];
  const chinese = [...CHINESE.split(/\s+/), ...rare(() => han() + han())];
  return (length) => {
    const words = random() < 0.6 ? english : chinese;
    const pick = (): string => words[Math.floor(words.length ** random()) - 1] ?? "";
    return Array.from({ length }, pick).join(words === english ? " " : "");
  };
}

async function timeEach(queries: string[], find: (query: string) => Promise<unknown>) {
  const times: number[] = [];
  for (const query of queries) {
    const began = performance.now();
    await find(query);
    times.push(performance.now() - began);
  }
  return times;
}

const tail = (times: number[]): string =>
  `${spread(times, "ms")}, slowest ${round(percentile(times, 1))}`;

export async function measure(): Promise<Row[]> {
  const root = mkdtempSync(join(tmpdir(), "spotter-bench-"));
  const database = openDatabase(join(root, "ledger.db"));
  const { runs, transaction } = createKernel({ database, now: Date.now, soon: setImmediate });
  const say = talker();
  transaction(() => {
    for (let turn = 0; turn < MESSAGES / 2; turn += 1) {
      const work = { kind: "agent", lane: "chat", prompt: say(12), actor: "telegram:1" };
      const { id } = runs.enqueue({ ...work, trust: "owner", priority: "person" });
      runs.end(id, { state: "done", answer: say(50) });
    }
  });
  mkdirSync(join(root, "memory"));
  const notes = Array.from({ length: 200 }, (_, at) => {
    const lines = Array.from({ length: 10 }, () => say(12));
    writeFileSync(join(root, `memory/${at}.md`), `- ${lines.join("\n- ")}\n`);
    return { path: `memory/${at}.md`, outside: false, lasting: at < 50, shared: false };
  });
  const needs = { folder: root, workspace: root, open: openDatabase, runs, timezone: "UTC" };
  const search = createSearch({ ...needs, notes: () => notes });
  try {
    // A file written in the last two seconds is read again at each search.
    await sleep(2000);
    await search.refresh();
    const queries = [...COMMON, ...Array.from({ length: 80 }, (_, at) => say(2 + (at % 8)))];
    const asked = await timeEach(queries, (query) => search.find(query));
    const messages = Array.from({ length: 40 }, () => say(12));
    messages.push(...(unrelated.match(/(?<=^- ).*/gm) ?? []));
    const unasked = await timeEach(messages, (message) => bearingOn(search, message));
    return [
      {
        figure: "Search in 100,000 messages",
        spotter: tail(asked),
        target: "each < 50 ms",
        holds: percentile(asked, 1) < 50,
      },
      { figure: "What unasked recall adds to first text there", spotter: tail(unasked) },
    ];
  } finally {
    search.close();
    database.close();
    rmSync(root, { recursive: true, force: true });
  }
}
