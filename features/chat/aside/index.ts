// A side question is a job in a lane beside the conversation's, so it waits for no turn, no message
// waits for it, and no later turn is told of it.
import { inChat, type Reply } from "../../../core/domain/index.ts";
import type { Run } from "../../../core/kernel/index.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { literal, translated } from "../../../core/ports/wording.ts";
import type { ChatBase } from "../base.ts";
import { wording } from "./wording.ts";

const JOB = "side-question";
const BESIDE = "btw ";

export function addSideQuestions({ kernel, actions, conversations, runs }: ChatBase): void {
  async function answer(run: Run, signal: AbortSignal): Promise<Reply> {
    const words = wording[run.language ?? "en"];
    const work = { ...run, kind: "agent", lane: run.lane.slice(BESIDE.length) };
    const hold = runs.quota.holdFor(work, runs.profiles.setup(work).name);
    if (hold) return words.failed(hold.text(run.language ?? "en"));
    try {
      const text = await runs.askAside(work, signal);
      return text === undefined ? words.unable : { text, footer: words.footer };
    } catch (error) {
      return words.failed(literal(reasonIn(error, run.language ?? "en")));
    }
  }

  runs.hooks.jobs.set(JOB, answer);
  actions.add({
    name: "btw",
    about: translated(wording, "about"),
    who: ["owner", "member"],
    audience: "others",
    chat: { usage: "TEXT", section: "talk" },
    run(question, caller): Reply {
      const { conversation, language } = inChat(caller);
      if (!question) return wording[language].usage;
      const work = conversations.work(conversation, question);
      kernel.runs.enqueue({
        ...work,
        kind: JOB,
        lane: BESIDE + work.lane,
        title: "/btw",
        safe: true,
      });
      return undefined;
    },
  });
}
