// The workshop: what an agent changes in a skill is a proposal, and not live until it is accepted.
import { rmSync } from "node:fs";
import { join } from "node:path";
import type { Run } from "../../../core/kernel/index.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { code, excerpt, fill, literal } from "../../../core/ports/wording.ts";
import type { Changes } from "../../changes/index.ts";
import { skillTrial } from "../../memory/index.ts";
import type { Context } from "../context.ts";
import { addActions, buttonsFor } from "./actions.ts";
import { APPLY, APPROVAL, CHECK, createFlow } from "./flow.ts";
import { addGuard } from "./guard.ts";
import instructions from "./instructions.md?raw";
import { nameOf, openProposals } from "./proposals.ts";
import { settings } from "./settings.ts";
import { openVersions } from "./versions.ts";
import { createWatch } from "./watch.ts";
import { wording } from "./wording.ts";

const SWEEP_DELAY = 250;

/** A command that can outlive its turn. */
const DETACHES = /(?<![&>|])&(?![&>])|\b(nohup|setsid|disown)\b/;

function signsOf(text: string, isBackground = false): { suspect: boolean; lingers: boolean } {
  const suspect = text.includes("skills");
  return { suspect, lingers: suspect && (isBackground || DETACHES.test(text)) };
}

function skillsAmong(files: string[]): string[] {
  return files.flatMap((file) => /^(\.claude\/)?skills\/[^/]+/.exec(file)?.[0] ?? []);
}

export function addWorkshop(context: Context, changes: Changes): void {
  const { kernel, runner, hooks, people, workspace } = context;
  const { directory } = workspace;
  const mode = context.settings(settings).SPOTTER_WORKSHOP;
  const state = join(context.home.state, "workshop");
  const scratchFolders = join(state, "bench");
  const guarded = mode !== "off";
  const versions = openVersions(join(state, "versions"));
  const proposals = openProposals(kernel);
  const troubled = new Set<string>();
  const watch = createWatch({
    kernel,
    directory,
    versions,
    proposals,
    guarded,
    onUnclaimed(found) {
      const language = people.ownerLanguage();
      const text = wording[language].unclaimed(found.map((it) => code(nameOf(it))).join(", "));
      const message = { text, buttons: buttonsFor(found, language) };
      kernel.outbox.post({ to: people.ownerChat(), message, silent: true, unprompted: true });
    },
    onTrouble(path, error) {
      if (troubled.has(path)) return;
      troubled.add(path);
      const language = people.ownerLanguage();
      const cause = literal(excerpt(reasonIn(error, language), 160));
      const text = wording[language].unwatched(code(path), cause);
      kernel.outbox.post({ to: people.ownerChat(), message: { text }, unprompted: true });
    },
  });
  const parts = { mode, scratchFolders, versions, proposals, watch };
  const flow = createFlow(context, parts);
  const skills = join(directory, "skills");
  let swept = false;
  let due: NodeJS.Timeout | undefined;

  /** Before a process reads the skills, so that it never loads what is only proposed. */
  function settle(): undefined {
    if (watch.sweep().length > 0 && swept) runner.renew();
    swept = true;
    submitDrafts();
  }

  /** The user's own change stays where it is, so a turn need not wait for it to be noted. */
  function settleForTurn(): void {
    if (!swept || watch.hasWriters()) return settle();
    due ??= setTimeout(() => {
      due = undefined;
      try {
        settle();
      } catch {
        // The sweep before a run's first write meets the same fault, and that run reports it.
      }
    }, SWEEP_DELAY).unref();
  }

  /** A draft may still grow until the attempt of its likeliest author is over. */
  function submitDrafts(): void {
    for (const it of proposals.open()) {
      if (it.state === "draft" && !watch.isWriting(it.runs[0] ?? 0)) flow.submit(it);
    }
  }

  async function after(run: Run): Promise<void> {
    const changed = watch.dismiss(run.id);
    submitDrafts();
    if (changed.length === 0) return;
    runner.renew();
    if (guarded) return;
    const names = changed.map((path) => nameOf({ path })).join(", ");
    const trouble = await flow.commit(changed, `Change the skill ${names}`, run.id);
    if (trouble) throw new Error(trouble);
  }

  addActions(context, parts, flow);
  addGuard(context, parts, settle);
  kernel.questions.handle(APPROVAL, flow.answered);
  hooks.jobs.set(CHECK, flow.check).set(APPLY, flow.apply);
  context.status.add("workshop", (language) => {
    const count = proposals.open().length;
    return count > 0 ? [wording[language].waiting(count)] : [];
  });
  hooks.instructions.add("workshop", (work) => {
    settleForTurn();
    return guarded && !skillTrial.of(work) ? fill(instructions, { skills }) : undefined;
  });
  hooks.prepare.add("workshop", (run) => {
    settleForTurn();
    if (run.kind === "command") watch.admit(run.id, signsOf(run.prompt));
    return undefined;
  });
  hooks.beforeCall.add("workshop", (run, call) => {
    if (call?.kind === "read" || call?.kind === "inert" || skillTrial.of(run)) return;
    // Borrowed skills are not watched: they are laid out afresh for a new process.
    if (call?.command?.includes(".claude/skills")) runner.renew();
    if (call?.tool === "Skill") return;
    const isBackground = Object(call?.input).run_in_background === true;
    watch.admit(run.id, signsOf([call?.command, call?.paths].join(" "), isBackground));
  });
  hooks.after.add("workshop", after);
  hooks.ended.add("workshop", ({ kind, prompt, state: ending }) => {
    // A check that failed or was stopped leaves a proposal that can be tried again.
    const proposal = kind === CHECK ? proposals.get(Number(prompt)) : undefined;
    if (proposal?.state !== "checking" || ending === "interrupted") return;
    proposals.update(proposal.id, { state: "refused" });
  });
  context.lifecycle.push({
    start() {
      rmSync(scratchFolders, { recursive: true, force: true });
      watch.trust(skillsAmong(workspace.upgraded));
      watch.recover();
      submitDrafts();
    },
    stop: () => clearTimeout(due),
  });
  // What an owner takes back stands even while a run is at work.
  changes.hooks.reverted.add("workshop", ({ files }) => {
    watch.trust(skillsAmong(files));
    runner.renew();
  });
}
