// A proposal is checked, asked about, applied, and perhaps rolled back. Each step is a job that
// is safe to repeat, and applies a version only over the one that it was reviewed against.
import { mkdirSync, mkdtempSync, realpathSync, rmSync } from "node:fs";
import type { Reply } from "../../../core/domain/index.ts";
import {
  hasEnded,
  type Language,
  type Message,
  type Question,
  type Run,
} from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { code, excerpt, literal } from "../../../core/ports/wording.ts";
import {
  askApproval,
  type Concern,
  decisionOf,
  hashOf,
  renderChecks,
  renderDiff,
} from "../../changes/index.ts";
import type { Context } from "../context.ts";
import { audienceOf, nameOf, type Proposal, type Proposals } from "./proposals.ts";
import type { Mode } from "./settings.ts";
import { layOut, putOnTrial } from "./trial.ts";
import type { Version, Versions } from "./versions.ts";
import type { Watch } from "./watch.ts";
import { wording } from "./wording.ts";

export const CHECK = "workshop.check";
export const APPLY = "workshop.apply";
export const APPROVAL = "workshop.proposal";

export interface Parts {
  mode: Mode;
  /** Where versions are written out to be compared or tried. Emptied at each start. */
  scratchFolders: string;
  versions: Versions;
  proposals: Proposals;
  watch: Watch;
}

export interface Flow {
  submit(proposal: Proposal): void;
  check(job: Run, signal: AbortSignal): Promise<Reply>;
  answered(question: Question): void;
  apply(job: Run): Promise<Reply>;
  undo(proposal: Proposal, language: Language): Promise<Reply>;
  show(proposal: Proposal, language: Language): Promise<Message>;
  /** Commits where Spotter may. Gives the reason if that failed. */
  commit(paths: string[], subject: string, run?: number): Promise<string | undefined>;
}

