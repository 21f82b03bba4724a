// Builds releases in the home. A candidate is made from a stored tree and not from the checkout, so
// edits made meanwhile do not get in. One piece of work at a time: pruning never meets a build.
import { existsSync, readFileSync, readlinkSync } from "node:fs";
import { basename, join, relative } from "node:path";
import type { Releases } from "../../../core/ports/releases.ts";
import { writeAtomically } from "../../../core/system/files.ts";
import { onFirstUse } from "../../../core/system/lazy.ts";
import { createLock } from "../../../core/system/lock.ts";
import { ensureCheckout, isPackage, mergeUpdate } from "./checkout.ts";
import { type ChecksNeeds, createChecks } from "./checks.ts";
import { commitRelease } from "./commit.ts";
import { ownPackages } from "./packages.ts";
import { runWithoutPackages } from "./program.ts";
import { prune, remove } from "./pruning.ts";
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

interface ReleasesNeeds
  extends Pick<ChecksNeeds, "home" | "environment" | "patience" | "lastGood"> {
  /** The checkout or package that Spotter was started from. */
  origin: string;
  newName(): string;
}

export function createReleases(needs: ReleasesNeeds): Releases {
  const { home, origin } = needs;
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

  const runningTree = async (): Promise<string | undefined> => (await storeSource()).tree;
  const checks = createChecks({ ...needs, trees, runningTree, seal });
  const build: Releases["build"] = (tree, onStep, signal) =>
    withCandidate(tree, async (candidate) => {
      const tested = await checks.all(tree, candidate, onStep, signal);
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
      const changed = await (await trees()).changed(before, after);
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
      withCandidate(tree, (candidate) => checks.types(tree, candidate)),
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

function writeFacts(release: string, facts: Facts): Facts {
  writeAtomically(join(release, "release.json"), JSON.stringify(facts));
  return facts;
}
