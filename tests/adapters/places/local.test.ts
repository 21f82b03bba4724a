import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { eventually, sleeper } from "../../../adapters/conformance/outcomes.ts";
import { installed } from "../../support/programs.ts";
import { machine } from "./machine.ts";

test.runIf(installed("procps"))(
  "a program whose watchdog was killed too is ended by the next start",
  async () => {
    const { choose, start, places, home } = machine();
    const call = sleeper();
    const launched = start(await choose({ kind: "local" }), `${call.command} & wait`);
    const records = join(home.state, "processes");
    const record = join(records, await eventually("the record", () => readdirSync(records)[0]));
    await eventually("its content", () => readFileSync(record, "utf8"));
    await call.begun();
    const all = execFileSync("ps", ["-axww", "-o", "pid=,args="], {
      encoding: "utf8",
      maxBuffer: 2 ** 26,
    });
    const watchdog = all.split("\n").find((line) => line.endsWith(record));
    process.kill(Number.parseInt(watchdog ?? "", 10), "SIGKILL");
    expect(call.pids()).toHaveLength(1);

    await places.reap();
    expect(call.pids()).toEqual([]);
    expect(existsSync(record)).toBe(false);
    await launched.exited;
  },
);

test.runIf(installed("procps"))(
  "a child that its program starts while it is being ended is ended too",
  async () => {
    const { choose, start } = machine();
    const [first, late] = [sleeper(), sleeper()];
    const line = `trap '${late.command} & exit' TERM; ${first.command} & wait`;
    const launched = start(await choose({ kind: "local" }), line);
    await first.begun();
    await launched.end();
    expect(late.pids()).toEqual([]);
  },
);
