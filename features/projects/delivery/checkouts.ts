// A delivery's work in git. Main moves only forward, only from the commit that was checked, and
// each function first looks whether it has been done already.
import { mkdir, rm, writeFile } from "node:fs/promises";
import { dirname, join } from "node:path";
import { git, PLAIN_DIFF } from "../../../core/system/git.ts";
import { hashOf, parsePatch, scanAdded } from "../../changes/index.ts";
import { addWorktree, commitOf, isAncestor, merge, removeWorktree } from "../steps/index.ts";
import type { Candidate, Caution, Delivery } from "./delivery.ts";
import { POLICY_FILE, type Policy, readPolicy } from "./policy.ts";
import { wording } from "./wording.ts";

/** On a revert: the delivered commit that it takes out. */
const TAKES_OUT = "Spotter-Takes-Out";
/** On the revert of such a revert. */
const PUTS_BACK = "Spotter-Puts-Back";

export class Checkouts {
  readonly #root: string;

  constructor(root: string) {
    this.#root = root;
  }

  /** Where checks and the release run. */
  candidate({ id }: Delivery): string {
    return join(this.#root, `delivery-${id}`, "candidate");
  }

  /** Where the reviewer works, out of reach of the branch's instructions and hooks. */
  main({ id }: Delivery): string {
    return join(this.#root, `delivery-${id}`, "main");
  }

  patchFile({ id }: Delivery): string {
    return join(this.#root, `delivery-${id}`, "change.diff");
  }

  async prepare(delivery: Delivery): Promise<Omit<Candidate, "confinable">> {
    const { repository, branch, commit, main, pull, id } = delivery;
    const words = wording[delivery.origin.language];
    if (pull !== undefined && !(await commitOf(repository, commit))) {
      await git(repository, ["fetch", "--no-tags", "origin", `refs/pull/${pull}/head`]);
      if (!(await commitOf(repository, commit))) throw new Error(words.pullMoved);
    }
    const base = await this.#tip(delivery);
    const policy = await readPolicy(repository, base);
    const path = this.candidate(delivery);
    await addWorktree(repository, path, base);
    const refuseIf = (conflicts: string[]): void => {
      if (conflicts.length > 0) throw new Error(words.conflict(main, conflicts.join(", ")));
    };
    // To git, commits that were merged and reverted are merged: a mended branch would lose them.
    for (const revert of await this.#reverts(delivery, base)) {
      refuseIf(await merge(path, ["revert", "--no-commit", revert]));
      await this.#commit(path, `Put ${branch} back\n\n${PUTS_BACK}: ${revert}`);
    }
    const message = `Merge ${branch}\n\nSpotter-Delivery: ${id}`;
    refuseIf(await merge(path, ["merge", "--no-ff", "--no-edit", "-m", message, commit]));
    const merged = (await commitOf(path, "HEAD")) ?? base;
    // Taken outside the candidate, whose .gitattributes could make a file's lines unseen.
    await addWorktree(repository, this.main(delivery), base);
    const patch = await git(this.main(delivery), ["diff", ...PLAIN_DIFF, base, merged]);
    if (!patch) throw new Error(words.nothingNew(main));
    await mkdir(dirname(this.patchFile(delivery)), { recursive: true });
    await writeFile(this.patchFile(delivery), patch);
    const cautions = await cautionsOf(delivery, policy, patch);
    return { base, commit: merged, hash: hashOf({ base: commit, patch }), policy, cautions };
  }

  /** Says whether main holds the candidate now. If not, main has moved on meanwhile. */
  async merge(delivery: Delivery, { base, commit }: Candidate): Promise<boolean> {
    const { repository } = delivery;
    const isIn = async (): Promise<boolean> =>
      isAncestor(repository, commit, await this.#tip(delivery));
    if (await isIn()) return true;
    // What the checks left behind is not released.
    await addWorktree(repository, this.candidate(delivery), commit);
    if ((await this.#tip(delivery)) !== base) return false;
    await this.#move(delivery, base, commit).catch(async (error) => {
      if ((await this.#tip(delivery)) === base) throw error;
    });
    return isIn();
  }

  /** Takes the candidate out of main in a new commit, and leaves the checkout at that. */
  async revert(delivery: Delivery, { base, commit }: Candidate): Promise<void> {
    const { repository, branch, main } = delivery;
    const [tip, path] = [await this.#tip(delivery), this.candidate(delivery)];
    const trailer = `${TAKES_OUT}: ${delivery.commit}`;
    await addWorktree(repository, path, tip);
    if (await git(repository, ["rev-list", `--grep=^${trailer}$`, `${commit}..${tip}`])) return;
    // The candidate may be several commits. This one stands for all of them.
    const whole = await git(path, ["commit-tree", `${commit}^{tree}`, "-p", base, "-m", branch]);
    const conflicts = await merge(path, ["revert", "--no-commit", whole.trim()]);
    const words = wording[delivery.origin.language];
    if (conflicts.length > 0) throw new Error(words.conflict(main, conflicts.join(", ")));
    await this.#commit(path, `Revert ${branch}: its release failed\n\n${trailer}`);
    await this.#move(delivery, tip, (await commitOf(path, "HEAD")) ?? tip);
  }

  async clear(delivery: Delivery): Promise<void> {
    for (const path of [this.candidate(delivery), this.main(delivery)]) {
      await removeWorktree(delivery.repository, path);
    }
    await rm(dirname(this.patchFile(delivery)), { recursive: true, force: true });
  }

  async #tip({ repository, main }: Delivery): Promise<string> {
    const tip = await commitOf(repository, `refs/heads/${main}`);
    if (!tip) throw new Error(`${repository} no longer has the branch ${main}.`);
    return tip;
  }

  async #commit(path: string, message: string): Promise<void> {
    await git(path, ["commit", "--allow-empty", "-m", message]);
  }

  /** Where main is checked out its files follow. Git overwrites no edit and no ignored file. */
  async #move({ repository, main }: Delivery, from: string, to: string): Promise<void> {
    const ref = `refs/heads/${main}`;
    const checkout = (await git(repository, ["worktree", "list", "--porcelain"]))
      .split("\n\n")
      .map((entry) => entry.split("\n"))
      .find((lines) => lines.includes(`branch ${ref}`))?.[0]
      ?.slice("worktree ".length);
    const careful = ["--ff-only", "--no-autostash", "--no-overwrite-ignore"];
    if (checkout) await git(checkout, ["merge", ...careful, to]);
    else await git(repository, ["update-ref", "-m", "spotter", ref, to, from]);
  }

  /** The reverts on main that took out part of this commit's history, and still stand. */
  async #reverts({ repository, commit }: Delivery, base: string): Promise<string[]> {
    const grep = [`--grep=^${TAKES_OUT}: `, `--grep=^${PUTS_BACK}: `];
    const options = ["--first-parent", "--no-show-signature", "--format=%H %(trailers)", ...grep];
    // A branch that already holds a revert has dealt with it.
    const log = await git(repository, ["log", ...options, `${commit}..${base}`]);
    const reverts: string[] = [];
    const pattern = new RegExp(`^(\\w+) ${TAKES_OUT}: (\\w+)$`, "gm");
    for (const [, revert = "", taken = ""] of log.matchAll(pattern)) {
      if (log.includes(`${PUTS_BACK}: ${revert}`)) continue;
      if (await isAncestor(repository, taken, commit)) reverts.push(revert);
    }
    return reverts;
  }
}

async function cautionsOf({ origin }: Delivery, policy: Policy, patch: string): Promise<Caution[]> {
  const { default: picomatch } = await import("picomatch");
  const files = parsePatch(patch);
  const isSensitive = picomatch(policy.sensitive, { dot: true });
  const side = (lines: string[], sign: string): string =>
    lines.flatMap((line) => (line.startsWith(sign) ? [line.slice(1)] : [])).join("\n");
  const found: Record<Caution, boolean> = {
    rights: !origin.shell,
    policy: files.some(({ path }) => path.toLowerCase() === POLICY_FILE),
    sensitive: files.some(({ path }) => isSensitive(path)),
    scan: files.some(({ lines }) => scanAdded(side(lines, "-"), side(lines, "+")).length > 0),
  };
  return (Object.keys(found) as Caution[]).filter((caution) => found[caution]);
}
