// What Spotter relies on in any place, as checks that run under any test framework:
//
//   for (const check of placeChecks) test(check.name, async () => check.run(await openMyPlace()));
//
// The place must run its programs on this machine, if need be over loopback: the checks look for
// their processes, and give them a directory here.
import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join } from "node:path";
import { buffer, text } from "node:stream/consumers";
import type { Exit, Launch, Launched, Place } from "../../core/ports/place.ts";
import { sleeper } from "./outcomes.ts";

export interface PlaceCheck {
  name: string;
  run(place: Place): Promise<void>;
}

class PlaceScene {
  readonly root = realpathSync(mkdtempSync(join(tmpdir(), "spotter-place-")));
  readonly directory = join(this.root, "it's a 项目");
  private readonly started: Launched[] = [];

  constructor(readonly place: Place) {
    mkdirSync(this.directory);
  }

  start(line: string, changes: Partial<Launch> = {}): Launched {
    const { directory } = this;
    const args = ["-c", line, "sh", ...(changes.args ?? [])];
    const launched = this.place.launch({ program: "/bin/sh", directory, ...changes, args });
    launched.stdin.on("error", () => {}); // Not every program reads its input.
    this.started.push(launched);
    return launched;
  }

  async close(): Promise<void> {
    await Promise.all(this.started.map((it) => it.end()));
    rmSync(this.root, { recursive: true, force: true });
  }
}

async function resultOf(
  launched: Launched,
  input?: Buffer,
): Promise<{ output: Buffer; errors: string; exit: Exit }> {
  launched.stdin.end(input);
  const { stdout, stderr, exited } = launched;
  const [output, errors, exit] = await Promise.all([buffer(stdout), text(stderr), exited]);
  return { output, errors, exit };
}

const AWKWARD = [
  "",
  "it's",
  '"$(touch planted)"',
  "`touch planted`",
  "a\\n\nb\\c %s",
  "-n",
  "部署 *",
];

const CHECKS: Record<string, (scene: PlaceScene) => Promise<void>> = {
  async "arguments, variables and the directory arrive as written"(scene) {
    const line = `printf '[%s]' "$@" "$WORDS" "$(pwd)" "$HOME"; echo trouble >&2; exit 3`;
    const env = { WORDS: AWKWARD.join(), HOME: undefined };
    const { output, errors, exit } = await resultOf(scene.start(line, { args: AWKWARD, env }));
    const words = [...AWKWARD, env.WORDS, scene.directory, ""];
    assert.equal(output.toString(), words.map((word) => `[${word}]`).join(""));
    assert.equal(errors, "trouble\n");
    assert.deepEqual(exit, { code: 3 });
    assert.ok(!existsSync(join(scene.directory, "planted")));
  },

  async "output streams, and any bytes pass both ways"(scene) {
    const echo = scene.start("cat");
    echo.stdin.write("first");
    await once(echo.stdout, "readable");
    const bytes = randomBytes(1_000_000);
    const { output, exit } = await resultOf(echo, bytes);
    assert.ok(output.equals(Buffer.concat([Buffer.from("first"), bytes])));
    assert.deepEqual(exit, { code: 0 });
  },

  async "a missing program or directory is named"(scene) {
    for (const changes of [{ program: "absent" }, { directory: join(scene.root, "absent") }]) {
      const { errors, exit } = await resultOf(scene.start("", changes));
      assert.notEqual(exit.code, 0);
      assert.match(`${exit.error} ${errors}`, /absent/);
    }
  },

  async "ending lets the program save its work, and leaves none of its calls"(scene) {
    const [call, deaf] = [sleeper(), sleeper()];
    const launched = scene.start(
      `(trap '' TERM; exec ${deaf.command}) & deaf=$!
      trap 'sleep 0.1; touch saved; kill -s KILL $deaf; exit' TERM
      $(command -v setsid) ${call.command} & wait`,
    );
    const early = await Promise.race([launched.exited, call.begun().then(deaf.begun)]);
    assert.equal(early, true, `It ended unasked: ${JSON.stringify(early)}`);
    await launched.end();
    assert.deepEqual([...call.pids(), ...deaf.pids()], []);
    assert.ok(existsSync(join(scene.directory, "saved")));
  },

  async "a program that is ended as it starts leaves nothing"(scene) {
    const call = sleeper();
    await scene.start(`exec ${call.command}`).end();
    await call.gone();
  },

  async "a service does not hold up its command, and survives it unless confined"(scene) {
    const service = sleeper();
    const launched = scene.start(`nohup ${service.command} & read -r go; echo started`);
    await service.begun();
    const { output } = await resultOf(launched);
    await launched.end();
    const left = service.pids();
    for (const pid of left) process.kill(pid);
    assert.equal(output.toString(), "started\n");
    assert.equal(left.length, scene.place.confines ? 0 : 1);
  },

  async "a file goes there under its name, and another comes back"(scene) {
    const { place } = scene;
    const [file, bytes] = [join(scene.root, "-季度 '报表'.xlsx"), randomBytes(100_000)];
    writeFileSync(file, bytes);
    const copier = scene.start('read -r path; cp "$path" "周报 (终稿).md"');
    const there = (await place.upload?.(file)) ?? file;
    assert.equal(basename(there), basename(file));
    assert.deepEqual((await resultOf(copier, Buffer.from(`${there}\n`))).exit, { code: 0 });
    assert.ok(place.fetch || (place.sharesFiles && !place.confines), "It can fetch.");
    if (!place.fetch) return;
    assert.ok(bytes.equals(await place.fetch(join(scene.directory, "周报 (终稿).md"))));
    await assert.rejects(place.fetch(join(scene.directory, "absent")), /absent/);
  },
};

export const placeChecks: PlaceCheck[] = Object.entries(CHECKS).map(([name, check]) => ({
  name,
  async run(place) {
    const scene = new PlaceScene(place);
    await check(scene).finally(() => scene.close());
  },
}));
