// From a message reaching Telegram until the first text of its answer is sent back, in the default mode.
//
// Warm: 30 turns after 3 to warm up, in turn with the bare relay, a telegraf script in front of a warm
// CLI that stores nothing. Let go: 11 turns, each after Spotter has ended its idle process, in turn with
// `claude -p --resume`, which is timed on its own pipes with no chat service. Neither baseline has a
// sandbox, or Spotter's tools and instructions. A last row has the CLI's own sandbox switched on.
import { once } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { CLAUDE_BIN, pause, say, script, word } from "../tests/support/world.ts";
import { PRINT, printed, SANDBOX, STREAM } from "./bare-cli.ts";
import { median, type Row, spread, within } from "./figures.ts";
import { createStage, DEFAULT_MODE, program, type Stage } from "./stage.ts";

const WARM_UP = 3;
const TURNS = 30;
const COLD_TURNS = 11;
/** What a turn leaves to do is over by then, and the chat stays within Telegram's rate limit. */
const REST = 800;
/** A process that is kept for a second is gone by then. */
const LET_GO = 1500;

/** The model goes on for a moment, so that the first text is not also the end of the turn. */
function question(): { prompt: string; answer: string } {
  const answer = word();
  return { prompt: `hello ${script(say(`${answer} `), pause(100), say("is all."))}`, answer };
}

async function throughChat(stage: Stage, { isRelay = false } = {}): Promise<number> {
  const { prompt, answer } = question();
  const time = await stage.timeReply(prompt, answer);
  if (!isRelay) await stage.answered(answer);
  await sleep(REST);
  return time;
}

async function resumed(stage: Stage, ...options: string[]): Promise<number> {
  const { prompt, answer } = question();
  const began = performance.now();
  const child = stage.spawn(CLAUDE_BIN, [...PRINT, ...options], stage.folder("bare"));
  child.stdin.end(prompt);
  const [at] = await Promise.all([printed(child.stdout, answer), once(child, "exit")]);
  return at - began;
}

export async function measure(): Promise<Row[]> {
  const stage = await createStage({ env: DEFAULT_MODE });
  const other = await createStage({ start: false });
  const [warm, relayed, cold, fresh, confined]: number[][] = [[], [], [], [], []];
  try {
    const command = [program("relay.cjs"), CLAUDE_BIN, ...STREAM];
    const relay = other.spawn(process.execPath, command, other.folder("bare"));
    for (let turn = 0; turn < WARM_UP + TURNS; turn++) {
      warm.push(await throughChat(stage));
      relayed.push(await throughChat(other, { isRelay: true }));
    }
    for (const times of [warm, relayed]) times.splice(0, WARM_UP);
    await other.end(relay);

    stage.env.SPOTTER_WARM_TIME = "1s";
    await stage.restart();
    // All sides begin a session, so that they have as much to resume.
    await stage.command("/clear");
    await throughChat(stage);
    const session = crypto.randomUUID();
    const twin = crypto.randomUUID();
    await resumed(other, `--session-id=${session}`);
    await resumed(other, `--session-id=${twin}`, SANDBOX);
    for (let turn = 0; turn < COLD_TURNS; turn++) {
      await sleep(LET_GO);
      fresh.push(await resumed(other, `--resume=${session}`));
      confined.push(await resumed(other, `--resume=${twin}`, SANDBOX));
      cold.push(await throughChat(stage));
    }
  } finally {
    await Promise.all([stage.close(), other.close()]);
  }
  return [
    within(1.25, "First text, warm", "ms", [warm, relayed], "a bare relay"),
    within(
      1.15,
      "First text, after the warm process was let go",
      "ms",
      [cold, fresh],
      "`claude -p --resume`",
    ),
    {
      figure: "The same, beside a CLI whose sandbox is on too",
      spotter: `${(median(cold) / median(confined)).toFixed(2)}×`,
      baseline: spread(confined, "ms"),
    },
  ];
}
