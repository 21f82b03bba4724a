// 200 people write in the same instant and keep talking, while the owner keeps asking for `/status`.
//
// Each takes 3 turns of 3 to 7 seconds with a scripted agent that streams, and every answer must arrive
// exactly once. The owner asks every 50 ms, first with nobody else. The channel is a socket, since
// Telegram's rate limit would otherwise be all that is measured.
import { setTimeout as sleep } from "node:timers/promises";
import { word } from "../tests/support/world.ts";
import { median, percentile, type Row, round, spread } from "./figures.ts";
import { type Line, type SocketChat, STATUS, startWithSocket } from "./socket-chat.ts";
import { createStage, type Stage } from "./stage.ts";

const OWNER = "owner";
const PEOPLE = Array.from({ length: 200 }, (_, index) => `person${index}`);
const TURNS = 3;
const ASK_EVERY = 50;

/** Asks by the clock, not after each reply, so that a stall counts for as long as it lasts. */
async function askStatus(stage: Stage, chat: SocketChat, during: Promise<unknown>) {
  const [asked, times]: number[][] = [[], []];
  const hear = ({ text }: Line): unknown =>
    text.includes(STATUS) && times.push(performance.now() - asked[times.length]);
  const ask = (): void => {
    asked.push(performance.now());
    chat.say(OWNER, "/status");
  };
  chat.heard.on(OWNER, hear);
  const asking = setInterval(ask, ASK_EVERY);
  await during.finally(() => clearInterval(asking));
  await stage.until("every /status to be answered", () => times.length === asked.length);
  chat.heard.off(OWNER, hear);
  return times;
}

/** Turns last from three to seven seconds. Gives the answers that the person is owed. */
async function converse(chat: SocketChat, person: string, index: number) {
  const owed = Array.from({ length: TURNS }, () => ({ person, answer: word() }));
  for (const [turn, { answer }] of owed.entries()) {
    const seconds = 3 + ((index * 7 + turn * 13) % 40) / 10;
    await chat.time(
      person,
      `work ${seconds} ${answer}`,
      (it) => it.footer && it.text.includes(answer),
    );
  }
  return owed;
}

export async function measure(): Promise<Row[]> {
  const stage = await createStage({ env: { SPOTTER_MAX_RUNS: "200" }, start: false });
  try {
    const chat = await startWithSocket(stage, [OWNER, ...PEOPLE]);
    await chat.time(OWNER, "work 0 first", ({ footer }) => footer);
    await chat.time(OWNER, "/status", ({ text }) => text.includes(STATUS));
    const quiet = await askStatus(stage, chat, sleep(5000));
    const talk = Promise.all(PEOPLE.map((person, index) => converse(chat, person, index)));
    const busy = await askStatus(stage, chat, talk);
    const owed = (await talk).flat();
    await sleep(1000); // A repeat has time to arrive.
    const screen = [...chat.screen.values()];
    const once = owed.filter(
      ({ person, answer }) =>
        screen.filter((it) => it.chat === person && it.text.includes(answer)).length === 1,
    );
    if (once.length < owed.length)
      throw new Error(`Only ${once.length} of ${owed.length} answers arrived exactly once.`);
    const tail = percentile(busy, 0.99);
    const ratio = tail / median(quiet);
    return [
      {
        figure: "`/status` among 200 conversations, 99th percentile",
        spotter: `${round(tail)} ms: ${ratio.toFixed(1)}×; median ${round(median(busy))} ms`,
        baseline: `${spread(quiet, "ms")}, with nobody else`,
        target: "≤ 3×",
        holds: ratio <= 3,
      },
    ];
  } finally {
    await stage.close();
  }
}
