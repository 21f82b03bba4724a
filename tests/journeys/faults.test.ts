// What goes wrong with the real agent, the real disk and a real kill. The runner's remedies for each
// kind of failure are in tests/features/runs/runner, on a simulated clock.
import { execFileSync, spawnSync } from "node:child_process";
import fs from "node:fs";
import { join } from "node:path";
import { afterAll, expect, test } from "vitest";
import {
  bash,
  createWorld,
  faults,
  gate,
  insist,
  OWNER,
  parallel,
  say,
  script,
  word,
} from "../support/world.ts";

const w = await createWorld({
  env: {
    SPOTTER_APPROVAL_WAIT: "200ms",
    SPOTTER_WARM_PROCESSES: "0",
    // A limit on the size of files stands in for a full disk, which sends no such signal.
    NODE_OPTIONS: "--import=data:text/javascript,process.on('SIGXFSZ',Boolean)",
  },
});
afterAll(() => w.close());

test("a crash after 14 calls repeats none, and a damaged sessions.json loses no session", async () => {
  const [fact, answer, later] = [word(), word(), [word(), word()]];
  const calls = Array.from({ length: 14 }, (_, index) => bash(`echo ${index} >> orders`));
  w.chat.say(OWNER, `${fact} ${script(parallel(...calls), gate("never"))}`);
  await w.until("the calls", () => w.model.reached("never"));
  await w.kill();
  fs.writeFileSync(join(w.home, "state/sessions.json"), '{"conv');
  for (const text of later) w.chat.say(OWNER, `/queue ${text}`);
  await w.start();
  const proceed = await w.button("Continue", "echo 13");
  expect(proceed.message.text.match(/\(done\)/g)).toHaveLength(14);
  const heard = (text: string) => w.model.requests.findIndex((it) => it.text.includes(text));
  const last = await w.until(
    "the messages sent meanwhile",
    () => w.model.requests[heard(later[1])],
  );
  expect(heard(later[0])).toBeLessThan(heard(later[1]));
  expect(last.history).toContain(fact);

  w.model.when("Spotter is resuming", parallel(...calls), say(answer));
  proceed();
  proceed();
  await w.answered(answer);
  expect(w.read("orders").trim().split("\n")).toHaveLength(14);
  expect(w.shown().filter(({ text }) => text.includes(answer))).toHaveLength(1);
});

test("a session that Claude has deleted is named, and the new one gets the last turns", async () => {
  const { answer } = await w.turn();
  await w.stop();
  fs.rmSync(join(w.root, ".claude/projects"), { recursive: true });
  await w.start();
  expect((await w.turn()).request.history).toContain(answer);
  await w.sees("a new one begins");
});

test("an expired sign-in is told once with its command, and the message is kept", async () => {
  const answer = word();
  w.model.fail(faults.signIn());
  w.chat.say(OWNER, script(say(answer)));
  const retry = await w.button("Try now", /not signed in.*auth login/s);
  w.model.fail();
  retry();
  await w.answered(answer);
  expect(w.shown().filter(({ text }) => text.includes("not signed in"))).toHaveLength(1);
});

test.runIf(spawnSync("prlimit", ["--version"]).status === 0)(
  "on a disk that takes no write the sender is told, and the message is answered once it does",
  async () => {
    const [pid, answer] = [await w.pid(), word()];
    const limit = (size: string) => execFileSync("prlimit", [`--pid=${pid}`, `--fsize=${size}:`]);
    await w.idle();
    limit("0");
    const said = w.chat.say(OWNER, script(say(answer)));
    await w.sees("cannot write to its disk");
    expect(w.chat.acknowledged(said)).toBe(false);
    limit("unlimited");
    await w.answered(answer);
    expect(await w.pid()).toBe(pid);
  },
);

test("a conversation whose directory has changed says so, and remembers", async () => {
  const { answer } = await w.turn();
  await w.stop();
  w.env.SPOTTER_WORKSPACE = join(w.root, "moved");
  fs.renameSync(join(w.home, "workspace"), w.env.SPOTTER_WORKSPACE);
  await w.start();
  expect((await w.turn()).request.history).toContain(answer);
  await w.sees(/goes on in.*moved/);
});

test("an unanswered approval lets its process go, and two taps run the call once", async () => {
  const answer = word();
  await w.command("/mode ask", "ask");
  const call = insist(bash("sh -c 'echo ran >> once'"));
  w.model.when("Spotter is resuming", call, say(answer));
  w.chat.say(OWNER, script(call));
  const allow = await w.button("Allow", "once");
  await w.until("the attempt to end", () => /"state":"waiting"/.test(w.log()));
  allow();
  allow();
  await w.answered(answer);
  expect(w.read("once")).toBe("ran\n");
  expect((await w.cli(["replay"])).code).toBe(0);
});
