// Self-evolve: the daily check of memory, to-dos, skills and rules, with its repairs and its report.
import type { Run } from "../../../core/kernel/index.ts";
import type { ChatContext, Feature, Reply } from "../../../core/ports/feature.ts";
import type { Conversations } from "../../../core/ports/people.ts";
import { literal } from "../../../core/ports/wording.ts";
import { confine } from "./consult.ts";
import {
  PROMOTION,
  promotionAnswered,
  settleNotes,
  VERIFICATION,
  verificationAnswered,
} from "./questions.ts";
import { historyOf, type RoundNeeds, runRound } from "./round.ts";
import { openSuggestions } from "./suggestions.ts";
import { wording } from "./wording.ts";

export type { Day } from "./report.ts";
export { settings } from "./settings.ts";

export interface EvolveNeeds extends RoundNeeds {
  conversations: Pick<Conversations, "work">;
  /** `08:30`, or `off`. */
  time: string;
}

const JOB = "evolve";

export function createEvolve(needs: EvolveNeeds): Feature {
  const { kernel, workspace, conversations } = needs;
  const suggestions = openSuggestions(kernel);
  const [hour, minute] = needs.time.split(":").map(Number);
  const about = { en: wording.en.about, zh: wording.zh.about };
  /** The daily round has a lane of its own, and two rounds must not share the workspace. */
  let rounds: Promise<unknown> = Promise.resolve();

  function begin({ at, language, person }: ChatContext): Reply {
    const words = wording[language];
    if (kernel.runs.open(JOB).length > 0) return words.underWay;
    const work = { kind: JOB, lane: JOB, prompt: "", title: words.title, to: at, language };
    kernel.runs.enqueue({
      ...work,
      actor: person.account,
      trust: "owner",
      priority: "person",
      safe: true,
    });
    return words.begun;
  }

  function command(args: string, context: ChatContext): Reply {
    const words = wording[context.language];
    if (!args.trim()) return begin(context);
    const [, verb, id] = /^(do|dismiss)\s+(\d+)$/.exec(args.trim().toLowerCase()) ?? [];
    const suggestion = suggestions.get(Number(id));
    if (!suggestion) return words.unknown;
    if (verb === "dismiss") {
      suggestions.settle(suggestion.id, "dismissed");
      return words.dismissed;
    }
    if (suggestion.state === "taken") return words.alreadyTaken;
    kernel.transaction(() => {
      suggestions.settle(suggestion.id, "taken");
      // Its paths are the workspace's, whichever project the conversation is in.
      const { project, ...conversation } = context.conversation;
      kernel.runs.enqueue(conversations.work(conversation, suggestion.text));
    });
    return words.taken(literal(suggestion.text));
  }

  async function promote(job: Run): Promise<Reply> {
    const words = wording[job.language ?? "en"].promotion;
    const settled = settleNotes(kernel, workspace.directory, job);
    if (!settled) return words.changed;
    needs.runner.renew();
    if (workspace.managed()) {
      await workspace.ready();
      const subject = `${settled.accepted ? "Promote" : "Archive"} the notes from outside`;
      await needs.repository.commit({ paths: settled.paths, subject, kind: "memory", run: job.id });
    }
    return settled.accepted ? words.kept : undefined;
  }

  return {
    name: "evolve",
    commands: [{ name: "evolve", about, run: command }],
    requests: {
      "check.history": { handle: () => historyOf(kernel) },
    },
    schedules:
      needs.time === "off"
        ? []
        : [{ name: "self-evolve", cron: `${minute} ${hour} * * *`, job: JOB, about }],
    jobs: {
      [JOB](job, signal) {
        const work = (): Promise<void> | undefined =>
          signal.aborted ? undefined : runRound(needs, job, signal);
        rounds = rounds.then(work, work);
        return rounds.then(() => undefined);
      },
      [PROMOTION]: promote,
    },
    answers: {
      [PROMOTION]: (question) => promotionAnswered(kernel, question),
      [VERIFICATION]: (question) => verificationAnswered(kernel, question),
    },
    guard: confine,
  };
}
