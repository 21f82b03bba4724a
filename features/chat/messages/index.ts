// Chat: a message is stored (intake), read in order (desk), and becomes a command (dispatch), an
// answer to a question (answers) or a turn (turns).

import type { Actions } from "../../../core/domain/index.ts";
import type { Event, Kernel, Run } from "../../../core/kernel/index.ts";
import type { MenuEntry } from "../../../core/ports/channel.ts";
import type { Feature } from "../../../core/ports/feature.ts";
import type { Log } from "../../../core/ports/log.ts";
import type { RunnerParts } from "../../runs/runner/index.ts";
import type { Channels } from "../channels/index.ts";
import type { ChatHooks } from "../hooks.ts";
import type { Live } from "../outbox/index.ts";
import type { Pairing, StoredConversations, StoredPeople } from "../people/index.ts";
import { Answers } from "./answers.ts";
import { choiceCommands } from "./commands/choices.ts";
import { runCommands } from "./commands/runs.ts";
import { sessionCommands } from "./commands/sessions.ts";
import { Dispatch } from "./dispatch.ts";
import { Intake, MESSAGE } from "./intake.ts";
import { helpCommand, menuPublisher } from "./menu.ts";
import { MessageQueue } from "./queue.ts";
import type { Limits } from "./settings.ts";
import { Turns } from "./turns.ts";
import { wording } from "./wording.ts";

export { settings } from "./settings.ts";

export interface ChatNeeds extends Omit<RunnerParts, "feature"> {
  kernel: Kernel;
  hooks: ChatHooks;
  actions: Actions;
  skills(): Promise<MenuEntry[]>;
  channels: Channels;
  roster: StoredPeople;
  door: Pairing;
  conversations: StoredConversations;
  live: Live;
  greet(account: string): void;
  limits: Limits;
  staleAfterMs: number;
  timezone: string;
  log: Log;
}

export interface Chat {
  feature: Feature;
  /** Takes up the inbox, and then new messages. Call it once every feature has started. */
  open(): void;
}

const MENU_DELAY = 250;

export function createChat(needs: ChatNeeds): Chat {
  const { kernel, channels, conversations, runner, limits, log } = needs;
  const dispatch = new Dispatch(needs);
  const answers = new Answers(kernel, conversations);
  const queue = new MessageQueue({
    ...needs,
    dispatch,
    answers,
    turns: new Turns({ ...needs, queueDepth: limits.SPOTTER_QUEUE_DEPTH }),
    stopLate: ({ conversation }) => runner.stopLane(conversations.work(conversation, "").lane),
  });
  const intake = new Intake({
    ...needs,
    dispatch,
    arrived: (id) => queue.take(kernel.events.get(id) as Event),
  });
  const sessions = sessionCommands(needs);
  const publishMenu = menuPublisher({ ...needs, dispatch });
  let isMenuDue = false;

  /** It reads every skill, so no answer waits for it, and turns that end together share one. */
  function publishMenuSoon(): void {
    if (isMenuDue) return;
    isMenuDue = true;
    setTimeout(() => {
      isMenuDue = false;
      publishMenu().catch((error) => log.warn("The command menu was not set", { error }));
    }, MENU_DELAY).unref();
  }

  /** Shows the person that a running turn has taken their message in. */
  function showTaken({ id, joined, to, replyTo, language = "en" }: Run): void {
    if (!joined || !to || !replyTo) return;
    const channel = channels.get(to.channel);
    if (channel?.mark) return void setImmediate(() => channel.mark?.(to, replyTo, "taken"));
    kernel.outbox.post({ to, message: { text: wording[language].taken }, run: id, silent: true });
  }

  return {
    feature: {
      name: "chat",
      commands: [
        ...runCommands({ ...needs, answers }),
        ...sessions.commands,
        ...choiceCommands(needs),
        helpCommand({ ...needs, dispatch }),
      ],
      jobs: sessions.jobs,
      ended: showTaken,
      after: publishMenuSoon,
    },
    open(): void {
      for (const event of kernel.events.inbox()) if (event.type === MESSAGE) queue.take(event);
      channels.answerWith((channel, incoming) => intake.receive(channel, incoming));
      publishMenuSoon();
    },
  };
}
