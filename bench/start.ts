// From starting the gateway's process on an existing home until it has answered a `/help` that was
// waiting, 15 times. The supervisor's own start is not in it. The baseline only calls
// `new Telegraf(token).launch()`, and is timed to its first poll.
import { NODE_FLAGS } from "../cli/supervisor/life.ts";
import { OWNER } from "../tests/support/world.ts";
import { type Row, within } from "./figures.ts";
import { createStage, GATEWAY, program, type Stage } from "./stage.ts";

const STARTS = 15;

/** Leaves the gateway running. */
export async function startGateway(stage: Stage) {
  stage.chat.say(OWNER, "/help");
  const time = stage.timeToText("/status");
  const gateway = stage.spawn(process.execPath, [...NODE_FLAGS, GATEWAY]);
  const answer = await time;
  await stage.chat.ready();
  return { gateway, answer };
}

export async function measure(): Promise<Row[]> {
  const stage = await createStage({ start: false });
  const [answers, bare]: number[][] = [[], []];
  try {
    // The first start makes the home.
    await stage.end((await startGateway(stage)).gateway);
    for (let start = 0; start < STARTS; start++) {
      const { gateway, answer } = await startGateway(stage);
      await stage.end(gateway);
      answers.push(answer);

      const time = stage.timeToPoll();
      const bot = stage.spawn(process.execPath, [program("telegraf.cjs")]);
      bare.push(await time);
      await stage.end(bot);
    }
  } finally {
    await stage.close();
  }
  const figure = "Start to the reply to a waiting command";
  return [within(3.5, figure, "ms", [answers, bare], "a bare telegraf script's first poll")];
}
