// A message is stored (intake), read in order (queue), and becomes a command (dispatch), an answer
// to a question (answers) or a turn (turns).

import type { ChatBase } from "../base.ts";
import type { Live } from "../outbox/live.ts";
import type { Pairing } from "../people/pairing.ts";
import { Answers } from "./answers.ts";
import { addChoiceCommands } from "./commands/choices.ts";
import { addRunCommands } from "./commands/runs.ts";
import { addSessionCommands } from "./commands/sessions.ts";
import { Dispatch } from "./dispatch.ts";
import { Intake, MESSAGE } from "./intake.ts";
import { addHelp, menuPublisher } from "./menu.ts";
import { MessageQueue } from "./queue.ts";
import { wording } from "./wording.ts";

/** Gives the function that takes up the stored messages, and then new ones. */
export function addMessages(base: ChatBase, pairing: Pairing, live: Live): () => void {
  const { kernel, channels, conversations, runs } = base;
  const dispatch = new Dispatch(base);
  const answers = new Answers(kernel, conversations);
  const queue = new MessageQueue(base, dispatch, answers);
  const intake = new Intake(base, { pairing, live, dispatch, queue });
  const publishMenu = menuPublisher(base, dispatch);

  addRunCommands(base, answers);
  addSessionCommands(base);
  addChoiceCommands(base);
  addHelp(base, pairing);
  // Writing again is how a person says that they have signed in or paid.
  base.hooks.route.add("quota", () => void runs.quota.reset({ manual: true }));
  runs.hooks.after.add("menu", publishMenu);
  // Shows the person that a running turn has taken their message in.
  runs.hooks.ended.add("messages", ({ id, joined, to, replyTo, language = "en" }) => {
    if (!joined || !to || !replyTo) return;
    const channel = channels.get(to.channel);
    if (channel?.mark) return void setImmediate(() => channel.mark?.(to, replyTo, "taken"));
    kernel.outbox.post({ to, message: { text: wording[language].taken }, run: id, silent: true });
  });

  return () => {
    for (const { id, type } of kernel.events.inbox()) if (type === MESSAGE) queue.take(id);
    channels.answerWith((channel, incoming) => intake.receive(channel, incoming));
    publishMenu();
  };
}
