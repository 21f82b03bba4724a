// Builds releases in the home. A candidate is made from a stored tree and not from the checkout, so
// edits made meanwhile do not get in. One piece of work at a time: pruning never meets a build.
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { copyFile, mkdir, readdir, readFile, rename, rm, symlink } from "node:fs/promises";
import { basename, dirname, join, relative } from "node:path";
import type { Home } from "../../../core/ports/home.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import {
  type Releases,
  type Step,
  StepFailure,
  type Tested,
} from "../../../core/ports/releases.ts";
import { writeAtomically } from "../../../core/system/files.ts";
import { onFirstUse } from "../../../core/system/lazy.ts";
import { createLock } from "../../../core/system/lock.ts";
import { ensureCheckout, isPackage, mergeUpdate } from "./checkout.ts";
import { commitRelease } from "./commit.ts";
import { runTests } from "./feature-tests.ts";
import { nearestTests } from "./nearest.ts";
import { ownPackages, undeclaredImports } from "./packages.ts";
import { type Options, runWithoutPackages } from "./program.ts";
import { rehearseBoot, rehearseData } from "./rehearsal.ts";
import { borrowTools, installTools } from "./tools.ts";
import { openTrees } from "./trees.ts";

/** A release's `release.json`. */
interface Facts {
  node: string;
  /** Set if it was copied from a build made elsewhere at that time. */
  builtAt?: number;
  tree?: string;
  /** Its source was edited after that build, so `tree` is only close to what runs. */
  inexact?: boolean;
}

export interface ReleasesNeeds {
  home: Home;
  /** The checkout or package that Spotter was started from. */
  origin: string;
  /** The user's, without Spotter's secrets. */
  environment: Record<string, string>;
  /** Milliseconds that a candidate has to start and answer. */
  patience: number;
  lastGood(): string;
  newName(): string;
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

export function createReleases(needs: ReleasesNeeds): Releases {
  const { home, origin } = needs;
  const inherited = Object.entries(needs.environment).filter(([name]) => !/^SPOTTER_/.test(name));
  const environment = (): Options["env"] => ({
    ...Object.fromEntries(inherited),
    PATH: `${dirname(process.execPath)}:${process.env.PATH}`,
    NO_COLOR: "1",
  });
  // A home inside the checkout is not part of its source.
  const ignored = [home.root, home.workspace].map((it) => `/${relative(home.source, it)}`);
  const trees = onFirstUse(() => openTrees(join(home.releases, "trees.git"), ignored));
  const facts = (release = home.program): Facts =>
    JSON.parse(readFileSync(join(release, "release.json"), "utf8"));

  const lock = createLock();
  function inTurn<Args extends unknown[], T>(work: (...args: Args) => Promise<T>) {
    return (...args: Args): Promise<T> => lock(() => work(...args));
  }

  const storeSource = onFirstUse(async (): Promise<Facts> => {
    const known = facts();
    if (known.tree) return known;
    const { tree, newest } = await (await trees()).store(origin);
    const inexact = !isPackage(origin) && newest > (known.builtAt ?? 0);
    return writeFacts(home.program, { ...known, tree, inexact });
  });

  const seal = onFirstUse(async (): Promise<void> => {
    await storeSource();
    if (readlinkSync(join(home.program, "node_modules")) !== "borrowed") return;
    await ownPackages(home.program);
  });

  async function checkout(): Promise<string> {
    await ensureCheckout(home.source, origin);
    return home.source;
  }

  /** Exports the tree for `work`. The folder stays only if that gives it a `release.json`. */
  async function withCandidate<T>(tree: string, work: (folder: string) => Promise<T>): Promise<T> {
    const candidate = join(home.releases, needs.newName());
    try {
      await (await trees()).export(tree, candidate);
      await remove(join(candidate, "release.json"));
      return await work(candidate);
    } finally {
      await remove(`${candidate}.scratch`);
      if (!existsSync(join(candidate, "release.json"))) await remove(candidate);
    }
  }

  async function listed(...command: string[]): Promise<string[]> {
    return (await (await trees()).git(...command)).split("\0").filter(Boolean);
  }
  const filesOf = (tree: string): Promise<string[]> =>
    listed("ls-tree", "-rz", "--name-only", tree);

  async function testNearest(
    tree: string,
    candidate: string,
    time: number,
    options: Options,
  ): Promise<Tested> {
    const { tree: base = tree } = await storeSource();
    const changed = await listed("diff-tree", "-r", "-z", "--name-only", base, tree);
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

  const build: Releases["build"] = (tree, onStep, signal) =>
    withCandidate(tree, async (candidate) => {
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
      writeFacts(candidate, { node: process.versions.modules, tree });
      return { release: basename(candidate), tested };
    });

  return {
    note: async () => void (await storeSource()),
    seal,
    build: inTurn(build),
    checkout: inTurn(checkout),
    update: inTurn(async (from: string | undefined) => {
      await storeSource();
      return mergeUpdate(await checkout(), from);
    }),
    async commit() {
      const [before, after] = [facts(join(home.releases, needs.lastGood())).tree, facts().tree];
      if (!before || !after) return;
      const changed = await listed("diff-tree", "-r", "-z", "--name-only", before, after);
      await commitRelease(home.source, home.program, changed);
    },
    async difference() {
      if (!existsSync(join(home.source, "package.json"))) return undefined;
      const { tree: base = "", inexact } = await storeSource();
      const store = await trees();
      const { tree } = await store.store(home.source);
      if (tree === base && !inexact) return undefined;
      return { base, tree, inexact, patch: await store.diff(base, tree) };
    },
    checkTypes: inTurn((tree: string) =>
      withCandidate(tree, async (candidate) => {
        if (!(await blaming("packages", () => borrowTools(home.source, candidate)))) return false;
        await blaming("types", () => checkTypes(tree, candidate));
        return true;
      }),
    ),
    reaches(release, channel) {
      const cli = join(home.releases, release, "dist/cli.js");
      const asked = runWithoutPackages([process.execPath, cli, "self", "reach", channel], {
        env: process.env,
      });
      return asked.then(
        (said) => (said.trim() ? said.trim() === "true" : undefined),
        () => false,
      );
    },
    prune: inTurn((keep: () => (string | undefined)[]) => prune(home.releases, keep)),
  };
}

async function blaming<T>(step: Step, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    throw new StepFailure(step, reasonOf(error));
  }
}

function writeFacts(release: string, facts: Facts): Facts {
  writeAtomically(join(release, "release.json"), JSON.stringify(facts));
  return facts;
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 });
}

async function prune(releases: string, kept: () => (string | undefined)[]): Promise<void> {
  const all = (await readdir(releases)).filter((name) => /^\d{8}-/.test(name));
  const keep = kept();
  for (const name of all) if (!keep.includes(name)) await remove(join(releases, name));
  const used = all
    .filter((name) => keep.includes(name))
    .map((name) => basename(dirname(readlinkSync(join(releases, name, "node_modules")))));
  const packages = join(releases, "packages");
  for (const name of existsSync(packages) ? await readdir(packages) : []) {
    if (!used.includes(name)) await remove(join(packages, name));
  }
}
