// The workshop: what an agent changes in a skill is a proposal, and not live until it is accepted.
import { rmSync } from "node:fs";
import { join, relative } from "node:path";
import type { CommandButton, Language, Run } from "../../../core/kernel/index.ts";
import type { ToolCall } from "../../../core/ports/agent.ts";
import type { Feature, Guarding, Reply } from "../../../core/ports/feature.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { code, excerpt, fill, literal } from "../../../core/ports/wording.ts";
import { realPath } from "../../../core/system/paths.ts";
import { LITTER, skillRootsOf } from "../library/index.ts";
import { APPLY, APPROVAL, CHECK, type CourseNeeds, createCourse } from "./course.ts";
import instructions from "./instructions.md?raw";
import { nameOf, openProposals, type Proposal } from "./proposals.ts";
import { confine } from "./trial.ts";
import { ABSENT, openVersions } from "./versions.ts";
import { createWatch } from "./watch.ts";
import { wording } from "./wording.ts";

export type { Proposal } from "./proposals.ts";
export { settings } from "./settings.ts";

export interface Workshop {
  /** An owner changed these files through Spotter, so they stand even while a run is at work. */
  trust(files: string[]): void;
  feature: Feature;
}

const LISTED = 8;
const SWEEP_DELAY = 250;
const RETRIABLE: Proposal["state"][] = ["refused", "rejected", "undone"];

/** A command that can outlive its turn. */
const DETACHES = /(?<![&>|])&(?![&>])|\b(nohup|setsid|disown)\b/;

function signsOf(text: string, isBackground = false): { suspect: boolean; lingers: boolean } {
  const suspect = text.includes("skills");
  return { suspect, lingers: suspect && (isBackground || DETACHES.test(text)) };
}

function skillsAmong(files: string[]): string[] {
  return files.flatMap((file) => /^(\.claude\/)?skills\/[^/]+/.exec(file)?.[0] ?? []);
}

function buttonsFor(proposals: Proposal[], language: Language): CommandButton[][] {
  const buttons = proposals.map(({ id }) => ({
    label: wording[language].show(id),
    command: `/workshop show ${id}`,
  }));
  return [buttons.slice(0, 4), buttons.slice(4, LISTED)].filter((row) => row.length > 0);
}

