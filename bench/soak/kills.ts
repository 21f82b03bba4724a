// One home, whose gateway is killed again and again under traffic, and then left to catch up.
// It is backed up halfway, under the same traffic, and later restored from that backup.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { seeded } from "../../tests/support/random.ts";
import { createWorld } from "../../tests/support/world.ts";
import { createWatched } from "./changes.ts";
import { HOOK_TOKEN, RULES, Traffic, USERS } from "./traffic.ts";

export interface Round {
  /** A copy of the build, with the scripted agent beside it. */
  build: string;
  kills: number;
  seed: number;
  agent: "scripted" | "claude";
}

const TICK = 60;
const LIFE_MS = 500;
const ORPHAN_AFTER = 20_000;
/** A gateway that has nothing to do is killed after this long at the latest. */
const LONGEST_LIFE = 20_000;
/** What has not come after this long without any other news is lost. */
const LOST_AFTER = 45_000;

/** Lives are measured in processor time, so that a busy machine does not cut each short at its start. */
function processorMs(pid: number | undefined): number {
  const fields = readFileSync(`/proc/${pid}/stat`, "latin1").split(") ")[1]?.split(" ") ?? [];
  return (Number(fields[11]) + Number(fields[12])) * 10;
}

/** The living processes that descend from this home's gateways, which all inherit the variable. */
function descendants(effects: string): number[] {
  const inherits = (pid: string): boolean => {
    try {
      return readFileSync(`/proc/${pid}/environ`, "latin1").includes(`SOAK_EFFECTS=${effects}\0`);
    } catch {
      return false; // It has ended, or is another user's.
    }
  };
  return readdirSync("/proc")
    .filter((name) => /^\d+$/.test(name) && inherits(name))
    .map(Number);
}

async function endOrphans(effects: string): Promise<number> {
  const deadline = Date.now() + ORPHAN_AFTER;
  while (descendants(effects).length > 0 && Date.now() < deadline) await sleep(250);
  const orphans = descendants(effects);
  for (const pid of orphans) spawn("kill", ["-9", String(pid)], { stdio: "ignore" });
  return orphans.length;
}

export async function killRound({ build, kills, seed, agent }: Round) {
  const random = seeded(seed);
  const isClaude = agent === "claude";
  const world = await createWorld({
    start: false,
    source: build,
    rules: { rules: isClaude ? [RULES[0]] : RULES },
  });
  const effects = join(world.root, "effects");
  Object.assign(world.env, world.chat.env(USERS), {
    SOAK_EFFECTS: effects,
    SOAK_TOKEN: HOOK_TOKEN,
    SPOTTER_AGENT: agent,
    SPOTTER_PLUGINS: join(build, "bench/soak/plugin.mjs"),
    SPOTTER_MESSAGES_PER_MINUTE: "100000",
    SPOTTER_APPROVAL_WAIT: "1s",
    SPOTTER_KEEP_AWAKE: "off",
  });
  const traffic = new Traffic(world, random, isClaude);
  const counts = { kills: 0, whileStarting: 0, orphans: 0, ownExits: 0, restores: 0 };
  let startMs = 500;

  /** Runs a gateway until `isOver`, which is told its processor time in all and since it came up. */
  async function live(sends: boolean, isOver: (ms: number, upMs: number) => boolean) {
    const gateway = spawn(process.execPath, [join(build, "dist/gateway.js")], {
      env: world.env,
      cwd: world.root,
      stdio: ["ignore", "ignore", "inherit"],
    });
    const exit = once(gateway, "exit");
    let [url, upAt, deadline]: [string | undefined, number, number] = ["", Infinity, Infinity];
    let isAsking = false;
    while (gateway.exitCode === null && gateway.signalCode === null && Date.now() < deadline) {
      const ms = processorMs(gateway.pid);
      if (isOver(ms, ms - upAt)) break;
      if (url && upAt === Infinity) {
        [upAt, startMs] = [ms, ms];
        if (sends) deadline = Date.now() + LONGEST_LIFE;
      } else if (!url && !isAsking) {
        isAsking = true;
        const asking = world.url().catch(() => undefined); // It is still starting.
        void asking.then((found) => ([url, isAsking] = [found, false]));
      }
      traffic.react(url);
      if (sends) traffic.send(url);
      await sleep(random() * 2 * TICK);
    }
    gateway.kill("SIGKILL");
    const [, signal] = await exit;
    if (signal !== "SIGKILL") counts.ownExits += 1;
    return upAt < Infinity;
  }

  async function killUntil(total: number): Promise<void> {
    for (; counts.kills < total; counts.kills++) {
      const [isEarly, share] = [random() < 0.15, random()];
      const wasUp = await live(true, (ms, upMs) =>
        isEarly ? ms > share * startMs : upMs > share * (isClaude ? 3 : 1) * LIFE_MS,
      );
      if (!wasUp) counts.whileStarting += 1;
      // Either the gateway stays away, or the next one meets what the last has left.
      if (random() < 0.5) counts.orphans += await endOrphans(effects);
    }
  }

  async function catchUp(): Promise<void> {
    let [news, newsAt, lookedAt] = ["", Date.now(), 0];
    await live(false, (_, upMs) => {
      if (Date.now() - lookedAt < 500) return false;
      lookedAt = Date.now();
      const missing = upMs >= 0 ? [...traffic.missing(), ...traffic.unsent()] : ["not up"];
      const now = `${missing} ${world.shown().length} ${world.log().length}`;
      if (now !== news) [news, newsAt] = [now, Date.now()];
      return Date.now() - newsAt > (missing.length > 0 ? LOST_AFTER : 3000);
    });
    counts.orphans += await endOrphans(effects);
  }

  async function cli(...args: string[]): Promise<void> {
    // Without the variable, or it would be taken for an orphan.
    const { code, stderr } = await world.cli(args, "", { SOAK_EFFECTS: "" });
    if (code !== 0) throw new Error(`spotter ${args[0]} failed: ${stderr}`);
  }

  createWatched(world);
  await live(false, (_, upMs) => upMs >= 0 && (isClaude || traffic.isWatching()));
  await killUntil(Math.floor(kills * 0.5));
  await Promise.all([cli("backup", "backup.tar.gz"), killUntil(Math.ceil(kills * 0.8))]);
  await catchUp();
  traffic.startOver();
  await cli("restore", "backup.tar.gz");
  counts.restores += 1;
  await killUntil(kills);
  await catchUp();
  const result = { ...counts, ...traffic.count() };
  if (process.env.SOAK_KEEP && result.lost + result.repeated + result.orphans > 0) {
    console.log(`Kept ${world.home}. Missing: ${traffic.missing().join(" ") || "nothing"}`);
    await Promise.all([world.chat.close(), world.model.close()]);
  } else await world.close();
  return result;
}
