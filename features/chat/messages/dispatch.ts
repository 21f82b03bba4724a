// Carries out a command. It is claimed before it runs, so that a crash never carries it out twice.

import { setTimeout as sleep } from "node:timers/promises";
import {
  type ChatContext,
  mayCall,
  nameOn,
  type Offered,
  personCalling,
  type Reply,
} from "../../../core/domain/index.ts";
import { type LetterDraft, type Message, persist } from "../../../core/kernel/index.ts";
import { isPublic } from "../../../core/ports/audience.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { code, excerpt, formatTime, literal } from "../../../core/ports/wording.ts";
import { settings as runSettings } from "../../runs/index.ts";
import type { ChatBase } from "../base.ts";
import { type Read, settle } from "./turns.ts";
import { readCommand } from "./typed.ts";
import { wording } from "./wording.ts";

interface Command {
  name: string;
  action: Offered<"chat">;
  args: string;
}

const messageOf = (reply: Reply): Message | undefined =>
  typeof reply === "string" ? { text: reply } : reply;

export class Dispatch {
  readonly #base: ChatBase;
  readonly #staleAfterMs: number;

  constructor(base: ChatBase) {
    this.#base = base;
    this.#staleAfterMs = base.settings(runSettings).SPOTTER_STALE_AFTER;
  }

  find(text: string): Command | undefined {
    const found = readCommand(text, this.#base.actions.on("chat"));
    return found && { ...found, name: nameOn("chat", found.action) };
  }

  /** The message in `/queue TEXT`, which is read like any other. A command of Spotter's is none. */
  queued(text: string): string | undefined {
    const { name, args } = this.find(text) ?? {};
    return name === "queue" && args && !this.find(args) ? args : undefined;
  }

  async run(command: Command, read: Read): Promise<void> {
    const { kernel, timezone } = this.#base;
    const { event, reading, context } = read;
    const { name, action } = command;
    const words = wording[context.language];
    const line = code(excerpt(reading.text, 80));
    const { sentAt } = reading.message;
    const again = [[{ label: words.run, command: reading.text, once: true }]];
    const refuse = (outcome: string, reply: Reply): void =>
      settle(kernel, read, { outcome }, reply, name);

    if (!mayCall(action, personCalling(context))) {
      return refuse("it is an owner's command", words.ownersOnly(code(`/${name}`)));
    }
    if (kernel.events.get(event.id)?.state === "claimed") {
      return refuse("it was cut short", { text: words.cutShort(line), buttons: again });
    }
    if (kernel.now() - sentAt > this.#staleAfterMs && !action.chat.timeless) {
      const text = words.late(line, formatTime(sentAt, timezone));
      return refuse("it came too late", { text, buttons: again });
    }
    if (!action.chat.timeless) kernel.events.claim(event.id);
    const firstRun = kernel.runs.table.nextId();
    const { here, direct } = await this.#answer(command, context);
    const runs = kernel.runs
      .recent({ conversation: context.conversation.key }, 5)
      .flatMap(({ id }) => (id >= firstRun ? id : []));
    const conclude = (): void => {
      if (direct) kernel.outbox.post({ ...direct, command: name });
      settle(kernel, read, { runs, outcome: `it is the command /${name}` }, here, name);
    };
    await persist(() => kernel.transaction(conclude), sleep);
  }

  /**
   * A private command that is typed in a group is answered in the direct chat. The group gets only
   * its own part, and word of where the rest is.
   */
  async #answer(
    command: Command,
    context: ChatContext,
  ): Promise<{ here: Reply; direct?: LetterDraft }> {
    const { people } = this.#base;
    const { action, args } = command;
    if (action.audience === "others" || !isPublic(context)) {
      return { here: await this.#call(command, context) };
    }
    const { account } = context.person;
    const chats = people.directChats(account);
    const to = chats.find(({ channel }) => channel === context.at.channel) ?? chats[0];
    const words = wording[context.language];
    if (!to) return { here: words.onlyDirect };
    const audience = people.audienceOf(to, account);
    const whole = messageOf(await this.#call(command, { ...context, at: to, audience }));
    const part = messageOf(await action.chat.groupPart?.(args, context));
    if (part && part.text === whole?.text) return { here: part };
    return {
      here: part
        ? { ...part, text: `${part.text}\n\n${words.restIsDirect}` }
        : words.answeredDirect,
      direct: whole && { to, message: whole },
    };
  }

  /** A failure is a reply like any other, since its text may be private too. */
  async #call({ name, action, args }: Command, context: ChatContext): Promise<Reply> {
    const { actions, log } = this.#base;
    try {
      const input = action.chat.read ? action.chat.read(args, context) : args;
      return await actions.reply(action, input, personCalling(context));
    } catch (error) {
      log.warn("A command failed", { command: name, error });
      return `❌ ${literal(reasonIn(error, context.language))}`;
    }
  }
}
