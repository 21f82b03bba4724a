// What a candidate must pass before it becomes a release. A failure names its step.
import { existsSync } from "node:fs";
import { copyFile, mkdir, readFile, rename, symlink } from "node:fs/promises";
import { dirname, join } from "node:path";
import type { Home } from "../../../core/ports/home.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { type Step, StepFailure, type Tested } from "../../../core/ports/releases.ts";
import { onFirstUse } from "../../../core/system/lazy.ts";
import { runTests } from "./feature-tests.ts";
import { nearestTests } from "./nearest.ts";
import { ownPackages, undeclaredImports } from "./packages.ts";
import { type Options, runWithoutPackages } from "./program.ts";
import { remove } from "./pruning.ts";
import { rehearseBoot, rehearseData } from "./rehearsal.ts";
import { borrowTools, installTools } from "./tools.ts";
import type { Trees } from "./trees.ts";

export interface ChecksNeeds {
  home: Home;
  /** The user's, without Spotter's secrets. */
  environment: Record<string, string>;
  /** Milliseconds that a candidate has to start and answer. */
  patience: number;
  lastGood(): string;
  trees(): Promise<Trees>;
  /** The running release's source. */
  runningTree(): Promise<string | undefined>;
  /** Makes the running release independent of the checkout. */
  seal(): Promise<void>;
}

/** `candidate` is a folder that `tree` was exported to. Both reject with a StepFailure. */
interface Checks {
  /** Runs none of the candidate's code. False if that cannot be done without an install. */
  types(tree: string, candidate: string): Promise<boolean>;
  /** Leaves the candidate built, with packages of its own. */
  all(
    tree: string,
    candidate: string,
    onStep: (step: Step) => void,
    signal: AbortSignal,
  ): Promise<Tested>;
}

const BUILD = ["npm", "run", "--silent", "build"];
/** Not the formatter: whoever edits from a phone cannot run it, and layout breaks nothing. */
const LINT = [
  "node_modules/.bin/biome",
  "lint",
  "--diagnostic-level=error",
  "--colors=off",
  "--vcs-enabled=false",
];
const TYPES_MEMO = "types.tsbuildinfo";
const CHECK_LIMIT = 10 * 60_000;
/** The nearest tests end this long after the gate began, which leaves the rest of two minutes. */
const TESTS_UNTIL = 90_000;
/** They get this much also after a long install. */
const TESTS_AT_LEAST = 30_000;
/** The agents that only the tests drive. */
export const TEST_PROGRAMS = "tests/programs/node_modules";

export function createChecks(needs: ChecksNeeds): Checks {
  const { home, trees, seal } = needs;
  const inherited = Object.entries(needs.environment).filter(([name]) => !/^SPOTTER_/.test(name));
  const environment = (): Options["env"] => ({
    ...Object.fromEntries(inherited),
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    NO_COLOR: "1",
  });
  const filesOf = async (tree: string): Promise<string[]> => (await trees()).files(tree);

  async function testNearest(
    tree: string,
    candidate: string,
    time: number,
    options: Options,
  ): Promise<Tested> {
    const base = (await needs.runningTree()) ?? tree;
    const changed = await (await trees()).changed(base, tree);
    const sources = new Map<string, string>();
    for (const file of (await filesOf(tree)).filter((it) => /\.tsx?$/.test(it))) {
      sources.set(file, await readFile(join(candidate, file), "utf8"));
    }
    const lendPrograms = async (folder: string): Promise<void> => {
      const [from, to] = [join(home.source, TEST_PROGRAMS), join(folder, TEST_PROGRAMS)];
      if (existsSync(from) && existsSync(dirname(to))) await symlink(from, to);
    };
    const unchanged = onFirstUse(async (): Promise<string> => {
      const cwd = join(`${candidate}.scratch`, "unchanged");
      await (await trees()).export(base, cwd);
      await symlink(join(candidate, "node_modules"), join(cwd, "node_modules"));
      await lendPrograms(cwd);
      await runWithoutPackages(BUILD, { ...options, cwd });
      return cwd;
    });
    await lendPrograms(candidate);
    return runTests(nearestTests(changed, sources), time, options, unchanged);
  }

  let typed: string | undefined;
  async function checkTypes(tree: string, candidate: string, signal?: AbortSignal): Promise<void> {
    if (tree === typed) return;
    // What tsc remembers is by content and relative path, so it holds for the next candidate too.
    const [kept, lent] = [join(home.releases, TYPES_MEMO), join(candidate, TYPES_MEMO)];
    await (existsSync(kept) ? copyFile(kept, lent) : remove(lent));
    // One thread takes half the processor time of several, and the gateway is serving meanwhile.
    const flags = ["--noEmit", "--singleThreaded", "--pretty", "false", "--incremental"];
    const tsc = ["node_modules/.bin/tsc", ...flags, "--tsBuildInfoFile", TYPES_MEMO];
    const options = { cwd: candidate, env: environment(), limit: CHECK_LIMIT, signal };
    await runWithoutPackages(tsc, options);
    await rename(lent, kept);
    // A part with types of its own, as the console's page, has its own settings.
    for (const part of (await filesOf(tree)).filter((it) => it.endsWith("/tsconfig.json"))) {
      await runWithoutPackages(
        ["node_modules/.bin/tsc", "--noEmit", "--pretty", "false", "-p", part],
        options,
      );
    }
    typed = tree;
  }

  return {
    async types(tree, candidate) {
      if (!(await blaming("packages", () => borrowTools(home.source, candidate)))) return false;
      await blaming("types", () => checkTypes(tree, candidate));
      return true;
    },
    async all(tree, candidate, onStep, signal) {
      const scratch = `${candidate}.scratch`;
      const stage = { scratch, limit: needs.patience, signal };
      const options = {
        cwd: candidate,
        env: { ...environment(), SPOTTER_HOME: join(scratch, "tests") },
        limit: CHECK_LIMIT,
        signal,
      };
      const began = performance.now();
      const step = <T>(name: Step, work: () => Promise<T>): Promise<T> => {
        onStep(name);
        return blaming(name, work);
      };
      await mkdir(scratch);
      await step("packages", async () => {
        await seal();
        if (!(await borrowTools(home.source, candidate))) await installTools(candidate, options);
      });
      await step("types", () => checkTypes(tree, candidate, signal));
      await step("lint", () => runWithoutPackages(LINT, options));
      await step("build", async () => {
        await runWithoutPackages(BUILD, options);
        const missing = (await undeclaredImports(candidate, home.program)).join(", ");
        if (missing) throw new Error(`The code imports ${missing}, which package.json lacks.`);
      });
      await step("tests", () =>
        runWithoutPackages(["npm", "run", "--silent", "test:quick"], options),
      );
      const time = Math.max(TESTS_AT_LEAST, began + TESTS_UNTIL - performance.now());
      const tested = await step("nearest", () => testNearest(tree, candidate, time, options));
      await blaming("packages", () => ownPackages(candidate));
      await step("boot", () => rehearseBoot(candidate, stage));
      const older = new Set([home.program, join(home.releases, needs.lastGood())]);
      await step("data", () => rehearseData(home.ledger, [candidate, ...older], stage));
      return tested;
    },
  };
}

async function blaming<T>(step: Step, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new StepFailure(step, reasonOf(error));
  }
}
