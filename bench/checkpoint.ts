// What a checkpoint costs in a git repository of 50,000 files, through the hooks that a turn calls,
// and whether the chat notices it.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { locateHome } from "../adapters/host/home/index.ts";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import { createKernel } from "../core/kernel/index.ts";
import { checkpointsAlone } from "../tests/features/projects/checkpoints/alone.ts";
import { bash, say, script, word } from "../tests/support/world.ts";
import { type Row, round, spread, within } from "./figures.ts";
import { createStage, type Stage } from "./stage.ts";

const FILES = Number(process.env.FILES ?? 50_000);
const TURNS = 5;
const CHANGED = 10;
const WARM_UP = 1;
const CHAT_TURNS = 7;
/** Keeps the chat within Telegram's rate limit, past which no live text is sent. */
const REST = 3000;

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Each turn speaks, and then writes a file. Gives the times to the first text, in that order. */
async function firstTexts(stage: Stage, large: string): Promise<[number[], number[]]> {
  const small = join(stage.root, "small");
  execFileSync("git", ["init", "--quiet", small]);
  await stage.start();
  const times: [number[], number[]] = [[], []];
  for (const [index, directory] of [large, small].entries()) {
    await stage.command(`/project add project${index} ${directory}`, "Now in");
  }
  for (let turn = -WARM_UP; turn < CHAT_TURNS; turn += 1) {
    for (const [index, taken] of times.entries()) {
      await stage.command(`/project project${index}`, "Now in");
      await sleep(REST);
      const [first, last] = [word(), word()];
      const steps = script(say(`${first} `), bash(`echo ${last} > note.txt`), say(last));
      const time = await stage.timeReply(`hello ${steps}`, first);
      await stage.answered(last);
      if (turn >= 0) taken.push(time);
    }
  }
  await stage.command("/project project0", "Now in");
  await stage.command("/diff", "note.txt"); // It fails unless the turns had their checkpoints.
  return times;
}

export async function measure(): Promise<Row[]> {
  const stage = await createStage({ start: false });
  const { root } = stage;
  const directory = join(root, "project");
  const database = openDatabase(":memory:");
  const write = (index: number, version: number): void => {
    const folder = join(directory, `part-${Math.floor(index / 100)}`);
    mkdirSync(folder, { recursive: true });
    const line = `export const value${index} = ${version};\n`;
    writeFileSync(join(folder, `file-${index}.ts`), line.repeat(40));
  };
  try {
    for (let index = 0; index < FILES; index += 1) write(index, 0);
    const commit = "git -c user.name=b -c user.email=b@example.com -c gc.auto=0 commit -qm all";
    const line = `git init -q && git add --all && ${commit} && git gc -q`;
    execFileSync("sh", ["-c", line], { cwd: directory });
    // Git's own way to a tree of the same files. Each side finds the same ten of them written anew.
    const plainly = (): void => {
      for (const args of [["add", "--all"], ["write-tree"]]) {
        execFileSync("git", args, { cwd: directory, env: { PATH: process.env.PATH } });
      }
    };
    const kernel = createKernel({ database, now: Date.now, soon: setImmediate });
    const checkpoints = checkpointsAlone({
      ...{ kernel, mostFiles: FILES * 2, mostBytes: 5e9, workspace: directory },
      // The gateway's own store, so that it need not read every file again.
      folder: join(locateHome(stage.env).state, "checkpoints"),
      log: { debug() {}, info() {}, warn: console.error, error: console.error },
    });
    const times = { before: [] as number[], plain: [] as number[], undo: [] as number[] };
    for (let turn = 0; turn <= TURNS; turn += 1) {
      const work = { kind: "agent", lane: "me", prompt: "", directory };
      const { id } = kernel.runs.enqueue({ ...work, trust: "owner", priority: "person" });
      const run = kernel.runs.start(id);
      times.plain.push(await timed(plainly));
      times.before.push(await timed(() => checkpoints.beforeCall(run, undefined)));
      for (let index = 0; index < CHANGED; index += 1) write(index, turn + 1);
      await checkpoints.after(kernel.runs.end(id, { state: "done" }));
      times.undo.push(await timed(() => checkpoints.command("undo", "")));
      const first = readFileSync(join(directory, "part-0/file-0.ts"), "utf8");
      if (!first.includes("= 0;")) throw new Error(`Turn ${turn} was not undone.`);
    }
    const [firstEver = 0, ...later] = times.before;
    const where = `${round(FILES)} files`;
    const texts = await firstTexts(stage, directory);
    return [
      within(1.5, `First text in a repository of ${where}`, "ms", texts, "in an empty one"),
      within(
        2,
        `Checkpoint of ${where}: what a turn's first writing tool waits`,
        "ms",
        [later, times.plain.slice(1)],
        "`git add --all` and `git write-tree`",
      ),
      { figure: "The same, once, in a new project", spotter: `${round(firstEver / 1000)} s` },
      { figure: `Undo of ${CHANGED} among ${where}`, spotter: spread(times.undo.slice(1), "ms") },
    ];
  } finally {
    database.close();
    await stage.close();
  }
}
