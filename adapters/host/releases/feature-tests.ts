// Runs a candidate's tests, in the given order, until the time is up. A test that also fails without
// the change says something about this machine, and must not block every change for good.
import { existsSync } from "node:fs";
import { mkdtemp, readFile, rm } from "node:fs/promises";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import type { Tested } from "../../../core/ports/releases.ts";
import { type Options, runWithoutPackages } from "./program.ts";

const AT_ONCE = 2;
/** With less, a file would hardly have loaded. */
const SHORTEST_MS = 3000;
const COMPARE_LIMIT = 90_000;

interface Report {
  testResults: { assertionResults: { status: string; fullName: string }[] }[];
}

/** `test` is empty if the file as a whole failed. */
type Verdict = "passed" | "late" | { test: string; error: unknown };

async function runFile(file: string, limit: number, options: Options): Promise<Verdict> {
  const temporary = await mkdtemp(join(tmpdir(), "t"));
  const output = join(temporary, "report.json");
  const flags = ["--bail=1", "--reporter=dot", "--reporter=json", `--outputFile.json=${output}`];
  const env = { ...options.env, TMPDIR: temporary };
  const late = AbortSignal.timeout(limit);
  const signal = options.signal ? AbortSignal.any([options.signal, late]) : late;
  try {
    await runWithoutPackages(["node_modules/.bin/vitest", "run", ...flags, file], {
      ...options,
      env,
      signal,
    });
    return "passed";
  } catch (error) {
    if (signal.aborted) await stopGateways(temporary, options);
    options.signal?.throwIfAborted();
    if (late.aborted) return "late";
    if (!existsSync(output)) throw error;
    const { testResults }: Report = JSON.parse(await readFile(output, "utf8"));
    const failed = testResults[0]?.assertionResults.find(({ status }) => status === "failed");
    return { test: failed?.fullName ?? "", error };
  } finally {
    await rm(temporary, { recursive: true, force: true, maxRetries: 5 }).catch(() => {}); // The system clears it.
  }
}

/** A test that was cut short may have started a Spotter outside its own process group. */
async function stopGateways(folder: string, { cwd, env }: Options): Promise<void> {
  const find = ["find", folder, "-maxdepth", "5", "-path", "*/state/supervisor.json"];
  // A folder that vanishes meanwhile makes `find` fail, and a home that is gone has nothing to stop.
  const found = await runWithoutPackages(find, { env }).catch(() => "");
  for (const file of found.split("\n").filter(Boolean)) {
    const home = { ...env, SPOTTER_HOME: dirname(dirname(file)) };
    await runWithoutPackages([process.execPath, "bin/spotter.js", "stop"], {
      cwd,
      env: home,
    }).catch(() => {});
  }
}

/** Rejects with the output of the first test that the change breaks. `unchanged` gives a folder. */
export async function runTests(
  files: string[],
  milliseconds: number,
  options: Options,
  unchanged: () => Promise<string>,
): Promise<Tested> {
  const tested: Tested = { passed: [], late: [], failing: [] };
  const deadline = performance.now() + milliseconds;
  const failure = new AbortController();
  const signal = AbortSignal.any([failure.signal, ...(options.signal ? [options.signal] : [])]);
  const built = { ...options, signal, env: { ...options.env, ALREADY_BUILT: "1" } };
  const queue = files.values();

  async function judge(file: string): Promise<keyof Tested> {
    const left = Math.round(deadline - performance.now());
    const verdict = left < SHORTEST_MS ? "late" : await runFile(file, left, built);
    if (typeof verdict === "string") return verdict;
    const cwd = await unchanged();
    const isOld = existsSync(join(cwd, file));
    const before = isOld && (await runFile(file, COMPARE_LIMIT, { ...built, cwd }));
    if (typeof before === "object" && before.test === verdict.test) return "failing";
    throw verdict.error;
  }

  async function work(): Promise<void> {
    try {
      for (const file of queue) tested[await judge(file)].push(file);
    } catch (error) {
      failure.abort(error);
    }
  }
  await Promise.all(Array.from({ length: AT_ONCE }, work));
  failure.signal.throwIfAborted();
  return tested;
}
