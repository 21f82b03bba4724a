// Search over 100,000 messages in a real ledger: how long a query takes, and how often it finds the
// right note, beside plain FTS5 on the same texts.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import { createKernel } from "../core/kernel/index.ts";
import { createSearch } from "../features/memory/search/index.ts";
import { percentile, type Row, round, spread } from "./figures.ts";
import labelled from "./search-set.md?raw";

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

/** Talk in which word frequencies follow Zipf's law, and the commonest are the set's own words. */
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

/** FTS5 as it comes: any of the query's words, ranked by BM25. */
function plain(tokenizer: string, texts: string[]): (query: string) => string[] {
  const database = openDatabase(":memory:");
  database.exec(`CREATE VIRTUAL TABLE texts USING fts5 (text, tokenize = '${tokenizer}')`);
  const insert = database.prepare("INSERT INTO texts VALUES (?)");
  database.transaction(() => texts.map((text) => insert.run(text)))();
  const select = database.prepare("SELECT text FROM texts(?) ORDER BY rank LIMIT 5").pluck();
  const quoted = (query: string): string[] =>
    (query.match(/[\p{L}\p{N}]+/gu) ?? []).map((word) => `"${word}"`);
  return (query) => select.all(quoted(query).join(" OR ")) as string[];
}

type Find = (query: string) => string[] | Promise<string[]>;

function timed(times: number[], find: Find): Find {
  return async (query) => {
    const began = performance.now();
    const found = await find(query);
    times.push(performance.now() - began);
    return found;
  };
}

export async function measure(): Promise<Row[]> {
  const set = labelled
    .split("\n")
    .filter((line) => /^\| [^-]/.test(line))
    .slice(1)
    .map((line) =>
      line
        .split("|")
        .slice(1, -1)
        .map((cell) => cell.trim()),
    );
  const root = mkdtempSync(join(tmpdir(), "spotter-bench-"));
  const database = openDatabase(join(root, "ledger.db"));
  const { runs, transaction } = createKernel({ database, now: Date.now, soon: setImmediate });
  const say = talker();
  const texts: string[] = [];
  // The labelled texts are messages too, spread evenly, so that they get no note's head start.
  const every = Math.floor(MESSAGES / 2 / set.length);
  transaction(() => {
    for (let turn = 0; turn < MESSAGES / 2; turn += 1) {
      const prompt = (turn % every === 0 && set[turn / every]?.[0]) || say(12);
      const work = { kind: "agent", lane: "chat", prompt, actor: "telegram:1" };
      const { id } = runs.enqueue({ ...work, trust: "owner", priority: "person" });
      texts.push(prompt, runs.end(id, { state: "done", answer: say(50) }).answer ?? "");
    }
  });
  mkdirSync(join(root, "memory"));
  const notes = Array.from({ length: 200 }, (_, at) => {
    const lines = Array.from({ length: 10 }, () => say(12));
    texts.push(...lines);
    writeFileSync(join(root, `memory/${at}.md`), `- ${lines.join("\n- ")}\n`);
    return { path: `memory/${at}.md`, outside: false, lasting: at < 50, shared: false };
  });
  const needs = { folder: root, workspace: root, open: openDatabase, runs, timezone: "UTC" };
  const search = createSearch({ ...needs, notes: () => notes });
  try {
    // A file written in the last two seconds is read again at each search.
    await sleep(2000);
    const began = performance.now();
    await search.refresh();
    const indexSeconds = (performance.now() - began) / 1000;
    const [times, plainTimes]: number[][] = [[], []];
    const ours = timed(times, async (query) => (await search.find(query)).map(({ text }) => text));
    const unicode61 = timed(plainTimes, plain("unicode61", texts));
    const trigram = plain("trigram", texts);
    for (const query of COMMON) for (const find of [ours, unicode61]) await find(query);
    const quality: Row[] = [];
    for (const [language, isChinese] of [
      ["English", false],
      ["Chinese and mixed", true],
    ] as const) {
      const rows = set.filter(([note = ""]) => /\p{Script=Han}/u.test(note) === isChinese);
      for (const [index, kind] of ["keywords", "questions"].entries()) {
        const judge = async (find: Find): Promise<string> => {
          let right = 0;
          for (const row of rows) right += Number((await find(row[index + 1] ?? ""))[0] === row[0]);
          return `${right} of ${rows.length}`;
        };
        quality.push({
          figure: `Search, right answer first: ${language} ${kind}`,
          spotter: await judge(ours),
          baseline: `${await judge(unicode61)}, FTS5 \`unicode61\`; ${await judge(trigram)}, \`trigram\``,
        });
      }
    }
    const tail = (all: number[]): string =>
      `${spread(all, "ms")}, slowest ${round(percentile(all, 1))} ms`;
    return [
      {
        figure: "Search in 100,000 messages",
        spotter: tail(times),
        baseline: `${tail(plainTimes)}, FTS5 \`unicode61\` in memory`,
        target: "each under 50 ms",
        holds: percentile(times, 1) < 50,
      },
      { figure: "Indexing them from nothing", spotter: `${round(indexSeconds)} s` },
      ...quality,
    ];
  } finally {
    search.close();
    database.close();
    rmSync(root, { recursive: true, force: true });
  }
}
