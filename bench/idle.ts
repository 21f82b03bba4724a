// The resident memory of gateway and supervisor with Telegram alone, 5 seconds after a turn, beside that
// of a bare telegraf script and a bare Node. There are three copies of each. The warm agent is not counted.
import { setTimeout as sleep } from "node:timers/promises";
import { type Row, within } from "./figures.ts";
import { createStage, DEFAULT_MODE, megabytesOf, program, ps, type Stage } from "./stage.ts";

const COPIES = 3;
const JUST_AFTER = 5000;

async function startSpotter(stage: Stage): Promise<(number | undefined)[]> {
  // The first start makes the home, and the second is the everyday one.
  await stage.start();
  await stage.restart();
  await stage.turn();
  const gateway = await stage.pid();
  return [gateway, ps("ppid", gateway)];
}

function startBare(stage: Stage): (number | undefined)[] {
  const programs = [[program("telegraf.cjs")], ["-e", "setInterval(() => {}, 1e9)"]];
  return programs.map((args) => stage.spawn(process.execPath, args).pid);
}

export async function measure(): Promise<Row[]> {
  const stages = await Promise.all(
    Array.from({ length: 2 * COPIES }, () => createStage({ env: DEFAULT_MODE, start: false })),
  );
  try {
    const ours = await Promise.all(stages.slice(0, COPIES).map(startSpotter));
    const bare = stages.slice(COPIES).map(startBare);
    await sleep(JUST_AFTER);
    const [one, other] = [ours, bare].map((pairs) =>
      pairs.map(([first, second]) => megabytesOf(first) + megabytesOf(second)),
    );
    const figure = "Idle memory, gateway and supervisor";
    return [within(1.5, figure, "MB", [one, other], "that script and a bare Node")];
  } finally {
    await Promise.all(stages.map((stage) => stage.close()));
  }
}
