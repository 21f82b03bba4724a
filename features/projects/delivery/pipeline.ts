// Chooses a delivery's next step. Up to the merge it has the rights of whoever asked. Beyond it go
// only a commit that an owner approved, or one whose asker could have merged and released it alone.

import { existsSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { Base } from "../../../core/domain/index.ts";
import type {
  Language,
  Permissions,
  Question,
  Records,
  Run,
  RunDraft,
} from "../../../core/kernel/index.ts";
import { parseDuration } from "../../../core/ports/settings.ts";
import { fill } from "../../../core/ports/wording.ts";
import { decisionOf, hashOf } from "../../changes/index.ts";
import type { Runs } from "../../runs/index.ts";
import {
  commitOf,
  mainOf,
  type Origin,
  type Over,
  stepOf,
  topOf,
  Workflow,
} from "../steps/index.ts";
import { Checkouts } from "./checkouts.ts";
import { type Candidate, type Delivery, holdsMain, type Outcome, type Stage } from "./delivery.ts";
import { commandsOf, hasPolicy } from "./policy.ts";
import reviewPrompt from "./prompts/review.md?raw";
import { askAboutRelease, askConsent, askToMerge } from "./questions.ts";
import { announce } from "./report.ts";
import { verdictOf } from "./verdict.ts";
import { wording } from "./wording.ts";

export type Subject = Pick<Delivery, "repository" | "main" | "branch" | "commit" | "pull">;

const MOST_ROUNDS = 10;

export class Pipeline {
  readonly workflow: Workflow<Delivery>;
  readonly checkouts: Checkouts;
  readonly #base: Base;
  readonly #runs: Runs;
  /** For owners' runs. */
  readonly #permissions: Permissions;
  /** By repository: the hash of the policy's commands that an owner has allowed. */
  readonly #allowed: Records<string>;

  constructor(base: Base, runs: Runs, permissions: Permissions) {
    this.#base = base;
    this.#runs = runs;
    this.#permissions = permissions;
    this.workflow = new Workflow("deliveries", base, runs);
    this.checkouts = new Checkouts(join(base.home.root, "worktrees"));
    this.#allowed = base.kernel.records("deliveries.allowed");
  }

  /** Where the directory's deliveries go. Throws, naming the fix, if there is no such place. */
  async target(
    directory: string,
    language: Language = "en",
  ): Promise<Pick<Subject, "repository" | "main">> {
    const repository = await topOf(directory);
    if (!repository) throw new Error(wording[language].noRepository(directory));
    return { repository, main: await mainOf(repository) };
  }

  async hasPolicy(directory: string): Promise<boolean> {
    if (!(await topOf(directory))) return false;
    const { repository, main } = await this.target(directory);
    return hasPolicy(repository, `refs/heads/${main}`);
  }

  /** The branch as it is now. Later commits are not part of the delivery. */
  async subject(directory: string, branch: string, language: Language = "en"): Promise<Subject> {
    const words = wording[language];
    const { repository, main } = await this.target(directory, language);
    const commit = await commitOf(repository, `refs/heads/${branch}`);
    if (!commit) throw new Error(words.noBranch(repository, branch));
    if (branch === main) throw new Error(words.notMain(main));
    return { repository, main, branch, commit };
  }

  /** A commit that is under way is not begun again. An older one of its branch is given up. */
  begin(subject: Subject, origin: Origin): Delivery {
    const { kernel } = this.#base;
    return kernel.transaction(() => {
      const near = this.workflow
        .open()
        .filter(({ repository }) => repository === subject.repository);
      const same = near.find(({ commit, abandoned }) => commit === subject.commit && !abandoned);
      if (same) return same;
      for (const older of near.filter((it) => it.branch === subject.branch && !holdsMain(it))) {
        this.workflow.update(older.id, { abandoned: true });
        if (older.question !== undefined) kernel.questions.withdraw(older.question);
      }
      const fresh = { stage: "queued" as const, rounds: 0, checksPassed: 0, evidence: [] };
      const id = this.workflow.nextId();
      return this.workflow.put({ ...subject, ...fresh, id, origin, createdAt: kernel.now() });
    });
  }

  /** Says whether there was still time to. */
  async stop(id: number): Promise<boolean> {
    const delivery = this.workflow.require(id);
    if (delivery.outcome || holdsMain(delivery)) return false;
    await this.workflow.abandon(id);
    return true;
  }

  advance(delivery: Delivery, { run, question }: Over): void {
    if (delivery.abandoned && !holdsMain(delivery)) return this.#end(delivery, "stopped");
    if (question) return this.#answered(delivery, question);
    if (!run) return this.#next(delivery);
    if (holdsMain(delivery)) return this.#afterMerge(delivery, run);
    if (run.state === "stopped" || run.state === "interrupted")
      return this.#end(delivery, "stopped");
    const failed = run.state === "failed";
    if (delivery.stage === "prepare") {
      return failed ? this.#end(delivery, "unprepared", run) : this.#next(delivery);
    }
    if (delivery.stage === "check") {
      if (failed) return this.#end(delivery, "checkFailed", run);
      return this.#next({ ...delivery, checksPassed: delivery.checksPassed + 1 });
    }
    const { approves } = verdictOf(run.answer);
    if (!approves)
      return this.#end(delivery, approves === false ? "reviewRefused" : "unreviewed", run);
    this.#next({ ...delivery, review: { hash: delivery.candidate?.hash ?? "", run: run.id } });
  }

  #next(delivery: Delivery): void {
    const { candidate, origin, repository } = delivery;
    if (!candidate) {
      return this.#job({ ...delivery, rounds: delivery.rounds + 1, checksPassed: 0 }, "prepare");
    }
    const { policy, cautions, hash, confinable } = candidate;
    const isLimited = cautions.includes("rights");
    const isFree = !isLimited && (origin.permissions ?? this.#permissions) === "full";
    const isAllowed = isFree || this.#allowed.get(repository) === hashOfCommands(candidate);
    if (!isAllowed && commandsOf(policy).length > 0) {
      return this.#await(delivery, "consent", askConsent(this.#base, delivery, candidate));
    }

    const isApproved = delivery.approvedHash === hash;
    const check = policy.checks[delivery.checksPassed];
    if (check) {
      // A check runs the branch's code, which the asker could not have run.
      if (isLimited && !confinable && !isApproved) return this.#askApproval(delivery, candidate);
      const sandbox = origin.sandbox || (isLimited && confinable) || undefined;
      const command = this.#command(delivery, check);
      return this.#start(delivery, "check", { ...command, sandbox, safe: true });
    }
    if (policy.review && delivery.review?.hash !== hash) return this.#review(delivery, candidate);
    if ((policy.approval || cautions.length > 0) && !isApproved) {
      return this.#askApproval(delivery, candidate);
    }
    const isTaken = this.workflow
      .open()
      .some((it) => it.repository === repository && holdsMain(it));
    if (!isTaken) return this.#job(delivery, "merge");
    this.workflow.put({ ...delivery, stage: "queued", run: undefined, question: undefined });
  }

  #answered(delivery: Delivery, question: Question): void {
    const { stage, candidate, repository } = delivery;
    const choice = question.answer?.option;
    if (stage === "unsure") {
      if (choice === "again") return this.#release(delivery);
      return choice === "out" ? this.#end(delivery, "released") : this.#job(delivery, "revert");
    }
    if (choice !== "accept" || !candidate) return this.#end(delivery, "rejected");
    if (stage === "consent") {
      this.#allowed.set(repository, hashOfCommands(candidate));
      return this.#next(delivery);
    }
    if (decisionOf(question).hash !== candidate.hash) return this.#end(delivery, "rejected");
    this.#next({ ...delivery, approvedHash: candidate.hash });
  }

  #afterMerge(delivery: Delivery, run: Run): void {
    const { stage, candidate } = delivery;
    const isCutShort = run.state === "stopped" || run.state === "interrupted";
    const failed = run.state === "failed";
    if (stage === "rollback") {
      return run.state === "done"
        ? this.#end(delivery, "rolledBack")
        : this.#end(delivery, "broken", run);
    }
    if (stage === "release") {
      if (isCutShort) return this.#await(delivery, "unsure", askAboutRelease(this.#base, delivery));
      if (!failed) return this.#end(delivery, "released");
      return this.#job({ ...delivery, evidence: [run.id] }, "revert");
    }
    // Only git knows whether main has moved, and these jobs look before they act.
    if (isCutShort) return this.#job(delivery, stage);
    if (failed) return this.#end(delivery, stage === "merge" ? "unmerged" : "broken", run);
    const moved = { ...delivery, moved: run.id };
    if (stage === "revert") {
      const line = candidate?.policy.rollback;
      return line ? this.#unwatched(moved, "rollback", line) : this.#end(moved, "reverted");
    }
    if (candidate) return this.#release(moved);
    if (delivery.rounds >= MOST_ROUNDS) return this.#end(delivery, "unmerged", run);
    this.#next(delivery);
  }

  #release(delivery: Delivery): void {
    const line = delivery.candidate?.policy.release;
    if (line) this.#unwatched(delivery, "release", line);
    else this.#end(delivery, "merged");
  }

  /** As a job's run with no chat, it is not offered to be continued after a crash. */
  #unwatched(delivery: Delivery, stage: Stage, line: string): void {
    const command = this.#command(delivery, line);
    this.#start(delivery, stage, { ...command, parent: delivery.moved, to: undefined });
  }

  #review(delivery: Delivery, { policy }: Candidate): void {
    const { profile, model, focus = "" } = typeof policy.review === "object" ? policy.review : {};
    this.#start(delivery, "review", {
      kind: "agent",
      prompt: fill(reviewPrompt, { focus }),
      directory: this.checkouts.main(delivery),
      profile,
      model,
      budget: delivery.origin.budget,
      trust: "outside",
      permissions: "read",
      session: "fresh",
      safe: true,
    });
  }

  #command(
    delivery: Delivery,
    line: string,
  ): Pick<RunDraft, "kind" | "prompt" | "env" | "directory" | "timeoutMs"> {
    const { commit = "", base = "", policy } = delivery.candidate ?? {};
    const env = {
      SPOTTER_PROJECT: delivery.repository,
      SPOTTER_COMMIT: commit,
      SPOTTER_PREVIOUS: base,
    };
    const directory = this.checkouts.candidate(delivery);
    const timeoutMs = parseDuration(policy?.timeout ?? "");
    return { kind: "command", prompt: line, env, directory, timeoutMs };
  }

  #job(delivery: Delivery, stage: Stage): void {
    this.#start(delivery, stage, {
      kind: `delivery.${stage}`,
      prompt: `${delivery.id}`,
      safe: true,
    });
  }

  #start(
    delivery: Delivery,
    stage: Stage,
    draft: Partial<RunDraft> & Pick<RunDraft, "kind" | "prompt">,
  ): void {
    const { runs } = this.#base.kernel;
    const { id, origin, branch } = delivery;
    const { to, language, parent = 0 } = origin;
    const staged = { ...delivery, stage, question: undefined };
    const rights: Origin = holdsMain(staged)
      ? { trust: "owner", shell: true, to, language }
      : origin;
    const title = `${branch}: ${wording[language].stages[stage]}`;
    const step = { ...stepOf(`delivery ${id}`, rights), title, ...draft };
    const { chain, hops } = runs.get(parent) ?? {};
    this.workflow.put({ ...staged, run: runs.enqueue(step, { chain, hops }).id });
  }

  #await(delivery: Delivery, stage: Stage, { id }: Question): void {
    this.workflow.put({ ...delivery, stage, run: undefined, question: id });
  }

  #askApproval(delivery: Delivery, candidate: Candidate): void {
    const file = this.checkouts.patchFile(delivery);
    // A backup holds no checkouts, so a restored delivery is prepared anew.
    if (!existsSync(file)) return this.#next({ ...delivery, candidate: undefined });
    const patch = readFileSync(file, "utf8");
    this.#await(delivery, "approval", askToMerge(this.#base, delivery, candidate, patch));
  }

  #end(delivery: Delivery, outcome: Outcome, cause?: Run): void {
    const { kernel } = this.#base;
    const { id, origin } = delivery;
    const evidence = cause ? [...delivery.evidence, cause.id] : delivery.evidence;
    const over = { outcome, evidence, run: undefined, question: undefined, endedAt: kernel.now() };
    const ended = this.workflow.put({ ...delivery, ...over });
    const step = stepOf(`delivery ${id}`, origin);
    kernel.runs.enqueue({
      ...step,
      kind: "delivery.clear",
      title: `${delivery.branch}: ${wording[origin.language].clearing}`,
      prompt: `${id}`,
      safe: true,
      labels: {},
    });

    announce(this.#base, this.#runs, ended);
  }
}

function hashOfCommands({ policy }: Candidate): string {
  return hashOf({ base: "", patch: JSON.stringify(commandsOf(policy)) });
}
