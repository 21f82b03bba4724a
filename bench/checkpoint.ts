// What a turn's first writing tool waits for in a git repository of 50,000 committed files: the
// checkpoint, and the survey for the sandbox that goes on beside it. Each of 7 turns changes 10 files and is
// undone, and git works in the same repository. The project's very first checkpoint, which reads every
// file, is given apart. `FILES` sets another size.
import { execFileSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openDatabase } from "../adapters/host/sqlite/index.ts";
import { createKernel } from "../core/kernel/index.ts";
import { survey } from "../features/runs/runner/survey.ts";
import { checkpointsAlone } from "../tests/features/projects/checkpoints/alone.ts";
import { type Row, round, within } from "./figures.ts";

const FILES = Number(process.env.FILES ?? 50_000);
const TURNS = 7;
const CHANGED = 10;

async function timed(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export async function measure(): Promise<Row[]> {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-bench-")));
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
      folder: join(root, "checkpoints"),
      log: { debug() {}, info() {}, warn: console.error, error: console.error },
    });
    const times = { before: [] as number[], plain: [] as number[] };
    for (let turn = 0; turn <= TURNS; turn += 1) {
      const work = { kind: "agent", lane: "me", prompt: "", directory };
      const { id } = kernel.runs.enqueue({ ...work, trust: "owner", priority: "person" });
      const run = kernel.runs.start(id);
      times.plain.push(await timed(plainly));
      times.before.push(
        await timed(() =>
          Promise.all([
            survey(directory, { findsSecrets: false }),
            checkpoints.restorable.keep(run),
          ]),
        ),
      );
      for (let index = 0; index < CHANGED; index += 1) write(index, turn + 1);
      await checkpoints.after(kernel.runs.end(id, { state: "done" }));
      await checkpoints.command("undo", "");
      const first = readFileSync(join(directory, "part-0/file-0.ts"), "utf8");
      if (!first.includes("= 0;")) throw new Error(`Turn ${turn} was not undone.`);
    }
    const [firstEver = 0, ...later] = times.before;
    const figure = `A turn's first writing tool waits, in ${round(FILES)} files`;
    const row = within(
      2,
      figure,
      "ms",
      [later, times.plain.slice(1)],
      "`git add --all`, `write-tree`",
    );
    return [{ ...row, spotter: `${row.spotter}; ${round(firstEver / 1000)} s in a new project` }];
  } finally {
    database.close();
    rmSync(root, { recursive: true, force: true });
  }
}
