// One table of commands, gathered from the features, feeds dispatch, /help and the services' menus.
// A command is claimed before it runs, so that a crash never carries it out twice.

import { setTimeout as sleep } from "node:timers/promises";
import { type Actions, nameOn, personCalling } from "../../../core/domain/index.ts";
import { type Kernel, persist } from "../../../core/kernel/index.ts";
import type { ChatCommand, ChatContext, Reply } from "../../../core/ports/feature.ts";
import type { Log } from "../../../core/ports/log.ts";
import type { People } from "../../../core/ports/people.ts";
import { reasonIn } from "../../../core/ports/reason.ts";
import { code, excerpt, formatTime, literal } from "../../../core/ports/wording.ts";
import { answerCommand } from "./audience.ts";
import { settle } from "./settle.ts";
import type { Read } from "./turns.ts";
import { readCommand } from "./typed.ts";
import { wording } from "./wording.ts";

export interface DispatchNeeds {
  kernel: Kernel;
  roster: People;
  actions: Actions;
  staleAfterMs: number;
  timezone: string;
  log: Log;
}

/** They change nothing, or only stop something, so it does not matter how late they come. */
const TIMELESS = new Set(["help", "status", "why", "usage", "stop", "clear", "sessions"]);

export class Dispatch {
  readonly #needs: DispatchNeeds;

  constructor(needs: DispatchNeeds) {
    this.#needs = needs;
  }

  all(): ChatCommand[] {
    const { actions } = this.#needs;
    return actions.on("chat").map((action) => ({
      ...action.chat,
      name: nameOn("chat", action),
      about: action.about ?? { en: "", zh: "" },
      members: action.who.includes("member"),
      audience: action.audience === "others" ? "others" : undefined,
      run: (args, context) =>
        actions.reply(
          action,
          action.chat.read ? action.chat.read(args, context) : args,
          personCalling(context),
        ),
    }));
  }

  find(text: string): { command: ChatCommand; args: string } | undefined {
    return readCommand(text, this.all());
  }

  /** The message in `/queue TEXT`, which is read like any other. A command of Spotter's is none. */
  queued(text: string): string | undefined {
    const { command, args } = this.find(text) ?? {};
    return command?.name === "queue" && args && !this.find(args) ? args : undefined;
  }

  async run(read: Read): Promise<void> {
    const { kernel, roster, staleAfterMs, timezone, log } = this.#needs;
    const { event, reading, context } = read;
    const { command, args } = this.find(reading.text) as { command: ChatCommand; args: string };
    const words = wording[context.language];
    const line = code(excerpt(reading.text, 80));
    const { sentAt } = reading.message;
    const again = [[{ label: words.run, command: reading.text, once: true }]];
    const refuse = (outcome: string, reply: Reply): void =>
      settle(kernel, read, { outcome }, reply);

    if (context.person.role !== "owner" && !command.members) {
      return refuse("it is an owner's command", words.ownersOnly(code(`/${command.name}`)));
    }
    if (kernel.events.get(event.id)?.state === "claimed") {
      return refuse("it was cut short", { text: words.cutShort(line), buttons: again });
    }
    if (kernel.now() - sentAt > staleAfterMs && !TIMELESS.has(command.name)) {
      const text = words.late(line, formatTime(sentAt, timezone));
      return refuse("it came too late", { text, buttons: again });
    }
    if (!TIMELESS.has(command.name)) kernel.events.claim(event.id);
    const firstRun = kernel.runs.table.nextId();
    const run = async (where: ChatContext): Promise<Reply> => {
      try {
        return await command.run(args, where);
      } catch (error) {
        log.warn("A command failed", { command: command.name, error });
        return `❌ ${literal(reasonIn(error, where.language))}`;
      }
    };
    const { here, direct } = await answerCommand(roster, { command, args }, context, run);
    const runs = kernel.runs
      .recent({ conversation: context.conversation.key }, 5)
      .flatMap(({ id }) => (id >= firstRun ? id : []));
    const outcome = `it is the command /${command.name}`;
    const conclude = (): void => {
      if (direct) kernel.outbox.post(direct);
      settle(kernel, read, { runs, outcome }, here);
    };
    await persist(() => kernel.transaction(conclude), sleep);
  }
}