export function createFlow(
  context: Context,
  { mode, scratchFolders, versions, proposals, watch }: Parts,
): Flow {
  const { kernel, runner, people, workspace, repository } = context;
  const { mask } = context.secrets;
  const authorOf = ({ runs }: Proposal): Run | undefined => kernel.runs.get(runs[0] ?? 0);
  const titleOf = (it: Proposal, language: Language): string =>
    wording[language].title(code(nameOf(it)), it.id, it.runs[0]);
  const baseOf = ({ id, base, next }: Proposal): string => `${id} ${base} ${next}`;
  const button = (label: string, verb: string, { id }: Proposal) => ({
    label,
    command: `/workshop ${verb} ${id}`,
  });

  function enqueue(kind: string, proposal: Proposal, hash = ""): void {
    kernel.runs.enqueue({
      kind,
      lane: `workshop:${proposal.id}`,
      prompt: `${proposal.id} ${hash}`.trim(),
      title: `${kind === CHECK ? "Check" : "Apply"} the change to ${nameOf(proposal)}`,
      trust: "owner",
      priority: "background",
      safe: true,
      ...audienceOf(authorOf(proposal), people),
    });
  }

  function tellAuthor(proposal: Proposal, news: string): void {
    const author = authorOf(proposal);
    if (author?.conversation) runner.note(author.lane, `Your change to ${proposal.path} ${news}`);
  }

  async function inScratch<T>(work: (scratch: string) => Promise<T>): Promise<T> {
    mkdirSync(scratchFolders, { recursive: true });
    const scratch = realpathSync(mkdtempSync(`${scratchFolders}/`));
    return work(scratch).finally(() => rmSync(scratch, { recursive: true, force: true }));
  }

  async function commit(
    paths: string[],
    subject: string,
    run?: number,
  ): Promise<string | undefined> {
    if (!workspace.managed()) return undefined;
    await workspace.ready();
    let trouble: string | undefined;
    const onSecrets = ([first]: Concern[]): void => {
      trouble = wording[people.ownerLanguage()].secretIn(`${first?.path}:${first?.line}`);
    };
    return repository
      .commit({ paths, subject, kind: "skill", run, onSecrets })
      .then(() => trouble, reasonOf);
  }

  /** Gives nothing if the skill is no longer `from`, and otherwise a remark, which may be empty. */
  async function swap(
    proposal: Proposal,
    [from, to]: [Version, Version],
    state: "accepted" | "undone",
    language: Language,
  ): Promise<string | undefined> {
    const { id, path, runs } = proposal;
    if (proposal.state !== state) {
      watch.sweep();
      // Apart from the proposal's commit, so that reverting that one keeps the user's own edits.
      await commit([path], `Keep hand edits to the skill ${nameOf(proposal)}`);
      watch.sweep();
      if (watch.live(path) !== from) return undefined;
      watch.install(path, to, () => proposals.update(id, { state }));
    }
    runner.renew();
    const verb = state === "accepted" ? "Accept" : "Roll back";
    const subject = `${verb} proposal ${id} for the skill ${nameOf(proposal)}`;
    const trouble = await commit([path], subject, runs[0]);
    return trouble ? ` ${wording[language].uncommitted(literal(excerpt(trouble, 160)))}` : "";
  }

  async function accept(proposal: Proposal, language: Language, news: string): Promise<Reply> {
    const words = wording[language];
    const remark = await swap(proposal, [proposal.base, proposal.next], "accepted", language);
    if (remark === undefined) return outdated(proposal, language);
    tellAuthor(proposal, "was accepted, and is live.");
    const buttons = [button(words.show(proposal.id), "show", proposal)];
    return { text: news + remark, buttons: [[...buttons, button(words.undo, "undo", proposal)]] };
  }

  function outdated(proposal: Proposal, language: Language): Reply {
    const words = wording[language];
    proposals.update(proposal.id, { state: "outdated" });
    const buttons = [[button(words.show(proposal.id), "show", proposal)]];
    return { text: words.outdated(code(nameOf(proposal))), buttons };
  }

  async function check(job: Run, signal: AbortSignal): Promise<Reply> {
    const id = Number.parseInt(job.prompt, 10);
    const wanted = (): boolean => proposals.get(id)?.state === "checking" && !signal.aborted;
    // Runs that an attempt before a crash left behind.
    for (const run of kernel.runs.open(`${job.lane}:trial`)) {
      if (!hasEnded(run)) await runner.stop(run.id);
    }
    const proposal = proposals.get(id);
    if (!proposal || !wanted()) return undefined;
    const { to, language } = audienceOf(authorOf(proposal), people);
    const words = wording[language];
    const trial = { kernel, runner, versions, proposal, job, language, wanted };
    const tried = await inScratch((scratch) => putOnTrial({ ...trial, scratch })).catch((error) => {
      if (wanted()) throw error;
    });
    if (!tried || !wanted()) return undefined;
    const { patch, checks } = tried;
    const title = titleOf(proposal, language);
    const failures = checks.filter(({ state }) => state === "failed");
    if (failures.length > 0) {
      proposals.update(id, { state: "refused" });
      tellAuthor(proposal, `was refused:\n${renderChecks(failures)}`);
      const buttons = [
        button(words.show(id), "show", proposal),
        button(words.retry, "retry", proposal),
      ];
      return { text: `${title} ${words.refused}\n\n${renderChecks(checks)}`, buttons: [buttons] };
    }
    if (mode === "auto" && proposal.trusted && checks.every(({ state }) => state === "ok")) {
      return accept(proposal, language, `${title} ${words.automatic}\n\n${renderChecks(checks)}`);
    }
    const change = { title: `${title} ${words.notLive}`, base: baseOf(proposal), patch, checks };
    const draft = { kind: APPROVAL, lane: "workshop", to: [to], language, mask, data: id };
    kernel.transaction(() => {
      proposals.update(id, { state: "asked", question: askApproval(kernel, change, draft).id });
    });
    return undefined;
  }

  return {
    commit,
    check,
    submit: (proposal) =>
      kernel.transaction(() => {
        proposals.update(proposal.id, { state: "checking" });
        enqueue(CHECK, proposal);
      }),
    answered(question) {
      const { accepted, hash, data } = decisionOf<number>(question);
      const proposal = proposals.get(data);
      if (proposal?.state !== "asked") return;
      if (accepted) return enqueue(APPLY, proposal, hash);
      proposals.update(proposal.id, { state: "rejected" });
      tellAuthor(proposal, "was rejected by the owner.");
    },
    async apply({ prompt, language = "en" }) {
      const [id, hash] = prompt.split(" ");
      const reviewed = proposals.get(Number(id));
      if (!reviewed) return undefined;
      const patch = await inScratch((scratch) => layOut(versions, reviewed, scratch));
      const proposal = proposals.get(reviewed.id) ?? reviewed;
      const stands = proposal.state === "asked" || proposal.state === "accepted";
      if (!stands || hashOf({ base: baseOf(proposal), patch }) !== hash) {
        return outdated(proposal, language);
      }
      return accept(proposal, language, wording[language].accepted(code(nameOf(proposal))));
    },
    async undo(proposal, language) {
      const [words, name] = [wording[language], code(nameOf(proposal))];
      if (proposal.state !== "accepted") return words.notUndone(String(proposal.id));
      const remark = await swap(proposal, [proposal.next, proposal.base], "undone", language);
      return remark === undefined ? words.movedOn(name) : words.undone(name) + remark;
    },
    async show(proposal, language) {
      const words = wording[language];
      const patch = await inScratch((scratch) => layOut(versions, proposal, scratch));
      const { text, file } = renderDiff(mask(patch), language, { name: `proposal-${proposal.id}` });
      const head = `${titleOf(proposal, language)} (${words.states[proposal.state]})`;
      const undo = proposal.state === "accepted" && [[button(words.undo, "undo", proposal)]];
      return { text: `${head}\n\n${text}`, file, buttons: undo || undefined };
    },
  };
}
