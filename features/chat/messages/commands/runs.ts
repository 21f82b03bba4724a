// Commands about work that is under way, waiting or failed.

import { type ChatContext, type Reply, rethrow } from "../../../../core/domain/index.ts";
import { hasEnded, type Run } from "../../../../core/kernel/index.ts";
import { maySee, readerOf } from "../../../../core/ports/audience.ts";
import { titleOf } from "../../../runs/index.ts";
import type { ChatBase } from "../../base.ts";
import type { Answers } from "../answers.ts";
import { wording } from "../wording.ts";
import { command } from "./define.ts";
import { followRetries } from "./retried.ts";

const LISTED = 20;

function isTheirs(run: Run, context: ChatContext): boolean {
  return maySee(readerOf(context), run);
}

export function addRunCommands(base: ChatBase, answers: Answers): void {
  const { kernel, actions, hooks, conversations } = base;
  const { runner } = base.runs;
  const { runs } = kernel;
  const follow = followRetries(base);
  const laneOf = (context: ChatContext): string =>
    conversations.work(context.conversation, "").lane;

  function numbered(args: string, context: ChatContext): Run | undefined {
    const run = runs.get(Number(/^#?(\d{1,15})$/.exec(args)?.[1] ?? 0));
    return run && isTheirs(run, context) ? run : undefined;
  }

  async function stopOne(run: Run | undefined, context: ChatContext): Promise<Reply> {
    const words = wording[context.language];
    if (!run) return words.noRun;
    if (hasEnded(run)) return words.alreadyOver;
    const isTurn =
      run.priority === "person" && (run.state === "running" || run.state === "waiting");
    await (isTurn && !run.aside ? runner.stopLane(run.lane) : runner.stop(run.id));
    const isToldHere = run.priority === "person" && run.to?.chat === context.at.chat;
    return isToldHere ? undefined : words.stoppedOther(titleOf(run));
  }

  async function stop(args: string, context: ChatContext): Promise<Reply> {
    const words = wording[context.language];
    if (/^#?\d+$/.test(args)) return stopOne(numbered(args, context), context);
    const quoted = numbered(String(context.quoted?.run), context);
    if (quoted && !hasEnded(quoted)) return stopOne(quoted, context);
    const lane = laneOf(context);
    const hadRuns = runs.countOpen(lane) > 0;
    if (await runner.stopLane(lane)) return hadRuns ? undefined : words.backgroundStopped;
    const others = runs
      .inState("running")
      .filter((run) => isTheirs(run, context))
      .slice(0, LISTED);
    const mine = others.filter((run) => run.conversation === context.conversation.key);
    if (mine.length === 1 && mine[0]?.priority === "person") return stopOne(mine[0], context);
    if (others.length === 0) return words.nothingRuns;
    return {
      text: [words.elsewhere, ...others.map((run) => `- #${run.id} ${titleOf(run)}`)].join("\n"),
      buttons: others.map(({ id }) => [{ label: `${words.stop} #${id}`, command: `/stop ${id}` }]),
    };
  }

  /** With a message, it is a turn and does not get here: see `Dispatch.queued`. */
  function queue(args: string, context: ChatContext): Reply {
    const words = wording[context.language];
    if (args) return words.notQueued;
    const open = runs.open(laneOf(context));
    const waiting = open.filter(({ state }) => state === "queued" || state === "held");
    const lines = waiting.slice(0, LISTED).map((run) => `- #${run.id} ${titleOf(run)}`);
    return lines.length > 0 ? [words.waiting, ...lines].join("\n") : words.queueEmpty;
  }

  async function retry(args: string, context: ChatContext): Promise<Reply> {
    const words = wording[context.language];
    const { person, conversation, quoted } = context;
    const isOver = (run?: Run): run is Run =>
      run !== undefined && hasEnded(run) && run.state !== "done";
    let run = numbered(args || String(quoted?.run), context);
    if (args && !run) return words.noRun;
    if (!args && !isOver(run)) {
      if (runner.probe({ overBudget: person.role === "owner" })) return words.probing;
      const taken = await hooks.retry.failing(rethrow).first(context);
      if (taken) return taken;
      run = runs
        .recent({ conversation: conversation.key }, LISTED)
        .find(({ kind, joined }) => kind === "agent" && !joined);
    }
    if (!isOver(run)) return words.nothingToRetry;
    const next = takeUp(run, context);
    if (typeof next === "string") return next;
    if (next && next !== run) follow(next, context);
    return next ? words.retrying(titleOf(run)) : words.alreadyRetried;
  }

  /** Where a task has asked whether to try its failed step again, Retry is that answer. */
  function takeUp(run: Run, { person }: ChatContext): Run | string | undefined {
    const { questions } = kernel;
    const asked = questions.of(run.id).find(({ options }) => options[0]?.id === "again");
    if (asked?.state !== "open")
      return asked && asked.answer?.option !== "drop" ? undefined : runner.retry(run);
    const result = questions.answer(asked.id, { option: "again", by: person.account }, person.role);
    return result === "answered" ? run : wording[person.language].toasts[result];
  }

  function decide(verdict: "allow" | "deny", args: string, context: ChatContext): Reply {
    const words = wording[context.language];
    const { person } = context;
    const scope = args.toLowerCase();
    if (verdict === "allow" && !["", "always", "turn"].includes(scope)) return words.badApprove;
    if (answers.closed(context)) return words.toasts.closed;
    const question = answers.toDecide(context);
    if (typeof question === "string") return words[question];
    const { options } = question;
    const option =
      verdict === "deny" ? options.at(-1) : (options.find(({ id }) => id === scope) ?? options[0]);
    kernel.questions.answer(question.id, { option: option?.id, by: person.account }, person.role);
    return undefined;
  }

  actions.add(command("stop", { usage: "[N]", timeless: true, first: true }, stop));
  actions.add(command("queue", { usage: "[TEXT]" }, queue));
  actions.add(command("retry", { usage: "[N]" }, retry));
  actions.add(command("approve", { usage: "[always | turn]" }, (...it) => decide("allow", ...it)));
  actions.add(command("deny", {}, (...it) => decide("deny", ...it)));
}
