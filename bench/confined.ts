// A command that writes a file of a small repository, in the sandbox: through Spotter in the default mode,
// and through a bare CLI whose own sandbox is switched on.
//
// The clock is the model's: from its call to the request that brings the result. It thinks for a moment
// before each call, which is not counted. Each side takes 6 turns of 5 commands, in turn. Before them
// comes one that is not timed: it makes the turn's checkpoint, and must fail to write outside.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { makeRepository } from "../tests/support/repository.ts";
import { bash, OWNER, pause, say, script, word } from "../tests/support/world.ts";
import { SANDBOX, warmCli } from "./bare-cli.ts";
import { median, type Row, round, spread } from "./figures.ts";
import { createStage, DEFAULT_MODE, type Stage } from "./stage.ts";

const TURNS = 6;
const COMMANDS = 5;
const THINKING = 200;
const MOST_ADDED = 30;
const FILES = { "leave.sh": "touch ../outside || echo confined\n" };
const CONFINED = ["--permission-mode=acceptEdits", "--allowedTools=Bash", SANDBOX];

async function commands(
  stage: Stage,
  folder: string,
  turn: (prompt: string, answer: string) => Promise<unknown>,
): Promise<number[]> {
  const [answer, ...texts] = Array.from({ length: 1 + COMMANDS }, word);
  const steps = texts.map((text) => [pause(THINKING), bash(`echo ${text} > note.txt`)]);
  const name = script(bash("sh leave.sh"), steps, say(answer));
  await turn(name, answer);
  assert.equal(readFileSync(join(folder, "note.txt"), "utf8").trim(), texts.at(-1));
  const requests = stage.model.requests.slice(-1 - COMMANDS);
  assert.match(requests[0].toolResults[0].text, /^confined$/m);
  return requests.slice(1).map(({ at }, index) => at - requests[index].at - THINKING);
}

export async function measure(): Promise<Row[]> {
  const stage = await createStage({ env: DEFAULT_MODE });
  const [ours, bare]: number[][] = [[], []];
  try {
    const [one, other] = ["one", "other"].map(
      (name) => makeRepository(join(stage.root, name), FILES).path,
    );
    await stage.command(`/project add one ${one}`, "Now in");
    const throughChat = (prompt: string, answer: string): Promise<unknown> => {
      stage.chat.say(OWNER, prompt);
      return stage.answered(answer);
    };
    const cli = warmCli(stage, other, CONFINED);
    for (let turn = 0; turn < TURNS; turn++) {
      ours.push(...(await commands(stage, one, throughChat)));
      bare.push(...(await commands(stage, other, cli)));
    }
  } finally {
    await stage.close();
  }
  const added = median(ours) - median(bare);
  return [
    {
      figure: "A confined command, once the turn has its checkpoint",
      spotter: `${spread(ours, "ms")}: ${round(added)} ms more`,
      baseline: `${spread(bare, "ms")}, a bare confined CLI`,
      target: `≤ ${MOST_ADDED} ms more`,
      holds: added <= MOST_ADDED,
    },
  ];
}