export function createWorkshop(needs: CourseNeeds): Workshop {
  const { kernel, runner, people, mode, state } = needs;
  const { directory } = needs.workspace;
  const guarded = mode !== "off";
  const versions = openVersions(join(state, "versions"));
  const proposals = openProposals(kernel);
  const troubled = new Set<string>();
  const watch = createWatch({
    ...{ kernel, directory, versions, proposals, guarded },
    onUnclaimed(changes) {
      const language = people.ownerLanguage();
      const text = wording[language].unclaimed(changes.map((it) => code(nameOf(it))).join(", "));
      const message = { text, buttons: buttonsFor(changes, language) };
      kernel.outbox.post({ to: people.ownerChat(), message, silent: true, unprompted: true });
    },
    onTrouble(path, error) {
      if (troubled.has(path)) return;
      troubled.add(path);
      const cause = literal(excerpt(reasonOf(error), 160));
      const text = wording[people.ownerLanguage()].unwatched(code(path), cause);
      kernel.outbox.post({ to: people.ownerChat(), message: { text }, unprompted: true });
    },
  });
  const course = createCourse(needs, { versions, proposals, watch });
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

  function trust(files: string[]): void {
    watch.trust(skillsAmong(files));
    runner.renew();
  }

  /** A draft may still grow until the attempt of its likeliest author is over. */
  function submitDrafts(): void {
    for (const it of proposals.open()) {
      if (it.state === "draft" && !watch.isWriting(it.runs[0] ?? 0)) course.submit(it);
    }
  }

  async function after(run: Run): Promise<void> {
    const changed = watch.dismiss(run.id);
    submitDrafts();
    if (changed.length === 0) return;
    runner.renew();
    if (guarded) return;
    const names = changed.map((path) => nameOf({ path })).join(", ");
    const trouble = await course.commit(changed, `Change the skill ${names}`, run.id);
    if (trouble) throw new Error(trouble);
  }

  /** Claude Code watches the skills, so it may hold a version that lay on the disk in this turn. */
  function guardLoading({ startedAt = 0 }: Run, call: ToolCall): Guarding | undefined {
    settle();
    const name = String(Object(call.input).skill).replace(/^\//, "");
    const held = proposals
      .all()
      .find((it) => nameOf(it) === name && it.at >= startedAt && it.state !== "accepted");
    if (!held) return undefined;
    const file = join(directory, held.path, "SKILL.md");
    const instead = held.base === ABSENT ? "" : ` Read the accepted version instead: ${file}`;
    return { decision: "deny", reason: `A change to this skill is not yet accepted.${instead}` };
  }

  /** Whether an agent would load this file although no sweep sees it. */
  function escapes(path: string): boolean {
    const isLoaded = path.startsWith(`${skills}/`) || /\/\.claude\/(skills|commands)\//.test(path);
    const isSeenIn = (root: string): boolean =>
      relative(realPath(join(directory, root)), realPath(path))
        .split("/")
        .every((part) => part !== ".." && !LITTER.test(part));
    return isLoaded && !skillRootsOf(directory).some(isSeenIn);
  }

  function guard(run: Run, call: ToolCall): Guarding | undefined {
    if (call.tool === "Skill") return confine(run, call) ?? guardLoading(run, call);
    // An adopted workspace borrows Spotter's skills from the home, where nothing is watched.
    const borrowed = (path: string): boolean =>
      path.startsWith(`${join(state, "..")}/`) && path.includes("/.claude/skills/");
    if (call.kind !== "edit" || run.labels?.workshop) return confine(run, call);
    if (call.paths.some(borrowed)) {
      return { decision: "deny", reason: `Write the skill in ${skills}, which takes its place.` };
    }
    if (!guarded || !call.paths.some(escapes)) return undefined;
    const decision = run.priority === "housekeeping" ? "deny" : "ask";
    return { decision, reason: wording[run.language ?? "en"].elsewhere };
  }

  function list(language: Language): Reply {
    const words = wording[language];
    const shown = proposals
      .all()
      .filter((it) => it.state !== "replaced")
      .slice(-LISTED)
      .reverse();
    const lines = shown.map((it) => `- ${it.id} · ${code(nameOf(it))}: ${words.states[it.state]}`);
    return {
      text: `${words.heading(mode)}\n\n${lines.join("\n") || words.none}`,
      buttons: buttonsFor(shown, language),
    };
  }

  function retry(proposal: Proposal, language: Language): Reply {
    const words = wording[language];
    const isTaken = proposals.open().some(({ path }) => path === proposal.path);
    const fits = RETRIABLE.includes(proposal.state) && watch.live(proposal.path) === proposal.base;
    if (isTaken || !fits) return words.notRetried(String(proposal.id));
    course.submit(proposal);
    return words.retried(String(proposal.id));
  }

  function command(args: string, language: Language): Reply | Promise<Reply> {
    const [, verb = "show", id] = /^(?:(show|undo|retry)\s+)?(\S+)$/.exec(args.trim()) ?? [];
    if (!id) return list(language);
    const proposal = proposals.get(Number(id));
    if (!proposal) return wording[language].unknown(code(id));
    if (verb === "retry") return retry(proposal, language);
    return verb === "undo" ? course.undo(proposal, language) : course.show(proposal, language);
  }

  return {
    trust,
    feature: {
      name: "workshop",
      commands: [
        {
          name: "workshop",
          usage: "[show N | undo N | retry N]",
          about: { en: wording.en.about, zh: wording.zh.about },
          run: (args, { language }) => command(args, language),
        },
      ],
      requests: {
        "workshop.list": { handle: (): Proposal[] => proposals.all().reverse() },
        "workshop.added": {
          async handle(input) {
            const { names } = input as { names: string[] };
            const paths = names.map((name) => `skills/${name}`);
            trust(paths);
            return { trouble: await course.commit(paths, `Add the skill ${names.join(", ")}`) };
          },
        },
      },
      jobs: { [CHECK]: course.check, [APPLY]: course.apply },
      answers: { [APPROVAL]: course.answered },
      status(language) {
        const count = proposals.open().length;
        return count > 0 ? [wording[language].waiting(count)] : [];
      },
      instructions(work) {
        settleForTurn();
        return guarded && !work.labels?.workshop ? fill(instructions, { skills }) : undefined;
      },
      prepare(run) {
        settleForTurn();
        if (run.kind === "command") watch.admit(run.id, signsOf(run.prompt));
        return undefined;
      },
      guard,
      beforeCall(run, call) {
        if (call?.kind === "read" || call?.kind === "inert" || run.labels?.workshop) return;
        // Borrowed skills are not watched: they are laid out afresh for a new process.
        if (call?.command?.includes(".claude/skills")) runner.renew();
        if (call?.tool === "Skill") return;
        const isBackground = Object(call?.input).run_in_background === true;
        watch.admit(run.id, signsOf([call?.command, call?.paths].join(" "), isBackground));
      },
      after,
      ended({ kind, prompt, state: ending }) {
        // A check that failed or was stopped leaves a proposal that can be tried again.
        const proposal = kind === CHECK ? proposals.get(Number(prompt)) : undefined;
        if (proposal?.state !== "checking" || ending === "interrupted") return;
        proposals.update(proposal.id, { state: "refused" });
      },
      start() {
        rmSync(join(state, "bench"), { recursive: true, force: true });
        watch.trust(skillsAmong(needs.workspace.upgraded));
        watch.recover();
        submitDrafts();
      },
      stop: () => clearTimeout(due),
    },
  };
}
