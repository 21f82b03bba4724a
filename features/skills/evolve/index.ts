// Self-evolve: the daily check of memory, to-dos, skills and rules, with its repairs and its report.

import { type ChatContext, inChat, type Reply } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import type { Conversations } from "../../../core/ports/people.ts";
import { code, literal, translated } from "../../../core/ports/wording.ts";
import { createLock } from "../../../core/system/lock.ts";
import type { Automation } from "../../automation/index.ts";
import { confine } from "./consult.ts";
import { demandEvidence } from "./evidence.ts";
import { standingOf } from "./proposals.ts";
import {
  PROMOTION,
  promotionAnswered,
  settleNotes,
  VERIFICATION,
  verificationAnswered,
} from "./questions.ts";
import { historyOf, type RoundContext, runRound } from "./round.ts";
import { settings } from "./settings.ts";
import { openSuggestions } from "./suggestions.ts";
import { wording } from "./wording.ts";

const JOB = "evolve";

export function addEvolve(
  context: RoundContext,
  conversations: Conversations,
  automation: Automation,
): void {
  const { kernel, actions, hooks, runner, workspace, repository } = context;
  const suggestions = openSuggestions(kernel);
  const about = translated(wording, "about");
  /** The daily round has a lane of its own, and two rounds must not share the workspace. */
  const lock = createLock();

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

  function grant(suggestion: number, question: number, { language }: ChatContext): Reply {
    const words = wording[language];
    const standing = standingOf(kernel.questions.get(question));
    if (!standing) return words.unknown;
    kernel.transaction(() => {
      suggestions.settle(suggestion, "taken");
      context.always.add(standing);
    });
    // An agent reads its rules when it starts.
    runner.renew();
    return words.granted(code(standing.covers));
  }

  function command(args: string, chat: ChatContext): Reply {
    const words = wording[chat.language];
    if (!args.trim()) return begin(chat);
    const [, verb, id] = /^(do|dismiss)\s+(\d+)$/.exec(args.trim().toLowerCase()) ?? [];
    const suggestion = suggestions.get(Number(id));
    if (!suggestion) return words.unknown;
    if (verb === "dismiss") {
      suggestions.settle(suggestion.id, "dismissed");
      return words.dismissed;
    }
    if (suggestion.state === "taken") return words.alreadyTaken;
    if (suggestion.grants) return grant(suggestion.id, suggestion.grants, chat);
    kernel.transaction(() => {
      suggestions.settle(suggestion.id, "taken");
      // Its paths are the workspace's, whichever project the conversation is in.
      const { project, ...conversation } = chat.conversation;
      kernel.runs.enqueue(conversations.work(conversation, suggestion.text));
    });
    return words.taken(literal(suggestion.text));
  }

  async function promote(job: Run): Promise<Reply> {
    const words = wording[job.language ?? "en"].promotion;
    const settled = settleNotes(kernel, workspace.directory, job);
    if (!settled) return words.changed;
    runner.renew();
    if (workspace.managed()) {
      await workspace.ready();
      const subject = `${settled.accepted ? "Promote" : "Archive"} the notes from outside`;
      await repository.commit({ paths: settled.paths, subject, kind: "memory", run: job.id });
    }
    return settled.accepted ? words.kept : undefined;
  }

  actions.add({
    name: "evolve",
    about,
    who: ["owner"],
    chat: {},
    run: (args, caller) => command(args, inChat(caller)),
  });
  actions.add({
    name: "check.history",
    who: ["owner"],
    console: true,
    run: () => historyOf(kernel),
  });
  hooks.jobs.set(JOB, async (job, signal) => {
    await lock(() => (signal.aborted ? undefined : runRound(context, job, signal)));
    return undefined;
  });
  hooks.jobs.set(PROMOTION, promote);
  hooks.guard.add("evolve", confine);
  hooks.guard.add("evolve evidence", (run, call) => demandEvidence(kernel.runs, run, call));
  kernel.questions.handle(PROMOTION, (question) => promotionAnswered(kernel, question));
  kernel.questions.handle(VERIFICATION, (question) => verificationAnswered(kernel, question));

  const time = context.settings(settings).SPOTTER_SELF_CHECK;
  if (time === "off") return;
  const [hour, minute] = time.split(":").map(Number);
  automation.addSchedule({ name: "self-evolve", cron: `${minute} ${hour} * * *`, job: JOB, about });
}
