// Counts the taps that whole journeys take in the default mode. The real Claude Code makes the calls
// that a script gives it, and the owner allows whatever asks. Each journey must also reach its end.
// So this counts what Spotter asks, and not what a real model would try.
import assert from "node:assert/strict";
import fs from "node:fs";
import { join } from "node:path";
import type { Shown } from "../tests/support/chat-service.ts";
import { makeRepository } from "../tests/support/repository.ts";
import { copyOfSource } from "../tests/support/source.ts";
import {
  bash,
  call,
  createWorld,
  OWNER,
  say,
  script,
  type World,
  word,
} from "../tests/support/world.ts";
import type { Row } from "./figures.ts";

const PATIENCE = 600_000;
const DEFAULT_MODE = { SPOTTER_PERMISSIONS: undefined, SPOTTER_PROBATION: "1s" };
const SHOP = {
  "package.json": JSON.stringify({ scripts: { test: "node test.js" } }),
  "test.js": 'require("assert").equal(require("./cart.js"), 42);\n',
  "cart.js": "module.exports = 41;\n",
  "shop.log": "order refused: the limit is 0\n",
  "limit.txt": "0\n",
  Makefile: "web-status:\n\t@echo up\nweb-restart:\n\t@cp limit.txt ../running\n",
};

type Count = [journey: string, taps: number, target: number];

function edit(file_path: string, old_string: string, new_string: string) {
  return [call("Read", { file_path }), call("Edit", { file_path, old_string, new_string })];
}

/** Begins a journey, and allows each question until a message holds `end`. */
async function walk(world: World, end: string, begin: () => unknown) {
  const sent = world.watch();
  const tapped = new Set<Shown["id"]>();
  await begin();
  const isOver = (): Shown | undefined => {
    for (const message of sent().filter(({ id }) => !tapped.has(id))) {
      if (!message.buttons.some(({ label }) => label === "Allow")) continue;
      tapped.add(message.id);
      world.chat.tap(OWNER, message, "Allow");
    }
    return sent().find(({ text }) => text.includes(end));
  };
  const last = await world.until(end, isOver, PATIENCE);
  await world.idle();
  return { taps: tapped.size, last };
}

async function inProject(): Promise<Count[]> {
  const world = await createWorld({ env: DEFAULT_MODE, start: false });
  try {
    const shop = makeRepository(join(world.root, "shop"), SHOP);
    const remote = join(world.root, "remote.git");
    shop.git("init", "--bare", remote);
    shop.git("remote", "add", "origin", remote);
    fs.writeFileSync(join(world.root, ".gitconfig"), "[user]\nname = A\nemail = a@example.com\n");
    const [fixed, pushed, cause, mended] = [word(), word(), word(), word()];
    const look = [call("Skill", { skill: "investigate" }), bash("make web-status")];
    const prompt = script(look, bash("tail shop.log | grep refused; git log -3"), say(cause));
    world.setRules({
      rules: [{ name: "alert", on: { event: "alert" }, gather: "0s", project: shop.path, prompt }],
    });
    await world.start();
    await world.command(`/project add shop ${shop.path}`);
    const order = (end: string, steps: Parameters<typeof script>, replyTo?: Shown) =>
      walk(world, end, () => world.chat.say(OWNER, script(steps, say(end)), { replyTo }));
    const mend = (from: string, to: string) => [
      bash("npm test"),
      edit(join(shop.path, "cart.js"), from, to),
      bash("npm test && git add -A && git commit -m 'Mend the cart'"),
    ];

    const fix = await order(fixed, mend("41", "42"));
    assert.equal(shop.git("log", "-1", "--format=%s"), "Mend the cart");
    const leave = bash("git push origin main", { dangerouslyDisableSandbox: true });
    const push = await order(pushed, [mend("42", "6 * 7"), leave]);
    assert.equal(shop.git("-C", remote, "show", "main:cart.js"), "module.exports = 6 * 7;");
    const alert = await walk(world, cause, () => world.cli(["emit", "alert"], "orders fail"));
    assert.match(world.model.requests.at(-1)?.history ?? "", /the limit is 0/);
    const raise = [edit(join(shop.path, "limit.txt"), "0", "5"), bash("make web-restart")];
    const repair = await order(mended, raise, await world.answered(cause));
    assert.equal(fs.readFileSync(join(world.root, "running"), "utf8"), "5\n");
    return [
      ["fix, test and commit", fix.taps, 0],
      ["with a push", push.taps, 1],
      ["an alert's cause", alert.taps, 0],
      ["its fix", repair.taps, 1],
    ];
  } finally {
    await world.close();
  }
}

async function selfChange(): Promise<Count> {
  const source = copyOfSource();
  const world = await createWorld({ source, env: DEFAULT_MODE });
  try {
    const live = word();
    world.model.when("The restart that you asked for is done", [bash("spotter status"), say(live)]);
    const steps = script(
      call("Skill", { skill: "spotter-source" }),
      bash("spotter source"),
      bash(`git -C ${source} status --short && grep -rn "function footerOf" ${source}/features`),
      edit(
        join(source, "features/runs/runner/report.ts"),
        "export function footerOf",
        "/** Gym. */\nexport function footerOf",
      ),
      bash("spotter restart", { timeout: PATIENCE }),
      say("Restarting."),
    );
    const { taps } = await walk(world, live, () => world.chat.say(OWNER, steps));
    await world.sees("Restarted with the change");
    return ["a self-change", taps, 1];
  } finally {
    await world.close();
    fs.rmSync(source, { recursive: true });
  }
}

export async function measure(): Promise<Row[]> {
  const counts = [...(await inProject()), await selfChange()];
  const [journeys, spotter, target] = [0, 1, 2].map((at) => counts.map((it) => it[at]).join("; "));
  const holds = counts.every(([, taps, most]) => taps <= most);
  return [{ figure: `Taps: ${journeys}`, spotter, target, holds }];
}
