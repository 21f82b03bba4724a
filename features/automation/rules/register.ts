// Where the rules have a say in runs and messages, and what they do when the gateway starts.
import { hasEnded } from "../../../core/kernel/index.ts";
import { reasonOf } from "../../../core/ports/log.ts";
import { fill } from "../../../core/ports/wording.ts";
import type { ChatHooks } from "../../chat/index.ts";
import { type RunHooks, ruleStep } from "../../runs/index.ts";
import { showAlert } from "./alert.ts";
import { continueReport, noticeTopics } from "./conversation.ts";
import { NOTIFY } from "./decide.ts";
import { DELIVER, deliver } from "./delivery.ts";
import { continueAtDesk } from "./desk.ts";
import { restAfter } from "./echoes.ts";
import { spoolOf, takeSpooled } from "./emit.ts";
import { answered, apply, hasReadOutside, PROPOSAL } from "./making.ts";
import { notification } from "./notify.ts";
import { ended, present } from "./outcomes.ts";
import type { Parts } from "./parts.ts";
import { prepare } from "./prepare.ts";
import ordersText from "./prompts/orders.md?raw";
import { confirmAlone, withReminders } from "./reminders.ts";
import { revise } from "./retry.ts";
import { scriptsOf } from "./scripts.ts";
import { absorbQueue } from "./storms.ts";

const NAME = "rules";

export function register(parts: Parts, runs: RunHooks, chat: ChatHooks): void {
  const { kernel, home, timezone, log, store, active, evidence, enforcer } = parts;
  const failed = (error: unknown): void =>
    log.error("Stored events or their files could not be handled", { reason: reasonOf(error) });

  runs.jobs.set(NOTIFY, (run) => notification(run, evidence.behind(run), timezone));
  runs.jobs.set(DELIVER, (run, signal) => deliver(parts, run, signal));
  runs.jobs.set(PROPOSAL, (run) => apply(parts, JSON.parse(run.prompt), run.language));
  kernel.questions.handle(PROPOSAL, (question) => answered(parts, question));
  parts.status.add(NAME, (language) => enforcer.concerns(language).map(({ text }) => text));

  chat.route.add(NAME, (work, context) => {
    noticeTopics(parts, work, context);
    return continueAtDesk(parts, work, context) ?? continueReport(parts, work, context);
  });
  runs.profiles.add(NAME, () => enforcer.profiles().profiles);
  runs.instructions.add(NAME, () => {
    const orders = store.current.orders.map((order) => `- ${order}`).join("\n");
    return orders ? fill(ordersText, { orders }) : undefined;
  });
  runs.prepare.add(NAME, (run) => prepare(parts, run));
  runs.scope.add(NAME, (work) => {
    const isReply = ruleStep.of(work)?.stage === "reply" && work.permissions === "edits";
    const obeyed =
      isReply && work.directory !== home.workspace && hasReadOutside(kernel, work)
        ? [home.workspace]
        : [];
    return { executed: [home.rulesFile, ...scriptsOf(active), ...obeyed] };
  });
  runs.beforeCall.add(NAME, (run, call) => {
    if (call?.tool === "Skill" && call.summary === "investigate") showAlert(parts, run);
  });
  runs.beforeQuestion.add(NAME, (run) => {
    confirmAlone(parts, run);
    showAlert(parts, run);
  });
  runs.present.add(NAME, (letter, run) => {
    const changed = present(parts, run, letter);
    if (changed === null) return null;
    showAlert(parts, run, changed ?? letter);
    return withReminders(parts, run, changed ?? letter) ?? changed;
  });
  runs.revise.add(NAME, (run) => revise(active, run));
  runs.ended.add(NAME, (run) => {
    confirmAlone(parts, run);
    ended(parts, run);
    restAfter(kernel, active, run);
  });
  runs.after.add(NAME, async (run) => {
    evidence.sweep().catch(failed);
    if (!ruleStep.of(run)) return;
    if (hasEnded(run)) await evidence.discard(run.id);
    else if (ruleStep.of(run)?.stage === "action") absorbQueue(kernel, run);
  });

  parts.lifecycle.push({
    start() {
      enforcer.start();
      takeSpooled(kernel, spoolOf(home.state), failed);
      evidence.sweep().catch(failed);
    },
    stop: () => enforcer.stop(),
  });
}
